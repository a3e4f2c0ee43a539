"""The machine-wide lock: shared by compiles and untimed runs, held alone by a timed one."""

import fcntl
import math
import os
import re
import shlex
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bendbook.run.process import Cancelled

QUIET_SECONDS = 1.0  # of waiting, before it is mentioned


@contextmanager
def machine_lock(stop: threading.Event, *, alone: bool) -> Iterator[None]:
    with _opened("bendbook-machine.lock") as lock:
        # Whoever waits holds the turnstile, so that a stream of sharers cannot starve a timed run.
        with _opened("bendbook-turnstile.lock") as turnstile:
            _acquire(turnstile, fcntl.LOCK_EX, stop)
            _acquire(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH, stop)
        yield


@contextmanager
def turn_on_the_gpu(stop: threading.Event) -> Iterator[None]:
    """One run at a time, since each may take a large part of the card's memory."""
    with _opened("bendbook-gpu.lock") as lock:
        _acquire(lock, fcntl.LOCK_EX, stop, patience=math.inf)
        yield


def _opened(name: str) -> BinaryIO:
    path = Path(os.environ.get("BENDBOOK_LOCK_DIR", "/tmp"), name)
    with suppress(FileExistsError):  # Linux refuses O_CREAT on another user's file in /tmp
        path.touch(exist_ok=False)
        path.chmod(0o444)
    return os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW), "rb")


def _acquire(file: BinaryIO, mode: int, stop: threading.Event, patience: float = QUIET_SECONDS) -> None:
    pause, patience = 0.001, time.monotonic() + patience
    while not stop.is_set():
        with suppress(BlockingIOError):
            fcntl.flock(file, mode | fcntl.LOCK_NB)
            return
        if time.monotonic() > patience:
            patience = math.inf
            _say_who_holds(file)
        stop.wait(pause)
        pause = min(pause * 2, 0.05)
    raise Cancelled


def _say_who_holds(file: BinaryIO) -> None:
    """Only Linux tells. Another thread of this build that holds the turnstile has said so already."""
    import psutil

    holders = []
    with suppress(OSError):
        held = rf"^\d+: FLOCK +\w+ +\w+ +(\d+) \w+:\w+:{os.fstat(file.fileno()).st_ino} "
        holders = sorted(set(map(int, re.findall(held, Path("/proc/locks").read_text(), re.M))))
    if holders == [os.getpid()]:
        return
    who = ""
    for pid in (pid for pid in holders if pid not in (0, os.getpid())):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            stopped = ", which is suspended" if process.status() == psutil.STATUS_STOPPED else ""
            who += f": process {pid} ({shlex.join(map(os.path.basename, process.cmdline()))[:80]}){stopped}"
    with suppress(OSError):
        print(
            f"Waiting for another build on this machine, so that neither spoils the other's times{who}",
            file=sys.stderr,
            flush=True,
        )
