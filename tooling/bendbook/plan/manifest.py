"""`examples.toml`: one table for each example that needs more than its path."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from bendbook import lanes
from bendbook.problems import BookError, Place
from bendbook.scan.directives import Scalar
from bendbook.schema import FieldError, convert, parse_toml, read_merged
from bendbook.settings import Mebibytes, Seconds, Words

MANIFEST = "examples.toml"
MAX_SWEEP_POINTS = 256

Filled = Annotated[str, Meta(pattern=r"\S")]
Threads = Annotated[int, Meta(ge=1, le=9999)] | Literal["all"]


class Table(Struct, frozen=True, omit_defaults=True):
    """`docs/manifest.md` describes each key."""

    source: str
    expect: str | int | dict[str, str | int] | None = None
    threads: Annotated[tuple[Threads, ...], Meta(min_length=1)] | None = None
    lanes: Words | None = None
    floor: str | None = None
    replace: dict[str, str] = {}
    sweep: dict[str, Annotated[tuple[Scalar, ...], Meta(min_length=1)]] = {}
    args: tuple[Scalar, ...] = ()
    flags: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    stdin: str = ""
    checksum: Filled | None = None
    tolerance: Annotated[float, Meta(gt=0, lt=1)] | None = None
    metrics: dict[str, Filled] = {}
    fails: Filled | None = None
    needs: Literal["upstream"] | None = None
    skip: Filled | None = None
    timeout: Seconds | None = None
    max_memory: Mebibytes | None = None
    runs: Annotated[int, Meta(ge=1, le=10_000)] | None = None


class Manifest(Struct, frozen=True):
    name: str
    text: str = ""
    tables: dict[str, Table] = {}
    broken: dict[str, BookError] = {}
    sources: dict[str, str] = {}  # of every table that names one, broken or not

    def place(self, table: str, key: str = "") -> Place:
        """The line of a table's key, or else of its header."""
        header = re.search(rf"""^[ \t]*\[*\s*["']?{re.escape(table)}["']?\s*[\].=]""", self.text, re.M)
        start = header.start() if header else 0
        pattern = rf"""^[ \t]*(?:\[.*\.)?["']?{re.escape(key)}["']?\s*[=.\]]"""
        found = re.compile(pattern, re.M).search(self.text, start) if key else None
        return Place(self.name, self.text.count("\n", 0, found.start() if found else start) + 1)


def read_manifest(path: Path, name: str) -> Manifest:
    if not path.exists():
        return Manifest(name)
    manifest = Manifest(name, read_merged(path, name))
    for title, values in parse_toml(manifest.text, name).items():
        if isinstance(values, dict) and isinstance(values.get("source"), str):
            manifest.sources[title] = values["source"]
        try:
            manifest.tables[title] = _table(title, values)
        except FieldError as error:
            manifest.broken[title] = BookError(f"[{title}]: {error}", manifest.place(title, error.key))
    return manifest


def _table(title: str, values: Any) -> Table:
    if not isinstance(values, dict):
        raise FieldError("", f"`{title}` must be a table, with a `[name]` line above its keys")
    if values and all(isinstance(value, dict) and "source" in value for value in values.values()):
        raise FieldError("", f'a name with a dot needs quotation marks: ["{title}.{next(iter(values))}"]')
    table = convert(values, Table)
    _check_patterns(table)
    _check_sweep(table)
    for lane in table.lanes or ():
        try:
            lanes.validate(lane)
        except BookError as error:
            raise FieldError("lanes", error.message) from error
    if table.fails and table.expect is not None:
        raise FieldError("expect", "a program that `fails` has no output to `expect`; keep one of the two")
    return table


def _check_patterns(table: Table) -> None:
    patterns = [("checksum", table.checksum or ""), *(("metrics", text) for text in table.metrics.values())]
    for key, pattern in patterns:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise FieldError(key, f"`{pattern}` is not a regular expression: {error}") from error
        if key == "metrics" and groups != 1:
            raise FieldError(key, f"the metric `{pattern}` needs exactly one group, around the seconds")


def _check_sweep(table: Table) -> None:
    if math.prod(map(len, table.sweep.values())) > MAX_SWEEP_POINTS:
        raise FieldError("sweep", f"the sweep has more than the limit of {MAX_SWEEP_POINTS} points")
    templates = [*map(str, table.args), *table.flags, *table.replace.values(), table.stdin]
    for variable, values in table.sweep.items():
        if not any(f"{{{variable}}}" in template for template in templates):
            message = (
                f"`{{{variable}}}` is swept but appears in none of `args`, `flags`, `replace` and `stdin`"
            )
            raise FieldError("sweep", message)
        if len(set(map(str, values))) < len(values):
            raise FieldError("sweep", f"`{variable}` lists a value twice")
