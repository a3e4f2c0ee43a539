"""The tests that `pytest --bendbook` adds."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from bendbook.hosts.project import open_project
from bendbook.model.book import Plan
from bendbook.model.directives import Image, Output, Timed, Useful
from bendbook.model.jobs import Job
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.results import Mark, Status
from bendbook.pipeline import planned, settle
from bendbook.render.report import annotate
from bendbook.verify.verdict import Verdict


def collect(session: pytest.Session, config_file: Path | None) -> Iterator[pytest.Item]:
    try:
        project = open_project(config_file)
    except BookError as error:
        raise pytest.UsageError(str(error)) from error
    settings = project.settings
    plan = planned(settings, project.chapters)
    return session.genitems(Book.from_parent(session, path=settings.root / settings.config_name, plan=plan))


class Book(pytest.File):
    def __init__(self, *, plan: Plan, **options: Any) -> None:
        super().__init__(**options)
        self.plan = plan
        self.failures: dict[Problem, None] = {}
        self.config.pluginmanager.register(_Annotator(self))

    def collect(self) -> Iterator[pytest.Item]:
        for job in self.plan.jobs:
            yield Lane.from_parent(self, name=f"{job.case}[{job.lane}]", job=job)
        for chapter in self.plan.book.chapters:
            yield Prose.from_parent(self, name=chapter.name)
        yield Prose.from_parent(self, name="settings")

    @cached_property
    def verdict(self) -> Verdict:
        """The selected tests are measured together, so that they run in parallel and lanes are compared."""
        items = [item for item in self.session.items if isinstance(item, _Item)]
        return settle(self.plan, only={job for item in items for job in item.jobs()})


class _Annotator:
    def __init__(self, book: Book) -> None:
        self._book = book

    def pytest_terminal_summary(self) -> None:
        if self._book.failures:
            print()  # an annotation must start its line
            annotate(self._book.failures, self._book.plan.book.settings.root)


class _Item(pytest.Item):
    @property
    def book(self) -> Book:
        assert isinstance(self.parent, Book)
        return self.parent

    def jobs(self) -> list[Job]:
        raise NotImplementedError

    def place(self) -> Place:
        return Place(self.name)

    def fail_for(self, problems: list[Problem]) -> None:
        if problems:
            self.book.failures |= dict.fromkeys(problems)
            pytest.fail("\n".join(map(str, problems)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.book.plan.book.settings.root / self.place().file, max(self.place().line - 1, 0), self.name


class Lane(_Item):
    def __init__(self, *, job: Job, **options: Any) -> None:
        super().__init__(**options)
        self.job = job

    def jobs(self) -> list[Job]:
        return [self.job]

    def place(self) -> Place:
        return self.book.plan.book.places[self.job.example][0]

    def runtest(self) -> None:
        case = self.book.verdict.cases[self.job.case]
        result = next((result for result in case.results if result.lane == self.job.lane), None)
        if result is None:
            pytest.skip("this machine has a real GPU")
        if result.status is Status.FAILED or Mark.UNACCEPTED in result.marks:
            self.fail_for([p for p in case.problems if p.message == result.reason] or case.problems)
        if (
            result.status is Status.UNAVAILABLE
            and result.lane in self.book.plan.book.settings.options.required_lanes
        ):
            self.fail_for([Problem(self.place(), f"`require` lists {result.lane}, but {result.reason}")])
        if not result.passed:
            pytest.skip(result.reason)


class Prose(_Item):
    """A chapter's directives, quotes and claims; or, as `settings`, whatever belongs to no chapter."""

    def jobs(self) -> list[Job]:
        plan, book = self.book.plan, self.book.plan.book
        uses = [use for use in book.users if use.place.file == self.name]
        timed = {name for use in uses if isinstance(use.directive, Timed) for name in book.users[use]}
        timed |= {book.floors[name] for name in timed if name in book.floors}
        shown = {
            name
            for use in uses
            if isinstance(use.directive, Output | Image | Useful)
            for name in book.users[use]
        }
        return [
            job for job in plan.jobs if job.example in shown or (job.example in timed and job in plan.timed)
        ]

    def runtest(self) -> None:
        verdict = self.book.verdict
        chapters = {chapter.name for chapter in verdict.plan.book.chapters}
        of_lanes = {problem for case in verdict.cases.values() for problem in case.problems}
        self.fail_for([
            problem
            for problem in verdict.problems
            if problem not in of_lanes
            and (problem.place.file if problem.place.file in chapters else "settings") == self.name
        ])  # fmt: skip
