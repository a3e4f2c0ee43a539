"""Sittings: the jobs that are run together, in one go, on one machine."""

from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model.figures import with_leaves
from bendbook.model.jobs import Comparison, Job, Term


class Sitting(Struct, frozen=True, eq=False):
    """All the comparisons that share jobs, so that each job has one figure. Or one job, run once."""

    jobs: tuple[Job, ...]
    comparisons: tuple[Comparison, ...] = ()
    floors: dict[Job, Job] = {}  # a floor may belong to another sitting, and only keep this one company

    @property
    def timed(self) -> bool:
        return bool(self.comparisons)

    @property
    def runners(self) -> list[Job]:
        """All that run in its rounds."""
        return list(dict.fromkeys([*self.jobs, *self.floors.values()]))

    def __str__(self) -> str:
        return ", ".join(map(str, self.jobs))


def distinct(jobs: Iterable[Job], cores: int) -> dict[str, Job]:
    """One job for each key. A stand-in, which may be left out, gives way to one that was asked for."""
    chosen: dict[str, Job] = {}
    for job in jobs:
        key = job.key(cores)
        if key not in chosen or (chosen[key].stand_in and not job.stand_in):
            chosen[key] = job
    return chosen


def arrange(jobs: Iterable[Job], comparisons: Iterable[Comparison], cores: int) -> list[Sitting]:
    """A sitting for each job that is in no comparison, then the timed ones. Other jobs' terms go."""
    by_key = distinct(jobs, cores)
    groups: dict[Job, _Group] = {}
    floors: dict[Job, Job] = {}
    for comparison in comparisons:
        terms = {}
        for term in comparison.terms:
            if job := by_key.get(term.job.key(cores)):
                terms[term] = replace(term, job=job)
                if term.job.floor and (floor := by_key.get(term.job.floor.key(cores))):
                    floors.setdefault(job, floor)
        if terms:
            _join(groups, _with_terms(comparison, terms, cores))
    # A floor does not join the sittings that it serves, or every quick job would wait for the slowest.
    for job, floor in floors.items():
        if floor not in groups:
            groups[floor] = groups[job]
            groups[job].jobs.append(floor)
            groups[job].comparisons.append(Comparison((Term(floor),)))
    sittings = [Sitting((job,)) for job in by_key.values() if job not in groups]
    for group in dict.fromkeys(groups.values()):
        own_floors = {job: floors[job] for job in group.jobs if job in floors}
        sittings.append(Sitting(tuple(group.jobs), tuple(dict.fromkeys(group.comparisons)), own_floors))
    return sittings


def _with_terms(comparison: Comparison, terms: Mapping[Term, Term], cores: int) -> Comparison:
    if terms.keys() != set(comparison.terms) or cores < comparison.min_cores:
        return Comparison(tuple(terms.values()))
    formula = with_leaves(comparison.formula, lambda leaf: terms.get(leaf, leaf))
    return Comparison(tuple(terms.values()), formula, comparison.bounds)


class _Group(Struct, eq=False):
    jobs: list[Job]
    comparisons: list[Comparison]


def _join(groups: dict[Job, _Group], comparison: Comparison) -> None:
    members = [groups.setdefault(term.job, _Group([term.job], [])) for term in comparison.terms]
    group, *others = dict.fromkeys(members)
    for other in others:
        group.jobs += other.jobs
        group.comparisons += other.comparisons
        groups.update(dict.fromkeys(other.jobs, group))
    group.comparisons.append(comparison)
