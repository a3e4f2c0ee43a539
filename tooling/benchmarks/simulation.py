"""The real scheduler and estimator on a simulated clock: how often are they wrong?

Usage: simulation.py [TRIES]. `docs/pages/reasons/timing.md` has the figures.
"""

import math
import random
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean, median

from trials import in_rounds, work_of

from bendbook.model.figures import Bounds, Figure, Operation, with_leaves
from bendbook.model.measurements import Sample
from bendbook.timing.arithmetic import combine, work_out
from bendbook.timing.figures import Ruling, rule
from bendbook.timing.statistics import estimate

TRUTH = 1.5  # the slow program's work; the fast one's is 1
FORMULAS = {
    "ratio": Operation("speedup", "slow", "fast"),
    "difference": Operation("-", "slow", "fast"),
    "sum": Operation("+", "slow", "fast"),
    "rate": Operation("/", Figure.of(1e6, "B"), "slow"),
}


class FakeClock:
    """A machine on which a run takes its true time, give or take `spread`."""

    seconds = 0.05
    spread = 0.03

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.now = 0.0
        self.slowness: list[float] = []  # of the whole machine in each run, where nothing tells of it

    def run(self, work: float) -> Sample:
        sample = self.slowed(work * self.seconds * self.chance.lognormvariate(0, self.spread))
        self.now += sample.seconds
        return sample

    def slowed(self, seconds: float) -> Sample:
        return Sample(seconds)


class Drift(FakeClock):
    """It slows by a third each second, and wanders by 2% from run to run."""

    wander = 0.0

    def slowed(self, seconds: float) -> Sample:
        self.wander += self.chance.gauss(0, 0.02)
        self.slowness.append((1 + self.now / 3) * math.exp(self.wander))
        return Sample(seconds * self.slowness[-1])


class Bursts(FakeClock):
    """For half of the time, in spells of 0.5 s on average, it is 3.5 times slower. Nothing tells when."""

    seen = False

    def __init__(self, chance: random.Random) -> None:
        super().__init__(chance)
        self.loaded = chance.random() < 0.5
        self.until = chance.expovariate(2)

    def slowed(self, seconds: float) -> Sample:
        now, left = self.now, seconds
        while left * (slowness := 3.5 if self.loaded else 1) > self.until - now:
            left -= (self.until - now) / slowness
            now, self.loaded = self.until, not self.loaded
            self.until += self.chance.expovariate(2)
        taken = now + left * slowness - self.now
        self.slowness.append(1 if self.seen else taken / seconds)
        return Sample(taken, lost=taken - seconds if self.seen else 0)


class SeenBursts(Bursts):
    """The same, and each run knows what it lost."""

    seen = True


class HeavyTails(FakeClock):
    """One run in seven is longer by a Pareto factor whose variance is infinite."""

    def slowed(self, seconds: float) -> Sample:
        return Sample(seconds * (self.chance.paretovariate(1.5) if self.chance.random() < 1 / 7 else 1))


class LongPrograms(FakeClock):
    """Runs of 4 s, so that there are few rounds. One in ten is up to half as long again."""

    seconds = 4.0
    spread = 0.05

    def slowed(self, seconds: float) -> Sample:
        return Sample(seconds * (self.chance.uniform(1, 1.5) if self.chance.random() < 0.1 else 1))


NOISES: dict[str, Callable[[random.Random], FakeClock]] = {
    "steady": FakeClock,
    "drift": Drift,
    "bursts, seen": SeenBursts,
    "bursts, unseen": Bursts,
    "heavy tails": HeavyTails,
    "long programs": LongPrograms,
}


@dataclass
class Tries:
    figures: list[Figure]
    truths: list[float]
    bounds: Bounds | None

    @property
    def covered(self) -> float:
        return fmean(
            figure.low <= truth <= figure.high
            for figure, truth in zip(self.figures, self.truths, strict=True)
        )

    def share(self, ruling: Ruling) -> float:
        assert self.bounds
        return fmean(rule(figure, self.bounds) is ruling for figure in self.figures)


def simulate(noise: str, tries: int, formula: str = "ratio", claim: float | None = None) -> Tries:
    """The claim is `at_least` so many times the truth. As in a build, one that fails is measured again.

    A time is a fact about the machine as it was, so the truth is at its usual speed during those rounds.
    """

    def of(figures: Mapping[str, Figure]) -> Figure:
        return work_out(with_leaves(FORMULAS[formula], lambda leaf: figures.get(leaf, leaf)))

    def truth(seconds: float) -> float:
        return of({"slow": Figure.of(TRUTH * seconds, "s"), "fast": Figure.of(seconds, "s")}).value

    def measure(clock: FakeClock) -> tuple[Figure, float]:
        clock.slowness.clear()
        trials = {"slow": lambda: clock.run(TRUTH), "fast": lambda: clock.run(1)}
        figure = of(in_rounds(trials, None, FORMULAS[formula], bounds, clock.chance.getrandbits(32)))
        usual, _, _ = estimate([math.log(factor) for factor in clock.slowness[len(trials) :]] or [0])
        return figure, truth(clock.seconds * math.exp(usual))

    clocks = [NOISES[noise](random.Random(f"{noise} {seed}")) for seed in range(tries)]
    bounds, found = Bounds(claim * truth(clocks[0].seconds)) if claim else None, Tries([], [], None)
    for clock in clocks:
        figure, true = measure(clock)
        if bounds and rule(figure, bounds) is Ruling.FAILS:
            figure, true = measure(clock)
        found.figures.append(figure)
        found.truths.append(true)
    return replace(found, bounds=bounds)


def false_work(noise: str, tries: int) -> tuple[float, float]:
    """For two equal programs: how often a net time, and a difference, is shown with no mark."""
    nets, differences = [], []
    for seed in range(tries):
        run = partial(NOISES[noise](random.Random(f"{noise} {seed}")).run, 1)
        nets.append(work_of(run, run, seed).resolved)
        figures = in_rounds({"slow": run, "fast": run}, None, FORMULAS["difference"], seed=seed)
        differences.append(not combine("-", figures["slow"], figures["fast"]).is_uncertain)
    return fmean(nets), fmean(differences)


def report(noise: str, tries: int) -> str:
    lines = [noise]
    for formula in FORMULAS:
        plain, edge = simulate(noise, tries, formula), simulate(noise, tries, formula, 1)
        rounds = median(figure.rounds for figure in plain.figures)
        lines.append(
            f"  {formula}: {rounds:g} rounds; covered {plain.covered:.1%}; "
            f"with a claim at the truth {edge.covered:.1%}"
        )
        if formula == "ratio":
            false, true = simulate(noise, tries, claim=1.2), simulate(noise, tries, claim=1 / 1.2)
            lines.append(
                f"    a claim at the truth holds {edge.share(Ruling.HOLDS):.1%}; "
                f"one false by 20% {false.share(Ruling.HOLDS):.1%}"
            )
            lines.append(
                f"    one true by 20% holds {true.share(Ruling.HOLDS):.1%}, "
                f"and fails {true.share(Ruling.FAILS):.1%}"
            )
    net, difference = false_work(noise, tries)
    return "\n".join([*lines, f"  no work is shown as work: net {net:.1%}, difference {difference:.1%}"])


def main(tries: int) -> None:
    print(f"{tries} seeded tries of each.")
    with ProcessPoolExecutor() as pool:
        for text in pool.map(partial(report, tries=tries), NOISES):
            print(text, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
