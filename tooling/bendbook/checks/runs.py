"""Did each example compile and run, or get rejected, as its table says? And the results that follow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from bendbook.checks.diagnostics import at_origins, first_line_named, is_syntax_error, says
from bendbook.checks.shares import own_part
from bendbook.model import lanes
from bendbook.model.book import Book
from bendbook.model.checks import Check, State, Subject, Topic
from bendbook.model.examples import Case, Example
from bendbook.model.jobs import Job
from bendbook.model.measurements import Ending, Measurement, Times
from bendbook.model.results import Mark, Origin, Result, Status
from bendbook.model.verdict import Verdict


class Runs(Struct):
    """One case on all its lanes."""

    verdict: Verdict
    example: Example
    case: Case
    measurements: dict[Job, Measurement | None]  # None for what is pending or skipped
    failed: dict[Job, str] = {}

    @property
    def ran(self) -> dict[Job, Measurement]:
        """The lanes that gave a value, and that no check has failed so far."""
        measured = self.measurements.items()
        return {job: found for job, found in measured if found and found.values and job not in self.failed}

    def check(
        self, topic: Topic, jobs: Iterable[Job], state: State, message: str = "", **fields: Any
    ) -> Check:
        subject = Subject(topic, None, self.example.name, self.case.name, jobs=tuple(jobs))
        return check_of_example(self.verdict.book, subject, state, message, **fields)

    def name(self, jobs: Iterable[Job]) -> str:
        names = [str(job.lane) for job in jobs if job.lane not in (lanes.CHECK, lanes.COMPILE)]
        return f"`{self.case.name}` on {', '.join(names)}" if names else f"`{self.case.name}`"

    def add(self, checks: Iterable[Check]) -> None:
        for check in checks:
            self.verdict.add([check])
            if check.state in (State.FAILED, State.CHANGED):
                self.failed |= dict.fromkeys(check.subject.jobs, check.message)


def runs_of(verdict: Verdict) -> Iterator[Runs]:
    for name, jobs in groupby(verdict.plan.jobs, lambda job: job.case):
        measurements = {job: verdict.measured.get(job.key(verdict.machine.cores)) for job in jobs}
        example = verdict.book.examples[next(iter(measurements)).example]
        if example.table.skip:
            measurements = dict.fromkeys(measurements)
        for job, found in measurements.items():
            if found and job.lane not in (lanes.CHECK, lanes.COMPILE):
                measurements[job] = own_part(found, verdict.book.cases[name], verdict)
        yield Runs(verdict, example, verdict.book.cases[name], measurements)


def check_of_example(
    book: Book, subject: Subject, state: State, message: str, detail: str = "", **fields: Any
) -> Check:
    """It is placed at the example's first use, or at the faulty line of its fence."""
    example = book.examples[subject.example or ""]
    places, program = list(book.places[example.name]), example.cases[0].program
    if detail and example.origins and not example.steps:
        lines = program.files[program.source].decode(errors="replace").split("\n")
        detail, named = at_origins(detail, program.source, lines, example.origins)
        places[:0] = [place for place in named if place.file in book.texts][:1]
    first, *others = dict.fromkeys(places)
    return Check(first, subject, state, message, detail=detail, also=tuple(others), **fields)


def check_runs(runs: Runs) -> Iterator[Check]:
    faults: dict[tuple[str, str], list[Job]] = defaultdict(list)
    for job, found in runs.measurements.items():
        if found is None:
            yield runs.check(Topic.RUN, [job], State.UNCHECKED if runs.example.table.skip else State.PENDING)
        elif found.ending in (Ending.UNAVAILABLE, Ending.OMITTED):
            required = job.lane in runs.verdict.book.settings.options.required_lanes
            message = f"`require` lists {job.lane}, but `{job.example}` cannot use it: {found.reason}"
            yield runs.check(
                Topic.RUN, [job], State.UNCHECKED, message if required else "", required=required
            )
        elif fault := _fault(runs, found):
            faults[fault].append(job)
        else:
            yield runs.check(Topic.RUN, [job], State.PASSED)
    for (message, said), jobs in faults.items():
        yield runs.check(Topic.RUN, jobs, State.FAILED, f"{runs.name(jobs)} {message}", detail=said)


def _fault(runs: Runs, found: Measurement) -> tuple[str, str] | None:
    fails, program, said = runs.example.table.refusals, runs.case.program, found.stderr
    if found.ending is Ending.FAILED:
        return found.reason, said
    if found.ending is Ending.CHECKED and fails:
        return (
            f"was expected to fail with `{fails[0]}`, but now compiles; "
            f"mend it, or remove what says that it fails",
            "",
        )
    if found.ending is not Ending.REJECTED:
        return None
    for words in fails:
        if not says(said, words, program.inputs | program.files):
            return f"was expected to be rejected with `{words}`, but {found.toolchain} said otherwise", said
    return None if fails else _rejection(runs, found.toolchain, said)


def _rejection(runs: Runs, toolchain: str, said: str) -> tuple[str, str]:
    book, named = runs.verdict.book, first_line_named(said, runs.case.program.files)
    where = "it"
    if named and not (runs.example.origins and named[0] == runs.case.program.source):
        where = f"{book.settings.name_of(book.settings.code_dir / named[0])}:{named[1]}"
    message = f"does not compile with {toolchain}; mend {where}, or declare it with `fails`"
    if is_syntax_error(said):  # which Bend heads as a failed proof
        return f"has a syntax error, so {message}", said.removeprefix("SOME PROOFS FAIL\n")
    return message, said


def results_of(runs: Runs) -> Iterator[Result]:
    """Once its values have been checked."""
    verdict, skip = runs.verdict, runs.example.table.skip
    origin = Origin(str(verdict.machine), verdict.machine.cores)
    is_new = any(check.state is State.NEW for check in verdict.about(runs.case.name))
    for job, found in runs.measurements.items():
        marks = set()
        if found is None:
            status = Status.SKIPPED if skip else Status.PENDING
            found = Measurement(Ending.OMITTED, reason=skip or "")
        elif found.ending is Ending.OMITTED:
            continue
        else:
            found = replace(found, times=_times(runs, job, found), reason=runs.failed.get(job, found.reason))
            status = Status.FAILED if job in runs.failed else _status(found)
        if found.draft and found.times.seconds:
            marks.add(Mark.DRAFT)
        if found.values and is_new:
            marks.add(Mark.UNACCEPTED)
        point, floor = runs.case.point, verdict.book.floors.get(job.example)
        yield Result(
            job.example, job.lane, status, origin, point, found, floor, job.fingerprint, "", frozenset(marks)
        )


def _times(runs: Runs, job: Job, found: Measurement) -> Times:
    """A measurement may serve several jobs, and hold times that this one did not ask for."""
    if job not in runs.verdict.plan.timed or job in runs.failed:
        return Times(spoiled=found.times.spoiled)
    own_floor = job.floor is not None and job.floor.fingerprint == found.floor
    return found.times if own_floor else replace(found.times, entry=())


def _status(found: Measurement) -> Status:
    if found.ending is Ending.UNAVAILABLE:
        return Status.UNAVAILABLE
    return Status.MEASURED if found.times.seconds else Status.VERIFIED
