"""Did each example do what the book expects of it, on every lane and in every run?"""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from bendbook import lanes
from bendbook.checksums import MAX_KEPT_BYTES, Value, agree
from bendbook.measure.outcome import Outcome
from bendbook.plan.planner import Plan, Task
from bendbook.problems import Kind, Problem
from bendbook.text import abridge, diff
from bendbook.verify.lock import Lock
from bendbook.verify.results import Origin, Result, Status


class CaseVerdict(Struct, eq=False):
    """`proposal` is a new or changed value on which all lanes agree, which `accept` may record."""

    tasks: Sequence[Task]
    results: list[Result] = []
    problems: list[Problem] = []
    expected: Value | None = None
    proposal: Value | None = None
    doubtful: list[Task] = []  # ran once and gave another value: a second run tells drift from chance


def judge_case(
    plan: Plan, tasks: Sequence[Task], outcomes: Mapping[str, Outcome], lock: Lock | None, origin: Origin
) -> CaseVerdict:
    """With no `lock` (it is unreadable), only what does not depend on it is judged."""
    return _Judge(plan, tasks, outcomes, lock, origin).judge()


def difference(
    expected: Value, found: Value, expected_name: str = "expected", found_name: str = "found"
) -> str:
    if expected.text is None or found.text is None or not (expected.is_digest or found.is_digest):
        return ""
    return (
        diff(expected.text, found.text, expected_name, found_name) or "(they differ in invisible bytes only)"
    )


class _Judge:
    def __init__(
        self,
        plan: Plan,
        tasks: Sequence[Task],
        outcomes: Mapping[str, Outcome],
        lock: Lock | None,
        origin: Origin,
    ) -> None:
        self.plan, self.lock, self.origin = plan, lock, origin
        self.example, self.case = tasks[0].example, tasks[0].case
        self.table = self.example.table
        self.outcomes = {task: None if self.table.skip else outcomes.get(task.job.key) for task in tasks}
        locked = lock.values.get(self.case.name) if lock else None
        self.verdict = CaseVerdict(tasks, expected=self.case.expected or locked)
        self.failed: dict[Task, str] = {}

    def judge(self) -> CaseVerdict:
        faults: dict[tuple[str, str], list[Task]] = defaultdict(list)
        for task, outcome in self.outcomes.items():
            if outcome and (fault := self._fault(outcome)):
                faults[fault].append(task)
        for (message, detail), tasks in faults.items():
            self._fail(tasks, f"{self._subject(tasks)} {message}", detail)
        ran = {task: found for task, found in self.outcomes.items() if found and found.values}
        self._compare({task: outcome for task, outcome in ran.items() if task not in self.failed})
        for task, outcome in self.outcomes.items():
            if outcome is None or outcome.status != "omitted":
                self.verdict.results.append(self._result(task, outcome))
        return self.verdict

    def _subject(self, tasks: Sequence[Task]) -> str:
        names = [task.job.lane for task in tasks if task.job.lane != lanes.CHECK]
        return f"`{self.case.name}`" + (f" on {', '.join(names)}" if names else "")

    def _fail(self, tasks: Sequence[Task], message: str, detail: str = "", kind: Kind = "error") -> None:
        self.verdict.problems.append(self.plan.problem(self.example.name, message, detail, kind))
        self.failed |= dict.fromkeys(tasks, message)

    def _fault(self, outcome: Outcome) -> tuple[str, str] | None:
        """What is wrong with one lane, whatever the others gave."""
        fails, said = self.table.fails, abridge(outcome.stderr)
        if outcome.status == "failed":
            return outcome.reason, said
        if outcome.status == "rejected" and not fails:
            return f"does not compile with {outcome.toolchain}; mend it, or declare it with `fails`", said
        if outcome.status == "rejected" and fails and fails not in outcome.stderr:
            return f"was expected to be rejected with `{fails}`, but {outcome.toolchain} said otherwise", said
        if outcome.status == "checked" and fails:
            return f"was expected to fail with `{fails}`, but now compiles; mend it, or remove `fails`", ""
        for other in outcome.values[1:]:
            if not agree(outcome.values[0], other, self.table.tolerance):
                advice = "make it deterministic, or pick out the stable part with `checksum`"
                message = (
                    f"prints output that differs from run to run: {outcome.values[0]}, then {other}; {advice}"
                )
                return message, difference(outcome.values[0], other, "one run", "another")
        return None

    def _compare(self, ran: dict[Task, Outcome]) -> None:
        expected, tolerance = self.verdict.expected, self.table.tolerance
        groups: dict[Value, list[Task]] = {}
        for task, outcome in ran.items():
            value = outcome.values[0]
            groups.setdefault(
                next((seen for seen in groups if agree(seen, value, tolerance)), value), []
            ).append(task)
        wrong = [
            task
            for task, outcome in ran.items()
            if not (expected and all(agree(expected, value, tolerance) for value in outcome.values))
        ]
        if not wrong:
            return
        self.verdict.doubtful += [task for task in wrong if ran[task].runs == 1]
        if len(groups) > 1:
            told = "; ".join(
                f"{', '.join(t.job.lane for t in tasks)} gave {value}" for value, tasks in groups.items()
            )
            one, other, *_ = groups
            wanted = f" (expected {expected})" if expected else ""
            message = (
                f"the lanes of `{self.case.name}` disagree: {told}{wanted}; every lane must print the same"
            )
            self._fail(wrong, message, difference(one, other, "one lane", "another"))
        else:
            values = (value for task in wrong for value in ran[task].values)
            self._differs(wrong, next(v for v in values if not (expected and agree(expected, v, tolerance))))

    def _differs(self, tasks: list[Task], found: Value) -> None:
        expected, subject = self.verdict.expected, self._subject(tasks)
        if self.table.tolerance and found.text is None:
            limit = f"{MAX_KEPT_BYTES // 2**10} KiB"
            self._fail(
                tasks,
                f"{subject} prints more than {limit}, too much for `tolerance`; add a `checksum` pattern",
            )
        elif expected and self.case.expected:
            advice = f"mend the program, or {self.case.expected_by} if the new value is right"
            self._fail(
                tasks, f"{subject}: expected {expected}, found {found}; {advice}", difference(expected, found)
            )
        elif expected:
            advice = f"if the new value is right, run `bendbook accept {shlex.quote(self.example.name)}`"
            message = f"{subject}: expected {expected}, found {found}; {advice}"
            self._fail(tasks, message, difference(expected, found), "changed")
            self._propose(found)
        elif self.lock is not None:
            message = f"`{self.case.name}` gave {found}, which is not accepted yet; run `bendbook accept`"
            self._fail([], message, abridge(found.output or "", 10), "unaccepted")
            self._propose(found)

    def _propose(self, value: Value) -> None:
        if all(problem.kind != "error" for problem in self.verdict.problems):
            self.verdict.proposal = value

    def _result(self, task: Task, outcome: Outcome | None) -> Result:
        floor = self.plan.floors.get(self.example.name)
        result = Result(
            self.example.name, task.job.lane, "pending", self.origin, self.case.point, floor=floor
        )
        if outcome is None:
            return replace(result, status="skipped", reason=self.table.skip) if self.table.skip else result
        timed = task.job.timed and task not in self.failed
        status: Status = "measured" if timed and outcome.seconds else "verified"
        if task in self.failed:
            status = "failed"
        elif outcome.status == "unavailable":
            status = "unavailable"
        return replace(
            result,
            status=status,
            value=outcome.values[0] if outcome.values else None,
            seconds=outcome.seconds if timed else (),
            cold=outcome.cold if timed else None,
            spoiled=outcome.spoiled,
            metrics=outcome.metrics if timed else {},
            toolchain=outcome.toolchain,
            device=outcome.device,
            launches=outcome.launches,
            reason=self.failed.get(task, outcome.reason),
            stdout=outcome.stdout,
            stderr=outcome.stderr,
            compiled=outcome.compiled,
            cached=outcome.cached,
            draft=outcome.draft and timed,
            unaccepted=bool(outcome.values) and self.verdict.expected is None,
        )
