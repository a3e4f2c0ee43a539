"""Stamps of the files that a result depends on. Size and times only spare a reading: contents decide."""

import hashlib
import threading
import time
from collections.abc import Mapping
from pathlib import Path

from bendbook.run.looks import FILE, UNKNOWN, look
from bendbook.store.cache import Cache

SETTLED_NS = 2 * 10**9  # a file that is younger may change again, and keep its times
MOST_REMEMBERED = 10_000


class Stamps:
    def __init__(self, cache_dir: Path | None) -> None:
        self._cache = Cache(cache_dir / "stamps", dict[str, str]) if cache_dir else None
        self._by_look = (self._cache and self._cache.get("files")) or {}
        self._remembered = len(self._by_look)
        self._now: dict[str, str] = {}
        self._reading = threading.Lock()

    def close(self) -> None:
        if self._cache and len(self._by_look) > self._remembered:
            looks = list(self._by_look)[-MOST_REMEMBERED:]
            self._cache.put("files", {seen: self._by_look[seen] for seen in looks})

    def look_afresh(self) -> None:
        self._now = {}

    def of(self, looks: Mapping[str, str]) -> dict[str, str]:
        """For what the watcher saw. A path that is not text cannot be stored, so it is not known."""
        with self._reading:  # so that two builds do not both read their compiler
            stamps = {path: self._stamp(path, seen) for path, seen in looks.items() if path.isprintable()}
        return stamps if len(stamps) == len(looks) else stamps | {"": UNKNOWN}

    def unchanged(self, stamps: Mapping[str, str]) -> bool:
        """As far as is known. Each path is looked at once, however many results depend on it."""
        now = self._now
        for path, stamp in stamps.items():
            if stamp != UNKNOWN and stamp != (
                now.get(path) or now.setdefault(path, self._stamp(path, look(path)))
            ):
                return False
        return True

    def _stamp(self, path: str, seen: str) -> str:
        if not seen.startswith(FILE):
            return seen
        if stamp := self._by_look.get(seen):
            return stamp
        _, changed_at, _, _, mode_and_link = seen.split(" ", 4)
        is_settled = time.time_ns() - int(changed_at) > SETTLED_NS
        try:
            with Path(path).open("rb") as file:
                stamp = f"{hashlib.file_digest(file, 'sha256').hexdigest()[:20]} {mode_and_link}"
        except OSError:
            stamp = seen
        if look(path) != seen:
            return UNKNOWN
        if is_settled:
            self._by_look[seen] = stamp
        return stamp
