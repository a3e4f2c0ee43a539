"""`bendbook.lock`: the checksums and quotes that an author has accepted."""

import zlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import tomli_w
from msgspec import Struct

from bendbook.model.checksums import Value
from bendbook.model.problems import BookError, Place
from bendbook.model.stored import Key, Lock, Pin
from bendbook.store.files import MAX_STORED_BYTES, has_conflict, read_text
from bendbook.store.migrations import migrate_lock
from bendbook.store.schema import check_format, parse_toml

FORMAT = 1
HEADER = """\
# Written by `bendbook accept` and `bendbook fix`. Commit it. After a conflict, run `bendbook fix`.
# The numbered lines keep apart what two branches add, so that Git can merge it.
"""
SLOTS = 128


class _StoredValue(Struct, omit_defaults=True, forbid_unknown_fields=True):
    checksum: str
    output: list[str] | None = None


class _Stored(Struct, omit_defaults=True, forbid_unknown_fields=True):
    format: int
    checksums: dict[str, _StoredValue] = {}
    stderr: dict[str, _StoredValue] = {}
    outputs: dict[str, dict[str, str]] = {}
    pins: tuple[Pin, ...] = ()


def lock_data(path: Path) -> bytes | None:
    with suppress(OSError):
        return path.read_bytes()
    return None


def read_lock(path: Path) -> Lock:
    if not path.exists():
        return Lock()
    if has_conflict(text := read_text(path, path.name, MAX_STORED_BYTES)):
        place = Place(path.name, text.count("\n", 0, text.index("<<<<<<<")) + 1)
        raise BookError(
            "has merge-conflict marks; run `bendbook fix`, which keeps what both sides accepted", place
        )
    return parse_lock(text, path)


def parse_lock(text: str, path: Path) -> Lock:
    document = parse_toml(text, path.name)
    check_format(document, FORMAT, path.name)
    migrate_lock(document)
    try:
        stored = msgspec.convert(document, _Stored)
    except msgspec.ValidationError as error:
        raise BookError(
            f"is damaged ({error}); restore it from version control", Place(path.name, 1)
        ) from error
    values = {Key("checksums", name): _value(value) for name, value in stored.checksums.items()}
    values |= {Key("stderr", name): _value(value) for name, value in stored.stderr.items()}
    for case, files in stored.outputs.items():
        values |= {Key("outputs", case, file): Value(digest) for file, digest in files.items()}
    return Lock(values, stored.pins)


def encode_lock(lock: Lock) -> bytes:

    slots: list[list[dict[str, Any]]] = [[] for _ in range(SLOTS)]

    def add(owner: str, entry: dict[str, Any]) -> None:
        slots[zlib.crc32(owner.encode()) % SLOTS].append(entry)

    files: dict[str, dict[str, str]] = defaultdict(dict)
    for key, value in sorted(lock.values.items()):
        if key.section == "outputs":
            files[key.name][key.file] = value.checksum
        else:
            lines = None if value.output is None else value.output.split("\n")
            add(key.name.partition("[")[0], {key.section: {key.name: _StoredValue(value.checksum, lines)}})
    for name, digests in files.items():
        add(name.partition("[")[0], {"outputs": {name: digests}})
    # The sort is stable: within a chapter, pins stay in the order of their quotes.
    for pin in sorted(lock.pins, key=lambda pin: (pin.chapter, pin.source)):
        add(pin.chapter, {"pins": [pin]})
    texts = (f"# {number}\n{''.join(map(_entry_text, slot))}" for number, slot in enumerate(slots))
    return f"{HEADER}format = {FORMAT}\n{''.join(texts)}# end\n".encode()


def _entry_text(entry: dict[str, Any]) -> str:
    """A pin's first line is unlike any other, or Git could merge a change into its neighbour."""
    text = tomli_w.dumps(msgspec.to_builtins(entry), indent=2) + "\n"
    for pin in entry.get("pins", ()):
        text = text.replace("\n", f" # {zlib.crc32(msgspec.json.encode(pin)):08x}\n", 1)
    return text


def _value(stored: _StoredValue) -> Value:
    return Value(stored.checksum, None if stored.output is None else "\n".join(stored.output))
