"""Did each example do what the book expects of it, on every lane and in every run?"""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.book import Plan
from bendbook.model.checksums import MAX_KEPT_BYTES, Value, agree, difference
from bendbook.model.diagnostics import first_line_named, is_syntax_error, says
from bendbook.model.examples import Case, Example
from bendbook.model.jobs import Job
from bendbook.model.measurements import Digests, Ending, Measurement, Times
from bendbook.model.problems import Kind, Problem
from bendbook.model.results import Mark, Origin, Result, Status
from bendbook.model.stored import Lock
from bendbook.text.plain import abridge
from bendbook.verify.outputs import expected_outputs, judge_outputs

Measurements = Mapping[Job, Measurement | None]  # of one case; None for what is pending


class CaseVerdict(Struct, eq=False):
    """`proposal` is a new or changed value on which all lanes agree, which `accept` may record."""

    example: Example
    case: Case
    jobs: list[Job]
    results: list[Result] = []
    problems: list[Problem] = []
    expected: Value | None = None
    proposal: Value | None = None
    outputs: Digests = ()  # what is expected of the files that it writes
    proposed_outputs: Digests = ()
    retired: bool = False  # the lock has its value, but it no longer runs; `accept` may drop that
    doubtful: list[Job] = []  # ran once and gave another value: a second run tells drift from chance

    @property
    def is_sound(self) -> bool:
        """Whatever is wrong with it, `accept` can mend."""
        return all(problem.kind != "error" for problem in self.problems)


def judge_case(plan: Plan, measurements: Measurements, lock: Lock | None, origin: Origin) -> CaseVerdict:
    """With no `lock` (it is unreadable), only what does not depend on it is judged."""
    return _Judge(plan, measurements, lock, origin).judge()


class _Judge:
    def __init__(self, plan: Plan, measurements: Measurements, lock: Lock | None, origin: Origin) -> None:
        self.plan, self.lock, self.origin = plan, lock, origin
        self.jobs = list(measurements)
        self.example = plan.book.examples[self.jobs[0].example]
        self.case = next(case for case in self.example.cases if case.name == self.jobs[0].case)
        self.table = self.example.table
        self.measurements = {
            job: found for job, found in measurements.items() if found and not self.table.skip
        }
        locked = lock.values.get(self.case.name) if lock else None
        self.verdict = CaseVerdict(self.example, self.case, self.jobs, expected=self.case.expected or locked)
        self.verdict.outputs = expected_outputs(self.example, self.case, lock)
        self.failed: dict[Job, str] = {}

    def judge(self) -> CaseVerdict:
        faults: dict[tuple[str, str], list[Job]] = defaultdict(list)
        for job, measurement in self.measurements.items():
            if fault := self._fault(measurement):
                faults[fault].append(job)
        for (message, detail), jobs in faults.items():
            self._fail(jobs, f"{self._subject(jobs)} {message}", detail)
        ran = {job: m for job, m in self.measurements.items() if m.values and job not in self.failed}
        self._compare(ran)
        self._compare_outputs(ran)
        if not self.case.program.runnable and not self.table.fails:
            self._check_lost_main()
        for job in self.jobs:
            found = self.measurements.get(job)
            if found is None or found.ending is not Ending.OMITTED:
                self.verdict.results.append(self._result(job, found))
        return self.verdict

    def _subject(self, jobs: Sequence[Job]) -> str:
        names = [str(job.lane) for job in jobs if job.lane != lanes.CHECK]
        return f"`{self.case.name}`" + (f" on {', '.join(names)}" if names else "")

    def _fail(self, jobs: Sequence[Job], message: str, detail: str = "", kind: Kind = "error") -> None:
        self.verdict.problems.append(self.plan.book.problem(self.example.name, message, detail, kind))
        self.failed |= dict.fromkeys(jobs, message)

    def _fault(self, found: Measurement) -> tuple[str, str] | None:
        """What is wrong with one lane, whatever the others gave."""
        fails, said = self.table.refusals, abridge(found.stderr)
        sources = self.case.program.inputs | self.case.program.files
        if found.ending is Ending.FAILED:
            return found.reason, said
        if found.ending is Ending.REJECTED and not fails:
            return self._rejection(found.toolchain, said)
        for words in fails if found.ending is Ending.REJECTED else ():
            if not says(found.stderr, words, sources):
                return (
                    f"was expected to be rejected with `{words}`, but {found.toolchain} said otherwise",
                    said,
                )
        if found.ending is Ending.CHECKED and fails:
            return f"was expected to fail with `{fails[0]}`, but now compiles; mend it, or remove `fails`", ""
        for other in found.values[1:]:
            first = found.values[0]
            if not agree(first, other, self.table.tolerance):
                advice = "make it deterministic, or pick out the stable part with `checksum`"
                message = f"prints output that differs from run to run: {first}, then {other}; {advice}"
                return message, difference(first, other, "one run", "another")
        return None

    def _rejection(self, toolchain: str, said: str) -> tuple[str, str]:
        book, named = self.plan.book, first_line_named(said, self.case.program.files)
        is_inline = named and named[0] in book.sources and book.sources[named[0]].fence
        where = f"{book.settings.name_of(book.settings.code_dir / named[0])}:{named[1]}" if named else "it"
        advice = f"mend {'it' if is_inline else where}, or declare it with `fails`"
        if is_syntax_error(said):  # which Bend heads as a failed proof
            message = f"has a syntax error, so does not compile with {toolchain}; {advice}"
            return message, said.removeprefix("SOME PROOFS FAIL\n")
        return f"does not compile with {toolchain}; {advice}", said

    def _check_lost_main(self) -> None:
        """A value is expected of a program that is now only compiled."""
        expected = self.verdict.expected
        if expected is None or self.failed:
            return
        message = f"`{self.case.name}` is expected to print {expected}, but has no `main`; mend its name"
        if self.case.expected is None:
            advice = f"run `bendbook accept {shlex.quote(self.example.name)}` if it is now a module"
            self._fail(self.jobs, f"{message}, or {advice}", kind="changed")
            self.verdict.retired = True
        elif any(
            m.ending is Ending.CHECKED and m.stderr != expected.text for m in self.measurements.values()
        ):
            self._fail(self.jobs, f"{message}, or remove {self.case.expected_by}")

    def _is_expected(self, value: Value) -> bool:
        expected = self.verdict.expected
        return expected is not None and agree(expected, value, self.table.tolerance)

    def _compare(self, ran: dict[Job, Measurement]) -> None:
        wrong = [job for job, found in ran.items() if not all(map(self._is_expected, found.values))]
        if not wrong:
            return
        self.verdict.doubtful += [job for job in wrong if ran[job].runs == 1]
        groups: dict[Value, list[Job]] = {}
        for job, found in ran.items():
            alike = (seen for seen in groups if agree(seen, found.values[0], self.table.tolerance))
            groups.setdefault(next(alike, found.values[0]), []).append(job)
        if len(groups) > 1:
            self._disagree(wrong, groups)
        else:
            values = (value for job in wrong for value in ran[job].values)
            self._differs(wrong, next(value for value in values if not self._is_expected(value)))

    def _compare_outputs(self, ran: dict[Job, Measurement]) -> None:
        fault = judge_outputs(self.example, self.case, ran, self.verdict.outputs)
        if fault is None or (self.lock is None and fault.proposal):
            return
        self.verdict.doubtful += [job for job in fault.jobs or ran if ran[job].runs == 1]
        self._fail(fault.jobs, fault.message, kind=fault.kind)
        if self.verdict.is_sound:
            self.verdict.proposed_outputs = fault.proposal
        else:
            self.verdict.proposal = None

    def _disagree(self, wrong: list[Job], groups: dict[Value, list[Job]]) -> None:
        told = "; ".join(
            f"{', '.join(str(job.lane) for job in jobs)} gave {value}" for value, jobs in groups.items()
        )
        wanted = f" (expected {self.verdict.expected})" if self.verdict.expected else ""
        message = f"the lanes of `{self.case.name}` disagree: {told}{wanted}; every lane must print the same"
        one, other, *_ = groups
        self._fail(wrong, message, difference(one, other, "one lane", "another"))

    def _differs(self, jobs: list[Job], found: Value) -> None:
        expected, subject = self.verdict.expected, self._subject(jobs)
        if self.table.tolerance and found.text is None:
            limit = f"{MAX_KEPT_BYTES // 2**10} KiB"
            self._fail(
                jobs,
                f"{subject} prints more than {limit}, too much for `tolerance`; add a `checksum` pattern",
            )
        elif expected and self.case.expected:
            advice = f"mend the program, or {self.case.expected_by} if the new value is right"
            self._fail(
                jobs, f"{subject}: expected {expected}, found {found}; {advice}", difference(expected, found)
            )
        elif expected:
            advice = f"if the new value is right, run `bendbook accept {shlex.quote(self.example.name)}`"
            message = f"{subject}: expected {expected}, found {found}; {advice}"
            self._fail(jobs, message, difference(expected, found), "changed")
            self._propose(found)
        elif self.case.name in self.plan.book.transcribed:  # the fence is held against it
            self.verdict.expected = found
        elif self.lock is not None:
            message = f"`{self.case.name}` gave {found}, which is not accepted yet; run `bendbook accept`"
            self._fail([], message, abridge(found.output or "", 10), "unaccepted")
            self._propose(found)

    def _propose(self, value: Value) -> None:
        if self.verdict.is_sound:
            self.verdict.proposal = value

    def _result(self, job: Job, found: Measurement | None) -> Result:
        marks = set()
        if found is None:
            status = Status.SKIPPED if self.table.skip else Status.PENDING
            found = Measurement(Ending.OMITTED, reason=self.table.skip or "")
        else:
            found = replace(found, times=self._times(job, found), reason=self.failed.get(job, found.reason))
            status = self._status(job, found)
            if found.draft and found.times.seconds:
                marks.add(Mark.DRAFT)
            new_files = found.digests and not self.verdict.outputs
            if (found.values and self.verdict.expected is None) or new_files:
                marks.add(Mark.UNACCEPTED)
        floor = self.plan.book.floors.get(job.example)
        return Result(
            job.example,
            job.lane,
            status,
            self.origin,
            self.case.point,
            found,
            floor,
            job.fingerprint,
            "",
            frozenset(marks),
        )

    def _times(self, job: Job, found: Measurement) -> Times:
        """A measurement may serve several jobs, and hold times that this one did not ask for."""
        if job not in self.plan.timed or job in self.failed:
            return Times(spoiled=found.times.spoiled)
        own_floor = job.floor is not None and job.floor.fingerprint == found.floor
        return found.times if own_floor else replace(found.times, entry=())

    def _status(self, job: Job, found: Measurement) -> Status:
        if job in self.failed:
            return Status.FAILED
        if found.ending is Ending.UNAVAILABLE:
            return Status.UNAVAILABLE
        return Status.MEASURED if found.times.seconds else Status.VERIFIED
