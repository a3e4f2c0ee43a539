"""The machine-wide lock: shared by compiles and untimed runs, held alone by a timed one."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bendbook.run.process import Cancelled


@contextmanager
def machine_lock(stop: threading.Event, *, alone: bool) -> Iterator[None]:
    with _opened("bendbook-machine.lock") as lock:
        # Whoever waits holds the turnstile, so that a stream of sharers cannot starve a timed run.
        with _opened("bendbook-turnstile.lock") as turnstile:
            _acquire(turnstile, fcntl.LOCK_EX, stop)
            _acquire(lock, fcntl.LOCK_EX if alone else fcntl.LOCK_SH, stop)
        yield


def _opened(name: str) -> BinaryIO:
    path = Path(os.environ.get("BENDBOOK_LOCK_DIR", "/tmp"), name)
    with suppress(FileExistsError):  # Linux refuses O_CREAT on another user's file in /tmp
        path.touch(exist_ok=False)
        path.chmod(0o444)
    return os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW), "rb")


def _acquire(file: BinaryIO, mode: int, stop: threading.Event) -> None:
    pause = 0.001
    while not stop.is_set():
        with suppress(BlockingIOError):
            fcntl.flock(file, mode | fcntl.LOCK_NB)
            return
        stop.wait(pause)
        pause = min(pause * 2, 0.05)
    raise Cancelled
