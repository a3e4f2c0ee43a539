"""Plan in, verdict out: measuring and verifying, with a second look at whatever seems wrong."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from bendbook.measure.batch import Outcomes, distinct, measure, run_all
from bendbook.measure.workbench import Workbench
from bendbook.plan.planner import Plan, Task, plan
from bendbook.scan.chapters import scan
from bendbook.settings import Settings
from bendbook.verify.verdict import Verdict, verify


def check(settings: Settings, chapters: Iterable[Path], *, fresh: bool = False) -> Verdict:
    """Scan, plan, measure and verify a book."""
    return settle(plan(settings, scan(settings, chapters)), fresh=fresh)


def settle(
    book: Plan,
    *,
    only: list[Task] | None = None,
    fresh: bool = False,
    kept: bool = True,
    accepting: bool = False,
) -> Verdict:
    """Tasks outside `only` stay pending. `accepting` also runs twice what has no expected value yet."""
    with closing(Workbench(book.settings.cache_dir, fresh=fresh)) as bench:
        outcomes = measure(bench, book.to_run if only is None else only)
        verdict = verify(book, outcomes, bench.machine, kept=kept)
        doubtful = [
            task
            for case in verdict.cases.values()
            if accepting or any(problem.kind != "unaccepted" for problem in case.problems)
            for task in case.doubtful
        ]
        if not doubtful and not verdict.contested:
            return verdict
        outcomes |= _run_twice(bench, doubtful, outcomes)
        for task in verdict.contested:
            bench.discard(task.job)
        outcomes |= run_all(bench, distinct(verdict.contested))
        verdict = verify(book, outcomes, bench.machine, kept=kept)
        for task in verdict.contested:  # or one busy minute would fail every later build
            bench.discard(task.job)
        return verdict


def _run_twice(bench: Workbench, tasks: list[Task], first: Outcomes) -> Outcomes:
    tasks = distinct(tasks)
    outcomes = run_all(bench, tasks)
    for task in tasks:
        earlier, later = first[task.job.key], outcomes[task.job.key]
        if later.status == "ran":
            values = tuple(dict.fromkeys(earlier.values + later.values))
            outcomes[task.job.key] = replace(later, values=values, runs=earlier.runs + later.runs)
            bench.remember(task.job, outcomes[task.job.key])
        else:
            bench.discard(task.job)
    return outcomes
