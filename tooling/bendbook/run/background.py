"""Measuring while an author writes: nothing waits for a job, and an edit cancels the jobs it outdates."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bendbook.model.jobs import Comparison, Job
from bendbook.model.measurements import Ending, Measured, Measurement
from bendbook.run.process import Cancelled
from bendbook.run.scheduler import Scheduler
from bendbook.timing.sittings import Sitting

Want = tuple[
    frozenset[str], frozenset[str], bool
]  # the keys of a sitting's jobs and floors; whether it is timed


class Background:
    def __init__(self, root: Path, on_result: Callable[[], None]) -> None:
        self._scheduler = Scheduler(root, draft=True)
        self.machine = self._scheduler.machine
        self._on_result = on_result
        # Timed sittings go one at a time, and a long one holds up none of the quick checks.
        self._timing = ThreadPoolExecutor(1)
        self._checking = ThreadPoolExecutor(max(2, self.machine.cores))
        self._lock = threading.Lock()
        self._running: dict[Want, threading.Event] = {}
        self._landed: dict[Want, Measured] = {}  # failures too, which the cache does not keep

    def measure(self, jobs: Sequence[Job], comparisons: Sequence[Comparison]) -> Measured:
        """What is known now. The rest is started, and whatever else is still running is cancelled."""
        with self._lock:
            self._scheduler.stamps.look_afresh()
            self._scheduler.executor.forget(keep={job.program.key for job in jobs})
            known, missing = self._scheduler.survey(jobs, comparisons)
            sittings = {self._want(sitting): sitting for sitting in missing}
            for want in self._running.keys() - sittings.keys():
                self._running.pop(want).set()
            self._landed = {
                want: found
                for want, found in self._landed.items()
                if want in sittings and self._is_good(found)
            }
            for want, sitting in sittings.items():
                if want in self._landed:
                    known |= self._landed[want]
                elif want not in self._running:
                    self._running[want] = stop = threading.Event()
                    pool = self._timing if sitting.timed else self._checking
                    pool.submit(self._run, want, sitting, stop)
        return known

    def close(self) -> None:
        with self._lock:
            for stop in self._running.values():
                stop.set()
        for pool in (self._timing, self._checking):
            pool.shutdown(cancel_futures=True)
        self._scheduler.close()

    def _want(self, sitting: Sitting) -> Want:
        cores = self.machine.cores
        jobs = frozenset(job.key(cores) for job in sitting.jobs)
        return jobs, frozenset(floor.key(cores) for floor in sitting.floors.values()), sitting.timed

    def _run(self, want: Want, sitting: Sitting, stop: threading.Event) -> None:
        try:
            if stop.is_set():
                return
            measured = self._scheduler.run(sitting, stop)
        except Cancelled:
            return
        except Exception as error:  # the page must not say "measuring" for ever
            fault = Measurement(Ending.FAILED, reason=f"met a fault in bendbook: {error!r}")
            measured = dict.fromkeys(want[0], fault)
        with self._lock:
            if stop.is_set():
                return
            del self._running[want]
            self._landed[want] = measured
        self._on_result()

    def _is_good(self, measured: Measured) -> bool:
        return all(self._scheduler.stamps.unchanged(found.seen.stamps) for found in measured.values())
