"""Files named by the hash of what they depend on. A damaged one is a miss; a failed write is no error."""

import hashlib
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

Entry = TypeVar("Entry")

_SEAL_BYTES = 32

# Entries that a build did not use stay for an undo or another branch: twice as many as it used, and these.
SPARE_ENTRIES = 8
SPARE_BYTES = 64 * 2**20
SPARE_SECONDS = 30 * 24 * 3600

_used: dict[Path, set[str]] = defaultdict(set)  # by this process, in each folder


class Cache(Generic[Entry]):
    def __init__(self, folder: Path, entry: type[Entry]) -> None:
        self._folder = folder
        self._decoder = msgspec.msgpack.Decoder(entry)

    def get(self, key: str) -> Entry | None:
        _used[self._folder].add(key)
        with suppress(OSError, msgspec.MsgspecError):
            data = (self._folder / key).read_bytes()
            if data[:_SEAL_BYTES] == _seal(key, data[_SEAL_BYTES:]):
                return self._decoder.decode(data[_SEAL_BYTES:])
        return None

    def put(self, key: str, entry: Entry) -> None:
        _used[self._folder].add(key)
        data = msgspec.msgpack.encode(entry)
        with suppress(OSError):  # the seal shows up a write that was cut short, or mixed with another
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / key).write_bytes(_seal(key, data) + data)

    def discard(self, key: str) -> None:
        with suppress(OSError):
            (self._folder / key).unlink()


def prune(cache_dir: Path) -> None:
    """After work on a whole book. Of the entries that it did not use, the newest stay."""
    for folder in [folder for folder in _used if folder.parent == cache_dir]:
        used = _used.pop(folder)
        with suppress(OSError):
            spare = {path: path.stat() for path in folder.iterdir() if path.name not in used}
            room, size = SPARE_ENTRIES + 2 * len(used), 0
            for number, path in enumerate(sorted(spare, key=lambda path: -spare[path].st_mtime)):
                size += spare[path].st_size
                if number >= room or size > SPARE_BYTES or time.time() - spare[path].st_mtime > SPARE_SECONDS:
                    path.unlink()


def _seal(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()
