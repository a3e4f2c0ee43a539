"""Figures in words, with no more digits than their spread allows."""

import math
from decimal import Decimal

from bendbook.model.figures import Bounds, Figure
from bendbook.model.units import Unit, unit_for

MOST_DIGITS = 9
MOST_EXACT_DIGITS = 6  # of a fraction; one that needs more comes of a division, or of a prefix


def unit_of(figure: Figure) -> Unit:
    return unit_for(figure.value, figure.unit, figure.shown_in)


def show_figure(figure: Figure, unit: Unit | None = None, bounds: Bounds | None = None) -> str:
    """Rounding never takes a figure across one of its bounds, nor a share to 100%."""
    if not figure.resolved:
        return "below resolution"
    unit = unit or unit_of(figure)
    limits = [bounds or Bounds(), *([Bounds(1, 1)] if unit.name == "%" else [])]
    for digits in range(_honest(figure), MOST_DIGITS + 1):
        text = _number(figure.value / unit.amount, digits, figure.exact)
        shown = unit.to_base(float(text.replace(",", "").replace("−", "-").replace("∞", "inf")))
        if all(each.admit(shown, shown) == each.admit(figure.value, figure.value) for each in limits):
            break
    return with_unit(text, unit)


def show_range(figure: Figure, unit: Unit | None = None, digits: int = 3) -> str:
    """Empty where all runs gave the same."""
    return _between(figure.range, unit or unit_of(figure), digits, figure.exact)


def show_interval(figure: Figure, unit: Unit | None = None) -> str:
    low, high, scale = figure.low, figure.high, abs(figure.value)
    if not figure.signed:  # two or three wild rounds can give such ends
        low, high = 0 if low < scale / 1000 else low, math.inf if high > scale * 1000 else high
    return _between((low, high), unit or unit_of(figure), 3, figure.exact)


def show_spread(figure: Figure, unit: Unit | None = None) -> str:
    if not figure.resolved:
        return ""
    return show_interval(figure, unit) if figure.combined else show_range(figure, unit)


def show_share(share: float) -> str:
    return show_figure(Figure(share, share, share, "", "%"))


def with_unit(number: str, unit: Unit) -> str:
    return (
        number + unit.name
        if unit.name in ("", "%", "×", "x") or unit.name[0] == "/"
        else f"{number} {unit.name}"
    )


def _between(ends: tuple[float, float], unit: Unit, digits: int, exact: bool) -> str:
    if ends[0] == ends[1]:
        return ""
    low, high = (_number(end / unit.amount, digits, exact) for end in ends)
    if low == high and digits < 3:
        return _between(ends, unit, digits + 1, exact)
    return with_unit(f"{low} to {high}" if ends[0] < 0 else f"{low}–{high}", unit)


def _number(value: float, digits: int, exact: bool) -> str:
    if value < 0:
        return "−" + _number(-value, digits, exact)
    if value == 0 or math.isinf(value):
        return "0" if value == 0 else "∞"
    if exact and value.is_integer():
        return f"{value:,.0f}"
    if exact and (short := f"{value:.{MOST_EXACT_DIGITS}g}") == f"{value:.12g}":
        return f"{Decimal(short):,f}"
    rounded = Decimal(f"{value:.{digits}g}")
    return f"{rounded:,.{max(0, digits - 1 - rounded.adjusted())}f}"


def _honest(figure: Figure) -> int:
    """A third digit is shown where the samples agree on the first two, or two would leave the spread."""
    low, high = figure.spread
    if low == high and figure.shown_in in ("×", "%"):  # single samples have an unknown spread
        return 2
    close = high - low <= 0.05 * abs(figure.value)
    return 3 if close or not low <= float(f"{figure.value:.2g}") <= high else 2
