"""All results, looked up as directives ask for them."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.book import Book
from bendbook.model.checksums import agree
from bendbook.model.directives import At, Series, Speedup, Time, Timed
from bendbook.model.examples import is_at, point_label
from bendbook.model.metrics import MEMORY, USER
from bendbook.model.problems import BookError
from bendbook.model.results import Mark, Origin, Result, Status
from bendbook.text.words import suggest
from bendbook.timing.figures import Figure, Ratio, Ruling, figure_of, metrics_of, net_figure, ratio_of


class Basis(Struct, frozen=True):
    """The results that a figure rests on and, if there is no figure, why."""

    results: tuple[Result, ...]
    missing: str

    def has(self, mark: Mark) -> bool:
        return any(mark in result.marks for result in self.results)

    @property
    def pending(self) -> bool:
        return any(result.status is Status.PENDING for result in self.results)


class Reading(Basis, frozen=True):
    figure: Figure | None = None


class Compared(Basis, frozen=True):
    ratio: Ratio | None = None
    same_answers: bool | None = None  # None where a side has no checksum
    ruling: Ruling | None = None  # of a claim

    @property
    def timed_apart(self) -> bool:
        """A recording can hold both sides from different sittings, if no page compared them at the time."""
        in_rounds = any(result.times.sitting for result in self.results)
        return bool(self.ratio and self.ratio.resolved and in_rounds and not self.ratio.rounds)


class Ledger:
    def __init__(self, results: Iterable[Result], book: Book) -> None:
        self._book = book
        self.origins: dict[str | None, Origin] = {}
        self._results: dict[str | None, dict[str, list[Result]]] = defaultdict(dict)
        for result in results:
            self.origins[result.origin.name] = result.origin
            self._results[result.origin.name].setdefault(result.example, []).append(result)

    def local(self, name: str) -> list[Result]:
        return self._results[None].get(name, [])

    def of(self, typed: str, machine: str | None = None, at: At = None) -> list[Result]:
        if machine is not None and machine not in self.origins:
            known = suggest(machine, filter(None, self.origins)) or f"; run `bendbook record {machine}` there"
            raise BookError(f"there are no kept measurements named `{machine}`{known}")
        examples = self._results[machine]
        results = examples.get(self._book.names.get(typed, typed)) or examples.get(typed)
        if not results:
            raise BookError(f"`{machine}` has no results for `{typed}`{suggest(typed, examples)}")
        chosen = [result for result in results if is_at(result.point, at)]
        if not chosen:
            points = [point_label(result.point) for result in results if result.point]
            raise BookError(f"`{typed}` has no point {at!r}{suggest('', points) or '; it has no sweep'}")
        return chosen

    def at_one_point(self, typed: str, machine: str | None, at: At, lane: str | None = None) -> list[Result]:
        results = [result for result in self.of(typed, machine, at) if lane in (None, str(result.lane))]
        if len({result.case for result in results}) > 1:
            raise BookError(f"`{typed}` has a sweep; choose one point, as in `at={results[0].point!r}`")
        if not results:
            known = suggest("", (str(result.lane) for result in self.of(typed, machine)))
            raise BookError(f"`{machine or 'this build'}` has no lane `{lane}` for `{typed}`{known}")
        return results

    def series(self, directive: Series) -> list[Result]:
        found = [r for name in directive.examples for r in self.of(name, directive.machine, directive.at)]
        chosen = [
            result for result in found if directive.lanes is None or str(result.lane) in directive.lanes
        ]
        if not chosen:
            raise BookError(f"none of these lanes was measured{suggest('', (str(r.lane) for r in found))}")
        for result in chosen:
            self.reading(result, directive)  # raises for a metric or a floor that is not there
        return chosen

    def floor_of(self, result: Result) -> Result | None:
        """The floor's result on the same lane. A publication may give it for some lanes only."""
        if result.floor is None and result.status in (Status.RECORDED, Status.CITED):
            raise BookError(
                f"`net=true` needs a floor, and `{result.origin.name}` has none for `{result.example}`"
            )
        floors = self._results[result.origin.name].get(result.floor or "", [])
        return next((floor for floor in floors if floor.lane == result.lane), None)

    def reading(self, result: Result, view: Timed) -> Reading:
        if view.net and view.metric:
            raise BookError("`net` is for wall time; a `metric` has no entry cost to take off")
        wall = wall_time(result)
        if wall.figure is None:
            return wall
        if view.metric:
            return _metric(result, view.metric)
        if not view.net:
            return wall
        if (floor := self.floor_of(result)) is None:
            return Reading((result,), f"there is no entry cost for {result.lane}")
        entry = wall_time(floor)
        figure = entry.figure and (net_figure(result.times) or wall.figure.less(entry.figure))
        return Reading((result, floor), entry.missing, figure)

    def time(self, directive: Time) -> Reading:
        result = self.at_one_point(directive.example, directive.machine, directive.at, directive.lane)[0]
        reading = self.reading(result, directive)
        return replace(reading, figure=reading.figure and reading.figure.per(directive.per))

    def speedup(self, directive: Speedup) -> Compared:
        compared = self.compare(self.time(directive.baseline), self.time(directive))
        cores = self.origins[directive.machine].cores
        if cores is not None and cores < directive.min_cores:
            return Compared((), f"it needs {directive.min_cores} cores, and the machine has {cores}")
        return compared

    def compare(self, baseline: Reading, subject: Reading) -> Compared:
        results = subject.results + baseline.results
        if baseline.figure is None or subject.figure is None:
            return Compared(results, subject.missing or baseline.missing)
        if baseline.figure.is_size != subject.figure.is_size:
            raise BookError("this compares a size with a time")
        same = self._same_answers(baseline.results[0], subject.results[0])
        return Compared(results, "", ratio_of(baseline.figure, subject.figure), same)

    def _same_answers(self, one: Result, other: Result) -> bool | None:
        if one.value is None or other.value is None:
            return None
        examples = filter(None, (self._book.examples.get(result.example) for result in (one, other)))
        tolerance = max((example.table.tolerance or 0 for example in examples), default=0)
        return agree(one.value, other.value, tolerance or None)


def wall_time(result: Result) -> Reading:
    if figure := figure_of(result.times):
        return Reading((result,), "", figure)
    if result.reason:
        return Reading((result,), result.reason)
    if result.times.spoiled:
        return Reading((result,), "every run compiled the GPU program")
    return Reading((result,), "only compiled" if result.lane == lanes.CHECK else "not timed")


def _metric(result: Result, metric: str) -> Reading:
    if figure := figure_of(result.times, metric):
        return Reading((result,), "", figure)
    if metric in (USER, MEMORY) and result.status is Status.RECORDED:
        raise BookError(
            f"`{result.origin.name}` has no metric `{metric}` for `{result.example}`; record it again"
        )
    if metric == MEMORY and result.status is Status.MEASURED:
        return Reading((result,), "measuring memory needs a C compiler")
    raise BookError(f"`{result.example}` has no metric `{metric}`{suggest(metric, metrics_of(result.times))}")
