"""What runs when: compiles and checks in parallel, then each timed sitting with the machine to itself."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec.structs import replace

from bendbook.model.jobs import Comparison, Job
from bendbook.model.measurements import Ended, Ending, Measured, Sample
from bendbook.run.cache import MeasurementCache
from bendbook.run.executor import Executor
from bendbook.run.machine_lock import machine_lock
from bendbook.run.progress import Progress
from bendbook.run.runner import Runner
from bendbook.timing.rounds import sit
from bendbook.timing.sittings import Sitting, arrange, distinct
from bendbook.toolchains.commands import environment_digest


class Scheduler:
    """With no `cache_dir` nothing is cached. With `fresh` the cache is not read."""

    def __init__(self, cache_dir: Path | None, *, fresh: bool = False, draft: bool = False) -> None:
        self.executor = Executor()
        self.machine = self.executor.machine
        self._cache = MeasurementCache(cache_dir, self.executor) if cache_dir else None
        self._fresh = fresh
        self._draft = draft

    def close(self) -> None:
        self.executor.close()

    def measure(self, jobs: Iterable[Job], comparisons: Iterable[Comparison]) -> Measured:
        known, sittings = self.survey(jobs, comparisons)
        return known | self.run_all(sittings)

    def survey(
        self, jobs: Iterable[Job], comparisons: Iterable[Comparison]
    ) -> tuple[Measured, list[Sitting]]:
        """What can be said without compiling or running anything, and the sittings that give the rest."""
        cache = None if self._fresh else self._cache
        if cache:
            cache.look_afresh()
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
            elif cache and (cached := cache.get_sitting(sitting, draft=self._draft)):
                known.update(zip(keys, cached.values(), strict=True))
            else:
                missing.append(sitting)
        return known, missing

    def run_all(self, sittings: Sequence[Sitting]) -> Measured:
        """Run the sittings, whatever the cache holds."""
        measured: Measured = {}
        if not sittings:
            return measured
        stop = threading.Event()
        warm: dict[Job, Runner] = {}

        def compile_only(job: Job) -> None:
            with progress.step(f"compiling {job.case}"):
                self.executor.build(job, stop)

        def run(sitting: Sitting) -> None:
            with progress.step(f"{'timing' if sitting.timed else 'checking'} {sitting}"):
                measured.update(self.run(sitting, stop, warm))

        timed = [sitting for sitting in sittings if sitting.timed]
        timed.sort(key=lambda sitting: set(sitting.floors.values()).isdisjoint(sitting.jobs))  # floors first
        programs = {job.program.key: job for sitting in timed for job in sitting.jobs}.values()
        checks = _first_lanes_first([sitting for sitting in sittings if not sitting.timed])
        with (
            closing(Progress(len(programs) + len(sittings))) as progress,
            ThreadPoolExecutor(self.machine.cores) as pool,
        ):
            try:
                # Checks can be long and compiles are short, so the compiles fill the gaps at the end.
                futures = [pool.submit(run, sitting) for sitting in checks]
                futures += [pool.submit(compile_only, job) for job in programs]
                for future in futures:
                    future.result()
                for sitting in timed:
                    run(sitting)
            finally:
                stop.set()
                pool.shutdown(cancel_futures=True)
        return measured

    def run(self, sitting: Sitting, stop: threading.Event, warm: dict[Job, Runner] | None = None) -> Measured:
        """Floors stay in `warm`, so that one that only keeps a later sitting company need not start cold."""
        executor = self.executor
        runners: dict[Job, Runner | Ended] = {}

        def take(job: Job) -> Sample:
            runner = runners[job]
            if isinstance(runner, Ended):
                raise runner
            with executor.running(job):
                return runner.sample(stop, timed=sitting.timed)

        with ExitStack() as stack:
            for job in dict.fromkeys([*sitting.jobs, *sitting.floors.values()]):
                try:
                    if warm is None or job not in sitting.floors.values():
                        runners[job] = stack.enter_context(closing(executor.runner(job, stop)))
                    elif job in sitting.jobs or job not in warm:
                        runners[job] = warm[job] = executor.runner(job, stop)
                    else:
                        runners[job] = warm[job]
                except Ended as end:
                    runners[job] = end
            with machine_lock(stop, alone=sitting.timed and not self._draft):
                watches = {job: executor.watch(job) for job in runners}
                found = sit(sitting, take, draft=self._draft)
                read = {job: executor.read_by_build(job) | watch.read() for job, watch in watches.items()}

        measured: Measured = {}
        for job, measurement in found.items():
            depended_on = read[job] | read[sitting.floors.get(job, job)]
            measurement = replace(measurement, read=depended_on, env=environment_digest(job.env))
            if measurement.ending is Ending.RAN:
                measurement = executor.with_verdict(job, measurement)
            measured[job.key(self.machine.cores)] = measurement
            if self._cache and not executor.obstacle(job):
                self._cache.put(job, measurement, sitting.floors.get(job))
        return measured

    def run_again(self, jobs: Iterable[Job], first: Measured) -> Measured:
        """A second untimed run of each job, with the values of both."""
        by_key = distinct(jobs, self.machine.cores)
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


def _first_lanes_first(checks: list[Sitting]) -> list[Sitting]:
    """So that no thread idles while another compiles for it."""
    first_lanes = {sitting.jobs[0].program.key: sitting for sitting in reversed(checks)}
    return sorted(checks, key=lambda sitting: first_lanes[sitting.jobs[0].program.key] is not sitting)
