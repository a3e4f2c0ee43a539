"""Figures and ratios. `timing/figures.py` makes them."""

from msgspec import Struct
from msgspec.structs import replace

RESOLUTION_SECONDS = 0.0005  # two process timings closer than this cannot be told apart
LEAST_OWN_SHARE = 0.1  # of a time, however much of it seems to have been lost


class Observation(Struct, frozen=True):
    """One quantity in one round."""

    round: int
    amount: float
    doubt: float = 0  # how much of the amount may be the fault of other work
    disturbed: bool = False

    @property
    def least(self) -> float:
        return max(self.amount - self.doubt, LEAST_OWN_SHARE * self.amount)


class Figure(Struct, frozen=True):
    """The median and the range of the runs that count."""

    value: float
    low: float
    high: float
    resolved: bool = True
    busy: bool = False  # it rests on disturbed runs
    is_size: bool = False
    sitting: str = ""
    observations: tuple[Observation, ...] = ()

    def less(self, floor: "Figure") -> "Figure":
        """A net time from a floor that was timed apart. It is resolved only if the two ranges do not meet."""
        value, low = self.value - floor.value, self.low - floor.high
        resolved = low > 0 and value >= RESOLUTION_SECONDS
        busy = self.busy or floor.busy
        return Figure(max(value, 0), max(low, 0), max(self.high - floor.low, 0), resolved, busy)

    def per(self, steps: float) -> "Figure":
        return replace(self, value=self.value / steps, low=self.low / steps, high=self.high / steps)


class Ratio(Struct, frozen=True):
    """With `rounds`, `low` and `high` are a 95% interval. Without, they are all that the two ranges allow."""

    value: float
    low: float
    high: float
    resolved: bool = True
    busy: bool = False
    rounds: int = 0
    leeway: tuple[float, float] = (1, 1)  # factors: where the value could lie, had no time been lost
