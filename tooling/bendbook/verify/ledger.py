"""All results, looked up as directives ask for them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from bendbook import lanes
from bendbook.plan.examples import point_label
from bendbook.problems import BookError, suggest
from bendbook.scan.directives import At, Series, Speedup, Time, Timed
from bendbook.verify.figures import Figure
from bendbook.verify.results import Origin, Result


class Reading(Struct, frozen=True):
    """A figure and the results that it rests on, or why there is none."""

    figure: Figure | None
    results: tuple[Result, ...]
    missing: str = ""

    def any(self, flag: str) -> bool:
        return any(getattr(result, flag) for result in self.results)

    @property
    def pending(self) -> bool:
        return any(result.status == "pending" for result in self.results)


class Ledger:
    def __init__(self, results: Iterable[Result], names: Mapping[str, str]) -> None:
        self._names = names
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
        results = examples.get(self._names.get(typed, typed)) or examples.get(typed)
        if not results:
            raise BookError(f"`{machine}` has no results for `{typed}`{suggest(typed, examples)}")
        chosen = [result for result in results if _is_at(result, at)]
        if not chosen:
            points = [point_label(result.point) for result in results if result.point]
            raise BookError(f"`{typed}` has no point {at!r}{suggest('', points) or '; it has no sweep'}")
        return chosen

    def at_one_point(self, typed: str, machine: str | None, at: At, lane: str | None = None) -> list[Result]:
        results = [result for result in self.of(typed, machine, at) if lane in (None, result.lane)]
        if len({result.case for result in results}) > 1:
            raise BookError(f"`{typed}` has a sweep; choose one point, as in `at={results[0].point!r}`")
        if not results:
            known = suggest("", (result.lane for result in self.of(typed, machine)))
            raise BookError(f"`{machine or 'this build'}` has no lane `{lane}` for `{typed}`{known}")
        return results

    def series(self, directive: Series) -> list[Result]:
        found = [r for name in directive.examples for r in self.of(name, directive.machine, directive.at)]
        chosen = [result for result in found if result.lane in (directive.lanes or (result.lane,))]
        if not chosen:
            raise BookError(f"none of these lanes was measured{suggest('', (r.lane for r in found))}")
        for result in chosen:
            self.reading(result, directive)  # raises for a metric or a floor that is not there
        return chosen

    def floor_of(self, result: Result) -> Result | None:
        """The floor's result on the same lane. A publication may give it for some lanes only."""
        if result.floor is None and result.status in ("recorded", "cited"):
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
            metrics = {"wall": result.seconds} | ({"cold": (result.cold,)} if result.cold else {})
            metrics |= result.metrics
            if view.metric not in metrics:
                known = suggest(view.metric, metrics)
                raise BookError(f"`{result.example}` has no metric `{view.metric}`{known}")
            return Reading(Figure.of(metrics[view.metric]), (result,))
        if not view.net:
            return wall
        if (floor := self.floor_of(result)) is None:
            return Reading(None, (result,), f"there is no entry cost for {result.lane}")
        entry = wall_time(floor)
        return Reading(entry.figure and wall.figure.less(entry.figure), (result, floor), entry.missing)

    def time(self, directive: Time) -> Reading:
        result = self.at_one_point(directive.example, directive.machine, directive.at, directive.lane)[0]
        reading = self.reading(result, directive)
        return replace(reading, figure=reading.figure and reading.figure.per(directive.per))

    def speedup(self, directive: Speedup) -> Reading:
        reading = ratio(self.time(directive.baseline), self.time(directive))
        cores = self.origins[directive.machine].cores
        if cores is not None and cores < directive.min_cores:
            return Reading(None, (), f"it needs {directive.min_cores} cores, and the machine has {cores}")
        return reading


def wall_time(result: Result) -> Reading:
    if result.seconds:
        return Reading(Figure.of(result.seconds), (result,))
    if result.spoiled and not result.reason:
        return Reading(None, (result,), "every run compiled the GPU program")
    return Reading(
        None, (result,), result.reason or ("only compiled" if result.lane == lanes.CHECK else "not timed")
    )


def ratio(baseline: Reading, reading: Reading) -> Reading:
    figure = baseline.figure and reading.figure and baseline.figure.over(reading.figure)
    return Reading(figure, reading.results + baseline.results, reading.missing or baseline.missing)


def _is_at(result: Result, at: At) -> bool:
    if isinstance(at, dict):
        return all(str(result.point.get(name)) == str(value) for name, value in at.items())
    return at is None or [str(value) for value in result.point.values()] == [str(at)]
