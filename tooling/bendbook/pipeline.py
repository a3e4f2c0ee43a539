"""The one place that joins the stages: scan, plan, run and check."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from bendbook.checks.files import check_files
from bendbook.checks.pins import check_pins
from bendbook.checks.published_machine import check_rows
from bendbook.checks.recordings import check_recordings
from bendbook.checks.remedies import unless_blocked, unused_entries
from bendbook.checks.runs import check_runs, results_of, runs_of
from bendbook.checks.stdout import check_stdout
from bendbook.directives.base import Directive
from bendbook.model.book import Plan, Timing
from bendbook.model.chapters import Chapter, Use
from bendbook.model.checks import Check, State, Topic
from bendbook.model.jobs import Job
from bendbook.model.lanes import Lane
from bendbook.model.measurements import Ending, Machine, Measured, Measurement
from bendbook.model.problems import BookError, Place
from bendbook.model.results import Mark, Result, Status
from bendbook.model.settings import Settings
from bendbook.model.stored import Lock, Stored
from bendbook.model.verdict import Verdict
from bendbook.run.background import Background
from bendbook.run.planner import plan
from bendbook.run.scheduler import Scheduler
from bendbook.scan.chapters import read_body
from bendbook.scan.reader import scan
from bendbook.store.stored import read_stored
from bendbook.timing.sittings import Sitting, arrange

Earlier = Mapping[tuple[str, Lane], Result]  # by case and lane
_WITH_AN_OUTCOME = (Ending.RAN, Ending.CHECKED, Ending.REJECTED)
_OF_VALUES = (Topic.RUN, Topic.STDOUT, Topic.STDERR, Topic.FILES, Topic.FENCE)


def planned(settings: Settings, chapters: Iterable[Path], timing: Timing = Timing.LOCAL) -> Plan:
    return plan(scan(settings, chapters), timing)


def check(settings: Settings, chapters: Iterable[Path], *, fresh: bool = False) -> Verdict:
    """All that a build does before it renders."""
    return settle(planned(settings, chapters), fresh=fresh)


def chapter_of(settings: Settings, name: str, text: str) -> Chapter:
    """The directives of a text that is in no file."""
    return read_body(settings, name, text)


def verify(
    work: Plan,
    measured: Measured,
    machine: Machine,
    *,
    stored: Stored | None = None,
    here: Collection[Place] = (),
    earlier: Earlier | None = None,
) -> Verdict:
    """Every check, then every view. A job with no measurement is pending, and shows its `earlier` result."""
    verdict = Verdict(work, measured, machine, stored or read_stored(work.book))
    verdict.add(map(Check.of, (*work.problems, *verdict.stored.problems)))
    for runs in runs_of(verdict):
        runs.add(check_runs(runs))
        ran = runs.ran
        runs.add(check_stdout(runs))
        runs.add(check_files(runs, ran))
        verdict.results.add(_or_older(result, earlier or {}) for result in results_of(runs))
    check_recordings(verdict)
    directives, references = dict(_answerable(verdict)), list(work.book.references)
    for use, directive in directives.items():
        with suppress(BookError):  # its checks will say so
            references += directive.references(use, verdict)
    verdict.add(check_pins(verdict, references, here))
    for use, directive in directives.items():
        verdict.add(outdated := list(check_rows(use, verdict, stale_ok=directive.takes_stale)))
        try:
            verdict.add(() if outdated else directive.checks(use, verdict))
            verdict.views[use] = directive.view(use, verdict)
        except BookError as error:
            verdict.add([] if outdated else [Check.of(error.at(use.place), use)])
    verdict.add(unused_entries(verdict))
    verdict.checks = [unless_blocked(check, verdict) for check in verdict.checks]
    return verdict


def _answerable(verdict: Verdict) -> Iterator[tuple[Use, Directive]]:
    """The directives for which no problem has been reported already."""
    book = verdict.book
    for use, names in book.users.items():
        assert isinstance(use.directive, Directive)
        is_whole = use in book.excerpts or all(name in book.examples for name in names)
        if (
            is_whole
            and use.directive.recording not in verdict.stored.unreadable
            and use not in verdict.plan.refused
        ):
            yield use, use.directive


def _or_older(result: Result, earlier: Earlier) -> Result:
    older = earlier.get((result.case, result.lane)) if result.status is Status.PENDING else None
    return replace(older, marks=older.marks | {Mark.OLD}) if older else result


def settle(
    work: Plan,
    *,
    only: Collection[Job] | None = None,
    fresh: bool = False,
    accepting: bool = False,
    here: Collection[Place] = (),
    stored: Stored | None = None,
    why: Callable[[str], None] | None = None,
    so_far: Callable[[Verdict], None] | None = None,
) -> Verdict:
    """Run and check, with a second look at whatever seems wrong. Jobs outside `only` stay pending.

    A wrong value never comes from the cache.
    One from a single run is run again, to tell drift from output that varies; so, when `accepting`, is
    a new one. The times behind a claim that is a problem are taken again.
    `why` is told the reason for each run, and `so_far` gets a verdict before each timed sitting.
    """
    jobs = [job for job in work.to_run if only is None or job in only]
    with closing(Scheduler(work.book.settings.root, fresh=fresh, why=why)) as scheduler:
        machine = scheduler.machine
        checked = partial(verify, work, machine=machine, stored=stored, here=here)
        measured, sittings = scheduler.survey(jobs, work.comparisons)
        measured |= scheduler.run_all(
            sittings, so_far=so_far and (lambda more: so_far(checked(measured | more)))
        )
        verdict = checked(measured)

        def sittings_of(chosen: Iterable[Job]) -> list[Sitting]:
            keys = {job.key(machine.cores) for job in chosen}
            able = [job for job in jobs if measured[job.key(machine.cores)].ending in _WITH_AN_OUTCOME]
            sittings = arrange(able, work.comparisons, machine.cores)
            return [s for s in sittings if any(job.key(machine.cores) in keys for job in s.jobs)]

        if cached := [job for job, found in _wrong(verdict, accepting=False) if found.cached]:
            scheduler.doubt(cached)
            measured |= scheduler.run_all(sittings_of(cached))
            verdict = checked(measured)
        doubted = {job: measured[job.key(machine.cores)] for job in cached} | dict(_wrong(verdict, accepting))
        single = [job for job, found in doubted.items() if found.runs == 1]
        if not single and not _contested(verdict):
            return verdict
        measured |= scheduler.run_again(single, measured)
        measured |= scheduler.run_all(sittings_of(_contested(verdict)), again=True)
        verdict = checked(measured)
        scheduler.discard(_contested(verdict))  # or one bad minute would fail every later build
        return verdict


def _wrong(verdict: Verdict, accepting: bool) -> Iterator[tuple[Job, Measurement]]:
    for check in verdict.checks:
        is_wrong = check.state in (State.CHANGED, State.FAILED) or (accepting and check.remedy)
        if is_wrong and check.subject.topic in _OF_VALUES:
            for job in check.subject.jobs:
                if found := verdict.measured.get(job.key(verdict.machine.cores)):
                    yield job, found


def _contested(verdict: Verdict) -> list[Job]:
    claims = (check for check in verdict.checks if check.subject.topic is Topic.CLAIM and check.is_problem)
    return [job for check in claims for job in check.subject.jobs]


def check_download(settings: Settings, *, timed: bool) -> Verdict:
    """A book with no chapters, no lock and no cache."""
    work = planned(settings, (), Timing.EVERYTHING if timed else Timing.NOTHING)
    with closing(Scheduler(None)) as scheduler:
        return verify(
            work, scheduler.measure(work.to_run, work.comparisons), scheduler.machine, stored=Stored(Lock())
        )


def on_cluster(work: Plan, address: str) -> tuple[dict[str, Verdict], list[tuple[Job, str]]]:
    """A verdict for each host, and the jobs that were lost, each with the host that lost it."""
    try:
        from bendbook.run.cluster import measure_on_cluster
    except ImportError as error:
        raise BookError("`--cluster` needs Dask; install bendbook with its `cluster` extra") from error
    hosts, lost = measure_on_cluster(address, work.to_run, work.comparisons)
    return {host.name: verify(work, host.measured, host.machine) for host in hosts}, lost


class Drafts:
    """For a preview: a verdict at once from what is known, and a call to `on_result` when there is more."""

    def __init__(self, root: Path, on_result: Callable[[], None]) -> None:
        self._background = Background(root, on_result)
        self._earlier: dict[tuple[str, Lane], Result] = {}

    def verdict(self, settings: Settings, chapters: Iterable[Path]) -> Verdict:
        work = planned(settings, chapters)
        measured = self._background.measure(work.to_run, work.comparisons)
        verdict = verify(work, measured, self._background.machine, earlier=self._earlier)
        verdict.running = self._background.running()
        for result in verdict.results.all:
            if result.passed and Mark.OLD not in result.marks:
                self._earlier[result.case, result.lane] = result
        return verdict

    def close(self) -> None:
        self._background.close()
