"""Long work on stderr: one line on a terminal, a line for each step in a log, nothing when it is quick."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

QUIET_SECONDS = 1.0
_ERASE_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, total: int) -> None:
        self._total, self._start = total, time.monotonic()
        self._done: list[str] = []
        self._latest = ""
        self._timer = threading.Timer(QUIET_SECONDS, self._show)
        self._timer.start()

    def close(self) -> None:
        self._timer.cancel()
        self._timer.join()
        if sys.stderr.isatty():
            sys.stderr.write(_ERASE_LINE)

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        self._latest = name
        if not self._timer.is_alive():
            self._show()
        yield
        self._done.append(name)

    def _show(self) -> None:
        line = f"[{len(self._done)}/{self._total}, {time.monotonic() - self._start:.0f} s] {self._latest}"
        width = shutil.get_terminal_size().columns - 1
        with suppress(BrokenPipeError):
            sys.stderr.write(_ERASE_LINE + line[:width] if sys.stderr.isatty() else f"{line}\n")
            sys.stderr.flush()
