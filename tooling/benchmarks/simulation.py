"""The real scheduler and estimator on a simulated clock: how often are they wrong?

Usage: simulation.py [TRIES]. `docs/timing.md` has the figures.
"""

import math
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from trials import in_rounds

from bendbook.model.figures import Ratio
from bendbook.model.jobs import Bounds
from bendbook.model.measurements import Sample
from bendbook.timing.figures import Ruling, ratio_of, rule

TRUTH = 1.5


class FakeClock:
    """A machine on which a run takes its true time, give or take `spread`."""

    seconds = 0.05
    spread = 0.03

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.now = 0.0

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
        return Sample(seconds * (1 + self.now / 3) * math.exp(self.wander))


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
    ratios: list[Ratio]
    bounds: Bounds | None

    @property
    def covered(self) -> float:
        return sum(ratio.low <= TRUTH <= ratio.high for ratio in self.ratios) / len(self.ratios)

    def share(self, ruling: Ruling) -> float:
        assert self.bounds
        return sum(rule(ratio, self.bounds) is ruling for ratio in self.ratios) / len(self.ratios)


def simulate(noise: str, tries: int, at_least: float | None = None) -> Tries:
    bounds = Bounds(at_least) if at_least else None

    def once(seed: int) -> Ratio:
        clock = NOISES[noise](random.Random(f"{noise} {seed}"))
        trials = {"slow": lambda: clock.run(TRUTH), "fast": lambda: clock.run(1)}
        return ratio_of(*in_rounds(trials, bounds=bounds, seed=seed).values())

    return Tries([once(seed) for seed in range(tries)], bounds)


def main(tries: int) -> None:
    print(f"{tries} seeded tries of each. The truth is {TRUTH}; a claim is `at_least` some multiple of it.")
    headings = [
        "rounds",
        "covered",
        "covered, claim ×1",
        "holds, ×1",
        "holds, ×1.2",
        "fails, ÷1.2",
        "holds, ÷1.2",
    ]
    print(f"{'':16}" + "".join(f"{heading:>19}" for heading in headings))
    for noise in NOISES:
        plain, edge, false, true = (
            simulate(noise, tries, c) for c in (None, TRUTH, TRUTH * 1.2, TRUTH / 1.2)
        )
        shares = [plain.covered, edge.covered, edge.share(Ruling.HOLDS), false.share(Ruling.HOLDS)]
        shares += [true.share(Ruling.FAILS), true.share(Ruling.HOLDS)]
        rounds = median(ratio.rounds for ratio in plain.ratios)
        print(f"{noise:16}{rounds:19g}" + "".join(f"{share:19.1%}" for share in shares), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
