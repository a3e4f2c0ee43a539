"""What lasts from one rebuild to the next under `mkdocs serve`."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from bendbook.model.settings import Settings
from bendbook.model.verdict import Verdict
from bendbook.pipeline import Drafts

POLL_SECONDS = 0.2

Snapshot = dict[str, tuple[int, int, int]]


class Preview:
    """Answers at once with what is known, and writes a file in `stamp_dir` when there is more to show.

    It watches the book's files itself. The server's watcher cannot take a path that does not exist yet,
    such as a first lock, nor leave out the cache when `code_dir` contains it.
    """

    def __init__(self, root: Path) -> None:
        self._stamps = tempfile.TemporaryDirectory(prefix="bendbook-serve-")
        self.stamp_dir = Path(self._stamps.name)
        self._landed = threading.Event()
        self._closed = threading.Event()
        self._drafts = Drafts(root, self._landed.set)
        self._watched: tuple[list[Path], set[Path]] = ([], set())
        self._seen: Snapshot = {}
        self._started = time.monotonic()
        self._rest_until = 0.0

    def verdict(self, settings: Settings, chapters: Iterable[Path], ignore: Iterable[Path]) -> Verdict:
        self._started, self._rest_until = time.monotonic(), float("inf")
        folders = [settings.code_dir, settings.measurements_dir, settings.templates_dir, settings.lock_path]
        self._watched = (folders, {*ignore, settings.root / "site"})
        self._seen = self._snapshot()
        self._landed.clear()
        return self._drafts.verdict(settings, chapters)

    def built(self) -> None:
        """Requests wait during a rebuild, so results that land in a stream get at most half of the time."""
        now = time.monotonic()
        self._rest_until = now + (now - self._started)

    def watch(self, ready: Callable[[], bool]) -> None:
        """`ready` says that the server's watcher has started: a stamp written before then is lost."""
        threading.Thread(target=self._poll, args=(ready,), daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._drafts.close()
        self._stamps.cleanup()

    def _poll(self, ready: Callable[[], bool]) -> None:
        while not self._closed.wait(POLL_SECONDS):
            if ready() and self.take_news():
                with suppress(OSError):
                    (self.stamp_dir / "stamp").write_text(str(time.time_ns()))

    def take_news(self) -> bool:
        """Whether a file has changed, or a result has landed, since this or a verdict was last asked for."""
        snapshot = self._snapshot()
        if snapshot == self._seen and not (self._landed.is_set() and time.monotonic() > self._rest_until):
            return False
        self._seen = snapshot
        self._landed.clear()
        return True

    def _snapshot(self) -> Snapshot:
        roots, ignored = self._watched
        names = [str(root) for root in roots if root.is_file()]
        for root in roots:
            for folder, folders, files in os.walk(root):
                folders[:] = [
                    name for name in folders if name[0] != "." and Path(folder, name) not in ignored
                ]
                names += [f"{folder}/{name}" for name in files if name[0] != "."]
        snapshot = {}
        for name in names:
            with suppress(OSError):
                status = os.stat(name)  # noqa: PTH116 (making a Path costs more than the call)
                snapshot[name] = (status.st_mtime_ns, status.st_size, status.st_ino)
        return snapshot
