"""The stopping rule: which jobs of a sitting need another round. `docs/pages/reasons/timing.md` gives its
reasons.
"""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from bendbook.model.figures import Figure, Operation, leaves_of, with_leaves
from bendbook.model.jobs import Comparison, Job, Term
from bendbook.model.measurements import Times
from bendbook.model.metrics import COLD
from bendbook.model.problems import BookError
from bendbook.timing.arithmetic import MayBeZero, combine, work_out
from bendbook.timing.figures import Ruling, figure_of, is_disturbed, net_figure, rule
from bendbook.timing.sittings import Sitting

LEAST_ROUNDS = 3
MOST_SPOILED_RUNS = 3
DRAFT_SECONDS_A_JOB = 0.5

# Until every interval is tight, within a budget that only undisturbed runs use up.
TIGHT = 0.025
TIGHT_LEAST_ROUNDS = 5
TIGHT_MOST_ROUNDS = 30
TIGHT_SECONDS = 1.5
TIGHT_SECONDS_A_JOB = 0.25

UNCERTAIN_SECONDS = 5.0  # to narrow a figure whose interval says little, for as many rounds as above
# To retake disturbed runs and to decide claims.
MOST_SECONDS = 15.0
MOST_ROUNDS = 200
CLAIM_MOST_ROUNDS = 50  # that count; a narrower interval would not take in what biases a machine has

# Long programs use that up in their first rounds, and may go on while the machine is mostly quiet.
OVERTIME_ROUNDS = 8
OVERTIME_QUIET_SHARE = 0.7


class _Question(Struct, frozen=True):
    """A figure that a page will show."""

    jobs: tuple[Job, ...]
    busy: bool
    tight: bool
    undecided: bool = False
    uncertain: bool = False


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
    is_cheap = spent < UNCERTAIN_SECONDS and rounds < TIGHT_MOST_ROUNDS
    open_ones = (each for each in questions if each.busy or each.undecided or (each.uncertain and is_cheap))
    still_open = {job for question in open_ones for job in question.jobs}
    return [job for job in free if job in still_open]


def is_trustworthy(sitting: Sitting, times: Mapping[Job, Times]) -> bool:
    """Whether a later build may use these times again, or must try for better ones."""
    for comparison in sitting.comparisons:
        figures, bounds = _figures(comparison, times), comparison.bounds
        if any(figure.busy for figure in figures.values()):
            return False
        for _, figure in _shown(comparison, figures):
            if figure is None or figure.busy:
                return False
            if bounds and comparison.formula and rule(figure, bounds) is not Ruling.HOLDS:
                disturbed = any(run.disturbed for own in figures.values() for run in own.observations)
                if disturbed or bounds.exclude(figure.value, figure.value):
                    return False
    return True


def _quiet_seconds(times: Times) -> list[float]:
    runs = zip(times.seconds, times.lost, strict=True)
    return [seconds for seconds, lost in runs if not is_disturbed(seconds, lost)]


def _questions(sitting: Sitting, times: Mapping[Job, Times]) -> Iterator[_Question]:
    for comparison in sitting.comparisons:
        # No further round can say more about a cold run.
        figures = {term: own for term, own in _figures(comparison, times).items() if term.metric != COLD}
        yield from (_Question((term.job,), figure.busy, tight=True) for term, figure in figures.items())
        for terms, figure in _shown(comparison, figures):
            jobs, bounds = tuple(term.job for term in terms), comparison.bounds
            if figure is None:
                yield _Question(jobs, busy=False, tight=False, uncertain=True)
                continue
            tight = not figure.rounds or figure.high - figure.low <= 2 * TIGHT * abs(figure.value)
            if bounds and comparison.formula:
                decided = bounds.admit(figure.low, figure.high) or bounds.exclude(figure.low, figure.high)
            else:
                decided = tight or not bounds
            yield _Question(
                jobs,
                figure.busy,
                tight,
                0 < figure.rounds < CLAIM_MOST_ROUNDS and not decided,
                figure.is_uncertain,
            )


def _shown(
    comparison: Comparison, figures: Mapping[Term, Figure]
) -> Iterator[tuple[list[Term], Figure | None]]:
    """What a page makes of these terms. None is a figure whose divisor may yet be zero."""
    terms = list(figures)
    formulas = [Operation("speedup", terms[0], term) for term in terms[1:]] or terms
    for formula in [comparison.formula] if comparison.formula else formulas:
        own = [leaf for leaf in leaves_of(formula) if isinstance(leaf, Term)]
        if all(term in figures for term in own):
            try:
                yield (
                    own,
                    work_out(
                        with_leaves(formula, lambda leaf: figures[leaf] if isinstance(leaf, Term) else leaf)
                    ),
                )
            except MayBeZero:
                yield own, None
            except BookError:  # its check will say what does not fit
                pass


def _figures(comparison: Comparison, times: Mapping[Job, Times]) -> dict[Term, Figure]:
    found = {}
    for term in comparison.terms:
        if own := times.get(term.job):
            figure = net_figure(own) if term.net else figure_of(own, term.metric, term.job.run.metrics)
            if figure:
                found[term] = figure if term.per == 1 else combine("/", figure, Figure.of(term.per))
    return found
