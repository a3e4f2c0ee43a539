"""`bendbook.lock`: the checksums and quotes that an author has accepted."""

from pathlib import Path

import msgspec
from msgspec import Struct

from bendbook.model.checksums import Value
from bendbook.model.problems import BookError, Place
from bendbook.model.stored import Key, Lock, Pin
from bendbook.store.files import read_merged
from bendbook.store.migrations import migrate_lock
from bendbook.store.schema import check_format, parse_toml

FORMAT = 1
HEADER = "# Written by `bendbook accept` and `bendbook fix`. Commit it.\n"


class _StoredValue(Struct, omit_defaults=True, forbid_unknown_fields=True):
    checksum: str
    output: list[str] | None = None


class _Stored(Struct, omit_defaults=True, forbid_unknown_fields=True):
    format: int
    checksums: dict[str, _StoredValue] = {}
    stderr: dict[str, _StoredValue] = {}
    outputs: dict[str, dict[str, str]] = {}
    pins: tuple[Pin, ...] = ()


def read_lock(path: Path) -> Lock:
    if not path.exists():
        return Lock()
    document = parse_toml(read_merged(path, path.name), path.name)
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
    import tomli_w

    # The sort is stable: within a chapter, pins stay in the order of their quotes.
    stored = _Stored(FORMAT, pins=tuple(sorted(lock.pins, key=lambda pin: (pin.source, pin.chapter))))
    for key, value in sorted(lock.values.items()):
        if key.section == "outputs":
            stored.outputs.setdefault(key.name, {})[key.file] = value.checksum
        else:
            lines = None if value.output is None else value.output.split("\n")
            getattr(stored, key.section)[key.name] = _StoredValue(value.checksum, lines)
    return (HEADER + tomli_w.dumps(msgspec.to_builtins(stored), indent=2)).encode()


def _value(stored: _StoredValue) -> Value:
    return Value(stored.checksum, None if stored.output is None else "\n".join(stored.output))
