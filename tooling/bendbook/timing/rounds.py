"""Running a sitting: a cold round, then rounds for as long as the stopping rule asks."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from msgspec.structs import replace

from bendbook.model.jobs import Job
from bendbook.model.measurements import Ended, Measurement, Sample, Times
from bendbook.timing.sittings import Sitting
from bendbook.timing.stopping import wanted

Take = Callable[[Job], Sample]  # raises `Ended` for a job that can give no more


def sit(
    sitting: Sitting, take: Take, *, draft: bool = False, seed: int | None = None
) -> dict[Job, Measurement]:
    chance = random.Random(seed)
    name = f"{chance.getrandbits(48):012x}" if sitting.timed else ""
    logs = {job: _Log(job, sitting.floors.get(job)) for job in sitting.jobs}
    ended: dict[Job, Measurement] = {}
    due = list(sitting.jobs)
    for number, order in enumerate(_orders(sitting.runners, chance)):
        if not due:
            break
        running = {*due, *(sitting.floors[job] for job in due if job in sitting.floors)} - ended.keys()
        samples: dict[Job | None, Sample] = {}
        for job in order:
            try:
                if job in running:
                    samples[job] = take(job)
            except Ended as end:
                ended[job] = end.measurement
        for job, log in logs.items():
            if job in due and job in samples:
                log.add(number, samples[job], samples.get(log.floor))
        live = {job: log.times(name) for job, log in logs.items() if job not in ended}
        due = wanted(sitting, live, draft=draft)
    return {job: ended.get(job) or log.measurement(name, draft) for job, log in logs.items()}


def _orders(jobs: Sequence[Job], chance: random.Random) -> Iterator[list[Job]]:
    """The cold round goes in the book's order. Then each shuffle is followed by its reverse, which cancels
    a steady drift."""
    order = list(jobs)
    yield order
    while True:
        order = chance.sample(order, len(order))
        yield order
        yield order[::-1]


class _Log:
    """The samples of one job."""

    def __init__(self, job: Job, floor: Job | None) -> None:
        self.job, self.floor = job, floor
        self._all: list[Sample] = []
        self._counted: list[tuple[int, Sample, Sample | None]] = []

    def add(self, number: int, sample: Sample, entry: Sample | None) -> None:
        if self._all:  # only the first run's files are kept
            sample = replace(sample, outcome=replace(sample.outcome, written={}))
        self._all.append(sample)
        if number > 0 and not sample.spoiled:
            self._counted.append((number, sample, None if entry and entry.spoiled else entry))

    def times(self, sitting: str) -> Times:
        spoiled = tuple(sample.seconds for sample in self._all if sample.spoiled)
        if not sitting:
            return Times(spoiled=spoiled)
        samples = [sample for _, sample, _ in self._counted]
        entries = [entry for _, _, entry in self._counted if entry]
        lost = [sample.lost + (entry.lost if entry else 0) for _, sample, entry in self._counted]
        metrics, units = (samples[0].metrics, samples[0].units) if samples else ({}, {})
        return Times(
            seconds=tuple(sample.seconds for sample in samples),
            cold=self._all[0].seconds,
            spoiled=spoiled,
            metrics={
                name: tuple(sample.metrics[name] for sample in samples)
                for name in metrics
                if all(name in sample.metrics for sample in samples)
            },
            units=units,
            user=tuple(sample.user for sample in samples),
            memory=tuple(sample.memory for sample in samples if sample.memory is not None),
            sitting=sitting,
            rounds=tuple(number for number, _, _ in self._counted),
            lost=tuple(round(seconds, 6) for seconds in lost),
            cold_lost=self._all[0].lost,
            entry=tuple(entry.seconds for entry in entries) if len(entries) == len(samples) else (),
        )

    def measurement(self, sitting: str, draft: bool) -> Measurement:
        floor = self.floor.fingerprint if self.floor else ""
        outcome = reduce(Measurement.joined, (sample.outcome for sample in self._all))
        return replace(outcome, times=self.times(sitting), floor=floor, draft=draft and bool(sitting))
