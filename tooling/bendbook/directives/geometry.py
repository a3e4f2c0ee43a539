"""The geometry of charts."""

import math
import re
import textwrap
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from bendbook.model.figures import Figure
from bendbook.model.verdict import View
from bendbook.timing.units import unit_for

# Narrow enough that its text can still be read when a phone scales it down.
WIDTH = 420
LABEL_CHARS = 52
BAR_ROW, BAR_ROOM = 42, 290
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, PLOT_HEIGHT = 58, 404, 22, 190
AXIS_ROOM, LEGEND_ROW = 46, 19
CHAR_WIDTH, TEXT_HEIGHT, PLOT_MARGIN = 6.5, 12, 24
LOGARITHMIC_FROM = 40  # the ratio of the largest number on an axis to the smallest


class Bar(Struct, frozen=True):
    label: str
    value: str
    y: float
    entry: float  # the length of the entry cost, from 0
    end: float
    low: float
    high: float


class Dot(Struct):
    x: float
    y: float
    low: float
    high: float
    value: str = ""
    value_y: float | None = None  # None where there is no room for it


class Curve(Struct, frozen=True):
    label: str
    dots: list[Dot]
    level: bool = False  # a device lane among thread counts: one time, drawn across the plot


class Tick(Struct, frozen=True):
    at: float
    text: str


class ChartView(View):
    template = "chart.html"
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


class Plotted(Struct, frozen=True):
    """One bar, or one dot of a line."""

    label: str
    figure: Figure
    text: str = ""
    entry: float = 0
    place: str = ""  # on a line's axis; without one, the figure is drawn across the plot


def lay_bars(view: ChartView, bars: Sequence[Plotted], *, stacked: bool) -> None:
    scale = BAR_ROOM / (max(bar.figure.high for bar in bars) or 1)

    def length(amount: float) -> float:
        return round(amount * scale, 1)

    top = LEGEND_ROW + 8 if stacked else 0
    for index, bar in enumerate(bars):
        figure, y = bar.figure, top + index * BAR_ROW
        ends = map(length, (bar.entry, figure.value, figure.low, figure.high))
        view.bars.append(Bar(_shorten(bar.label), bar.text, y, *ends))
    view.stacked = stacked
    view.height = top + len(bars) * BAR_ROW


def lay_lines(view: ChartView, dots: Sequence[Plotted]) -> None:
    """Dots with one label make a line."""
    shares = _shares(view, list(dict.fromkeys(dot.place for dot in dots if dot.place)))
    highest = max(dot.figure.high for dot in dots)
    unit = unit_for(highest, dots[0].figure.is_size)
    step = _round_step(highest / unit.amount / 4)
    steps = max(1, math.ceil(highest / unit.amount / step))

    def y(amount: float) -> float:
        return round(PLOT_TOP + PLOT_HEIGHT * (1 - amount / unit.amount / (step * steps)), 1)

    def x(place: str) -> float:
        if not place:
            return PLOT_RIGHT - 8
        return round(PLOT_LEFT + PLOT_MARGIN + (PLOT_RIGHT - PLOT_LEFT - 2 * PLOT_MARGIN) * shares[place], 1)

    view.y_ticks = [Tick(y(i * step * unit.amount), f"{i * step:g} {unit.name}") for i in range(steps + 1)]
    for tick in (Tick(x(place), place) for place in sorted(shares, key=x)):
        if not view.x_ticks or not _collide(tick.at, tick.text, view.x_ticks[-1].at, view.x_ticks[-1].text):
            view.x_ticks.append(tick)
    curves: dict[str, Curve] = {}
    for plotted in sorted(dots, key=lambda dot: x(dot.place)):
        figure = plotted.figure
        dot = Dot(x(plotted.place), y(figure.value), y(figure.low), y(figure.high), plotted.text)
        curve = curves.setdefault(plotted.label, Curve(_shorten(plotted.label), [], level=not plotted.place))
        if all(other.x != dot.x for other in curve.dots):  # `cpu` repeats the `cpu:N` of all cores
            curve.dots.append(dot)
    view.curves = [curves[label] for label in dict.fromkeys(dot.label for dot in dots)]
    view.height = PLOT_TOP + PLOT_HEIGHT + AXIS_ROOM + LEGEND_ROW * len(curves)
    _place_values([dot for curve in view.curves for dot in curve.dots])


def _shares(view: ChartView, places: list[str]) -> dict[str, float]:
    """How far along the axis each place is. Numbers stand where they belong, and words are spaced evenly."""
    numbers = [float(place) for place in places if re.fullmatch(r"-?\d+(\.\d+)?", place)]
    if len(numbers) < len(places):
        numbers = list(map(float, range(len(places))))
    elif numbers and 0 < min(numbers) * LOGARITHMIC_FROM <= max(numbers):
        numbers, view.x_title = list(map(math.log, numbers)), f"{view.x_title} (logarithmic)"
    least, span = min(numbers, default=0), max(numbers, default=0) - min(numbers, default=0)
    return {
        place: (number - least) / span if span else 0.5 for place, number in zip(places, numbers, strict=True)
    }


def _collide(one_x: float, one: str, other_x: float, other: str) -> bool:
    return abs(one_x - other_x) < CHAR_WIDTH * (len(one) + len(other) + 1) / 2


def _place_values(dots: list[Dot]) -> None:
    """Above a dot, or else below it, where no other value is."""
    for dot in dots:
        near = [
            other.value_y
            for other in dots
            if other.value_y is not None and _collide(dot.x, dot.value, other.x, other.value)
        ]
        rows = (y for y in (dot.high - 8, dot.low + 16) if y < PLOT_TOP + PLOT_HEIGHT)
        dot.value_y = next((y for y in rows if all(abs(y - taken) >= TEXT_HEIGHT for taken in near)), None)


def _shorten(label: str) -> str:
    return textwrap.shorten(label, LABEL_CHARS, placeholder="…")


def _round_step(rough: float) -> float:
    power = 10.0 ** math.floor(math.log10(rough or 1))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
