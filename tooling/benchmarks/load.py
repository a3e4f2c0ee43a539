"""Bursts of load: three busy processes for each core, which start and stop together at random times.

Usage: load.py COMMAND…, to run a command under them.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import Process

from bendbook.toolchains.machine import this_machine

PROCESSES_A_CORE = 3
SPELL_SECONDS = (0.2, 1.5)  # of load, and of quiet


def _burst(seed: int, start: float, parent: int) -> None:
    chance, until = random.Random(seed), start
    while os.getppid() == parent:
        until += chance.uniform(*SPELL_SECONDS)
        while time.time() < until:
            pass
        until += chance.uniform(*SPELL_SECONDS)
        time.sleep(max(0, until - time.time()))


@contextmanager
def bursts(seed: int = 0) -> Iterator[None]:
    arguments = (seed, time.time(), os.getpid())
    processes = [
        Process(target=_burst, args=arguments) for _ in range(PROCESSES_A_CORE * this_machine().cores)
    ]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.join()


if __name__ == "__main__":
    with bursts():
        code = subprocess.run(sys.argv[1:], check=False).returncode
    sys.exit(code)
