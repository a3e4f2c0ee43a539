"""`output`: what an example printed, or what its compiler said."""

import re
from collections.abc import Iterator
from typing import Self

from msgspec.structs import replace

from bendbook.checks.badges import Badge, Look, describe, flaw_of
from bendbook.checks.fences import check_output_fence
from bendbook.checks.stderr import check_stderr
from bendbook.directives.base import Directive
from bendbook.directives.cells import marks_of, provenance
from bendbook.directives.colours import Spans, colours_of
from bendbook.model import lanes
from bendbook.model.book import Reference
from bendbook.model.chapters import At, Need, Use
from bendbook.model.checks import Check, State, Topic
from bendbook.model.checksums import MAX_STORED_OUTPUT, checked_part
from bendbook.model.examples import Table
from bendbook.model.problems import BookError
from bendbook.model.ranges import parse_ranges, select_lines
from bendbook.model.results import Mark, Printed, Result, Status
from bendbook.model.stored import Key
from bendbook.model.verdict import Verdict, View
from bendbook.text.plain import split_lines
from bendbook.text.terminal import on_screen
from bendbook.text.transcripts import ANY, is_command, split

IN_PART = "; only a part of this output is checked"


class OutputView(View):
    template = "output.html"
    title: str
    text: str
    stderr: str
    marks: tuple[str, ...]
    state: Look
    note: str
    stderr_checked: bool = True
    colours: list[Spans] = []  # for each line of `text`, and then of `stderr`, if any has one


class Output(Directive, frozen=True):
    positional = ("example", "lane")
    example: str
    lane: str | None = None
    at: At = None
    lines: str | int | None = None
    machine: str | None = None

    def needs(self) -> list[Need]:
        shows_all = (self.lane, self.lines, self.machine) == (None, None, None)
        return [Need(self.example, (self.lane,) if self.lane else None, self.at, all_output=shows_all)]

    def on_machine(self, default: str | None) -> Self:
        """An output is no figure, so it is this build's unless its author says."""
        return super().on_machine(None)

    def references(self, use: Use, verdict: Verdict) -> Iterator[Reference]:
        """A compiler's words are not pinned, since compilers differ."""
        example = verdict.book.examples[verdict.book.users[use][0]]
        if self.lines is None or not example.runnable:
            return
        printed = self._printed(verdict)
        result, table = printed.result, example.table
        text = None
        if result.value and Mark.OLD not in result.marks:
            text = _steady_lines(printed.text or "", table)
        locked = verdict.lock.values.get(Key("checksums", result.case))
        is_whole = not (table.checksum or table.metrics or self.machine)
        accepted = _steady_lines(locked.text or "", table) if locked and is_whole else ()
        source = " on ".join(filter(None, [f"the output of {result.case}", self.lane, self.machine]))
        ranges, may_vary = parse_ranges(self.lines), bool(table.checksum)
        yield Reference(use, source, "lines", ranges, text, None, result.case, accepted, may_vary)

    def checks(self, use: Use, verdict: Verdict) -> Iterator[Check]:
        printed = self._selected(self._printed(verdict))
        if use.pasted:
            yield check_output_fence(verdict, use, printed, whole=self.lines is None)
        elif self.lines is None and self.machine is None and printed.result.lane != lanes.CHECK:
            yield check_stderr(verdict, use, self._results(verdict), self.lane)

    def view(self, use: Use, verdict: Verdict) -> OutputView:
        printed = self._selected(self._printed(verdict))
        result = printed.result
        if result.lane == lanes.CHECK:
            title = f"What the compiler says of {result.case}"
        else:
            title = f"{'Expected output' if printed.only_expected else 'Output'} of {result.case}"
        if self.lines is not None:
            title += f", lines {self.lines}"
        badge = flaw_of(verdict, use) or self._badge(use, verdict, result)
        marks = tuple(mark for mark in marks_of([result]) if self.machine or mark == Mark.OLD)
        if any(check.state is State.UNCHECKED for check in verdict.about(use, Topic.PIN)):
            marks += ("line numbers not checked",)
        text, stderr = (
            "(nothing)" if printed.text == "" else printed.text or "",
            next(filter(None, printed.stderr), ""),
        )
        note, is_checked = (
            badge.text,
            any(check.state is State.PASSED for check in verdict.about(use, Topic.STDERR)),
        )
        if use.pasted:
            text, stderr = "\n".join(use.pasted.lines) or "(nothing)", ""
            if any(map(is_command, split(use.pasted.lines, split_lines(printed.text or ""))[0])):
                note += "; the commands in it are only shown, and were not run"
        colours = colours_of([*text.split("\n"), *split_lines(stderr)], result.measurement.coloured)
        return OutputView(title, text, stderr, marks, badge.state, note, is_checked, colours)

    def _badge(self, use: Use, verdict: Verdict, result: Result) -> Badge:
        if self.machine is not None:
            note = f"Not from this build. {provenance([result])}"
            return Badge("failed" if result.status is Status.FAILED else "unverified", note)
        example = verdict.book.examples[result.example]
        badge, table = describe(example, self._results(verdict)), example.table
        varies = table.checksum or (use.pasted and (table.metrics or table.tolerance))
        is_partial = badge.state == "verified" and example.runnable and varies
        return replace(badge, text=badge.text + IN_PART) if is_partial else badge

    def _results(self, verdict: Verdict) -> list[Result]:
        return verdict.results.at_one_point(self.example, self.machine, self.at, self.lane)

    def _printed(self, verdict: Verdict) -> Printed:
        results = self._results(verdict)
        if (example := verdict.book.examples.get(results[0].example)) and example.steps:
            raise BookError(f"`{example.name}` is a transcript, which holds its own output; use `quote`")
        if example and not example.table.run:
            raise BookError(f"`{example.name}` has `run = false`, so it has no output")
        if example and example.table.unordered and self.lines is not None:
            raise BookError(f"the lines of `{example.name}` come in any order, so `lines` cannot select them")
        ran = [
            result for result in results if result.value or result.passed or result.status is Status.RECORDED
        ]
        result = (ran or results)[0]
        measurement, expected = result.measurement, verdict.expected(result.case)
        if self.machine is not None:
            _check_recorded(self.machine, result)
        if result.value:
            return Printed(result, measurement.stdout, measurement.stderr_texts or (measurement.stderr,))
        if ran or (result.lane == lanes.CHECK and result.status is Status.FAILED):
            return Printed(result, measurement.stderr)
        if expected and expected.text and result.status in (Status.UNAVAILABLE, Status.SKIPPED):
            return Printed(
                result, on_screen(expected.text.replace("\\x0d", "\r").encode()), only_expected=True
            )
        return Printed(result, None, (measurement.stderr,) if result.status is Status.FAILED else ())

    def _selected(self, printed: Printed) -> Printed:
        if self.lines is None or printed.text is None:
            return printed
        lines, shown, last = split_lines(printed.text), list[str](), None
        for group in select_lines(self.lines, "lines", "the output", len(lines), in_order=True):
            if last is not None and group[0] > last + 1:
                shown.append(ANY)
            shown += (lines[number - 1] for number in group)
            last = group[-1]
        return replace(printed, text="\n".join(shown), stderr=())


def _steady_lines(text: str, table: Table) -> tuple[str, ...]:
    """Less the numbers that may differ from run to run."""
    if table.checksum or table.tolerance:
        return tuple(re.sub(r"\d[\w.]*", "#", line) for line in split_lines(text))
    patterns = [metric.pattern for metric in table.own_metrics.values()]
    return tuple((checked_part(line.encode(), None, patterns) or b"").decode() for line in split_lines(text))


def _check_recorded(machine: str, result: Result) -> None:
    if result.status is Status.CITED:
        raise BookError(f"`{machine}` holds cited times, and no output")
    if result.status is Status.UNAVAILABLE:
        raise BookError(f"`{result.case}` did not run on `{machine}`: {result.reason}")
    if result.value and result.value.text is None and not result.measurement.stdout:
        raise BookError(
            f"`{machine}` did not keep an output of over {MAX_STORED_OUTPUT // 2**10} KiB; record again"
        )
