"""Does each fence that a comment ties to the book hold the true text?"""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model import transcripts
from bendbook.model.book import Book
from bendbook.model.checksums import agree, checked_part, value_of
from bendbook.model.directives import Define, Output, Quote, Use
from bendbook.model.problems import Kind, Problem
from bendbook.model.results import Mark, Status
from bendbook.model.transcripts import trimmed
from bendbook.text.plain import diff, split_lines
from bendbook.verify.findings import Finding, State
from bendbook.verify.printed import Printed
from bendbook.verify.values import CaseVerdict

_INCLUDE = re.compile(r"""\s*(?:\{\{\s*#\w*include\s.*\}\}|-+8<-+\s+["'].*)\s*""")


class Mismatch(Struct, frozen=True):
    problem: Problem
    lines: list[str]  # what the fence should hold
    is_astray: bool = False  # its quote has moved

    @property
    def is_refused(self) -> bool:
        """Something else is wrong, which `accept` must not write into the fence."""
        return self.problem.kind != "changed"


def judge_pasted(
    book: Book, printed: Mapping[Use, Printed], cases: Mapping[str, CaseVerdict], findings: Sequence[Finding]
) -> dict[Use, Mismatch]:
    states = {
        finding.reference.use: finding.state for finding in findings if finding.reference.argument == "lines"
    }
    found = {}
    for use in book.users:
        if use.pasted is None or isinstance(use.directive, Define):
            continue
        if use in printed:
            found[use] = _output(use, use.pasted.lines, printed[use], cases.get(printed[use].result.case))
        elif isinstance(use.directive, Quote) and use in book.excerpts:
            found[use] = _quote(use, use.pasted.lines, book, states.get(use))
    return {use: mismatch for use, mismatch in found.items() if mismatch}


def _mismatch(use: Use, what: str, right: list[str], obstacle: str = "") -> Mismatch:
    assert use.pasted
    if any(_INCLUDE.fullmatch(line) and line not in right for line in use.pasted.lines):
        obstacle = "a tied fence holds the text itself, so remove either the include line or the comment"
    obstacle = use.pasted.doubt or obstacle
    kind: Kind = "error" if obstacle else "changed"
    message = (
        f"this fence is not {what}; {obstacle or 'reread the prose about it, then run `bendbook accept`'}"
    )
    detail = diff("\n".join(trimmed(use.pasted.lines)), "\n".join(trimmed(right)), "the fence", "now")
    return Mismatch(Problem(use.place, message, detail, kind), right)


def _output(use: Use, pasted: Sequence[str], shown: Printed, case: CaseVerdict | None) -> Mismatch | None:
    assert isinstance(use.directive, Output)
    if shown.text is None or Mark.OLD in shown.result.marks:
        return None
    out, errors = split_lines(shown.text), split_lines(shown.stderr)
    if any(transcripts.matches(pasted, lines) for lines in (out, out + errors, errors + out)):
        return None
    table = case.example.table if case else None
    if case and use.directive.lines is None and _agrees_in_part(pasted, shown, case):
        return None
    if shown.only_expected and table and (table.stderr or table.exit or table.checksum or table.metrics):
        return None  # what is expected is only a part of what it prints, and the page says "not verified"
    is_wanted = (
        not out or not set(errors).isdisjoint(trimmed(pasted)) or bool(table and (table.stderr or table.exit))
    )
    right = transcripts.corrected(pasted, out + errors * is_wanted)
    what = (
        f"what `{shown.result.case}` prints"
        if shown.result.value
        else f"what the compiler says of `{shown.result.case}`"
    )
    if shown.only_expected:
        return _mismatch(use, f"what `{shown.result.case}` is expected to print", right)
    if use.directive.machine is not None:
        is_sound = shown.result.status is Status.RECORDED
        return _mismatch(
            use, f"{what} on `{use.directive.machine}`", right, "" if is_sound else "record it again"
        )
    return _mismatch(use, what, right, "" if case and case.is_sound else "mend the example first")


def _agrees_in_part(pasted: Sequence[str], shown: Printed, case: CaseVerdict) -> bool:
    """Times, and digits within the tolerance, differ from run to run. The page says so."""
    table = case.example.table
    value = case.expected if shown.only_expected else shown.result.value
    if value is None or not (table.checksum or table.metrics or table.tolerance):
        return False
    text = "\n".join(line for line in trimmed(pasted) if not transcripts.is_command(line))
    part = checked_part(
        text.encode(), table.checksum, [metric.pattern for metric in table.own_metrics.values()]
    )
    return part is not None and agree(value, value_of(part), table.tolerance)


def _quote(use: Use, pasted: Sequence[str], book: Book, state: State | None) -> Mismatch | None:
    """The fence may lack the lines' common indentation, and the `...` between two ranges."""
    excerpt = book.excerpts[use]
    groups, source = book.lines_of(excerpt), book.sources[excerpt.source]
    for gap in ([transcripts.ANY], ["…"], [source.syntax.gap], []):
        for indented in (gap, [_indentation(groups) + line for line in gap]):
            if _plain(pasted) == _plain(list(_joined(groups, indented))):
                return None
    right = list(_joined(groups, [_indentation(groups) + transcripts.ANY]))
    if _indentation(groups) and not _indentation([list(pasted)]) and any(pasted):
        right = textwrap.dedent("\n".join(right)).split("\n")
    what, obstacle = f"those lines of `{excerpt.source}`", ""
    if state in (State.MOVED, State.AMBIGUOUS):
        return replace(_mismatch(use, what, right, "its line numbers are out of date"), is_astray=True)
    if state is State.NEW and (first := _find(_plain(pasted), source.lines)):
        obstacle = f"its text stands at {first}-{first + len(trimmed(pasted)) - 1}, so correct the numbers"
    return _mismatch(use, what, right, obstacle)


def _joined(groups: list[list[str]], gap: list[str]) -> Iterator[str]:
    for index, group in enumerate(groups):
        yield from gap * bool(index) + group


def _indentation(groups: list[list[str]]) -> str:
    lines = (line for group in groups for line in group if line.strip())
    return min((line[: len(line) - len(line.lstrip())] for line in lines), key=len, default="")


def _plain(lines: Sequence[str]) -> list[str]:
    return trimmed(textwrap.dedent("\n".join(lines)).split("\n"))


def _find(text: list[str], lines: Sequence[str]) -> int | None:
    starts = (row for row, line in enumerate(lines) if text and line.strip() == text[0].strip())
    return next((row + 1 for row in starts if _plain(lines[row : row + len(text)]) == text), None)
