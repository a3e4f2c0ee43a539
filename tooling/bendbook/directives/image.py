"""`image`: a picture that an example wrote or printed."""

from bendbook.checks.badges import Look, describe
from bendbook.directives.base import Directive
from bendbook.directives.cells import marks_of
from bendbook.directives.output import IN_PART
from bendbook.directives.pictures import Picture, picture_of
from bendbook.model.chapters import At, Need, Use
from bendbook.model.examples import Example
from bendbook.model.measurements import STDOUT
from bendbook.model.problems import BookError
from bendbook.model.results import Mark, Result
from bendbook.model.verdict import Verdict, View
from bendbook.text.words import suggest


class ImageView(View):
    template = "image.html"
    title: str
    alt: str
    picture: Picture | None
    marks: tuple[str, ...]
    state: Look
    note: str


class Image(Directive, frozen=True):
    positional = ("example", "file")
    example: str
    file: str | None = None  # None for what it prints
    alt: str | None = None
    at: At = None

    def needs(self) -> list[Need]:
        return [Need(self.example, at=self.at, picture=self.file is None)]

    def view(self, use: Use, verdict: Verdict) -> ImageView:
        results = verdict.results.at_one_point(self.example, None, self.at)
        example, case = verdict.book.examples[results[0].example], results[0].case
        picture, badge = self._picture(example, results), describe(example, results)
        note = badge.text
        if (
            badge.state == "verified"
            and self.file is None
            and (example.table.checksum or example.table.metrics)
        ):
            note += IN_PART
        title = f"{self.file}, written by {case}" if self.file else f"Drawn by {case}"
        marks = tuple(mark for mark in marks_of(results) if mark == Mark.OLD)
        return ImageView(title, title if self.alt is None else self.alt, picture, marks, badge.state, note)

    def _picture(self, example: Example, results: list[Result]) -> Picture | None:
        file, outputs = self.file, example.table.outputs
        if not example.runnable:
            raise BookError(f"`{example.name}` is only compiled, never run, so it draws nothing")
        if file is not None and file not in outputs:
            advice = suggest(file, outputs) or f'; give its table `outputs = ["{file}"]`'
            raise BookError(f"`{file}` is not among the `outputs` of `{example.name}`{advice}")
        data = next(
            (result.measurement.written.get(file or STDOUT) for result in results if result.value), None
        )
        try:
            return None if data is None else picture_of(data)
        except BookError as error:
            hint = "; to show a file that it writes, name the file" if outputs else ""
            raise BookError(
                f"`{file}` {error}" if file else f"what `{example.name}` prints {error}{hint}"
            ) from error
