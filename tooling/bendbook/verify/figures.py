"""Times and ratios that carry their spread."""

import math
from collections.abc import Sequence

from msgspec import Struct

RESOLUTION_SECONDS = 0.0005  # two process timings closer than this cannot be told apart


class Figure(Struct, frozen=True):
    """A median, and the least and the most that the samples allow."""

    median: float
    low: float
    high: float
    resolved: bool = True

    @staticmethod
    def of(samples: Sequence[float]) -> "Figure":
        ordered, middle = sorted(samples), len(samples) // 2
        return Figure((ordered[middle] + ordered[~middle]) / 2, ordered[0], ordered[-1])

    def less(self, floor: "Figure") -> "Figure":
        """The net time. It is resolved only if even the fastest run outlasted the floor's slowest."""
        median, low = self.median - floor.median, self.low - floor.high
        resolved = low > 0 and median >= RESOLUTION_SECONDS
        return Figure(max(median, 0), max(low, 0), max(self.high - floor.low, 0), resolved)

    def per(self, steps: float) -> "Figure":
        return Figure(self.median / steps, self.low / steps, self.high / steps, self.resolved)

    def over(self, other: "Figure") -> "Figure":
        def divide(a: float, b: float, otherwise: float) -> float:
            return a / b if b else otherwise

        return Figure(
            divide(self.median, other.median, math.inf),
            divide(self.low, other.high, 0),
            divide(self.high, other.low, math.inf),
            self.resolved and other.resolved and other.low > 0,
        )


def _digits(value: float, digits: int) -> str:
    if value == 0 or math.isinf(value):
        return "0" if value == 0 else "∞"
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.{max(0, digits - 1 - math.floor(math.log10(rounded)))}f}"


def _honest(figure: Figure) -> int:
    """A third digit is shown where the samples agree on the first two, or where two would leave the range."""
    close = figure.high - figure.low <= 0.05 * figure.median
    return 3 if close or not figure.low <= float(f"{figure.median:.2g}") <= figure.high else 2


def _unit(seconds: float) -> tuple[str, float]:
    units = [(0.995, "s", 1.0), (1e-4, "ms", 1e3), (0.995e-6, "µs", 1e6), (0, "ns", 1e9)]
    return next((unit, scale) for least, unit, scale in units if (seconds or 1e-3) >= least)


def show_time(figure: Figure, *, exact: bool = False) -> str:
    """`exact` keeps the digits of a cited figure as they were published."""
    if not figure.resolved:
        return "below resolution"
    unit, scale = _unit(figure.median)
    if exact and figure.low == figure.high:
        return f"{figure.median * scale:g} {unit}"
    return f"{_digits(figure.median * scale, _honest(figure))} {unit}"


def show_time_range(figure: Figure, *, exact: bool = False) -> str:
    if figure.low == figure.high:
        return ""
    unit, scale = _unit(figure.median)
    ends = [f"{end * scale:g}" if exact else _digits(end * scale, 3) for end in (figure.low, figure.high)]
    return f"{ends[0]}–{ends[1]} {unit}"


def show_ratio(figure: Figure) -> str:
    digits = 2 if figure.low == figure.high else _honest(figure)  # single samples have an unknown spread
    return f"{_digits(figure.median, digits)}×" if figure.resolved else "below resolution"


def show_ratio_range(figure: Figure) -> str:
    return "" if figure.low == figure.high else f"{_digits(figure.low, 3)}–{_digits(figure.high, 3)}×"
