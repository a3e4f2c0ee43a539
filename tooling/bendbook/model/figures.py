"""Figures, and formulas over them. `timing/` makes them and computes with them."""

import math
from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

RESOLUTION_SECONDS = 0.0005  # two process timings closer than this cannot be told apart
UNCERTAIN_FACTOR = 2  # between the two ends of an interval


class Observation(Struct, frozen=True):
    """One quantity in one round. Had no time been lost to other work, it would lie from `least` to `most`."""

    round: int
    amount: float
    least: float
    most: float
    disturbed: bool = False


class Figure(Struct, frozen=True):
    """A number with a unit and an interval.

    With `rounds`, `low` and `high` are a 95% interval. Without, they are all that the samples allow.
    """

    value: float
    low: float
    high: float
    unit: str = "s"  # a base unit, such as `s`, `B` or `B/s`; empty for a ratio or a count
    shown_in: str = ""  # such as `%`, where the base unit does not say
    more_is_better: bool = False
    exact: bool = False  # counted or cited, so all its digits count
    signed: bool = False  # it could have either sign, as a difference can
    resolved: bool = True
    busy: bool = False  # it rests on disturbed runs
    combined: bool = False  # it is computed from two things that were measured
    apart: bool = False  # those were timed in different sittings
    rounds: int = 0
    extremes: tuple[float, float] | None = None  # of the runs that count
    leeway: tuple[float, float] | None = None  # where the value could lie, had no time been lost
    sitting: str = ""
    observations: tuple[Observation, ...] = ()

    @staticmethod
    def of(number: float, unit: str = "") -> "Figure":
        """One that is known, not measured."""
        return Figure(number, number, number, unit, exact=abs(number) <= 2**53, signed=number <= 0)

    @property
    def range(self) -> tuple[float, float]:
        return self.extremes or (self.low, self.high)

    @property
    def spread(self) -> tuple[float, float]:
        """What a page gives beside the value: the range of one thing's runs, or else the interval."""
        return (self.low, self.high) if self.combined else self.range

    @property
    def is_constant(self) -> bool:
        return self.low == self.high and not self.observations

    @property
    def may_be_zero(self) -> bool:
        return not self.resolved or (self.signed and self.low <= 0 <= self.high)

    @property
    def is_positive(self) -> bool:
        return self.value > 0 and not self.may_be_zero

    @property
    def is_uncertain(self) -> bool:
        """Whether its interval is so wide that its value alone would mislead."""
        if not (self.combined and self.resolved) or self.low == self.high:
            return False
        near, far = sorted([abs(self.low), abs(self.high)])
        return self.may_be_zero or far > UNCERTAIN_FACTOR * near


class Bounds(Struct, frozen=True):
    """What a claim says of a figure, in its base unit."""

    at_least: float = -math.inf
    at_most: float = math.inf

    def admit(self, low: float, high: float) -> bool:
        """Whether everything from `low` to `high` meets them."""
        return self.at_least <= low and high <= self.at_most

    def exclude(self, low: float, high: float) -> bool:
        """Whether nothing from `low` to `high` meets them."""
        return high < self.at_least or low > self.at_most


Sign = Literal["+", "-", "*", "/", "speedup"]


class Operation(Struct, frozen=True):
    """A formula is one of these, or a leaf. Of a `speedup`, the left side is the baseline."""

    operator: Sign
    left: Any
    right: Any


def leaves_of(formula: Any) -> list[Any]:
    return leaves_of(formula.left) + leaves_of(formula.right) if isinstance(formula, Operation) else [formula]


def with_leaves(formula: Any, change: Callable[[Any], Any]) -> Any:
    if not isinstance(formula, Operation):
        return change(formula)
    return Operation(formula.operator, with_leaves(formula.left, change), with_leaves(formula.right, change))
