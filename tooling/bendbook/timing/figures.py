"""From timed runs to figures and ratios, and from a ratio and its bounds to a ruling."""

import math
from collections.abc import Sequence
from enum import StrEnum

from msgspec.structs import replace

from bendbook.model.figures import RESOLUTION_SECONDS, Figure, Observation, Ratio
from bendbook.model.jobs import Bounds
from bendbook.model.measurements import Times
from bendbook.model.metrics import COLD, MEMORY, USER, WALL
from bendbook.timing.statistics import estimate, median

DISTURBED_SHARE = 0.1
DISTURBED_SECONDS = 0.01  # any process can wait this long for its turn to start
ENOUGH_QUIET_RUNS = 3


def is_disturbed(seconds: float, lost: float) -> bool:
    return lost > max(DISTURBED_SHARE * seconds, DISTURBED_SECONDS)


class Ruling(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    UNSETTLED = "unsettled"


def metrics_of(times: Times) -> dict[str, tuple[float, ...]]:
    """All that a directive's `metric` can name. An example's own take the place of the built-in ones."""
    cold = () if times.cold is None else (times.cold,)
    built_in = {WALL: times.seconds, COLD: cold, USER: times.user, MEMORY: times.memory}
    return {name: amounts for name, amounts in (built_in | times.metrics).items() if amounts}


def figure_of(times: Times, metric: str | None = None) -> Figure | None:
    amounts = metrics_of(times).get(metric) if metric else times.seconds
    if not amounts:
        return None
    own = metric in times.metrics
    is_size = metric in times.sizes or (metric == MEMORY and not own)
    if not times.sitting:
        return Figure(median(amounts), min(amounts), max(amounts), is_size=is_size)
    if metric == COLD and not own:
        runs = [(0, amounts[0], times.cold_lost)]
    else:
        runs = list(zip(times.rounds, times.seconds, times.lost, strict=True))
    is_wall = metric in (None, WALL, COLD) and not own
    observations = []
    for amount, (number, seconds, lost) in zip(amounts, runs, strict=True):
        seconds = max(seconds, amount)  # CPU time, for one, can be more than the wall time
        disturbed = is_disturbed(seconds, lost) and not is_size
        # Which part of the run a metric covers is not known, so it takes its share of a real loss.
        share = amount * lost / seconds if disturbed else 0
        doubt = lost if is_wall else share
        observations.append(Observation(number, amount, doubt, disturbed))
    return replace(_figure(observations, times.sitting), is_size=is_size)


def net_figure(times: Times) -> Figure | None:
    """The work, from the difference between a job and its floor in each round."""
    wall = figure_of(times)
    if wall is None or not times.entry:
        return None
    pairs = zip(wall.observations, times.entry, strict=True)
    observations = [replace(run, amount=run.amount - entry) for run, entry in pairs]
    net = _figure(observations, times.sitting)
    _, least, _ = estimate([run.amount for run in _counted(observations)])
    resolved = net.value >= RESOLUTION_SECONDS and (net.low > 0 or least > 0)
    return replace(
        net, value=max(net.value, 0), low=max(net.low, 0), high=max(net.high, 0), resolved=resolved
    )


def ratio_of(baseline: Figure, subject: Figure) -> Ratio:
    """How many times the baseline is the subject: round by round, if they were timed together."""
    together = baseline.sitting and baseline.sitting == subject.sitting
    ours = {run.round: run for run in subject.observations}
    pairs = [(run, ours[run.round]) for run in baseline.observations if run.round in ours]
    if not (together and baseline.resolved and subject.resolved and baseline.value and subject.value):
        return _ratio_of_ranges(baseline, subject)
    if (
        baseline.observations == subject.observations and len(pairs) > 1
    ):  # such as `cpu` and `cpu:N` on N cores
        return Ratio(1, 1, 1, rounds=len(pairs))
    if not pairs:  # a cold run against later ones: one run says nothing of its own spread
        return replace(_ratio_of_ranges(baseline, subject), low=0, high=math.inf, rounds=1)
    quiet = [(top, bottom) for top, bottom in pairs if not top.disturbed and not bottom.disturbed]
    busy = not _are_enough(len(quiet), len(pairs))
    pairs = pairs if busy else quiet
    value, low, high = _estimate_ratio([(top.amount, bottom.amount) for top, bottom in pairs])
    least, lowest, _ = _estimate_ratio([(top.least, bottom.amount) for top, bottom in pairs])
    most, _, highest = _estimate_ratio([(top.amount, bottom.least) for top, bottom in pairs])
    return Ratio(
        value, min(low, lowest), max(high, highest), True, busy, len(pairs), (least / value, most / value)
    )


def rule(ratio: Ratio, bounds: Bounds, *, final: bool = False, draft: bool = False) -> Ruling:
    """A `final` ratio cannot be measured again. A `draft` one has too few rounds to fail on its value."""
    if bounds.admit(ratio.low, ratio.high):
        return Ruling.HOLDS
    if final:
        missed = bounds.exclude(ratio.value, ratio.value)
    elif ratio.busy:
        missed = False
    elif draft or not ratio.resolved:
        missed = bounds.exclude(ratio.low, ratio.high)
    else:
        missed = bounds.exclude(ratio.value * ratio.leeway[0], ratio.value * ratio.leeway[1])
    return Ruling.FAILS if missed else Ruling.UNSETTLED


def _are_enough(quiet: int, runs: int) -> bool:
    return quiet >= ENOUGH_QUIET_RUNS or 2 * quiet > runs


def _counted(observations: Sequence[Observation]) -> Sequence[Observation]:
    quiet = [run for run in observations if not run.disturbed]
    return quiet if _are_enough(len(quiet), len(observations)) else observations


def _figure(observations: Sequence[Observation], sitting: str) -> Figure:
    counted = _counted(observations)
    amounts = [run.amount for run in counted]
    busy = any(run.disturbed for run in counted)
    return Figure(
        median(amounts), min(amounts), max(amounts), True, busy, False, sitting, tuple(observations)
    )


def _estimate_ratio(pairs: Sequence[tuple[float, float]]) -> tuple[float, float, float]:
    """A round in which one side came to nothing is an outlier, and is trimmed as one."""
    logs = [math.log(max(top, 1e-12) / max(bottom, 1e-12)) for top, bottom in pairs]
    value, low, high = (_rounded(math.exp(log)) if log < 700 else math.inf for log in estimate(logs))
    return value, low, high


def _ratio_of_ranges(baseline: Figure, subject: Figure) -> Ratio:
    def divide(top: float, bottom: float, otherwise: float) -> float:
        return _rounded(top / bottom) if bottom else otherwise

    return Ratio(
        divide(baseline.value, subject.value, math.inf),
        divide(baseline.low, subject.high, 0),
        divide(baseline.high, subject.low, math.inf),
        baseline.resolved and subject.resolved and subject.value > 0,
        baseline.busy or subject.busy,
    )


def _rounded(ratio: float) -> float:
    """So that 0.3 over 0.1 meets a bound of 3."""
    return float(f"{ratio:.9g}")
