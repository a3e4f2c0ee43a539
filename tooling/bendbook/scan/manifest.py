"""`examples.toml`: one table for each example that needs more than its path."""

import math
import re
from pathlib import Path
from typing import Any, get_args

from msgspec import Struct

from bendbook.model.examples import Table
from bendbook.model.lanes import Lane
from bendbook.model.metrics import Unit
from bendbook.model.problems import BookError, Place
from bendbook.model.schema import FieldError, convert, parse_toml
from bendbook.store.files import read_merged

MAX_SWEEP_POINTS = 256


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
    _check_metrics(values.get("metrics"))
    table = convert(values, Table)
    _check_patterns(table)
    _check_sweep(table)
    for lane in table.lanes or ():
        try:
            Lane.parse(lane)
        except BookError as error:
            raise FieldError("lanes", error.message) from error
    if table.fails and table.expect is not None:
        raise FieldError("expect", "a program that `fails` has no output to `expect`; keep one of the two")
    if table.fails and table.stderr:
        raise FieldError("stderr", "a program that `fails` never runs; put the compiler's words in `fails`")
    return table


def _check_metrics(metrics: object) -> None:
    """msgspec's own words for a wrong unit would not say which ones there are."""
    if not isinstance(metrics, dict):
        return
    for name, metric in metrics.items():
        if isinstance(metric, dict) and (unit := metric.get("unit", "s")) not in get_args(Unit):
            units = ", ".join(f"`{known}`" for known in get_args(Unit))
            raise FieldError(
                "metrics", f"the metric `{name}` has the unknown unit `{unit}`; use one of {units}"
            )


def _check_patterns(table: Table) -> None:
    patterns = [("checksum", table.checksum or "")]
    patterns += [("metrics", metric.pattern) for metric in table.own_metrics.values()]
    for key, pattern in patterns:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise FieldError(key, f"`{pattern}` is not a regular expression: {error}") from error
        if key == "metrics" and groups != 1:
            raise FieldError(key, f"the metric `{pattern}` needs exactly one group, around the number")


def _check_sweep(table: Table) -> None:
    if math.prod(map(len, table.sweep.values())) > MAX_SWEEP_POINTS:
        raise FieldError("sweep", f"the sweep has more than the limit of {MAX_SWEEP_POINTS} points")
    templates = [*map(str, table.args + table.rts), *table.flags, *table.replace.values(), table.stdin]
    for variable, values in table.sweep.items():
        if not any(f"{{{variable}}}" in template for template in templates):
            keys = "`args`, `flags`, `rts`, `replace` and `stdin`"
            raise FieldError("sweep", f"`{{{variable}}}` is swept but appears in none of {keys}")
        if len(set(map(str, values))) < len(values):
            raise FieldError("sweep", f"`{variable}` lists a value twice")
