"""Jobs on a Dask cluster. Every host times every timed job; each untimed one runs on any host that can."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from importlib.metadata import version
from typing import Any

from distributed import Client, wait
from msgspec import Struct

from bendbook.measure.batch import Outcomes, distinct
from bendbook.measure.host import Machine
from bendbook.measure.outcome import Outcome
from bendbook.measure.workbench import Workbench
from bendbook.plan.jobs import Job
from bendbook.plan.planner import Task
from bendbook.problems import BookError

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 30
POLL_SECONDS = 0.25


class Host(Struct, eq=False):
    name: str
    machine: Machine
    outcomes: Outcomes
    timed: list[Task] = []


class Harvest(Struct):
    hosts: list[Host] = []
    unfinished: list[tuple[Task, str]] = []


def survey(jobs: list[Job]) -> tuple[str, str, Machine, Outcomes]:
    """On a worker: who it is, and which jobs it cannot even begin."""
    with closing(Workbench(None)) as bench:
        obstacles = {job.key: obstacle for job in jobs if (obstacle := bench.obstacle(job))}
        return (
            version("bendbook"),
            os.environ.get("BENDBOOK_HOST") or socket.gethostname(),
            bench.machine,
            obstacles,
        )


def run_job(job: Job) -> Outcome:
    """On a worker: one job, from its sources."""
    with closing(Workbench(None)) as bench:
        return bench.run(job, threading.Event())


def measure_on_cluster(address: str, tasks: Iterable[Task], say: Callable[[str], None]) -> Harvest:
    try:
        client = Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise BookError(f"no Dask scheduler answers at {address} ({error})") from error
    with client:
        return _Dispatcher(client, distinct(tasks), say).run()


class _Dispatcher:
    """Hands out one job at a time to each worker by name, so that Dask never moves a job to another host."""

    def __init__(self, client: Any, tasks: list[Task], say: Callable[[str], None]) -> None:
        self.client, self.tasks, self.say = client, tasks, say
        self.harvest = Harvest()
        self.workers: dict[str, Host] = {}
        self.untimed = [task for task in tasks if not task.job.timed]
        self.busy: dict[str, tuple[Task, Any]] = {}

    def run(self) -> Harvest:
        self._meet_workers()
        while self._hand_out():
            with suppress(TimeoutError):
                wait([future for _, future in self.busy.values()], POLL_SECONDS, "FIRST_COMPLETED")  # type: ignore[no-untyped-call]
            self._collect()
        for host in self.harvest.hosts:
            self.harvest.unfinished += [(task, host.name) for task in host.timed]
        for task in self.untimed:
            untried = [host.name for host in self.harvest.hosts if task.job.key not in host.outcomes]
            self.harvest.unfinished += [(task, name) for name in untried[:1]]
        return self.harvest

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
        jobs = [task.job for task in self.tasks]
        hosts: dict[str, Host] = {}
        for worker, future in [
            (worker, self._submit(worker, survey, jobs)) for worker in sorted(self._alive())
        ]:
            while not future.done() and worker in self._alive():
                time.sleep(POLL_SECONDS / 5)
            try:
                theirs, name, machine, obstacles = future.result(CONNECT_SECONDS)
            except Exception as error:  # whatever the worker raised, or its loss
                self.say(
                    f"Worker {worker} is left out; it must be running, with bendbook installed: {error!r}"
                )
                continue
            if theirs != version("bendbook"):
                self.say(f"Worker {worker} is left out: it has bendbook {theirs}, not {version('bendbook')}.")
                continue
            timed = [task for task in self.tasks if task.job.timed and task.job.key not in obstacles]
            self.workers[worker] = hosts.setdefault(name, Host(name, machine, obstacles, timed))
        if not hosts:
            raise BookError("the cluster has no usable worker; start one with `dask worker ADDRESS`")
        self.harvest.hosts = list(hosts.values())

    def _hand_out(self) -> bool:
        for worker, host in self.workers.items():
            timing = any(
                task.job.timed and self.workers[other] is host for other, (task, _) in self.busy.items()
            )
            task = next((task for task in self.untimed if task.job.key not in host.outcomes), None)
            task = task or (host.timed[0] if host.timed and not timing else None)
            if task and worker not in self.busy:
                (host.timed if task.job.timed else self.untimed).remove(task)
                self.busy[worker] = task, self._submit(worker, run_job, task.job)
                self.say(f"{host.name}: {'timing' if task.job.timed else 'checking'} {task}")
        return bool(self.busy)

    def _collect(self) -> None:
        alive = self._alive()
        for worker, host in list(self.workers.items()):
            task, future = self.busy.get(worker, (None, None))
            outcome = None
            if future and worker in alive and future.done():
                with suppress(Exception):  # the worker died between finishing and handing over
                    outcome = future.result(CONNECT_SECONDS)
                if outcome is None and future.status == "error":
                    outcome = Outcome("failed", reason=f"failed on the worker: {future.exception()!r}")
            if task and outcome:
                del self.busy[worker]
                host.outcomes[task.job.key] = outcome
                if outcome.status == "unavailable" and not task.job.timed:
                    self.untimed.append(task)  # another host may have the device
            elif worker not in alive or (future and future.cancelled()):
                self._lose(worker, host)

    def _lose(self, worker: str, host: Host) -> None:
        del self.workers[worker]
        task, future = self.busy.pop(worker, (None, None))
        self.say(
            f"Lost worker {worker} of {host.name}" + (f", and with it the run of {task}." if task else ".")
        )
        if task and future:
            with suppress(Exception):
                future.cancel()
            (host.timed if task.job.timed else self.untimed).insert(0, task)
