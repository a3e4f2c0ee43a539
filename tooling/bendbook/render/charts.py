"""The geometry of charts. `templates/chart.svg` draws it."""

import math
import textwrap
from typing import Literal

from msgspec import Struct

from bendbook import lanes
from bendbook.plan.examples import point_label
from bendbook.render import badges
from bendbook.render.tables import absence, time_cell
from bendbook.scan.directives import Chart
from bendbook.verify.figures import Figure
from bendbook.verify.ledger import Reading, wall_time
from bendbook.verify.results import Result
from bendbook.verify.verdict import Verdict

# Narrow enough that its text can still be read when a phone scales it down.
WIDTH = 420
LABEL_CHARS = 52
BAR_ROW, BAR_ROOM = 42, 290
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, PLOT_HEIGHT = 58, 404, 12, 190
AXIS_ROOM, LEGEND_ROW = 46, 19
MOST_X_LABELS = 10


class Bar(Struct, frozen=True):
    label: str
    value: str
    y: float
    entry: float  # the length of the entry cost, from 0
    end: float
    low: float
    high: float


class Dot(Struct, frozen=True):
    x: float
    y: float
    low: float
    high: float


class Curve(Struct, frozen=True):
    label: str
    dots: list[Dot]
    level: bool = False  # a device lane among thread counts: one time, drawn across the plot


class Tick(Struct, frozen=True):
    at: float
    text: str


class ChartView(Struct):
    kind: Literal["bars", "lines"]
    title: str
    description: str  # every figure, in words
    provenance: str
    url: str | None
    notes: list[str]
    width: int = WIDTH
    height: float = 0
    bars: list[Bar] = []
    stacked: bool = False
    curves: list[Curve] = []
    x_ticks: list[Tick] = []
    y_ticks: list[Tick] = []
    x_title: str = ""
    plot: tuple[int, int, int] = (PLOT_LEFT, PLOT_RIGHT, PLOT_TOP + PLOT_HEIGHT)


Shown = list[tuple[Result, Reading, Figure]]


def chart(directive: Chart, verdict: Verdict) -> ChartView:
    results = verdict.ledger.series(directive)
    readings = [(result, verdict.ledger.reading(result, directive)) for result in results]
    shown = [(result, reading, reading.figure) for result, reading in readings if reading.figure]
    several = len({result.example for result in results}) > 1

    def label(result: Result, *, point: bool = True, lane: bool = True) -> str:
        note = badges.lane_note(result, verdict.plan.examples.get(result.example))
        words = [result.example if several or not lane else "", point_label(result.point) if point else ""]
        words.append((f"{result.lane} ({note})" if note else result.lane) if lane else "")
        return ", ".join(
            filter(None, [*words, *(mark for mark in badges.marks([result]) if mark != "draft")])
        )

    def in_words(reading: Reading) -> str:
        cell = time_cell(reading)
        return cell.text + (f" (range {cell.spread})" if cell.spread else "")

    what = f"{directive.metric} time" if directive.metric else "work" if directive.net else "wall time"
    view = ChartView(
        directive.kind or _natural_kind(results, directive),
        f"{what.capitalize()} of {badges.listed(result.example for result in results)}; lower is faster",
        "; ".join(f"{label(result)}: {in_words(reading)}" for result, reading, _ in shown),
        badges.provenance(results),
        results[0].origin.url,
        list(dict.fromkeys(
            f"{label(result, point=False)}: {reading.missing if result.seconds else absence(result)}"
            for result, reading in readings
            if not reading.figure
        )),
    )  # fmt: skip
    counts = [_threads(result, verdict) for result, _, _ in shown]
    if not any(counts) and not any(result.point for result, _, _ in shown):
        view.kind = "bars"  # nothing that ran here has a place on a line's axis
    if shown and view.kind == "bars":
        _lay_bars(view, shown, [label(result) for result, _, _ in shown], directive.net)
    elif shown and any(result.point for result in results):
        places = [", ".join(map(str, result.point.values())) or None for result, _, _ in shown]
        view.x_title = ", ".join(next(result.point for result in results if result.point))
        order = list(dict.fromkeys(filter(None, places)))
        _lay_lines(view, shown, [label(result, point=False) for result, _, _ in shown], places, order)
    elif shown:
        view.x_title = "threads"
        names = [label(result, lane=n is None) for (result, _, _), n in zip(shown, counts, strict=True)]
        order = [str(n) for n in sorted(set(filter(None, counts)))]
        _lay_lines(view, shown, names, [str(n) if n else None for n in counts], order)
    return view


def _natural_kind(results: list[Result], directive: Chart) -> Literal["bars", "lines"]:
    counts = {result.lane for result in results if result.lane.startswith(lanes.CPU)}
    many = len(counts) > 2 or len({point_label(result.point) for result in results}) > 1
    return "lines" if many and not directive.net else "bars"


def _threads(result: Result, verdict: Verdict) -> int | None:
    example = verdict.plan.examples.get(result.example)
    if result.lane == lanes.CPU and example and example.threaded:
        return result.origin.cores
    return lanes.threads(result.lane)


def _shorten(label: str) -> str:
    return textwrap.shorten(label, LABEL_CHARS, placeholder="…")


def _lay_bars(view: ChartView, shown: Shown, labels: list[str], net: bool) -> None:
    """With `net`, a bar is the whole wall time, split where the entry cost ends."""
    wholes = [(wall_time(result).figure if net else figure) or figure for result, _, figure in shown]
    scale = BAR_ROOM / (max(whole.high for whole in wholes) or 1)
    view.stacked = net
    top = LEGEND_ROW + 8 if net else 0
    for index, ((_, reading, figure), whole) in enumerate(zip(shown, wholes, strict=True)):
        entry = whole.median - figure.median if figure.resolved else whole.median
        lengths = (round(seconds * scale, 1) for seconds in (entry, whole.median, whole.low, whole.high))
        value = time_cell(reading).text + (" of work" if net and figure.resolved else "")
        view.bars.append(Bar(_shorten(labels[index]), value, top + index * BAR_ROW, *lengths))
    view.height = top + len(shown) * BAR_ROW


def _lay_lines(
    view: ChartView, shown: Shown, names: list[str], places: list[str | None], order: list[str]
) -> None:
    step = _round_step(max(figure.high for _, _, figure in shown) / 4)
    steps = max(1, math.ceil(max(figure.high for _, _, figure in shown) / step))
    unit, factor = ("s", 1) if step * steps >= 1 else ("ms", 1000)

    def y(seconds: float) -> float:
        return round(PLOT_TOP + PLOT_HEIGHT * (1 - seconds / (step * steps)), 1)

    def x(place: str) -> float:
        return round(PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * (order.index(place) + 0.5) / len(order), 1)

    view.y_ticks = [Tick(y(i * step), f"{i * step * factor:g} {unit}") for i in range(steps + 1)]
    view.x_ticks = [Tick(x(place), place) for place in order[:: math.ceil(len(order) / MOST_X_LABELS) or 1]]
    curves: dict[str, Curve] = {}
    for (_, _, figure), name, place in zip(shown, names, places, strict=True):
        curve = curves.setdefault(name, Curve(_shorten(name), [], level=place is None))
        dot = Dot(x(place) if place else PLOT_RIGHT - 8, y(figure.median), y(figure.low), y(figure.high))
        if all(other.x != dot.x for other in curve.dots):  # `cpu` repeats the `cpu:N` of all cores
            curve.dots.append(dot)
            curve.dots.sort(key=lambda dot: dot.x)
    view.curves = list(curves.values())
    view.height = PLOT_TOP + PLOT_HEIGHT + AXIS_ROOM + LEGEND_ROW * len(curves)


def _round_step(rough: float) -> float:
    power = 10.0 ** math.floor(math.log10(rough or 1))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
