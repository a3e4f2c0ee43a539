"""The one place that joins the stages: scan, plan, measure and verify."""

from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from pathlib import Path

from bendbook.model.book import Book, Plan
from bendbook.model.directives import Chapter
from bendbook.model.jobs import Job
from bendbook.model.lanes import Lane
from bendbook.model.measurements import Machine
from bendbook.model.problems import BookError
from bendbook.model.results import Mark, Result
from bendbook.model.settings import Settings
from bendbook.model.stored import Lock, Stored
from bendbook.plan.planner import Timing, plan
from bendbook.run.background import Background
from bendbook.run.scheduler import Scheduler
from bendbook.scan.chapters import read_body
from bendbook.scan.reader import scan
from bendbook.store.stored import read_stored
from bendbook.timing.sittings import arrange
from bendbook.verify.findings import Finding
from bendbook.verify.pins import check_pins
from bendbook.verify.verdict import Verdict, verify

__all__ = [
    "Drafts",
    "Timing",
    "chapter_of",
    "check",
    "check_download",
    "on_cluster",
    "pins_of",
    "planned",
    "settle",
]


def planned(settings: Settings, chapters: Iterable[Path], timing: Timing = Timing.LOCAL) -> Plan:
    return plan(scan(settings, chapters), timing)


def check(settings: Settings, chapters: Iterable[Path], *, fresh: bool = False) -> Verdict:
    """All that a build does before it renders."""
    return settle(planned(settings, chapters), fresh=fresh)


def pins_of(settings: Settings, chapters: Iterable[Path], lock: Lock) -> tuple[Book, list[Finding]]:
    """The state of each quote. Nothing runs."""
    book = scan(settings, chapters)
    return book, check_pins(book, lock.pins)


def chapter_of(settings: Settings, name: str, text: str) -> Chapter:
    """The directives of a text that is in no file."""
    return read_body(settings, name, text)


def settle(
    work: Plan,
    *,
    only: Collection[Job] | None = None,
    fresh: bool = False,
    pages: bool = True,
    accepting: bool = False,
) -> Verdict:
    """Measure and verify, with a second look at whatever seems wrong.

    Jobs outside `only` stay pending. Without `pages`, directives and kept measurements are left out.
    `accepting` reads those all the same, for tied fences, and runs twice what has no expected value yet.
    """
    settings = work.book.settings
    jobs = [job for job in work.to_run if only is None or job in only]
    stored = read_stored(settings, kept=pages or accepting)
    with closing(Scheduler(settings.cache_dir, fresh=fresh)) as scheduler:
        machine = scheduler.machine
        measured = scheduler.measure(jobs, work.comparisons)
        verdict = verify(work, measured, machine, stored, pages=pages)
        doubtful = _doubtful(verdict, accepting)
        if not doubtful and not verdict.contested:
            return verdict
        measured |= scheduler.run_again(doubtful, measured)
        contested = {job.key(machine.cores) for job in _contested(verdict)}
        runnable = [job for job in jobs if measured[job.key(machine.cores)].values]
        sittings = arrange(runnable, work.comparisons, machine.cores)
        again = [s for s in sittings if any(job.key(machine.cores) in contested for job in s.jobs)]
        measured |= scheduler.run_all(again)
        verdict = verify(work, measured, machine, stored, pages=pages)
        scheduler.discard(_contested(verdict))  # or one bad minute would fail every later build
        return verdict


def _doubtful(verdict: Verdict, accepting: bool) -> list[Job]:
    jobs = []
    for case in verdict.cases.values():
        if accepting or any(problem.kind != "unaccepted" for problem in case.problems):
            jobs += case.doubtful
    if accepting:
        jobs += (job for shown in verdict.stderr.values() for job in shown.doubtful)
    return jobs


def _contested(verdict: Verdict) -> list[Job]:
    lanes = {(result.case, result.lane) for result in verdict.contested}
    return [job for job in verdict.plan.jobs if (job.case, job.lane) in lanes]


def check_download(settings: Settings) -> Verdict:
    """A book with no chapters, no lock and no cache."""
    work = planned(settings, ())
    with closing(Scheduler(None)) as scheduler:
        return verify(
            work, scheduler.measure(work.to_run, ()), scheduler.machine, Stored(Lock()), pages=False
        )


def on_cluster(
    work: Plan, address: str, say: Callable[[str], None]
) -> tuple[list[tuple[str, Machine, Verdict]], list[tuple[Job, str]]]:
    """A verdict for each host, and the jobs that were lost, each with the host that lost it."""
    try:
        from bendbook.run.cluster import measure_on_cluster
    except ImportError as error:
        raise BookError("`--cluster` needs Dask; install bendbook with its `cluster` extra") from error
    harvest = measure_on_cluster(address, work.to_run, work.comparisons, say)
    stored = read_stored(work.book.settings, kept=False)
    verdicts = [
        (host.name, host.machine, verify(work, host.measured, host.machine, stored, pages=False))
        for host in harvest.hosts
    ]
    return verdicts, harvest.unfinished


class Drafts:
    """For a preview: a verdict at once from what is known, and a call to `on_result` when there is more."""

    def __init__(self, cache_dir: Path, on_result: Callable[[], None]) -> None:
        self._background = Background(cache_dir, on_result)
        self._earlier: dict[tuple[str, Lane], Result] = {}

    def verdict(self, settings: Settings, chapters: Iterable[Path]) -> Verdict:
        work = planned(settings, chapters)
        measured = self._background.measure(work.to_run, work.comparisons)
        verdict = verify(
            work, measured, self._background.machine, read_stored(settings), earlier=self._earlier
        )
        for result in verdict.results:
            if result.passed and Mark.OLD not in result.marks:
                self._earlier[result.case, result.lane] = result
        return verdict

    def close(self) -> None:
        self._background.close()
