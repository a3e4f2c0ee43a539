"""From timed runs to figures, and from a figure and its bounds to a ruling."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from statistics import median

from msgspec.structs import replace

from bendbook.model.figures import RESOLUTION_SECONDS, Bounds, Figure, Observation
from bendbook.model.measurements import Times
from bendbook.model.metrics import COLD, MEMORY, USER, WALL, Metric
from bendbook.model.units import is_rate, parse_unit
from bendbook.timing.arithmetic import combine, counted, of_rounds

DISTURBED_SHARE = 0.1
DISTURBED_SECONDS = 0.01  # any process can wait this long for its turn to start
LEAST_OWN_SHARE = 0.1  # of a time, however much of it seems to have been lost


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


def figure_of(times: Times, metric: str | None = None, declared: Mapping[str, Metric] = {}) -> Figure | None:
    """The median of the runs that count. `declared` are the metrics of the example's table."""
    amounts = metrics_of(times).get(metric) if metric else times.seconds
    if not amounts:
        return None
    own = metric in times.metrics
    unit = parse_unit(times.units.get(metric or "", "B" if metric == MEMORY and not own else "s"))
    if times.sitting:
        observations = _observations(times, amounts, "" if own else metric or WALL, unit.base)
        figure = of_rounds(observations, times.sitting, in_logs=min(amounts) > 0)
        value = median([run.amount for run in counted(observations)])
        figure = _centred_on(figure, value)
    else:
        figure = Figure(median(amounts), min(amounts), max(amounts), signed=min(amounts) == 0)
    better = declared[metric].better if metric in declared and metric else None
    more_is_better = better == "higher" if better else is_rate(unit.base) or unit.name in ("×", "x")
    return replace(figure, unit=unit.base, shown_in=unit.name, more_is_better=more_is_better)


def _observations(times: Times, amounts: Sequence[float], built_in: str, unit: str) -> list[Observation]:
    runs = (
        [(0, amounts[0], times.cold_lost)]
        if built_in == COLD
        else zip(times.rounds, times.seconds, times.lost, strict=True)
    )
    is_time, follows_clock = unit.partition("/")[0] == "s", is_rate(unit)
    found = []
    for amount, (number, seconds, lost) in zip(amounts, runs, strict=True):
        seconds = max(seconds, amount) if unit == "s" else seconds  # CPU time can be more than the wall time
        disturbed = is_disturbed(seconds, lost) and unit != "B"
        # Which part of the run a metric covers is not known, so it takes its share of a real loss.
        own_share = (
            max(1 - lost / seconds, LEAST_OWN_SHARE)
            if lost and (disturbed or built_in in (WALL, COLD))
            else 1
        )
        least, most = (
            amount * own_share if is_time else amount,
            amount / own_share if follows_clock else amount,
        )
        found.append(Observation(number, amount, least, most, disturbed))
    return found


def _centred_on(figure: Figure, value: float) -> Figure:
    less, more = (end - figure.value for end in figure.leeway or (figure.value, figure.value))
    low, high = min(figure.low, value), max(figure.high, value)
    return replace(figure, value=value, low=low, high=high, leeway=(value + less, value + more))


def net_figure(times: Times) -> Figure | None:
    """The work, from the difference between a job and its floor in each round."""
    wall = figure_of(times)
    if wall is None or not times.entry:
        return None
    pairs = zip(wall.observations, times.entry, strict=True)
    entries = [Observation(run.round, entry, entry, entry, run.disturbed) for run, entry in pairs]
    net = combine("-", wall, of_rounds(entries, times.sitting, in_logs=min(times.entry) > 0))
    return as_work(_centred_on(net, median([run.amount for run in counted(net.observations)])))


def as_work(net: Figure) -> Figure:
    """A wall time less its entry cost counts as work only if it is surely above zero."""
    resolved = net.low > 0 and net.value >= RESOLUTION_SECONDS
    value, low, high, least, most = (max(0, end) for end in (net.value, net.low, net.high, *net.range))
    return replace(
        net,
        value=value,
        low=low,
        high=high,
        extremes=(least, most),
        resolved=resolved,
        combined=False,
        apart=False,
    )


def rule(figure: Figure, bounds: Bounds, *, final: bool = False, draft: bool = False) -> Ruling:
    """A `final` figure cannot be measured again. A `draft` is judged at once, since more is to come."""
    if bounds.admit(figure.low, figure.high):
        return Ruling.HOLDS
    if final or draft:
        missed = bounds.exclude(figure.value, figure.value)
    elif figure.busy:
        missed = False
    elif not figure.resolved:
        missed = bounds.exclude(figure.low, figure.high)
    else:
        missed = bounds.exclude(*figure.leeway or (figure.value, figure.value))
    return Ruling.FAILS if missed else Ruling.UNSETTLED
