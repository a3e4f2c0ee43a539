"""Measuring while an author writes: nothing waits for a job, and an edit cancels the jobs it outdates.

What was edited last goes first. Each timed sitting gives a draft, and one with a claim is then taken in full.
"""

import math
import threading
import time
from collections.abc import Callable, Sequence
from enum import IntEnum
from pathlib import Path

from msgspec import Struct

from bendbook.model.figures import Bounds
from bendbook.model.jobs import Comparison, Job
from bendbook.model.measurements import Ending, Measured, Measurement
from bendbook.run.process import Cancelled
from bendbook.run.scheduler import Scheduler
from bendbook.timing.sittings import Sitting

PATIENCE_SECONDS = 4.0  # after which a task no longer keeps others waiting, since it may hang
MOST_OVERDUE = 4  # of one kind, beyond which only the latest edit's tasks start


class Kind(IntEnum):
    CHECK = 0
    DRAFT = 1
    FULL = 2


Want = tuple[Kind, frozenset[str], frozenset[str], frozenset[Bounds]]  # with the keys of its jobs and floors


class _Task(Struct):
    sitting: Sitting
    edit: int  # the number of the rebuild that first wanted it
    stop: threading.Event
    started: float | None = None


class Background:
    def __init__(self, root: Path, on_result: Callable[[], None]) -> None:
        self._scheduler = Scheduler(root, preview=True)
        self.machine = self._scheduler.machine
        self._on_result = on_result
        self._changed = threading.Condition()
        self._tasks: dict[Want, _Task] = {}
        self._landed: dict[Want, Measured] = {}  # failures too, which the cache does not keep
        self._edits, self._is_closed = 0, False
        self._threads = [threading.Thread(target=self._dispatch, daemon=True)]
        self._threads[0].start()

    def measure(self, jobs: Sequence[Job], comparisons: Sequence[Comparison]) -> Measured:
        """What is known now. The rest is started, and whatever else is still running is cancelled."""
        with self._changed:
            self._scheduler.stamps.look_afresh()
            self._scheduler.executor.forget(keep={job.program.key for job in jobs})
            known, missing = self._scheduler.survey(jobs, comparisons, draft=True)
            sittings = {self._want(Kind.DRAFT if each.timed else Kind.CHECK, each): each for each in missing}
            if any(comparison.bounds for comparison in comparisons):
                _, unsure = self._scheduler.survey(jobs, comparisons)
                sittings |= {want: each for each in unsure if (want := self._want(Kind.FULL, each))[3]}
            for want in self._tasks.keys() - sittings.keys():
                self._tasks.pop(want).stop.set()
            self._landed = {
                want: found
                for want, found in self._landed.items()
                if want in sittings and self._is_good(found)
            }
            new = [want for want in sittings if want not in self._landed and want not in self._tasks]
            self._edits += bool(new)
            self._tasks |= {want: _Task(sittings[want], self._edits, threading.Event()) for want in new}
            for want in sorted(self._landed, key=lambda want: want[0]):
                known |= self._landed[want]
            self._changed.notify()
        return known

    def running(self) -> list[str]:
        with self._changed:
            self._start_some()
            return [str(task.sitting) for task in self._tasks.values() if task.started]

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            for task in self._tasks.values():
                task.stop.set()
            self._changed.notify()
        for thread in self._threads:
            thread.join()
        self._scheduler.close()

    def _dispatch(self) -> None:
        with self._changed:
            while not self._is_closed:
                self._start_some()
                self._changed.wait(0.25 if self._tasks else None)

    def _start_some(self) -> None:
        self._threads[1:] = [thread for thread in self._threads[1:] if thread.is_alive()]
        for want, task in sorted(
            self._tasks.items(), key=lambda pair: (pair[0][0] is Kind.FULL, -pair[1].edit)
        ):
            if task.started is None and self._may_start(want, task) and not self._is_closed:
                task.started = time.monotonic()
                self._threads.append(threading.Thread(target=self._run, args=(want, task)))
                self._threads[-1].start()

    def _may_start(self, want: Want, task: _Task) -> bool:
        kind, since = want[0], time.monotonic() - PATIENCE_SECONDS
        if kind is Kind.FULL:  # it wants a quiet machine, and its own draft first
            others = ((other, own) for other, own in self._tasks.items() if own is not task)
            return not any(
                own.started
                if other[0] is Kind.FULL
                else other[1] == want[1] or (own.started or math.inf) > since
                for other, own in others
            )
        running = [own for other, own in self._tasks.items() if other[0] is kind and own.started]
        rivals = [own for own in running if own.edit >= task.edit]
        young = sum(own.started > since for own in rivals if own.started)
        return (
            young < (1 if kind is Kind.DRAFT else max(2, self.machine.cores))
            and len(rivals) - young < MOST_OVERDUE
        )

    def _want(self, kind: Kind, sitting: Sitting) -> Want:
        jobs, floors = (
            frozenset(job.key(self.machine.cores) for job in each)
            for each in (sitting.jobs, sitting.floors.values())
        )
        return (
            kind,
            jobs,
            floors,
            frozenset(each.bounds for each in sitting.comparisons if each.bounds and kind is Kind.FULL),
        )

    def _run(self, want: Want, task: _Task) -> None:
        try:
            measured = self._scheduler.run(task.sitting, task.stop, draft=want[0] is Kind.DRAFT)
        except Cancelled:
            return
        except Exception as error:  # the page must not say "measuring" for ever
            fault = Measurement(Ending.FAILED, reason=f"met a fault in bendbook: {error!r}")
            measured = dict.fromkeys(want[1], fault)
        with self._changed:
            if task.stop.is_set():
                return
            del self._tasks[want]
            self._landed[want] = measured
            if any(found.ending is Ending.FAILED for found in measured.values()):  # no more rounds would help
                for full in [other for other in self._tasks if other[0] is Kind.FULL and other[1] == want[1]]:
                    self._tasks.pop(full).stop.set()
                    self._landed[full] = measured
            self._changed.notify()
        self._on_result()

    def _is_good(self, measured: Measured) -> bool:
        return all(self._scheduler.stamps.unchanged(found.seen.stamps) for found in measured.values())
