"""How long other work kept a run from the cores that it needed. The supervisor calls this around a timed run.

Two things must both be so: the run waited for a core, and something else was using one. A program with more
threads than cores waits without any other work, and other work on a spare core makes nobody wait.
"""

import os
import sys
import time
from typing import NamedTuple

import psutil

TICK_SECONDS = 0.01  # the unit in which the system counts each core's time
SLICE_SECONDS = 0.003  # about what a thread waits for each rival, each time that it is made to give way


class Account(NamedTuple):
    """Running totals for the cores that this process may use."""

    clock: float
    cores: int
    idle: float
    stolen: float  # by the host of a virtual machine
    own: float


class Usage(NamedTuple):
    seconds: float
    cpu: float  # of all its threads and children
    main_cpu: float
    main_waited: float
    preempted: float


def account() -> Account:
    cores = psutil.cpu_times(percpu=True)
    if sys.platform == "linux":
        allowed = os.sched_getaffinity(0)
        cores = [times for number, times in enumerate(cores) if number in allowed] or cores
    idle = sum(times.idle + getattr(times, "iowait", 0) for times in cores)
    stolen = sum(getattr(times, "steal", 0) for times in cores)
    return Account(time.perf_counter(), len(cores), idle, stolen, time.process_time())


def rivals() -> int:
    """How many other threads are running, or ready to run, at this moment."""
    if sys.platform != "linux":
        return 0
    with open("/proc/loadavg") as file:
        return max(0, int(file.read().split()[3].partition("/")[0]) - 1)


def lost_seconds(before: Account, after: Account, usage: Usage, rivals_after: int) -> float:
    stolen = after.stolen - before.stolen
    busy = (after.clock - before.clock) * after.cores - (after.idle - before.idle) - stolen
    others = busy - usage.cpu - (after.own - before.own)
    # The counts are coarse. Their error is held against other work unless some can be seen now.
    error = TICK_SECONDS * after.cores
    others += error if rivals_after else -error

    waited = usage.main_waited
    if usage.main_cpu < 0.9 * usage.cpu:  # the waits of other threads and of children are not kept
        waited += usage.preempted * SLICE_SECONDS * max(1, rivals_after / after.cores)
    cores_used = max(1, usage.cpu / usage.seconds)
    lost = max(0, min(waited, others / cores_used)) + max(0, stolen - error) / cores_used
    return min(lost, usage.seconds)
