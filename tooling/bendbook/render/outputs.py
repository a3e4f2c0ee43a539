"""What a program printed or drew, ready for a template."""

from msgspec import Struct

from bendbook.model import lanes
from bendbook.model.directives import Image, Output, Use
from bendbook.model.pictures import Picture
from bendbook.model.results import Mark, Status
from bendbook.render import badges
from bendbook.verify.printed import Drawn, Printed
from bendbook.verify.stderr import stderr_name
from bendbook.verify.verdict import Verdict

_IN_PART = "; only a part of this output is checked"


class OutputView(Struct, frozen=True):
    title: str
    text: str
    stderr: str
    marks: tuple[str, ...]
    state: badges.State
    note: str
    stderr_checked: bool = True


class ImageView(Struct, frozen=True):
    title: str
    alt: str
    picture: Picture | None
    marks: tuple[str, ...]
    state: badges.State
    note: str


def output(use: Use, directive: Output, shown: Printed, verdict: Verdict) -> OutputView:
    result = shown.result
    example = verdict.book.examples[verdict.book.users[use][0]]
    if result.lane == lanes.CHECK:
        title = f"What the compiler says of {result.case}"
    else:
        title = f"{'Expected output' if shown.only_expected else 'Output'} of {result.case}"
    if directive.lines is not None:
        title += f", lines {directive.lines}"
    if directive.machine is None:
        state, note = badges.describe(example, shown.results)
        marks = ("old",) if Mark.OLD in result.marks else tuple[str, ...]()
    else:
        state = "failed" if result.status is Status.FAILED else "unverified"
        note, marks = f"Not from this build. {badges.provenance([result])}", badges.marks([result])
    table = example.table
    varies = table.checksum or (use.pasted and (table.metrics or table.tolerance))
    if state == "verified" and example.runnable and varies:
        note += _IN_PART
    if use in verdict.mismatches:
        state, note = "failed", "this is not what it prints"
    if use.pasted:
        return OutputView(title, "\n".join(use.pasted.lines) or "(nothing)", "", marks, state, note)
    stderr = None if directive.machine else verdict.stderr.get(stderr_name(result.case, directive.lane))
    if stderr and stderr.problem:
        state, note = "failed", "its stderr has changed"
    text = "(nothing)" if shown.text == "" else shown.text or ""
    return OutputView(title, text, shown.stderr, marks, state, note, stderr is not None and stderr.checked)


def image(directive: Image, drawn: Drawn, verdict: Verdict) -> ImageView:
    case = drawn.results[0].case
    example = verdict.cases[case].example
    state, note = badges.describe(example, drawn.results)
    if state == "verified" and directive.file is None and (example.table.checksum or example.table.metrics):
        note += _IN_PART
    title = f"{directive.file}, written by {case}" if directive.file else f"Drawn by {case}"
    marks = ("old",) if any(Mark.OLD in result.marks for result in drawn.results) else ()
    return ImageView(
        title, title if directive.alt is None else directive.alt, drawn.picture, marks, state, note
    )


def pictures(verdict: Verdict) -> dict[str, bytes]:
    drawn = (answer.picture for answer in verdict.answers.values() if isinstance(answer, Drawn))
    return {picture.uri: picture.data for picture in drawn if picture}
