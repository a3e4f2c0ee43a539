"""Turning what an author typed into checked records."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from bendbook.model.problems import BookError, Place
from bendbook.text.words import suggest

Record = TypeVar("Record", bound=msgspec.Struct)


class FieldError(BookError):
    """A bad key or value. The caller knows which line holds `key`."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def convert(values: Mapping[str, Any], record: type[Record], noun: str = "key") -> Record:
    known = record.__struct_encode_fields__
    for key in values:
        if key not in known:
            raise FieldError(key, f"unknown {noun} `{key}`{suggest(str(key), known)}")
    try:
        return msgspec.convert(values, record)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$.")
        cause = cause.replace("Object missing required field", f"missing {noun}").replace(" | null", "")
        cause = cause[0].lower() + cause[1:]
        key = re.split(r"[.\[`]", path)[0]
        raise FieldError(key, f"`{path}: {cause}" if path else cause) from error


def parse_toml(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        where = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)", str(error))
        lines = text.rstrip("\n").split("\n")
        line = min(int(where[1]), len(lines)) if where and where[1] else len(lines)
        cause = str(error)[: where.start()] if where else str(error)
        hint = _typography_hint(lines[line - 1])
        raise BookError(f"not valid TOML: {cause}{hint}", Place(name, line)) from error
    except RecursionError as error:
        raise BookError("not valid TOML: nested too deeply", Place(name)) from error


def _typography_hint(line: str) -> str:
    if re.search("[\u201c\u201d\u2018\u2019]", line):
        return "; use straight quotation marks"
    return "; the line has a no-break space" if "\xa0" in line else ""


def check_format(document: Any, newest: int, name: str) -> None:
    found = document.get("format") if isinstance(document, dict) else None
    if type(found) is not int or found < 1:
        raise BookError("has no format number; restore it from version control", Place(name, 1))
    if found > newest:
        message = f"has format {found}, which is newer than this bendbook reads ({newest}); upgrade bendbook"
        raise BookError(message, Place(name, 1))
