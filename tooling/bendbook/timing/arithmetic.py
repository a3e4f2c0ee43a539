"""Computing with figures: round by round where they were timed together, and else on their ranges."""

import math
import operator
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from bendbook.model.figures import RESOLUTION_SECONDS, Figure, Observation, Operation, Sign
from bendbook.model.problems import BookError
from bendbook.model.units import is_rate, kind_of, multiplied
from bendbook.timing.display import show_interval
from bendbook.timing.statistics import estimate

ENOUGH_QUIET_RUNS = 3
Ends = tuple[float, float]


class MayBeZero(BookError):
    """A divisor's interval takes in zero. More rounds may settle that."""


def work_out(formula: Operation | Figure) -> Figure:
    if isinstance(formula, Figure):
        return formula
    left, right = work_out(formula.left), work_out(formula.right)
    return speedup(left, right) if formula.operator == "speedup" else combine(formula.operator, left, right)


def speedup(baseline: Figure, subject: Figure) -> Figure:
    """How many times better the subject is. Unresolved where there is nothing to divide by."""
    if baseline.unit != subject.unit:
        kinds = sorted(kind_of(side.unit) for side in (baseline, subject))
        raise BookError(f"this compares {kinds[0]} with {kinds[1]}")
    if baseline.more_is_better != subject.more_is_better:
        raise BookError(
            "more is better on one side and less on the other; give both metrics the same `better`"
        )
    top, bottom = (subject, baseline) if subject.more_is_better else (baseline, subject)
    resolved = top.resolved and bottom.resolved and bottom.value > 0
    if resolved and top.value > 0:
        ratio = _combined(_divide, top, bottom, in_logs=True)
    else:
        ratio = _of_ends(_divide, top, bottom, _could_be(top), _could_be(bottom))
    return replace(ratio, unit="", shown_in="×", resolved=resolved, signed=False)


def _could_be(figure: Figure) -> Ends:
    low, high = figure.spread
    return (low, high) if figure.resolved else (0, max(high, figure.high, RESOLUTION_SECONDS))


def combine(sign: Sign, left: Figure, right: Figure) -> Figure:
    if sign in "+-" and left.unit != right.unit:
        verb = "added to" if sign == "+" else "taken from"
        raise BookError(f"the units do not fit: {kind_of(right.unit)} cannot be {verb} {kind_of(left.unit)}")
    for share, number in ((left, right), (right, left)) if sign in "+-" else ():
        if share.shown_in == "%" and number.is_constant and not number.shown_in and abs(number.value) > 1:
            raise BookError(
                f"100% is 1 in an expression, so write {number.value / 100:g} for {number.value:g}%"
            )
    if sign == "/" and right.may_be_zero:
        spread = show_interval(right)
        found = (
            "zero"
            if right.low == right.high == 0
            else f"a figure that may be zero ({spread or 'below resolution'})"
        )
        advice = (
            ""
            if right.low == right.high == 0
            else "; divide by something larger, or give it more work or more `runs`"
        )
        raise MayBeZero(f"this divides by {found}{advice}")
    positive = left.is_positive and right.is_positive
    figure = _combined(_OPERATORS[sign], left, right, in_logs=positive and sign != "-")
    if sign == "-" and positive and figure.rounds > 1 and figure.may_be_zero:
        figure = _with_sign(figure, left, right)
    unit = left.unit if sign in "+-" else multiplied(left.unit, right.unit, 1 if sign == "*" else -1)
    shown_in = next((side.shown_in for side in (left, right) if side.unit == unit and side.shown_in), "")
    if sign == "/" and left.unit == right.unit != "":
        shown_in = "×"
    exact = (
        left.exact
        and right.exact
        and (sign != "/" or (figure.is_constant and figure.value.is_integer() and not shown_in))
    )
    resolved = (
        (left.resolved and right.resolved) or sign in "+-" or not (left.is_constant or right.is_constant)
    )
    more_is_better = left.more_is_better if unit == left.unit else is_rate(unit)
    return replace(
        figure,
        unit=unit,
        shown_in=shown_in,
        more_is_better=more_is_better,
        exact=exact and abs(figure.value) <= 2**53,
        resolved=resolved,
    )


def _with_sign(difference: Figure, left: Figure, right: Figure) -> Figure:
    """Where one side is many times the other, their ratio shows which is larger in fewer rounds."""
    ratio = _combined(_divide, left, right, in_logs=True)
    if ratio.low > 1 and difference.value > 0:
        return replace(difference, low=min(difference.value, right.value * (ratio.low - 1)))
    if ratio.high < 1 and difference.value < 0:
        return replace(difference, high=max(difference.value, right.value * (ratio.high - 1)))
    return difference


def _combined(
    operate: Callable[[float, float], float], left: Figure, right: Figure, *, in_logs: bool
) -> Figure:
    if left.is_constant or right.is_constant:
        return replace(_with_constant(operate, left, right), signed=not in_logs)
    theirs = {run.round: run for run in right.observations}
    pairs = [(run, theirs[run.round]) for run in left.observations if run.round in theirs]
    if not (left.sitting and left.sitting == right.sitting):
        apart = left.apart or right.apart or bool(left.sitting or right.sitting)
        return replace(
            _of_ends(operate, left, right, left.spread, right.spread), signed=not in_logs, apart=apart
        )
    if not pairs:  # a cold run and later ones: one run says nothing of its own spread
        figure = _of_ends(operate, left, right, (left.low, left.high), (right.low, right.high))
        return replace(figure, signed=not in_logs, rounds=1)
    is_same = left.observations == right.observations  # as `cpu` and `cpu:N` are on N cores
    observations = [_paired(operate, one, other, in_logs=in_logs, is_same=is_same) for one, other in pairs]
    return replace(of_rounds(observations, left.sitting, in_logs=in_logs), combined=True)


def _paired(
    operate: Callable[[float, float], float],
    one: Observation,
    other: Observation,
    *,
    in_logs: bool,
    is_same: bool,
) -> Observation:
    """Among logarithms, a round in which one side came to nothing is an outlier, and is trimmed as one."""
    smallest = 1e-15 if in_logs else -math.inf
    ours, theirs = ([max(end, smallest) for end in (run.amount, run.least, run.most)] for run in (one, other))
    amount = operate(ours[0], theirs[0])
    ends = (amount, amount) if is_same else _ends(operate, ours, theirs)
    return Observation(
        one.round, amount, *ends, (one.disturbed or other.disturbed) and not (is_same and operate is _divide)
    )


def _with_constant(operate: Callable[[float, float], float], left: Figure, right: Figure) -> Figure:
    varying = left if right.is_constant else right

    def changed(*ends: float) -> Ends:
        return _ends(operate, ends, [right.value]) if varying is left else _ends(operate, [left.value], ends)

    observations = tuple(
        Observation(run.round, changed(run.amount)[0], *changed(run.least, run.most), run.disturbed)
        for run in varying.observations
    )
    low, high = changed(varying.low, varying.high)
    extremes, leeway = changed(*varying.range), varying.leeway and changed(*varying.leeway)
    return replace(
        varying,
        value=changed(varying.value)[0],
        low=low,
        high=high,
        exact=False,
        extremes=extremes,
        leeway=leeway,
        observations=observations,
    )


def _of_ends(
    operate: Callable[[float, float], float], left: Figure, right: Figure, ours: Ends, theirs: Ends
) -> Figure:
    value = _rounded(operate(left.value, right.value))
    return Figure(value, *_ends(operate, ours, theirs), busy=left.busy or right.busy, combined=True)


def of_rounds(observations: Sequence[Observation], sitting: str, *, in_logs: bool) -> Figure:
    """Its interval is widened by the time that its runs lost."""
    runs = counted(observations)
    amounts, least, most = (
        [run.amount for run in runs],
        [run.least for run in runs],
        [run.most for run in runs],
    )
    value, low, high = plain = _estimate(amounts, in_logs)
    lower, lowest, _ = plain if least == amounts else _estimate(least, in_logs)
    higher, _, highest = plain if most == amounts else _estimate(most, in_logs)
    return Figure(
        value,
        min(low, lowest),
        max(high, highest),
        signed=not in_logs,
        busy=any(run.disturbed for run in runs),
        rounds=len(runs),
        extremes=(min(amounts), max(amounts)),
        leeway=(lower, higher),
        sitting=sitting,
        observations=tuple(observations),
    )


def counted(observations: Sequence[Observation]) -> Sequence[Observation]:
    """Disturbed runs are left out while enough others remain."""
    quiet = [run for run in observations if not run.disturbed]
    return quiet if len(quiet) >= ENOUGH_QUIET_RUNS or 2 * len(quiet) > len(observations) else observations


def _estimate(amounts: Sequence[float], in_logs: bool) -> tuple[float, ...]:
    if not in_logs:
        return tuple(map(_rounded, estimate([max(-1e100, min(amount, 1e100)) for amount in amounts])))
    logs = estimate([math.log(max(1e-100, min(amount, 1e100))) for amount in amounts])
    return tuple(_rounded(math.exp(log)) if log < 700 else math.inf for log in logs)


def _ends(operate: Callable[[float, float], float], ours: Sequence[float], theirs: Sequence[float]) -> Ends:
    results = [result for one in ours for other in theirs if not math.isnan(result := operate(one, other))]
    return _rounded(min(results, default=0)), _rounded(max(results, default=0))


def _divide(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.copysign(math.inf, top) if top else 0


def _rounded(number: float) -> float:
    """So that 0.3 over 0.1 meets a bound of 3."""
    return float(number) if float(number).is_integer() else float(f"{number:.12g}")


_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": _divide}
