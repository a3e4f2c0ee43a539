"""The machine-wide lock: shared by compiles and untimed runs, held alone by a timed one."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bendbook.run.process import Cancelled


@contextmanager
def machine_lock(stop: threading.Event, *, alone: bool) -> Iterator[None]:
    lock = _open("bendbook-machine.lock")
    try:
        # Whoever waits holds the turnstile, so that a stream of sharers cannot starve a timed run.
        turnstile = _open("bendbook-turnstile.lock")
        try:
            _acquire(turnstile, fcntl.LOCK_EX, stop)
            _acquire(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH, stop)
        finally:
            os.close(turnstile)
        yield
    finally:
        os.close(lock)


def _open(name: str) -> int:
    path = Path(os.environ.get("BENDBOOK_LOCK_DIR", "/tmp"), name)
    with suppress(FileExistsError):  # Linux refuses O_CREAT on another user's file in /tmp
        created = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_EXCL)
        os.fchmod(created, 0o444)
        return created
    return os.open(path, os.O_RDONLY | os.O_NOFOLLOW)


def _acquire(descriptor: int, mode: int, stop: threading.Event) -> None:
    pause = 0.001
    while not stop.is_set():
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
            return
        stop.wait(pause)
        pause = min(pause * 2, 0.05)
    raise Cancelled
