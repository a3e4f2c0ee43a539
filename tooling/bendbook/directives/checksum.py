"""`checksum`: an example's verified value, inline."""

from bendbook.checks.badges import describe
from bendbook.directives.base import Directive, InlineView
from bendbook.directives.cells import MEASURING, marks_of
from bendbook.model.chapters import At, Need, Use
from bendbook.model.problems import BookError
from bendbook.model.verdict import Verdict


class Checksum(Directive, frozen=True):
    positional = ("example",)
    is_inline = True
    example: str
    at: At = None

    def needs(self) -> list[Need]:
        return [Need(self.example, at=self.at)]

    def view(self, use: Use, verdict: Verdict) -> InlineView:
        results = verdict.results.at_one_point(self.example, None, self.at)
        example = verdict.book.examples[results[0].example]
        if not example.runnable:
            raise BookError(f"`{self.example}` is only compiled, never run, so it has no checksum")
        badge, found = describe(example, results), [result for result in results if result.value]
        if not found:
            return InlineView(MEASURING if badge.state == "pending" else "not verified here", badge.text)
        marks = ("failed",) if badge.state == "failed" else marks_of(found)
        # With a tolerance the lanes may differ a little; the value that they were held to is the book's.
        value = found[0].value if marks else verdict.expected(results[0].case)
        return InlineView(str(value), badge.text, marks, code=True)
