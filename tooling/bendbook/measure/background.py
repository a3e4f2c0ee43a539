"""Measuring while an author writes: nothing waits for a job, and an edit cancels the jobs it outdates."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bendbook.measure.batch import Outcomes, distinct
from bendbook.measure.outcome import Outcome
from bendbook.measure.process import Cancelled
from bendbook.measure.workbench import Workbench
from bendbook.plan.jobs import Job
from bendbook.plan.planner import Task

Want = tuple[str, bool]  # a job's key, and whether it is timed


class Background:
    def __init__(self, cache_dir: Path, on_result: Callable[[], None]) -> None:
        self.bench = Workbench(cache_dir, draft=True)
        self._on_result = on_result
        # Timed jobs go one at a time, and a long one holds up none of the quick checks.
        self._pools = {
            True: ThreadPoolExecutor(1),
            False: ThreadPoolExecutor(max(2, self.bench.machine.cores)),
        }
        self._lock = threading.Lock()
        self._running: dict[Want, threading.Event] = {}
        self._landed: dict[Want, Outcome] = {}  # failures too, which the cache does not keep

    def outcomes(self, tasks: Iterable[Task]) -> Outcomes:
        """What is known now. The rest is started, and whatever else is still running is cancelled."""
        jobs = {(task.job.key, task.job.timed): task.job for task in distinct(tasks)}
        known: Outcomes = {}
        with self._lock:
            for want in self._running.keys() - jobs.keys():
                self._running.pop(want).set()
            self._landed = {want: outcome for want, outcome in self._landed.items() if want in jobs}
            self.bench.forget(keep={job.program.key for job in jobs.values()})
            for want, job in jobs.items():
                if outcome := self.bench.known(job) or self._landed.get(want):
                    known[job.key] = outcome
                elif want not in self._running:
                    self._running[want] = stop = threading.Event()
                    self._pools[job.timed].submit(self._run, job, stop)
        return known

    def _run(self, job: Job, stop: threading.Event) -> None:
        try:
            if stop.is_set():
                return
            outcome = self.bench.run(job, stop)
        except Cancelled:
            return
        except Exception as error:  # the page must not say "measuring" for ever
            outcome = Outcome("failed", reason=f"met a fault in bendbook: {error!r}")
        with self._lock:
            if stop.is_set():
                return
            del self._running[job.key, job.timed]
            self._landed[job.key, job.timed] = outcome
        self._on_result()

    def close(self) -> None:
        with self._lock:
            for stop in self._running.values():
                stop.set()
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)
        self.bench.close()
