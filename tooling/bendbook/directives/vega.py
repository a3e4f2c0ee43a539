"""Charts in Vega-Lite's words."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, to_builtins

Spec = dict[str, Any]

WIDTH = 330  # narrow enough that its text can still be read when a phone scales it down
LOGARITHMIC_FROM = 40  # the ratio of the largest number on the x axis to the smallest
# Each has a contrast of 3 or more on both white and near-black.
COLOURS = ["#3b82d6", "#d9730d", "#1d9a6c", "#b45fc9", "#d6495f", "#8a8a2f"]
GREY, INK = "#8b919b", "currentColor"

_WORDS = {"labelColor": INK, "titleColor": INK, "labelFontSize": 12, "titleFontSize": 12, "labelLimit": 0}
_LINES = {"gridColor": INK, "gridOpacity": 0.15, "domainColor": GREY, "tickColor": GREY}
_CONFIG = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",  # all as wide as the one that is measured
    "background": "transparent",
    "aria": False,
    "view": {"stroke": None},
    "range": {"category": COLOURS},
    "text": {"color": INK, "fontSize": 12, "fontWeight": 600},
    "axis": _WORDS | _LINES | {"titleFontWeight": 400},
    "legend": _WORDS | {"orient": "bottom", "direction": "vertical", "title": None, "symbolSize": 300},
}


class Datum(Struct, frozen=True):
    """One bar, or one dot of a line. Its numbers are in the unit of its axis."""

    label: str
    value: float
    low: float
    high: float
    text: str
    entry: float = 0  # the part of a bar that is entry cost
    x: float | str | None = None  # a dot without one is drawn as a level across the plot


def bars(data: Sequence[Datum]) -> Spec:
    """Each label stands above its bar, where a long one costs no width."""
    above = {"labelAlign": "left", "labelBaseline": "bottom", "labelPadding": 0, "labelOffset": -9}
    axis = above | {"title": None, "ticks": False, "domain": False}
    bar = {"type": "bar", "height": 14}
    layers = [
        _layer(bar | {"color": COLOURS[0]}, x=_number("value", axis=None)),
        _layer({"type": "rule", "color": INK}, x=_number("low"), x2={"field": "high"}),
        _layer({"type": "text", "align": "left", "dx": 6}, x=_number("high"), text={"field": "text"}),
    ]
    if any(datum.entry for datum in data):
        scale = {"domain": ["entry cost", "work"], "range": [GREY, COLOURS[0]]}
        layers.insert(1, _layer(bar, x=_number("entry"), color={"datum": "entry cost", "scale": scale}))
    encoding = {"y": {"field": "label", "sort": None, "axis": axis}}
    return _spec(data, layers) | {"height": {"step": 42}, "encoding": encoding}


def lines(data: Sequence[Datum], x_title: str, y_title: str) -> Spec:
    """Dots with one label make a line. Dashes tell lines apart without colour."""
    x = _across([datum.x for datum in data if datum.x is not None], x_title)
    y = _number("value", title=y_title, axis={"format": ",~r", "tickCount": 5})
    series = {"field": "label", "scale": {"domain": list(dict.fromkeys(datum.label for datum in data))}}
    dots = [
        _layer({"type": "line"}, x=x, y=y, color=series, strokeDash=series),
        _layer({"type": "circle", "opacity": 1, "size": 40}, x=x, y=y, fill=series | {"legend": None}),
        _layer({"type": "rule", "color": INK}, x=x, y=_number("low"), y2={"field": "high"}),
    ]
    if len({datum.label for datum in data}) == 1:  # those of several lines would collide
        dots.append(_layer({"type": "text", "dy": -10}, x=x, y=_number("high"), text={"field": "text"}))
    level = _layer({"type": "rule", "strokeWidth": 2}, y=y, color=series, strokeDash=series)
    layers = [
        {"transform": [{"filter": "isValid(datum.x)"}], "layer": dots},
        {"transform": [{"filter": "!isValid(datum.x)"}], "layer": [level]},
    ]
    return _spec(data, layers) | {"height": 200}


def _across(places: list[float | str], title: str) -> Spec:
    """Numbers stand where they belong, and words are spaced evenly."""
    numbers = sorted({place for place in places if not isinstance(place, str)})
    if any(isinstance(place, str) for place in places):
        return {"field": "x", "type": "ordinal", "sort": None, "title": title, "axis": {"labelAngle": 0}}
    scale: Spec = {"zero": False, "nice": False, "padding": 24}
    if 0 < numbers[0] * LOGARITHMIC_FROM <= numbers[-1]:
        scale["type"], title = "log", f"{title} (logarithmic)"
    axis = {"values": numbers, "labelExpr": "format(datum.value, ',.12~r')", "labelOverlap": "greedy"}
    return _number("x", title=title, scale=scale, axis=axis | {"labelSeparation": 6, "grid": False})


def _number(field: str, **more: object) -> Spec:
    return {"field": field, "type": "quantitative", **more}


def _layer(mark: Spec, **encoding: Spec) -> Spec:
    return {"mark": mark, "encoding": encoding}


def _spec(data: Sequence[Datum], layers: list[Spec]) -> Spec:
    return {"config": _CONFIG, "width": WIDTH, "data": {"values": to_builtins(data)}, "layer": layers}
