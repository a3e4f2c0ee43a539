"""Many jobs: compile and check in parallel, then time each alone."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

from bendbook.measure.outcome import Outcome
from bendbook.measure.progress import Progress
from bendbook.measure.workbench import Workbench
from bendbook.plan.planner import Task

Outcomes = dict[str, Outcome]  # by the job's key


def distinct(tasks: Iterable[Task]) -> list[Task]:
    """One task for each piece of work: the most demanding of those that share it."""
    chosen: dict[str, Task] = {}
    for task in sorted(tasks, key=lambda task: (not task.job.timed, task.job.stand_in)):
        chosen.setdefault(task.job.key, task)
    return list(chosen.values())


def measure(bench: Workbench, tasks: Iterable[Task]) -> Outcomes:
    outcomes: Outcomes = {}
    missing = []
    for task in distinct(tasks):
        if known := bench.known(task.job):
            outcomes[task.job.key] = known
        else:
            missing.append(task)
    return outcomes | run_all(bench, missing)


def run_all(bench: Workbench, tasks: Sequence[Task]) -> Outcomes:
    """Run the tasks, whatever the cache holds."""
    outcomes: Outcomes = {}
    if not tasks:
        return outcomes
    stop = threading.Event()

    def run(task: Task) -> None:
        with progress.step(f"{'timing' if task.job.timed else 'checking'} {task}"):
            outcomes[task.job.key] = bench.run(task.job, stop)

    def compile_only(task: Task) -> None:
        with progress.step(f"compiling {task.case.name}"):
            bench.prepare(task.job, stop)

    timed = [task for task in tasks if task.job.timed]
    programs = {task.job.program.key: task for task in timed}.values()
    # The first lane of every program goes first, so that no thread idles while another compiles for it.
    first_lanes = {task.job.program.key: task for task in reversed(tasks)}
    untimed = [task for task in tasks if not task.job.timed]
    untimed.sort(key=lambda task: first_lanes[task.job.program.key] is not task)
    with Progress(len(programs) + len(tasks)) as progress, ThreadPoolExecutor(bench.machine.cores) as pool:
        try:
            futures = [pool.submit(compile_only, task) for task in programs]
            for future in futures + [pool.submit(run, task) for task in untimed]:
                future.result()
            for task in timed:
                run(task)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return outcomes
