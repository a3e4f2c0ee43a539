"""bendbook's scheduler, for things that are not a book's programs."""

from collections.abc import Callable, Mapping

from bendbook.model import lanes
from bendbook.model.figures import Figure
from bendbook.model.jobs import Bounds, Comparison, Job, Limits, Program, Run, Term, Tool
from bendbook.model.measurements import Sample, Times
from bendbook.timing.figures import figure_of, net_figure, ratio_of
from bendbook.timing.rounds import sit
from bendbook.timing.sittings import Sitting

Trial = Callable[[], float | Sample]  # one run, which gives its seconds


def in_rounds(
    trials: Mapping[str, Trial],
    rounds: int | None = None,
    bounds: Bounds | None = None,
    seed: int | None = None,
) -> dict[str, Figure]:
    """A cold round, then so many more; with no number, as many as a book would take.

    `bounds` are a claim about the first trial's time over the second's.
    """
    program, limits = Program(Tool(""), "", {}), Limits(0, 0, 0)
    jobs = tuple(Job(name, name, lanes.CPU, program, Run(), limits, runs=rounds) for name in trials)

    def take(job: Job) -> Sample:
        taken = trials[job.case]()
        return taken if isinstance(taken, Sample) else Sample(taken)

    measured = sit(Sitting(jobs, (Comparison(tuple(map(Term, jobs)), bounds),)), take, seed=seed)
    return {job.case: figure for job in jobs if (figure := figure_of(measured[job].times))}


def over(top: Figure, bottom: Figure) -> float:
    """Their ratio, round by round."""
    return ratio_of(top, bottom).value


def less(figure: Figure, floor: Figure) -> Figure:
    """Their difference, round by round."""
    entry = tuple(run.amount for run in floor.observations)
    rounds, seconds = zip(*((run.round, run.amount) for run in figure.observations), strict=True)
    net = net_figure(
        Times(seconds=seconds, sitting=figure.sitting, rounds=rounds, lost=(0,) * len(rounds), entry=entry)
    )
    assert net
    return net
