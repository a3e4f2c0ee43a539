"""The tests that `pytest --bendbook` adds."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from bendbook.pipeline import settle
from bendbook.plan.planner import Plan, Task, plan
from bendbook.problems import BookError, Place, Problem
from bendbook.project import open_project
from bendbook.render.report import annotate
from bendbook.scan.chapters import scan
from bendbook.scan.directives import Timed
from bendbook.verify.verdict import Verdict


def collect(session: pytest.Session, config_file: Path | None) -> Iterator[pytest.Item]:
    try:
        project = open_project(config_file)
    except BookError as error:
        raise pytest.UsageError(str(error)) from error
    settings = project.settings
    book = plan(settings, scan(settings, project.chapters))
    return session.genitems(Book.from_parent(session, path=settings.root / settings.config_name, plan=book))


class Book(pytest.File):
    def __init__(self, *, plan: Plan, **options: Any) -> None:
        super().__init__(**options)
        self.plan = plan
        self.failures: dict[Problem, None] = {}
        self.config.pluginmanager.register(_Annotator(self))

    def collect(self) -> Iterator[pytest.Item]:
        for task in self.plan.tasks:
            yield Lane.from_parent(self, name=f"{task.case.name}[{task.job.lane}]", task=task)
        for chapter in self.plan.scan.chapters:
            yield Prose.from_parent(self, name=chapter.name)
        yield Prose.from_parent(self, name="settings")

    @cached_property
    def verdict(self) -> Verdict:
        """The selected tests are measured together, so that they run in parallel and lanes are compared."""
        items = [item for item in self.session.items if isinstance(item, _Item)]
        wanted = {task for item in items for task in item.tasks()}
        return settle(self.plan, only=[task for task in self.plan.to_run if task in wanted])


class _Annotator:
    def __init__(self, book: Book) -> None:
        self._book = book

    def pytest_terminal_summary(self) -> None:
        if self._book.failures:
            print()  # an annotation must start its line
            annotate(self._book.failures, self._book.plan.settings.root)


class _Item(pytest.Item):
    @property
    def book(self) -> Book:
        assert isinstance(self.parent, Book)
        return self.parent

    def tasks(self) -> list[Task]:
        raise NotImplementedError

    def place(self) -> Place:
        return Place(self.name)

    def fail_for(self, problems: list[Problem]) -> None:
        if problems:
            self.book.failures |= dict.fromkeys(problems)
            pytest.fail("\n".join(map(str, problems)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.book.plan.settings.root / self.place().file, max(self.place().line - 1, 0), self.name


class Lane(_Item):
    def __init__(self, *, task: Task, **options: Any) -> None:
        super().__init__(**options)
        self.task = task

    def tasks(self) -> list[Task]:
        return [self.task]

    def place(self) -> Place:
        return self.book.plan.places[self.task.example.name][0]

    def runtest(self) -> None:
        case = self.book.verdict.cases[self.task.case.name]
        result = next((result for result in case.results if result.lane == self.task.job.lane), None)
        if result is None:
            pytest.skip("this machine has a real GPU")
        if result.status == "failed" or result.unaccepted:
            self.fail_for([p for p in case.problems if p.message == result.reason] or case.problems)
        if result.status == "unavailable" and result.lane in self.book.plan.settings.options.require:
            self.fail_for([Problem(self.place(), f"`require` lists {result.lane}, but {result.reason}")])
        if not result.passed:
            pytest.skip(result.reason)


class Prose(_Item):
    """A chapter's directives, quotes and claims; or, as `settings`, whatever belongs to no chapter."""

    def tasks(self) -> list[Task]:
        book = self.book.plan
        uses = (use for use in book.users if use.place.file == self.name and isinstance(use.directive, Timed))
        names = {name for use in uses for name in book.users[use]}
        names |= {book.floors[name] for name in names if name in book.floors}
        return [task for task in book.tasks if task.example.name in names and task.job.timed]

    def runtest(self) -> None:
        verdict = self.book.verdict
        chapters = {chapter.name for chapter in verdict.plan.scan.chapters}
        of_lanes = {problem for case in verdict.cases.values() for problem in case.problems}
        self.fail_for([
            problem
            for problem in verdict.problems
            if problem not in of_lanes
            and (problem.place.file if problem.place.file in chapters else "settings") == self.name
        ])  # fmt: skip
