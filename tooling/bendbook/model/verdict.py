"""A verdict: everything that a build has to say about a book."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import ClassVar

from msgspec import Struct

from bendbook.model.book import Plan
from bendbook.model.chapters import Use
from bendbook.model.checks import Check, State, Topic, problems_of
from bendbook.model.checksums import Value
from bendbook.model.jobs import Job
from bendbook.model.measurements import Machine, Measured
from bendbook.model.problems import Problem
from bendbook.model.results import Mark, Result, Results
from bendbook.model.stored import Lock, Stored
from bendbook.text.words import count


class View(Struct):
    """What a directive shows. Its template reads its fields."""

    template: ClassVar[str]


class Verdict:
    """The pipeline fills it in, so each check and view can rest on those before it."""

    def __init__(self, plan: Plan, measured: Measured, machine: Machine, stored: Stored) -> None:
        self.plan, self.book, self.measured, self.machine = plan, plan.book, measured, machine
        self.stored, self.lock = stored, stored.lock or Lock()
        self.results = Results(plan.book.names)
        self.checks: list[Check] = []
        self.views: dict[Use, View] = {}
        self.running: list[str] = []  # in a preview: the jobs that are under way
        self._jobs = {(job.case, job.lane): job for job in plan.jobs}
        self._about: dict[Use | str | None, list[Check]] = defaultdict(list)

    def add(self, checks: Iterable[Check]) -> None:
        for check in checks:
            self.checks.append(check)
            self._about[check.subject.use].append(check)
            self._about[check.subject.case].append(check)

    def about(self, subject: Use | str, *topics: Topic) -> list[Check]:
        """The checks of a directive or of a case."""
        return [check for check in self._about[subject] if not topics or check.subject.topic in topics]

    def jobs_of(self, results: Iterable[Result]) -> tuple[Job, ...]:
        """Recorded and cited results have none."""
        return tuple(self._jobs[result.case, result.lane] for result in results if result.origin.name is None)

    def jobs_of_case(self, case: str) -> list[Job]:
        return [job for job in self.plan.jobs if job.case == case]

    def expected(self, case: str) -> Value | None:
        """The checksum that a case is held to."""
        return next((check.expected for check in self.about(case, Topic.STDOUT) if check.expected), None)

    def expected_files(self, case: str) -> dict[str, str]:
        checks = self.about(case, Topic.FILES)
        return {check.subject.source: check.expected.checksum for check in checks if check.expected}

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Where the lock cannot be read, nobody knows what is new."""
        return problems_of(check for check in self.checks if self.stored.lock or check.state is not State.NEW)

    def notes(self) -> list[str]:
        """What an author should know, though it is no problem."""
        withheld = self.book.published.withheld.items()
        return [f"{self.book.places[name][0]}: `{name}` has no download: {why}" for name, why in withheld]

    def summary(self) -> str:
        local = [result for result in self.results.all if result.origin.name is None]
        tally = [f"{number} {status}" for status, number in sorted(Counter(r.status for r in local).items())]
        if cached := sum(result.measurement.cached for result in local):
            tally.append(f"{cached} from the cache")
        text = f"{count(len({result.example for result in local}), 'example')}, {count(len(local), 'lane')}"
        parts = [f"{text} ({', '.join(tally)})" if tally else text]
        figures = [check for check in self.checks if check.subject.topic in (Topic.FIGURE, Topic.CLAIM)]
        claims = Counter(check.state for check in figures if check.subject.topic is Topic.CLAIM)
        if checked := claims[State.PASSED] + claims[State.FAILED] + claims[State.UNSETTLED]:
            parts.append(f"{count(checked, 'claim')} checked")
        if unsettled := claims[State.UNSETTLED]:
            parts.append(f"{unsettled} unsettled (not confirmed)")
        if busy := sum(check.figure.busy for check in figures if check.figure):
            parts.append(f"{count(busy, 'figure')} from a busy machine")
        if missing := sum(check.state is State.UNCHECKED for check in figures):
            parts.append(f"{count(missing, 'figure')} not measured here")
        if stale := sum(Mark.STALE in result.marks for result in self.results.all):
            parts.append(f"{count(stale, 'recorded result')} stale")
        return "; ".join([*parts, count(len(self.problems), "problem")])
