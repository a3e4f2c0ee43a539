"""The tests that `pytest --bendbook` adds."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from bendbook.commands.selection import Selection, selection_of
from bendbook.hosts.project import open_project
from bendbook.model.book import Plan
from bendbook.model.checks import Check, problems_of
from bendbook.model.jobs import Job
from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.verdict import Verdict
from bendbook.pipeline import planned, settle
from bendbook.render.report import annotate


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

    def fail_for(self, checks: Iterable[Check]) -> None:
        if problems := problems_of(checks):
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
        checks = [
            check
            for check in self.book.verdict.checks
            if self.job in check.subject.jobs and not check.subject.use
        ]
        self.fail_for(checks)
        results = (result for result in self.book.verdict.results.all if result.origin.name is None)
        result = next((r for r in results if (r.case, r.lane) == (self.job.case, self.job.lane)), None)
        if result is None or not result.passed:
            pytest.skip(result.reason if result else "this machine has a real GPU")


class Prose(_Item):
    """A chapter with every example that it shows; or, as `settings`, whatever belongs to no chapter."""

    @cached_property
    def selection(self) -> Selection:
        return selection_of(self.book.plan.book, [self.name])

    def jobs(self) -> list[Job]:
        return list(self.selection.jobs(self.book.plan))

    def runtest(self) -> None:
        self.fail_for(filter(self._answers_for, self.book.verdict.checks))

    def _answers_for(self, check: Check) -> bool:
        chapters = self.book.plan.book.texts
        if self.name not in chapters:
            return check.place.file not in chapters and not check.subject.jobs
        return self.selection.covers(check)
