"""Units, and figures and ratios in words, with no more digits than their spread allows."""

import math

from msgspec import Struct

from bendbook.model.figures import Figure, Ratio
from bendbook.model.jobs import Bounds

MOST_DIGITS = 9


class Unit(Struct, frozen=True):
    name: str
    amount: float  # in seconds, or in bytes
    is_size: bool = False
    shown_from: float = math.inf  # the least figure that is shown in it; some units are only read


UNITS = {
    unit.name: unit
    for unit in (
        Unit("s", 1, shown_from=0.995),
        Unit("ms", 1e-3, shown_from=1e-4),
        Unit("µs", 1e-6, shown_from=0.995e-6),
        Unit("μs", 1e-6),  # the Greek letter, where the other is the micro sign
        Unit("us", 1e-6),
        Unit("ns", 1e-9, shown_from=0),
        Unit("GiB", 2**30, is_size=True, shown_from=2**30),
        Unit("MiB", 2**20, is_size=True, shown_from=2**20),
        Unit("KiB", 2**10, is_size=True, shown_from=2**10),
        Unit("GB", 1e9, is_size=True),
        Unit("MB", 1e6, is_size=True),
        Unit("kB", 1e3, is_size=True),
        Unit("B", 1, is_size=True, shown_from=0),
    )
}


def unit_for(amount: float, is_size: bool) -> Unit:
    """The unit in which to show so many bytes or seconds. No time at all is shown in milliseconds."""
    return next(
        unit for unit in UNITS.values() if unit.is_size == is_size and (amount or 1e-3) >= unit.shown_from
    )


def in_base_unit(number: float, unit: str) -> float:
    """In seconds, or in bytes. The rounding keeps 44 ms from becoming 0.044000000000000004."""
    return float(f"{number * UNITS[unit].amount:.15g}")


def show_figure(figure: Figure, *, exact: bool = False) -> str:
    """`exact` keeps the digits of a cited figure as they were published."""
    if not figure.resolved:
        return "below resolution"
    unit = unit_for(figure.value, figure.is_size)
    if exact and figure.low == figure.high:
        return f"{figure.value / unit.amount:g} {unit.name}"
    return f"{_digits(figure.value / unit.amount, _honest(figure))} {unit.name}"


def show_range(figure: Figure, *, exact: bool = False) -> str:
    if figure.low == figure.high:
        return ""
    unit = unit_for(figure.value, figure.is_size)
    ends = [
        f"{end / unit.amount:g}" if exact else _digits(end / unit.amount, 3)
        for end in (figure.low, figure.high)
    ]
    return f"{ends[0]}–{ends[1]} {unit.name}"


def show_ratio(ratio: Ratio, bounds: Bounds | None = None) -> str:
    """Rounding never takes a figure across one of its bounds."""
    if not ratio.resolved:
        return "below resolution"
    digits = 2 if ratio.low == ratio.high else _honest(ratio)  # single samples have an unknown spread
    while bounds and digits < MOST_DIGITS:
        shown = float(f"{ratio.value:.{digits}g}")
        if bounds.admit(shown, shown) == bounds.admit(ratio.value, ratio.value):
            break
        digits += 1
    return f"{_digits(ratio.value, digits)}×"


def show_share(share: float) -> str:
    return f"{100 * share:.{0 if share >= 0.0995 else 1}f}%"


def show_interval(ratio: Ratio) -> str:
    if ratio.low == ratio.high:
        return ""
    low = 0 if ratio.low < ratio.value / 1000 else ratio.low  # two or three wild rounds can give such ends
    high = math.inf if ratio.high > ratio.value * 1000 else ratio.high
    return f"{_digits(low, 3)}–{_digits(high, 3)}×"


def _digits(value: float, digits: int) -> str:
    if value == 0 or math.isinf(value):
        return "0" if value == 0 else "∞"
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.{max(0, digits - 1 - math.floor(math.log10(rounded)))}f}"


def _honest(figure: Figure | Ratio) -> int:
    """A third digit is shown where the samples agree on the first two, or where two would leave the range."""
    close = figure.high - figure.low <= 0.05 * figure.value
    return 3 if close or not figure.low <= float(f"{figure.value:.2g}") <= figure.high else 2
