"""What runs when: compiles and checks in parallel, then each timed sitting with the machine to itself."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path

from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.jobs import Comparison, Job
from bendbook.model.measurements import Ended, Ending, Measured, Measurement, Sample, Seen
from bendbook.model.settings import CACHE_DIR
from bendbook.run.building import BuildRunner
from bendbook.run.cache import MeasurementCache, can_read_files
from bendbook.run.executor import Executor
from bendbook.run.machine_lock import machine_lock, turn_on_the_gpu
from bendbook.run.progress import Progress
from bendbook.run.runner import Runner
from bendbook.run.stamps import Stamps
from bendbook.text.words import listed
from bendbook.timing.rounds import sit
from bendbook.timing.sittings import Sitting, arrange, distinct
from bendbook.toolchains.commands import environment_digest


class Scheduler:
    """With no `root`, which is the book's folder, nothing is cached. With `fresh` the cache is not read."""

    def __init__(
        self,
        root: Path | None,
        *,
        fresh: bool = False,
        preview: bool = False,
        why: Callable[[str], None] | None = None,
    ) -> None:
        self.stamps = Stamps(root and root / CACHE_DIR)
        self.executor = Executor(self.stamps, root)
        self.machine = self.executor.machine
        self._cache = MeasurementCache(root / CACHE_DIR, self.executor, self.stamps) if root else None
        self._fresh = fresh
        self._preview, self._why = preview, why  # a preview never has the machine to itself

    def close(self) -> None:
        self.executor.close()
        self.stamps.close()
        if self._cache:
            self._cache.close()

    def measure(self, jobs: Iterable[Job], comparisons: Iterable[Comparison]) -> Measured:
        known, sittings = self.survey(jobs, comparisons)
        return known | self.run_all(sittings)

    def survey(
        self, jobs: Iterable[Job], comparisons: Iterable[Comparison], *, draft: bool = False
    ) -> tuple[Measured, list[Sitting]]:
        """What can be said without compiling or running anything, and the sittings that give the rest."""
        cache = None if self._fresh else self._cache
        self.stamps.look_afresh()
        known: Measured = {}
        earlier: Measured = {}
        runnable = []
        for key, job in distinct(jobs, self.machine.cores).items():
            found = self.executor.obstacle(job) or (cache.get(job) if cache else None)
            if found and found.ending is not Ending.RAN:
                known[key] = found
                continue
            runnable.append(job)
            if found:
                earlier[key] = found
        missing = []
        for sitting in arrange(runnable, comparisons, self.machine.cores):
            keys = [job.key(self.machine.cores) for job in sitting.jobs]
            if not all(key in earlier for key in keys):
                missing.append(sitting)
            elif not sitting.timed:
                known[keys[0]] = earlier[keys[0]]
            elif cache and (cached := cache.get_sitting(sitting, draft=draft)):
                known.update(zip(keys, cached.values(), strict=True))
            else:
                missing.append(sitting)
        return known, missing

    def run_all(
        self,
        sittings: Sequence[Sitting],
        *,
        again: bool = False,
        so_far: Callable[[Measured], None] | None = None,
    ) -> Measured:
        """With `again`, times are taken whatever the cache holds."""
        measured: Measured = {}
        if not sittings:
            return measured
        for sitting in sittings if self._why else ():
            self._explain(sitting, again=again)
        stop = threading.Event()
        warm: dict[Job, Runner | BuildRunner] = {}
        watched: dict[Job, Measurement] = {}

        def prepare(job: Job) -> None:
            with progress.step(f"checking {job}"):
                watched[job] = self._prepare(job, stop)

        def run(sitting: Sitting) -> None:
            with progress.step(f"{'timing' if sitting.timed else 'checking'} {sitting}"):
                measured.update(
                    self._time(sitting, stop, watched, warm, again=again)
                    if sitting.timed
                    else self.run(sitting, stop)
                )

        timed = [sitting for sitting in sittings if sitting.timed]
        timed.sort(key=_urgency)
        checks = {sitting.jobs[0]: sitting for sitting in sittings if not sitting.timed}
        to_time = dict.fromkeys(job for sitting in timed for job in sitting.runners)
        with (
            closing(Progress(len(to_time) + len(sittings))) as progress,
            ThreadPoolExecutor(self.machine.cores) as pool,
        ):
            try:
                futures = [pool.submit(run, checks[job]) for job in _first_lanes_first(checks)]
                futures += [pool.submit(prepare, job) for job in _first_lanes_first(to_time)]
                for future in futures:
                    future.result()
                for sitting in timed:
                    if so_far:
                        so_far(measured)
                    run(sitting)
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)
        return measured

    def _explain(self, sitting: Sitting, *, again: bool) -> None:
        assert self._why and self._cache
        reasons = {
            job: "`--fresh` was given" if self._fresh else self._cache.what_changed(job)
            for job in sitting.runners
        }
        cause = next((f"it is timed together with {job}" for job, reason in reasons.items() if reason), "")
        for job in sitting.jobs:
            otherwise = (
                "a second look is taken at what seems wrong"
                if again or not sitting.timed
                else self._cache.why_timed(job)
            )
            self._why(f"{job}: {reasons[job] or cause or otherwise}")

    def run(self, sitting: Sitting, stop: threading.Event, *, draft: bool = False) -> Measured:
        if sitting.timed:
            watched = {job: self._prepare(job, stop) for job in sitting.runners}
            warm: dict[Job, Runner | BuildRunner] = {}
            try:
                return self._time(sitting, stop, watched, warm, draft=draft)
            finally:
                for runner in warm.values():
                    runner.close()
        (job,) = sitting.jobs
        return {job.key(self.machine.cores): self._store(job, self._sit(sitting, stop, {}, {})[job])}

    def _prepare(self, job: Job, stop: threading.Event) -> Measurement:
        """Timed runs are not watched, so an untimed run goes first, unless the cache has one."""
        known = self._cache.get(job) if self._cache and not self._fresh else None
        if self.executor.obstacle(job) or (known is None and (job.products or can_read_files(job))):
            return self.run(Sitting((job,)), stop)[job.key(self.machine.cores)]
        _, build = self.executor.build(job, stop)
        known = known or Measurement(Ending.RAN)
        return Measurement(Ending.RAN, products=known.products, seen=build.seen | known.seen, cached=True)

    def _time(
        self,
        sitting: Sitting,
        stop: threading.Event,
        watched: Mapping[Job, Measurement],
        warm: dict[Job, Runner | BuildRunner],
        *,
        again: bool = False,
        draft: bool = False,
    ) -> Measured:
        cores, cache = self.machine.cores, None if self._fresh or again else self._cache
        if cache and (earlier := cache.get_sitting(sitting, draft=draft)):  # confirmed just now
            return {
                job.key(cores): replace(found, cached=watched[job].cached) for job, found in earlier.items()
            }
        ended = {job: Ended(watched[job]) for job in sitting.runners if watched[job].ending is not Ending.RAN}
        found = self._sit(sitting, stop, ended, warm, draft=draft)
        for job, measurement in found.items():
            if measurement.ending is Ending.RAN:
                floor = sitting.floors.get(job, job)
                of_floor = watched[floor].seen
                measurement = measurement.joined(watched[job])
                found[job] = replace(measurement, seen=measurement.seen | Seen(of_floor.stamps))
        return {job.key(cores): self._store(job, found[job], sitting.floors.get(job)) for job in found}

    def _sit(
        self,
        sitting: Sitting,
        stop: threading.Event,
        ended: Mapping[Job, Ended],
        warm: dict[Job, Runner | BuildRunner],
        *,
        draft: bool = False,
    ) -> dict[Job, Measurement]:
        """Floors stay in `warm`, so that one that also runs in a later sitting need not start cold there."""
        executor = self.executor
        runners: dict[Job, Runner | BuildRunner | Ended] = {**ended}

        def take(job: Job) -> Sample:
            runner = runners[job]
            if isinstance(runner, Ended):
                raise runner
            with (
                executor.running(job, stop),
                turn_on_the_gpu(stop) if job.lane == lanes.GPU else nullcontext(),
            ):
                return runner.sample(stop, timed=sitting.timed)

        with ExitStack() as stack:
            for job in (job for job in sitting.runners if job not in ended):
                try:
                    if job not in sitting.floors.values():
                        runners[job] = stack.enter_context(closing(executor.runner(job, stop)))
                    elif job in sitting.jobs or job not in warm:
                        runners[job] = warm[job] = executor.runner(job, stop)
                    else:
                        runners[job] = warm[job]
                except Ended as end:
                    runners[job] = end
            with machine_lock(stop, alone=sitting.timed and not self._preview):
                found = sit(sitting, take, draft=draft)
        for job, ran in found.items():
            if ran.ending is Ending.RAN:
                build = executor.build(job, stop)[1]
                found[job] = replace(
                    ran,
                    toolchain=listed(filter(None, [build.toolchain, ran.toolchain])),
                    proved=build.proved,
                    seen=build.seen | ran.seen,
                )
        return found

    def _store(self, job: Job, measurement: Measurement, floor: Job | None = None) -> Measurement:
        measurement = replace(measurement, env=environment_digest(job.env))
        if self._cache and not self.executor.obstacle(job):
            self._cache.put(job, measurement, floor)
        return measurement

    def doubt(self, jobs: Iterable[Job]) -> None:
        """From now on their times are used again only if a new run gives the same."""
        if self._cache:
            for job in jobs:
                self._cache.doubt(job)

    def run_again(self, jobs: Iterable[Job], first: Measured) -> Measured:
        """A second untimed run of each job, with the values of both."""
        by_key = distinct(jobs, self.machine.cores)
        if any(job.program.tool.language == "console" for job in by_key.values()):
            time.sleep(1 - time.time() % 1)  # commands often print the time, or a hash of it
        measured = self.run_all([Sitting((job,)) for job in by_key.values()])
        for key, job in by_key.items():
            if measured[key].ending is Ending.RAN:
                measured[key] = measured[key].joined(first[key])
            self.discard([job])
            if self._cache:
                self._cache.put(job, measured[key])
        return measured

    def discard(self, jobs: Iterable[Job]) -> None:
        if self._cache:
            for job in jobs:
                self._cache.discard(job)


def _first_lanes_first(jobs: Collection[Job]) -> list[Job]:
    """So that no thread idles while another compiles for it."""
    first_lanes = {job.program.key: job for job in reversed(list(jobs))}
    return sorted(jobs, key=lambda job: first_lanes[job.program.key] is not job)


def _urgency(sitting: Sitting) -> tuple[bool, bool]:
    """Floors go first, to be warm for the others. Then the GPU, whose time may be paid for."""
    return set(sitting.floors.values()).isdisjoint(sitting.jobs), all(
        job.lane != lanes.GPU for job in sitting.jobs
    )
