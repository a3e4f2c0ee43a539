"""The centre of some numbers, and its interval. `tooling/benchmarks/simulation.py` tests the choices."""

import math
from collections.abc import Sequence

TRIMMED_SHARE = 0.2

# Student's t for 1 to 10 degrees of freedom, two-sided: at 99% up to 3, where rounds are dear, and then at
# 99.5%. The last serves for any more. The interval is looked at after every round and taken when it looks
# best, and a failing claim is measured twice, so each look must be much surer than the 95% of all.
_STUDENT = (63.657, 9.925, 5.841, 5.598, 4.773, 4.317, 4.029, 3.833, 3.690, 3.581)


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
