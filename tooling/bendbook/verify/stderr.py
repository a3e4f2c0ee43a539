"""Is the stderr that a page shows the one that was accepted?"""

import shlex
from collections.abc import Iterable, Mapping

from msgspec import Struct

from bendbook.model.book import Book
from bendbook.model.checksums import Value, difference
from bendbook.model.directives import Output
from bendbook.model.examples import is_at
from bendbook.model.jobs import Job
from bendbook.model.problems import Problem
from bendbook.model.stored import Lock
from bendbook.verify.values import CaseVerdict


class ShownStderr(Struct, frozen=True):
    ran: bool = False
    checked: bool = False
    proposal: Value | None = None  # what `accept` may record: not empty, and the same in every run
    doubtful: tuple[Job, ...] = ()  # ran once, so it is not known whether their stderr is stable
    problem: Problem | None = None


def stderr_name(case: str, lane: str | None) -> str:
    """Its name in the lock."""
    return f"{case} on {lane}" if lane else case


def judge_stderr(book: Book, cases: Mapping[str, CaseVerdict], lock: Lock) -> dict[str, ShownStderr]:
    found = {}
    for use in book.users:
        directive = use.directive
        if not isinstance(directive, Output) or directive.machine or directive.lines or use.pasted:
            continue
        if example := book.example_named(directive.example):
            for case in example.cases:
                if example.runnable and is_at(case.point, directive.at):
                    name = stderr_name(case.name, directive.lane)
                    found[name] = _judge(book, cases[case.name], directive.lane, lock.stderr.get(name))
    return found


def _judge(book: Book, case: CaseVerdict, lane: str | None, pinned: Value | None) -> ShownStderr:
    ran = [result for result in case.results if result.value and lane in (None, str(result.lane))]
    values = _distinct(value for result in ran for value in result.measurement.stderr_values)
    if not values:
        return ShownStderr()
    if values == [pinned or Value("")]:
        return ShownStderr(ran=True, checked=True)
    once = {result.lane for result in ran if result.measurement.runs == 1}
    doubtful = tuple(job for job in case.jobs if job.lane in once)
    sound = not any(problem.kind == "error" for problem in case.problems)
    proposal = values[0] if len(values) == 1 and values[0].checksum else None
    problem = None
    if pinned:
        other = next(value for value in values if value != pinned)
        advice = f"if that is right, run `bendbook accept {shlex.quote(case.example.name)}`"
        message = f"the stderr of `{case.case.name}` has changed: expected {pinned}, found {other}; {advice}"
        problem = book.problem(case.example.name, message, difference(pinned, other), "changed")
    return ShownStderr(sound, False, proposal, doubtful, problem)


def _distinct(values: Iterable[Value]) -> list[Value]:
    return list(dict.fromkeys(values))
