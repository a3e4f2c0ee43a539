"""Charts in Vega-Lite's words."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from msgspec import Struct, to_builtins

Spec = dict[str, Any]

WIDTH = 330  # narrow enough that its text can still be read when a phone scales it down
LOGARITHMIC_FROM = 40  # the ratio of the largest number on the x axis to the smallest
LEAST_GAP = 0.14  # of the x axis, between two dots whose values are written beside them
LETTERS_ACROSS = 48
_IN_FULL = "format(datum.value, ',.12~r')"
# Each has a contrast of 3 or more on both white and near-black.
COLOURS = ["#3b82d6", "#d9730d", "#1d9a6c", "#b45fc9", "#d6495f", "#8a8a2f", "#1a97a8", "#a8763e"]
GREY, INK = "#8b919b", "currentColor"

_WORDS = {"labelColor": INK, "titleColor": INK, "labelFontSize": 12, "titleFontSize": 12, "labelLimit": 0}
_LINES = {"gridColor": INK, "gridOpacity": 0.15, "domainColor": GREY, "tickColor": GREY}
_CONFIG = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",  # all as wide as the one that is measured
    "background": "transparent",
    "aria": False,
    "view": {"stroke": None},
    "range": {"category": COLOURS},
    "rule": {"color": INK},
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
    colour: str = ""  # the name of its series
    dash: str = ""  # what tells it from the others of that series
    entry: float = 0  # the part of a bar that is entry cost
    x: float | str | None = None  # a dot without one is drawn as a level across the plot


def bars(data: Sequence[Datum], title: str, *, in_logs: bool) -> Spec:
    """Each label stands above its bar, where a long one costs no width. A logarithmic axis has dots."""
    above = {"labelAlign": "left", "labelBaseline": "bottom", "labelPadding": 0, "labelOffset": -9}
    bar = {"type": "circle", "opacity": 1, "size": 90} if in_logs else {"type": "bar", "height": 14}
    colour = {"color": _series(data, "colour")} if any(datum.colour for datum in data) else {}
    layers = [
        _layer(bar | {"color": COLOURS[0]}, **colour),
        _layer({"type": "rule", "color": INK}, x=_number("low"), x2={"field": "high"}),
        _layer({"type": "text", "align": "left", "dx": 8}, x=_number("high"), text={"field": "text"}),
    ]
    if any(datum.entry for datum in data):
        scale = {"domain": ["entry cost", "work"], "range": [GREY, COLOURS[0]]}
        layers.insert(1, _layer(bar, x=_number("entry"), color={"datum": "entry cost", "scale": scale}))
    y = {"field": "label", "sort": None, "axis": above | {"title": None, "ticks": False, "domain": False}}
    x = _amounts(data, title, in_logs=True) if in_logs else _number("value", axis=None, stack=None)
    return _spec(data, layers) | {"height": {"step": 42}, "encoding": {"x": x, "y": y}}


def lines(data: Sequence[Datum], x_title: str, y_title: str, *, in_logs: bool) -> Spec:
    """Dots with one label make a line. Dashes tell lines apart without colour."""
    x = _across([datum.x for datum in data if datum.x is not None], x_title)
    colour, is_one = _series(data, "colour"), len({datum.label for datum in data}) == 1
    colour["legend"] = {"symbolType": "stroke", "symbolStrokeWidth": 2}
    style = {"color": colour, "strokeDash": colour}
    if any(datum.dash for datum in data):
        dashes = _series(data, "dash")
        named = list(filter(None, dashes["scale"]["domain"]))
        style["strokeDash"] = dashes | {"legend": {"values": named, "symbolStrokeColor": GREY}}
    elif is_one:
        style = dict.fromkeys(style, colour | {"legend": None})
    layers = [
        _layer({"type": "line"}, **style),
        _layer({"type": "point", "opacity": 1, "size": 10, "strokeWidth": 3.5}, color=style["color"]),
        _layer({"type": "rule", "color": INK}, y=_number("low"), y2={"field": "high"}),
    ]
    if is_one and _have_room(
        [datum.x for datum in data if datum.x is not None], x
    ):  # those of several lines would collide
        layers.append(_layer({"type": "text", "dy": -10}, y=_number("high"), text={"field": "text"}))
    layers = [layer | {"transform": [{"filter": "isValid(datum.x)"}]} for layer in layers]
    if any(datum.x is None for datum in data):
        level = _layer({"type": "rule", "strokeWidth": 2}, x={"value": 0}, x2={"value": "width"}, **style)
        layers.append(level | {"transform": [{"filter": "!isValid(datum.x)"}]})
    return _spec(data, layers) | {
        "height": 200,
        "encoding": {"x": x, "y": _amounts(data, y_title, in_logs=in_logs)},
    }


def merged_spec(ours: Spec, theirs: Spec) -> Spec:
    """An author's `mark` goes to the bars or lines, and their layers lie on top of ours."""
    first, *others = ours["layer"]
    mark = {"type": theirs["mark"]} if isinstance(theirs.get("mark"), str) else theirs.get("mark", {})
    own = _patched({"encoding": ours["encoding"]}, {"encoding": theirs.get("encoding", {})})
    layers = [own | {"layer": [_patched(first, {"mark": mark}), *others]}, *theirs.get("layer", [])]
    whole = _patched(ours, theirs | {"layer": layers})
    return {key: value for key, value in whole.items() if key not in ("mark", "encoding")}


def _patched(ours: Spec, theirs: Spec) -> Spec:
    both = {
        key: _patched(ours[key], own)
        for key, own in theirs.items()
        if isinstance(own, dict) and isinstance(ours.get(key), dict)
    }
    return ours | theirs | both


def _have_room(places: list[float | str], x: Spec) -> bool:
    if x["type"] == "ordinal":
        return len(places) * LEAST_GAP <= 1
    along = sorted((math.log if x["scale"].get("type") else float)(float(place)) for place in places)
    return all(later - earlier >= LEAST_GAP * (along[-1] - along[0]) for earlier, later in pairwise(along))


def _series(data: Sequence[Datum], field: str) -> Spec:
    return {"field": field, "scale": {"domain": list(dict.fromkeys(getattr(datum, field) for datum in data))}}


def _amounts(data: Sequence[Datum], title: str, *, in_logs: bool) -> Spec:
    if not in_logs:
        return _number("value", title=title, axis={"labelExpr": _IN_FULL, "tickCount": 5})
    ends = [end for datum in data for end in (datum.low, datum.value, datum.high) if end > 0]
    powers = range(math.floor(math.log10(min(ends))), math.ceil(math.log10(max(ends))) + 1)
    ticks = [
        float(f"{step}e{power}") for power in powers for step in ((1, 2, 5) if len(powers) < 5 else (1,))
    ]
    ticks = [
        tick
        for tick in ticks
        if max(t for t in ticks if t <= min(ends)) <= tick <= min(t for t in ticks if t >= max(ends))
    ]
    scale = {"type": "log", "nice": False, "domain": [ticks[0], max(ticks[-1], 2 * ticks[0])]}
    return _number("value", title=title, scale=scale, axis={"values": ticks, "labelExpr": _IN_FULL})


def _across(places: list[float | str], title: str) -> Spec:
    """Numbers stand where they belong, and words are spaced evenly."""
    numbers = sorted({place for place in places if not isinstance(place, str)})
    if any(isinstance(place, str) for place in places):
        fit = max(len(str(place)) for place in places) * len(set(places)) <= LETTERS_ACROSS
        return {
            "field": "x",
            "type": "ordinal",
            "sort": None,
            "title": title,
            "axis": {"labelAngle": 0 if fit else -45},
        }
    scale: Spec = {"zero": False, "nice": False, "padding": 24}
    if numbers and 0 < numbers[0] * LOGARITHMIC_FROM <= numbers[-1]:
        scale["type"], title = "log", f"{title} (logarithmic)"
    axis = {"values": numbers, "labelExpr": _IN_FULL, "labelOverlap": "greedy"}
    return _number("x", title=title, scale=scale, axis=axis | {"labelSeparation": 6, "grid": False})


def _number(field: str, **more: object) -> Spec:
    return {"field": field, "type": "quantitative", **more}


def _layer(mark: Spec, **encoding: Spec) -> Spec:
    return {"mark": mark, "encoding": encoding}


def _spec(data: Sequence[Datum], layers: list[Spec]) -> Spec:
    return {"config": _CONFIG, "width": WIDTH, "data": {"values": to_builtins(data)}, "layer": layers}
