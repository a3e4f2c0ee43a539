"""The centre of some numbers, and its interval. `tooling/benchmarks/simulation.py` tests the choices."""

import math
from collections.abc import Sequence

TRIMMED_SHARE = 0.2

# Student's t at 99%, two-sided, for 1 to 10 degrees of freedom; the last serves for any more. The interval is
# looked at after every round and taken when it looks best, so each look must be surer than the 95% of all.
_STUDENT = (63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169)


def median(numbers: Sequence[float]) -> float:
    ordered, middle = sorted(numbers), len(numbers) // 2
    return (ordered[middle] + ordered[~middle]) / 2


def estimate(numbers: Sequence[float]) -> tuple[float, float, float]:
    """A trimmed mean, and the two ends of its Tukey–McLaughlin interval.

    Of fewer than five numbers none can be trimmed, so the centre is their median, which one outlier
    cannot move.
    """
    ordered, size = sorted(numbers), len(numbers)
    if size == 1:
        return ordered[0], -math.inf, math.inf
    cut = int(TRIMMED_SHARE * size)
    inner = ordered[cut : size - cut]
    mean = math.fsum(inner) / len(inner)
    winsorised = [inner[0]] * cut + inner + [inner[-1]] * cut
    middle = math.fsum(winsorised) / size
    squares = math.fsum((number - middle) ** 2 for number in winsorised)
    freedom = len(inner) - 1
    reach = _STUDENT[min(freedom, len(_STUDENT)) - 1] * math.sqrt(squares / (len(inner) * freedom))
    return mean if cut else median(ordered), mean - reach, mean + reach
