"""Jobs on a Dask cluster. Every host times every comparison, whole; untimed jobs are shared out."""

import os
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from importlib.metadata import version
from typing import Any

from click import echo
from distributed import Client, wait
from msgspec import Struct

from bendbook.model.jobs import Comparison, Job
from bendbook.model.measurements import Ending, Machine, Measured, Measurement
from bendbook.model.problems import BookError
from bendbook.run.scheduler import Scheduler
from bendbook.timing.sittings import Sitting, arrange

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 30
POLL_SECONDS = 0.25
ANY_CORES = 10_000  # more than any lane names, so that `cpu` is taken for no `cpu:N`


class Host(Struct, eq=False):
    name: str
    machine: Machine
    measured: Measured
    timed: list[Sitting]  # still to run

    def has(self, job: Job) -> bool:
        return job.key(self.machine.cores) in self.measured


Harvest = tuple[list[Host], list[tuple[Job, str]]]  # and each job that was lost, with the host that lost it


def survey(jobs: Sequence[Job]) -> tuple[str, str, Machine, Measured]:
    """On a worker: who it is, and which jobs it cannot even begin."""
    with closing(Scheduler(None)) as scheduler:
        obstacles, _ = scheduler.survey(jobs, [])
    name = os.environ.get("BENDBOOK_HOST") or socket.gethostname()
    return version("bendbook"), name, scheduler.machine, obstacles


def run_sitting(sitting: Sitting) -> Measured:
    """On a worker: one sitting, from its sources."""
    with closing(Scheduler(None)) as scheduler:
        return scheduler.run(sitting, threading.Event())


def measure_on_cluster(address: str, jobs: Sequence[Job], comparisons: Sequence[Comparison]) -> Harvest:
    try:
        client = Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise BookError(f"no Dask scheduler answers at {address} ({error})") from error
    with client:
        return _Dispatcher(client, jobs, comparisons).run()


class _Dispatcher:
    """Hands out one sitting at a time to each worker by name, so that Dask moves none to another host."""

    def __init__(self, client: Any, jobs: Sequence[Job], comparisons: Sequence[Comparison]) -> None:
        self.client, self.jobs, self.comparisons = client, jobs, comparisons
        self.hosts: dict[str, Host] = {}
        self.workers: dict[str, Host] = {}
        self.untimed = [sitting for sitting in arrange(jobs, comparisons, ANY_CORES) if not sitting.timed]
        self.busy: dict[str, tuple[Sitting, Any]] = {}

    def run(self) -> Harvest:
        self._meet_workers()
        while self._hand_out():
            with suppress(TimeoutError):
                wait([future for _, future in self.busy.values()], POLL_SECONDS, "FIRST_COMPLETED")  # type: ignore[no-untyped-call]
            self._collect()
        hosts = list(self.hosts.values())
        lost = [(job, host.name) for host in hosts for sitting in host.timed for job in sitting.jobs]
        for (job,) in (sitting.jobs for sitting in self.untimed):
            lost += [(job, host.name) for host in hosts if not host.has(job)][:1]
        return hosts, lost

    def _alive(self) -> set[str]:
        try:
            return set(self.client.nthreads()) if self.client.status == "running" else set()
        except Exception:  # Dask reports a lost scheduler in many ways; what has been measured is still good
            return set()

    def _submit(self, worker: str, function: Callable[[Any], object], argument: object) -> Any:
        return self.client.submit(function, argument, workers=[worker], allow_other_workers=False, pure=False)

    def _meet_workers(self) -> None:
        deadline = time.monotonic() + FIRST_WORKER_SECONDS
        while not self._alive() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        surveys = {worker: self._submit(worker, survey, self.jobs) for worker in sorted(self._alive())}
        for worker, future in surveys.items():
            while not future.done() and worker in self._alive():
                time.sleep(POLL_SECONDS / 5)
            try:
                theirs, name, machine, obstacles = future.result(CONNECT_SECONDS)
            except Exception as error:  # whatever the worker raised, or its loss
                echo(f"Worker {worker} is left out; it must be running, with bendbook installed: {error!r}")
                continue
            if theirs != version("bendbook"):
                echo(f"Worker {worker} is left out: it has bendbook {theirs}, not {version('bendbook')}.")
                continue
            possible = [job for job in self.jobs if job.key(machine.cores) not in obstacles]
            timed = [
                sitting for sitting in arrange(possible, self.comparisons, machine.cores) if sitting.timed
            ]
            self.workers[worker] = self.hosts.setdefault(name, Host(name, machine, obstacles, timed))
        if not self.hosts:
            raise BookError("the cluster has no usable worker; start one with `dask worker ADDRESS`")

    def _hand_out(self) -> bool:
        for worker, host in self.workers.items():
            if worker not in self.busy and (sitting := self._next_for(host)):
                self._queue_of(sitting, host).remove(sitting)
                self.busy[worker] = sitting, self._submit(worker, run_sitting, sitting)
                echo(f"{host.name}: {'timing' if sitting.timed else 'checking'} {sitting}")
        return bool(self.busy)

    def _next_for(self, host: Host) -> Sitting | None:
        for sitting in self.untimed:
            if not host.has(sitting.jobs[0]):
                return sitting
        own = [sitting for worker, (sitting, _) in self.busy.items() if self.workers[worker] is host]
        return host.timed[0] if host.timed and not any(sitting.timed for sitting in own) else None

    def _queue_of(self, sitting: Sitting, host: Host) -> list[Sitting]:
        return host.timed if sitting.timed else self.untimed

    def _collect(self) -> None:
        alive = self._alive()
        for worker, host in list(self.workers.items()):
            sitting, future = self.busy.get(worker, (None, None))
            measured = None
            if sitting and future and worker in alive and future.done():
                measured = _result_of(future, sitting, host)
            if sitting and measured:
                del self.busy[worker]
                self._keep(measured, sitting, host)
            elif worker not in alive or (future and future.cancelled()):
                self._lose(worker, host)

    def _keep(self, measured: Measured, sitting: Sitting, host: Host) -> None:
        if sitting.timed:
            host.measured |= measured
            return
        host.measured = measured | host.measured  # `cpu:N` may have been timed there as `cpu`
        if any(measurement.ending is Ending.UNAVAILABLE for measurement in measured.values()):
            self.untimed.append(sitting)  # another host may have the device

    def _lose(self, worker: str, host: Host) -> None:
        del self.workers[worker]
        sitting, future = self.busy.pop(worker, (None, None))
        also = f", and with it the run of {sitting}" if sitting else ""
        echo(f"Lost worker {worker} of {host.name}{also}.")
        if sitting and future:
            with suppress(Exception):
                future.cancel()
            self._queue_of(sitting, host).insert(0, sitting)


def _result_of(future: Any, sitting: Sitting, host: Host) -> Measured | None:
    with suppress(Exception):  # the worker died between finishing and handing over
        measured: Measured = future.result(CONNECT_SECONDS)
        return measured
    if future.status != "error":
        return None
    fault = Measurement(Ending.FAILED, reason=f"failed on the worker: {future.exception()!r}")
    return {job.key(host.machine.cores): fault for job in sitting.jobs}
