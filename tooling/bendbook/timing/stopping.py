"""The stopping rule: which jobs of a sitting need another round. `docs/timing.md` gives its reasons."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from bendbook.model.figures import Figure
from bendbook.model.jobs import Comparison, Job, Term
from bendbook.model.measurements import Times
from bendbook.model.metrics import COLD
from bendbook.timing.figures import Ruling, figure_of, is_disturbed, net_figure, ratio_of, rule
from bendbook.timing.sittings import Sitting
from bendbook.timing.statistics import estimate

LEAST_ROUNDS = 3
MOST_SPOILED_RUNS = 3
DRAFT_SECONDS_A_JOB = 0.5

# Until every interval is tight, within a budget that only undisturbed runs use up.
TIGHT = 0.025
TIGHT_LEAST_ROUNDS = 5
TIGHT_MOST_ROUNDS = 30
TIGHT_SECONDS = 1.5
TIGHT_SECONDS_A_JOB = 0.25

# To retake disturbed runs and to decide claims.
MOST_SECONDS = 15.0
MOST_ROUNDS = 200

# Long programs use that up in their first rounds, and may go on while the machine is mostly quiet.
OVERTIME_ROUNDS = 8
OVERTIME_QUIET_SHARE = 0.7


class _Question(Struct, frozen=True):
    """A figure or a ratio that a page will show."""

    jobs: tuple[Job, ...]
    busy: bool
    tight: bool
    undecided: bool = False


def wanted(sitting: Sitting, times: Mapping[Job, Times], *, draft: bool = False) -> list[Job]:
    """`times` holds the jobs that can still run."""
    if not sitting.timed:
        return []
    times = {job: own for job, own in times.items() if len(own.spoiled) <= MOST_SPOILED_RUNS}
    rounds = max((len(own.seconds) for own in times.values()), default=0)
    spent = sum(sum(own.seconds) for own in times.values())
    if draft:
        enough = rounds >= LEAST_ROUNDS or (rounds > 0 and spent >= DRAFT_SECONDS_A_JOB * len(times))
        return [] if enough else list(times)

    free = [job for job in times if job.runs is None]
    owed = [job for job, own in times.items() if job.runs and len(own.seconds) < job.runs]
    if owed or not free or rounds < LEAST_ROUNDS:
        return owed + free
    if rounds >= MOST_ROUNDS:
        return []

    questions = list(_questions(sitting, {job: times[job] for job in free}))
    quiet = [_quiet_seconds(times[job]) for job in free]
    if spent < MOST_SECONDS:
        quiet_rounds = min(map(len, quiet))
        loose = quiet_rounds < TIGHT_LEAST_ROUNDS or not all(question.tight for question in questions)
        budget = TIGHT_SECONDS + TIGHT_SECONDS_A_JOB * len(free)
        affordable = quiet_rounds < TIGHT_MOST_ROUNDS and sum(map(sum, quiet)) < budget
        if (loose and affordable) or any(question.busy for question in questions):
            return free
    elif (
        sum(map(len, quiet)) < OVERTIME_QUIET_SHARE * sum(len(times[job].seconds) for job in free)
        or rounds >= OVERTIME_ROUNDS
    ):
        return []
    still_open = {
        job for question in questions if question.busy or question.undecided for job in question.jobs
    }
    return [job for job in free if job in still_open]


def is_trustworthy(sitting: Sitting, times: Mapping[Job, Times]) -> bool:
    """Whether a later build may use these times again, or must try for better ones."""
    for comparison in sitting.comparisons:
        figures = [figure for _, figure in _figures(comparison, times)]
        if any(figure.busy for figure in figures):
            return False
        for subject in figures[1:]:
            ratio = ratio_of(figures[0], subject)
            if ratio.busy:
                return False
            if comparison.bounds and rule(ratio, comparison.bounds) is not Ruling.HOLDS:
                disturbed = any(run.disturbed for run in (*figures[0].observations, *subject.observations))
                if disturbed or comparison.bounds.exclude(ratio.value, ratio.value):
                    return False
    return True


def _quiet_seconds(times: Times) -> list[float]:
    runs = zip(times.seconds, times.lost, strict=True)
    return [seconds for seconds, lost in runs if not is_disturbed(seconds, lost)]


def _questions(sitting: Sitting, times: Mapping[Job, Times]) -> Iterator[_Question]:
    for comparison in sitting.comparisons:
        # No further round can say more about a cold run.
        figures = [(term, figure) for term, figure in _figures(comparison, times) if term.metric != COLD]
        for term, figure in figures:
            yield _Question((term.job,), figure.busy, len(figures) > 1 or _is_tight(figure))
        for term, figure in figures[1:]:
            baseline_term, baseline = figures[0]
            ratio = ratio_of(baseline, figure)
            tight = not ratio.resolved or ratio.high - ratio.low <= 2 * TIGHT * ratio.value
            bounds = comparison.bounds
            decided = (
                not bounds or bounds.admit(ratio.low, ratio.high) or bounds.exclude(ratio.low, ratio.high)
            )
            yield _Question((baseline_term.job, term.job), ratio.busy, tight, ratio.resolved and not decided)


def _is_tight(figure: Figure) -> bool:
    amounts = [run.amount for run in figure.observations if not run.disturbed]
    if not amounts:
        return False
    centre, low, high = estimate(amounts)
    return not figure.resolved or high - low <= 2 * TIGHT * centre


def _figures(comparison: Comparison, times: Mapping[Job, Times]) -> list[tuple[Term, Figure]]:
    found = []
    for term in comparison.terms:
        if own := times.get(term.job):
            figure = net_figure(own) if term.net else figure_of(own, term.metric)
            if figure:
                found.append((term, figure))
    return found
