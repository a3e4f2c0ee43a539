"""Files named by the hash of what they depend on. A damaged one is a miss; a failed write is no error."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

Entry = TypeVar("Entry")

_SEAL_BYTES = 32


class Cache(Generic[Entry]):
    def __init__(self, folder: Path, entry: type[Entry]) -> None:
        self._folder = folder
        self._decoder = msgspec.msgpack.Decoder(entry)

    def get(self, key: str) -> Entry | None:
        with suppress(OSError, msgspec.MsgspecError):
            data = (self._folder / key).read_bytes()
            if data[:_SEAL_BYTES] == _seal(key, data[_SEAL_BYTES:]):
                return self._decoder.decode(data[_SEAL_BYTES:])
        return None

    def put(self, key: str, entry: Entry) -> None:
        data = msgspec.msgpack.encode(entry)
        with suppress(OSError):  # the seal shows up a write that was cut short, or mixed with another
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / key).write_bytes(_seal(key, data) + data)

    def discard(self, key: str) -> None:
        with suppress(OSError):
            (self._folder / key).unlink()


def _seal(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()
