"""Long work on stderr: a bar on a terminal, a line for each step in a log, nothing when it is quick."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 1.0


class Progress:
    def __init__(self, total: int) -> None:
        self._total = total
        self._done = 0
        self._start = time.monotonic()
        self._running: list[str] = []
        self._lock = threading.Lock()
        self._shown = False
        self._bar: rich.progress.Progress | None = None
        self._timer = threading.Timer(QUIET_SECONDS, self._appear)

    def __enter__(self) -> Self:
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()
        if self._bar:
            self._bar.stop()

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        with self._lock:
            self._running.append(name)
            self._show([name])
        try:
            yield
        finally:
            with self._lock:
                self._running.remove(name)
                self._done += 1
                self._show([])

    def _appear(self) -> None:
        if sys.stderr.isatty():
            from rich import console, progress

            columns = (progress.BarColumn(20), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
            text = progress.TextColumn("{task.description}", markup=False)
            bar = progress.Progress(*columns, text, console=console.Console(stderr=True), transient=True)
            bar.live.refresh_per_second = 1  # redrawing competes with the program being timed
            bar.add_task("", total=self._total)
            bar.start()
            self._bar = bar
        with self._lock:
            self._shown = True
            self._show(self._running)

    def _show(self, started: list[str]) -> None:
        if self._bar:
            self._bar.update(
                self._bar.task_ids[0], completed=self._done, description=", ".join(self._running)
            )
        elif self._shown:
            for name in started:
                elapsed = time.monotonic() - self._start
                with suppress(BrokenPipeError):
                    print(
                        f"[{self._done}/{self._total}, {elapsed:.0f} s] {name}", file=sys.stderr, flush=True
                    )
