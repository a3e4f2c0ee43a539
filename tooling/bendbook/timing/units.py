"""Figures and ratios in words, with no more digits than their spread allows."""

import math

from bendbook.model.comparisons import Bounds
from bendbook.model.figures import Figure, Ratio

MOST_DIGITS = 9

_TIME_UNITS = [(0.995, "s", 1.0), (1e-4, "ms", 1e3), (0.995e-6, "µs", 1e6), (0, "ns", 1e9)]
_SIZE_UNITS = [(2**30, "GiB", 2.0**-30), (2**20, "MiB", 2.0**-20), (2**10, "KiB", 2.0**-10), (0, "B", 1.0)]


def show_figure(figure: Figure, *, exact: bool = False) -> str:
    """`exact` keeps the digits of a cited figure as they were published."""
    if not figure.resolved:
        return "below resolution"
    unit, scale = _unit(figure)
    if exact and figure.low == figure.high:
        return f"{figure.value * scale:g} {unit}"
    return f"{_digits(figure.value * scale, _honest(figure))} {unit}"


def show_range(figure: Figure, *, exact: bool = False) -> str:
    if figure.low == figure.high:
        return ""
    unit, scale = _unit(figure)
    ends = [f"{end * scale:g}" if exact else _digits(end * scale, 3) for end in (figure.low, figure.high)]
    return f"{ends[0]}–{ends[1]} {unit}"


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


def _unit(figure: Figure) -> tuple[str, float]:
    units = _SIZE_UNITS if figure.is_size else _TIME_UNITS
    return next((unit, scale) for least, unit, scale in units if (figure.value or 1e-3) >= least)
