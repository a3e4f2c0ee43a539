"""Does each fence that a comment ties to the book hold the true text?"""

import re
import textwrap
from collections.abc import Sequence
from functools import partial

from bendbook.checks.edits import fence_edits, file_edits
from bendbook.checks.remedies import REREAD
from bendbook.model.book import Book
from bendbook.model.chapters import Pasted, Use
from bendbook.model.checks import Check, Remedy, State, Subject, Topic
from bendbook.model.checksums import Value, agree, checked_part, difference, value_of, value_of_lines
from bendbook.model.examples import Table
from bendbook.model.problems import Place
from bendbook.model.results import Mark, Printed, Status
from bendbook.model.stored import Key
from bendbook.model.verdict import Verdict
from bendbook.text import transcripts
from bendbook.text.plain import split_lines, with_detail
from bendbook.text.transcripts import ANY, is_command, matches, trimmed
from bendbook.text.varying import proposal, without_rusts_noise

_INCLUDE = re.compile(r"""\s*(?:\{\{\s*#\w*include\s.*\}\}|-+8<-+\s+["'].*)\s*""")


def check_output_fence(verdict: Verdict, use: Use, printed: Printed, *, whole: bool) -> Check:
    """It may hold stdout alone, or stderr too, if that is what every run gave."""
    assert use.pasted
    result, table = printed.result, verdict.book.examples[verdict.book.users[use][0]].table
    subject = Subject(Topic.FENCE, use, result.example, result.case, jobs=verdict.jobs_of([result]))
    if printed.text is None or Mark.OLD in result.marks:
        return Check(use.place, subject, State.UNCHECKED)
    out, errors = (
        trimmed(split_lines(printed.text)),
        [trimmed(split_lines(text)) for text in printed.stderr or ("",)],
    )
    expected = verdict.expected(result.case)
    accepted = verdict.lock.values.get(Key("checksums", result.case))
    earlier = trimmed(split_lines(accepted.text or "")) if accepted else []
    commands, pasted, prompt = transcripts.split(use.pasted.lines, {*out, *errors[0], *earlier})

    def holds(lines: list[str]) -> bool:
        fits = partial(matches, lines, unordered=table.unordered, key=without_rusts_noise)
        return all(any(map(fits, (out, out + said, said + out))) for said in errors)

    if holds(pasted) or (
        whole and _agrees_in_part(pasted, expected if printed.only_expected else result.value, table)
    ):
        return Check(use.place, subject, State.PASSED)
    if printed.only_expected and (table.stderr or table.exit or table.checksum or table.metrics):
        return Check(use.place, subject, State.UNCHECKED)  # what is expected is only a part of what it prints
    with_stderr = not out or table.stderr or table.exit or not set(errors[0]).isdisjoint(pasted)
    right = transcripts.corrected(pasted, out + errors[0] if with_stderr else out)
    obstacle = ""
    if result.origin.name and result.status is not Status.RECORDED:
        obstacle = "record it again"
    elif not holds(right):
        key = (
            f"give it `{found}`, or "
            if (
                found := proposal(
                    printed.stderr[0], printed.stderr[-1], in_comment=result.example in verdict.book.fences
                )
            )
            else ""
        )
        obstacle = f"its stderr differs from run to run, so {key}write `...` in place of the lines that vary"
    elif commands and is_command(printed.text) and not accepted:
        obstacle = f"`{commands[-1]}` could be your command or its old output, so correct the fence by hand"
    return _mismatch(verdict, subject, _words_for(printed), [*commands, *right, *prompt], obstacle)


def _words_for(printed: Printed) -> str:
    result = printed.result
    if printed.only_expected:
        return f"what `{result.case}` is expected to print"
    what = f"what `{result.case}` prints" if result.value else f"what the compiler says of `{result.case}`"
    return f"{what} on `{result.origin.name}`" if result.origin.name else what


def _agrees_in_part(pasted: Sequence[str], value: Value | None, table: Table) -> bool:
    """Times, and digits within the tolerance, differ from run to run. The page says so."""
    if value is None or not (table.checksum or table.metrics or table.tolerance):
        return False
    patterns = [metric.pattern for metric in table.own_metrics.values()]
    part = checked_part("\n".join(pasted).encode(), table.checksum, patterns)
    return part is not None and agree(value, value_of(part, unordered=table.unordered), table.tolerance)


def check_quote_fence(verdict: Verdict, use: Use) -> Check:
    """The fence may lack the lines' common indentation, and the `...` between two ranges."""
    assert use.pasted
    excerpt, pasted = verdict.book.excerpts[use], use.pasted.lines
    groups, source = verdict.book.lines_of(excerpt), verdict.book.sources[excerpt.source]
    subject, indent = Subject(Topic.FENCE, use, source=excerpt.source), _indentation(groups)
    gaps = [[start + gap] for gap in (ANY, "…", source.syntax.gap) for start in ("", indent)]
    if any(_plain(pasted) == _plain(_joined(groups, gap)) for gap in (*gaps, [])):
        return Check(use.place, subject, State.PASSED)
    right = _joined(groups, [indent + ANY])
    if indent and not _indentation([list(pasted)]) and any(pasted):
        right = textwrap.dedent("\n".join(right)).split("\n")
    obstacle = ""
    is_new = any(check.state is State.NEW for check in verdict.about(use, Topic.PIN))
    if is_new and (first := _find(_plain(pasted), source.lines)):
        obstacle = f"its text stands at {first}-{first + len(trimmed(pasted)) - 1}, so correct the numbers"
    return _mismatch(verdict, subject, f"those lines of `{excerpt.source}`", right, obstacle)


def _mismatch(verdict: Verdict, subject: Subject, what: str, right: list[str], obstacle: str) -> Check:
    assert subject.use and subject.use.pasted
    place, pasted = subject.use.place, subject.use.pasted
    if any(_INCLUDE.fullmatch(line) and line not in right for line in pasted.lines):
        obstacle = "a tied fence holds the text itself, or one include of a whole file of output"
    return rewriting(subject, place, f"this fence is not {what}", pasted, right, obstacle, verdict.book)


def rewriting(
    subject: Subject, place: Place, message: str, pasted: Pasted, right: list[str], obstacle: str, book: Book
) -> Check:
    """For a fence, or a file, that should hold other lines."""
    old, new = (value_of_lines(line.rstrip() for line in lines) for lines in (pasted.lines, right))
    if obstacle := pasted.doubt or obstacle:
        return Check(place, subject, State.FAILED, message, obstacle, old, new)
    if pasted.file:
        file = book.settings.name_of(book.settings.code_dir / pasted.file)
        edits, said = file_edits(book.sources[pasted.file], right), f"{file} is rewritten"
    else:
        assert subject.use
        file = place.file
        edits, said = (
            fence_edits(book.texts[file], pasted, right),
            f"{subject.use.place}: the fence is rewritten",
        )
    remedy = Remedy("accept", with_detail(said, difference(old, new)), None, tuple(edits), file)
    return Check(place, subject, State.CHANGED, message, REREAD, old, new, remedy)


def _joined(groups: list[list[str]], gap: list[str]) -> list[str]:
    return [line for group in groups for line in (*gap, *group)][len(gap) :]


def _indentation(groups: list[list[str]]) -> str:
    lines = (line for group in groups for line in group if line.strip())
    return min((line[: len(line) - len(line.lstrip())] for line in lines), key=len, default="")


def _plain(lines: Sequence[str]) -> list[str]:
    return trimmed(textwrap.dedent("\n".join(lines)).split("\n"))


def _find(text: list[str], lines: Sequence[str]) -> int | None:
    starts = (row for row, line in enumerate(lines) if text and line.strip() == text[0].strip())
    return next((row + 1 for row in starts if _plain(lines[row : row + len(text)]) == text), None)
