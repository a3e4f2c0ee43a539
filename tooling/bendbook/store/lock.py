"""`bendbook.lock`: the checksums and quotes that an author has accepted."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from bendbook.model.checksums import Value
from bendbook.model.problems import BookError, Place
from bendbook.model.stored import Lock, Pin
from bendbook.store.files import read_merged, save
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
    try:
        stored = msgspec.convert(document, _Stored)
    except msgspec.ValidationError as error:
        raise BookError(
            f"is damaged ({error}); restore it from version control", Place(path.name, 1)
        ) from error
    outputs = {case: tuple(sorted(files.items())) for case, files in stored.outputs.items()}
    return Lock(_values(stored.checksums), stored.pins, _values(stored.stderr), outputs)


def write_lock(path: Path, lock: Lock) -> None:
    import tomli_w

    # The sort is stable: within a chapter, pins stay in the order of their quotes.
    pins = tuple(sorted(lock.pins, key=lambda pin: (pin.source, pin.chapter)))
    outputs = {case: dict(files) for case, files in sorted(lock.outputs.items())}
    stored = _Stored(FORMAT, _stored_values(lock.values), _stored_values(lock.stderr), outputs, pins)
    document: dict[str, Any] = msgspec.to_builtins(stored)
    save(path, (HEADER + tomli_w.dumps(document, indent=2)).encode(), path.name)


def _values(stored: dict[str, _StoredValue]) -> dict[str, Value]:
    return {
        name: Value(value.checksum, None if value.output is None else "\n".join(value.output))
        for name, value in stored.items()
    }


def _stored_values(values: dict[str, Value]) -> dict[str, _StoredValue]:
    return {
        name: _StoredValue(value.checksum, None if value.output is None else value.output.split("\n"))
        for name, value in sorted(values.items())
    }
