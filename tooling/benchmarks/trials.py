"""bendbook's scheduler, for things that are not a book's programs."""

from collections.abc import Callable, Mapping

from bendbook.model import lanes
from bendbook.model.figures import Bounds, Figure, Operation, with_leaves
from bendbook.model.jobs import Comparison, Job, Limits, Program, Run, Term, Tool
from bendbook.model.measurements import Sample, Times
from bendbook.timing.arithmetic import combine, speedup
from bendbook.timing.figures import figure_of, net_figure
from bendbook.timing.rounds import sit
from bendbook.timing.sittings import Sitting

Trial = Callable[[], float | Sample]  # one run, which gives its seconds


def in_rounds(
    trials: Mapping[str, Trial],
    rounds: int | None = None,
    formula: Operation | None = None,
    bounds: Bounds | None = None,
    seed: int | None = None,
) -> dict[str, Figure]:
    """A cold round, then so many more; with no number, as many as a book would take.

    The leaves of `formula` are the names of trials, and figures. `bounds` are a claim about it.
    """
    terms = {name: Term(_job(name, rounds)) for name in trials}
    own = with_leaves(formula, lambda leaf: terms.get(leaf, leaf))
    jobs = tuple(term.job for term in terms.values())
    measured = _sit(Sitting(jobs, (Comparison(tuple(terms.values()), own, bounds),)), trials, seed)
    return {name: figure for name in trials if (figure := figure_of(measured[name]))}


def work_of(trial: Trial, floor: Trial, seed: int | None = None) -> Figure:
    """What `net=true` gives."""
    job, entry = _job("work"), _job("floor")
    term = Term(job, net=True)
    sitting = Sitting((job,), (Comparison((term,), term),), {job: entry})
    figure = net_figure(_sit(sitting, {"work": trial, "floor": floor}, seed)["work"])
    assert figure
    return figure


def _job(name: str, rounds: int | None = None) -> Job:
    return Job(name, name, lanes.CPU, Program(Tool(""), "", {}), Run(), Limits(0, 0, 0), runs=rounds)


def _sit(sitting: Sitting, trials: Mapping[str, Trial], seed: int | None) -> dict[str, Times]:
    def take(job: Job) -> Sample:
        taken = trials[job.case]()
        return taken if isinstance(taken, Sample) else Sample(taken)

    return {job.case: found.times for job, found in sit(sitting, take, seed=seed).items()}


def over(top: Figure, bottom: Figure) -> float:
    """Their ratio, round by round."""
    return speedup(top, bottom).value


def less(figure: Figure, floor: Figure) -> Figure:
    """Their difference, round by round."""
    return combine("-", figure, floor)
