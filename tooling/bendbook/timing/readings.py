"""From results to the figures that a directive asks for."""

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.book import Book
from bendbook.model.chapters import Need
from bendbook.model.checksums import agree
from bendbook.model.examples import at_of, is_of_build, steps_at
from bendbook.model.figures import Figure
from bendbook.model.metrics import COLD, COMPILE, DEVICE, MEMORY, USER, WALL
from bendbook.model.problems import BookError
from bendbook.model.results import Mark, Result, Results, Status, those_at
from bendbook.model.units import parse_unit
from bendbook.model.verdict import Verdict
from bendbook.text.words import suggest
from bendbook.timing.arithmetic import combine
from bendbook.timing.figures import as_work, figure_of, metrics_of, net_figure


class Reading(Struct, frozen=True):
    """A figure and the results that it rests on or, if there is no figure, why."""

    results: tuple[Result, ...]
    missing: str = ""
    figure: Figure | None = None
    subject: str = ""  # what it is a figure of

    def has(self, mark: Mark) -> bool:
        return any(mark in result.marks for result in self.results)

    @property
    def pending(self) -> bool:
        return any(result.status is Status.PENDING for result in self.results)


def results_for(need: Need, machine: str | None, verdict: Verdict) -> list[Result]:
    """At the need's points, on every lane. For `compile` and a product, those are the example's builds."""
    example, builds = verdict.book.example_named(need.example), verdict.results.builds(need.example, machine)
    results = builds if is_of_build(need, example) and builds else verdict.results.of(need.example, machine)
    return those_at(results, at_of(need, [result.point for result in results]))


def reading_of(
    result: Result, verdict: Verdict, metric: str | None = None, *, net: bool = False, per: float | str = 1
) -> Reading:
    if net and metric:
        raise BookError("`net` is for wall time; a `metric` has no entry cost to take off")
    reading, steps = wall_time(result), steps_at(result.point, per, result.example)
    if reading.figure and net:
        reading = _work(result, reading.figure, verdict.results)
    elif reading.figure and metric and result.lane != lanes.COMPILE:
        reading = _metric(result, metric, verdict)
    figure = reading.figure
    if figure and steps != 1:
        figure = replace(combine("/", figure, Figure.of(steps)), exact=False)
    where = "" if result.lane == lanes.COMPILE else f" on {result.lane}"
    each = "" if per == 1 else f", per {per}" if isinstance(per, str) else f", divided by {per:,.15g}"
    subject = f"{name_of_quantity(result, metric, net)} of `{result.case}`{where}{each}"
    return replace(reading, figure=figure, subject=subject)


_BUILT_IN = {
    WALL: "wall time",
    COLD: "cold run",
    USER: "CPU time",
    MEMORY: "peak memory",
    COMPILE: "compile time",
}


def name_of_quantity(result: Result, metric: str | None, net: bool) -> str:
    if net:
        return "work"
    if metric == DEVICE:
        return "device time"
    return (
        metric if metric and metric in result.times.metrics else _BUILT_IN.get(metric or WALL, metric or "")
    )


def wall_time(result: Result) -> Reading:
    if figure := figure_of(result.times):
        return Reading((result,), "", replace(figure, exact=result.status is Status.CITED))
    if result.reason:
        return Reading((result,), result.reason)
    if result.times.spoiled:
        return Reading((result,), "every run compiled the GPU program")
    return Reading((result,), "only compiled" if result.lane == lanes.CHECK else "not timed")


def floor_of(result: Result, results: Results) -> Result | None:
    """The floor's result on the same lane. A publication may give it for some lanes only."""
    if result.floor is None and result.status in (Status.RECORDED, Status.CITED):
        raise BookError(
            f"`net=true` needs a floor, and `{result.origin.name}` has none for `{result.example}`"
            + ("" if result.origin.citation else "; give its table a `floor`, and record it again")
        )
    floors = results.named(result.floor or "", result.origin.name)
    return next((floor for floor in floors if floor.lane == result.lane), None)


def same_answers(one: Result, other: Result, book: Book) -> bool | None:
    """None where a side has no checksum."""
    if one.value is None or other.value is None:
        return None
    examples = filter(None, (book.examples.get(result.example) for result in (one, other)))
    tolerance = max((example.table.tolerance or 0 for example in examples), default=0)
    return agree(one.value, other.value, tolerance or None)


def _work(result: Result, wall: Figure, results: Results) -> Reading:
    if (floor := floor_of(result, results)) is None:
        return Reading((result,), f"there is no entry cost for {result.lane}")
    entry = wall_time(floor)
    figure = entry.figure and (net_figure(result.times) or as_work(combine("-", wall, entry.figure)))
    return Reading((result, floor), entry.missing, figure)


def _metric(result: Result, metric: str, verdict: Verdict) -> Reading:
    example = verdict.book.examples.get(result.example)
    if result.status is Status.CITED and metric in result.times.metrics.keys() - result.times.units.keys():
        own = example.table.own_metrics.get(metric) if example else None
        units = [
            own and own.unit,
            *(each.times.units.get(metric) for each in verdict.results.named(result.example)),
        ]
        if unit := next((unit for unit in units if unit and parse_unit(unit).base != "s"), None):
            raise BookError(
                f"`{result.origin.name}` gives `{metric}` no unit; "
                f'add `units = {{ {metric} = "{unit}" }}` there'
            )
    if figure := figure_of(result.times, metric, example.table.own_metrics if example else {}):
        return Reading((result,), "", replace(figure, exact=result.status is Status.CITED))
    if metric == DEVICE:
        lack = "has no device time for this program" if result.lane.on_device else "runs no kernel"
        return Reading((result,), f"{result.lane} {lack}")
    if metric in (USER, MEMORY, COMPILE) and result.status is Status.RECORDED:
        raise BookError(
            f"`{result.origin.name}` has no metric `{metric}` for `{result.example}`; record it again"
        )
    if metric == MEMORY and result.status is Status.MEASURED:
        return Reading((result,), "measuring memory needs a C compiler")
    raise BookError(f"`{result.example}` has no metric `{metric}`{suggest(metric, metrics_of(result.times))}")
