"""Comparisons: the times that a page sets side by side, and the bounds that it claims for them."""

import math

from msgspec import Struct

from bendbook.model.jobs import Job


class Bounds(Struct, frozen=True):
    at_least: float = 0
    at_most: float = math.inf

    def admit(self, low: float, high: float) -> bool:
        """Whether everything from `low` to `high` meets them."""
        return self.at_least <= low and high <= self.at_most

    def exclude(self, low: float, high: float) -> bool:
        """Whether nothing from `low` to `high` meets them."""
        return high < self.at_least or low > self.at_most


class Term(Struct, frozen=True):
    """One quantity of one job: its wall time, that less the entry cost, or a metric."""

    job: Job
    metric: str | None = None
    net: bool = False


class Comparison(Struct, frozen=True):
    """Terms that are timed in the same rounds. The first is the baseline; a claim has exactly two."""

    terms: tuple[Term, ...]
    bounds: Bounds | None = None
    min_cores: int = 1  # on a machine with fewer, nothing is claimed
