"""What `record` must run and time, given the rows that a recording has already."""

from collections.abc import Callable, Collection, Mapping

from msgspec.structs import replace

from bendbook.commands.selection import Selection
from bendbook.model.book import Plan
from bendbook.model.jobs import Comparison, Job
from bendbook.model.lanes import Lane
from bendbook.model.results import Result, Status
from bendbook.model.verdict import Verdict
from bendbook.pipeline import settle
from bendbook.timing.figures import figure_of

Rows = Mapping[tuple[str, Lane], Result]  # by case and lane


def is_same_result(earlier: Result, later: Result) -> bool:
    def facts(result: Result) -> object:
        found = result.measurement
        sizes = {name: (each.size, each.lines) for name, each in found.products.items()}
        return result.fingerprint, result.value, found.env, found.toolchain, found.digests[:1], sizes

    return facts(earlier) == facts(later)


class Work:
    def __init__(self, plan: Plan, selection: Selection, only_lanes: Collection[Lane], cores: int) -> None:
        """With lanes, the other jobs that count are those that pages compare with one on those lanes."""
        self.plan, self._cores = plan, cores
        self.jobs = {job for job in selection.jobs(plan) if not only_lanes or job.lane in only_lanes}
        named = (
            each
            for each in plan.comparisons
            if any(term.job.example in selection.named for term in each.terms)
        )
        self._comparisons = [
            each
            for each in dict.fromkeys([*selection.comparisons(plan), *named])
            if not self.jobs.isdisjoint(_jobs_in(each))
        ]

    def outdated(self, rows: Rows) -> set[Job]:
        """The jobs of each comparison that lacks current, quiet times from one sitting."""
        found: set[Job] = set()
        for comparison in self._comparisons:
            own = {term.job: rows.get((term.job.case, term.job.lane)) for term in comparison.terms}
            sittings = {row.times.sitting for row in own.values() if row and row.status is Status.RECORDED}
            if len(sittings) > 1 or not all(self._is_current(job, row, rows) for job, row in own.items()):
                found.update(own)
        return found

    def changed(self, verdict: Verdict, rows: Rows) -> set[Job]:
        """Those that have just given something else than their rows hold, or that can run now."""
        results = (result for result in verdict.results.all if result.passed and not result.times.seconds)
        differing = [
            r for r in results if not (row := rows.get((r.case, r.lane))) or not is_same_result(row, r)
        ]
        return set(verdict.jobs_of(differing)) & {job for each in self._comparisons for job in _jobs_in(each)}

    def measure(
        self, outdated: set[Job], rows: Rows, so_far: Callable[[Verdict], None], *, fresh: bool
    ) -> Verdict:
        """What was recorded together with an outdated job is timed again with it."""
        recorded = (
            each for each in self.plan.comparisons if all(_has_times(job, rows) for job in _jobs_in(each))
        )
        candidates = list(dict.fromkeys([*self._comparisons, *recorded]))
        keys, chosen = {job.key(self._cores) for job in outdated}, list[Comparison]()
        while more := [
            c for c in candidates if c not in chosen and any(t.job.key(self._cores) in keys for t in c.terms)
        ]:
            chosen += more
            keys.update(term.job.key(self._cores) for each in more for term in each.terms)
        timed = {job for each in chosen for job in _jobs_in(each)}
        floors = {job.floor for job in timed if job.floor}
        return settle(
            replace(self.plan, comparisons=tuple(chosen)),
            only=self.jobs | timed | floors,
            fresh=fresh,
            so_far=so_far,
        )

    def _is_current(self, job: Job, row: Result | None, rows: Rows) -> bool:
        if row is None:
            return job.stand_in  # it is left out where there is a GPU
        if row.status is Status.UNAVAILABLE:
            return True
        if row.has_other_floor(
            self.plan.book.floors.get(job.example), job.floor.fingerprint if job.floor else None
        ):
            return False
        figure, floor = (
            figure_of(row.times),
            rows.get((job.floor.case, job.floor.lane)) if job.floor else None,
        )
        has_floor = job.floor is None or (
            floor is not None
            and floor.fingerprint == job.floor.fingerprint
            and (bool(row.times.entry) or floor.status is Status.UNAVAILABLE)
        )
        is_same = (row.fingerprint, row.measurement.env) == (job.fingerprint, self.plan.book.env)
        return is_same and has_floor and bool(figure and figure.sitting and not figure.busy)


def _jobs_in(comparison: Comparison) -> list[Job]:
    return [term.job for term in comparison.terms]


def _has_times(job: Job, rows: Rows) -> bool:
    """Or can have none."""
    row = rows.get((job.case, job.lane))
    return job.stand_in if row is None else bool(row.times.seconds) or row.status is Status.UNAVAILABLE
