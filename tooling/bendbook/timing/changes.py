"""Whether a figure has changed between two recordings."""

from bendbook.model.figures import Figure
from bendbook.timing.arithmetic import counted

# A machine's speed differs from day to day, and no single sitting can see that.
LEAST_FACTOR = 1.25
LEAST_FACTOR_UNCHANGED = 1.75  # for the same program, built by the same compiler
LEAST_SECONDS = 0.002  # of wall time


def has_changed(old: Figure, new: Figure, *, is_same_program: bool, is_wall: bool) -> bool:
    """The two ranges must not meet, even with all lost time given back."""
    smaller, larger = sorted((old, new), key=lambda figure: figure.value)
    least = min((run.least for run in counted(larger.observations)), default=larger.range[0])
    most = max((run.most for run in counted(smaller.observations)), default=smaller.range[1])
    if (
        len(counted(larger.observations)) >= 5 and len(counted(smaller.observations)) >= 5
    ):  # one outlier hides nothing
        least, most = max(least, larger.low), min(most, smaller.high)
    factor = LEAST_FACTOR_UNCHANGED if is_same_program else LEAST_FACTOR
    is_large = larger.value > factor * smaller.value and (
        not is_wall or larger.value - smaller.value > LEAST_SECONDS
    )
    return least > most and is_large
