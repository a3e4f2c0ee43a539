"""`examples.toml`: one table for each example that needs more than its path."""

import math
import posixpath
import re
import signal
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from bendbook.model.examples import MANIFEST, RUN_KEYS, Table
from bendbook.model.lanes import Lane
from bendbook.model.problems import BookError, Place
from bendbook.model.units import parse_unit
from bendbook.scan.code_dir import CodeDir
from bendbook.store.files import read_merged
from bendbook.store.schema import FieldError, convert, parse_toml
from bendbook.text.words import suggest

MAX_SWEEP_POINTS = 256

# A table that gives one of these keys does not inherit the ones that it could not stand beside.
_RIVALS: dict[str, tuple[str, ...]] = dict.fromkeys(RUN_KEYS, ("fails",)) | {
    "fails": RUN_KEYS,
    "run": RUN_KEYS,
    "stdin": ("stdin_file",),
    "stdin_file": ("stdin",),
    "expect": ("fails", "expect_file"),
    "expect_file": ("fails", "expect"),
}


# What an example has of the one that it continues, unless it gives its own.
SURROUNDINGS = (
    *("toolchain", "wrap", "flags", "rts", "args", "inputs", "workdir", "stdin", "stdin_file", "env"),
    *("threads", "lanes", "needs", "timeout", "max_memory", "publish"),
)


class Inline(Struct, frozen=True):
    """An example that a chapter holds."""

    keys: dict[str, Any]
    place: Place


class Manifest(Struct, frozen=True):
    name: str
    text: str = ""
    inline: dict[str, Inline] = {}
    tables: dict[str, Table] = {}
    broken: dict[str, BookError] = {}
    sources: dict[str, str] = {}  # of every table that names one, broken or not
    owners: dict[tuple[str, str], str] = {}  # by table and key: the table from which it has the key

    patterns: dict[str, str] = {}  # for each file that a table's `source` matches: that table

    def place(self, table: str, key: str = "") -> Place:
        """The line of a table's key, or else of its header."""
        table = self.owners.get((table, key), self.patterns.get(table, table))
        if table in self.inline:
            return self.inline[table].place
        if table not in self.text:  # most examples have none, and a pattern for each is slow to compile
            return Place(self.name, 1)
        header = re.search(rf"""^[ \t]*\[*\s*["']?{re.escape(table)}["']?\s*[\].=]""", self.text, re.M)
        start = header.start() if header else 0
        pattern = rf"""^[ \t]*(?:\[.*\.)?["']?{re.escape(key)}["']?\s*[=.\]]"""
        found = (
            re.compile(pattern, re.M).search(self.text, start)
            if key and (table, key) in self.owners
            else None
        )
        return Place(self.name, self.text.count("\n", 0, found.start() if found else start) + 1)


def read_manifest(code: CodeDir, inline: dict[str, Inline], main_of: Callable[[str], str]) -> Manifest:
    """With the examples that chapters hold as further tables. `main_of` gives a project's program."""
    path, name = code.path(MANIFEST), code.shown(MANIFEST)
    manifest = Manifest(name, read_merged(path, name) if path.exists() else "", inline)
    written = parse_toml(manifest.text, name)
    for title in inline.keys() & written.keys():
        message = f"{name} also has a table `{title}`; rename one of them"
        manifest.broken[title] = BookError(message, inline[title].place)
    written |= {title: example.keys for title, example in inline.items()}
    titles = [title for title in written if title not in manifest.broken]
    named = {
        own.get("source")
        for own in written.values()
        if isinstance(own, dict) and isinstance(own.get("source"), str)
    }
    for title in titles:
        try:
            values = _with_inherited(manifest, written, [title])
            if files := _matches(values.get("source"), code):
                for file in (file for file in files if file not in named and file not in written):
                    written[file], manifest.patterns[file] = {"source": file, "extends": title}, title
                    titles.append(file)
                continue
            if isinstance(source := values.get("source"), str):
                values["source"] = manifest.sources[title] = main_of(source)
            manifest.tables[title] = _table(title, values)
        except FieldError as error:
            manifest.broken[title] = BookError(f"[{title}]: {error}", manifest.place(title, error.key))
    return manifest


def _matches(source: object, code: CodeDir) -> list[str]:
    """A table whose `source` is a pattern stands for one for each file that has none of its own."""
    if not isinstance(source, str) or "*" not in source or code.has(source):
        return []
    try:
        if files := code.matching(source):
            return files
    except BookError as error:
        raise FieldError("source", error.message) from error
    raise FieldError("source", f"`{source}` matches no file")


def _with_inherited(manifest: Manifest, written: dict[str, Any], heirs: list[str]) -> dict[str, Any]:
    """The keys of the last of `heirs`, on top of those of the table that it extends."""
    title = heirs[-1]
    if not isinstance(own := written[title], dict):
        raise FieldError("", f"`{title}` must be a table, with a `[name]` line above its keys")
    manifest.owners.update({(title, key): title for key in own})
    if not isinstance(base := own.get("extends"), str):
        return dict(own)
    if base not in written:
        raise FieldError("extends", f"there is no table `{base}` to extend{suggest(base, written)}")
    if base in heirs:
        raise FieldError("extends", f"`extends` goes in a circle: {' → '.join([*heirs, base])}")
    inherited = _with_inherited(manifest, written, [*heirs, base])
    for key in own:
        inherited = {other: value for other, value in inherited.items() if other not in _RIVALS.get(key, ())}
    manifest.owners.update(
        {(title, key): manifest.owners[base, key] for key in inherited.keys() - own.keys()}
    )
    return inherited | own


def _table(title: str, values: dict[str, Any]) -> Table:
    if values and all(isinstance(value, dict) and "source" in value for value in values.values()):
        raise FieldError("", f'a name with a dot needs quotation marks: ["{title}.{next(iter(values))}"]')
    table = convert(values, Table)
    _check_units(table)
    _check_patterns(table)
    _check_sweep(table)
    _check_running(table)
    for lane in table.lanes or ():
        try:
            Lane.parse(lane)
        except BookError as error:
            raise FieldError("lanes", error.message) from error
    if table.fails and table.stderr:
        raise FieldError("stderr", "a program that `fails` never runs; put the compiler's words in `fails`")
    for key in table.given(RUN_KEYS) if table.fails else ():
        raise FieldError(key, f"a program that `fails` has no output and no `{key}`; keep one of the two")
    if table.expect is not None and table.expect_file:
        raise FieldError("expect_file", "`expect` and `expect_file` say the same thing; keep one of the two")
    for name in table.outputs:
        if name != posixpath.normpath(name) or name.startswith(("/", "../")) or set(name) & set("*?\\\0"):
            raise FieldError("outputs", f"`{name}` is not the plain name of a file in the run's own folder")
    return table


def _check_running(table: Table) -> None:
    if isinstance(table.exit, str) and table.exit not in signal.Signals.__members__:
        known = suggest(f"SIG{table.exit.upper().removeprefix('SIG')}", signal.Signals.__members__)
        raise FieldError("exit", f'`exit` is a number, or the name of a signal such as "SIGABRT"{known}')
    for key in () if table.run else table.given(RUN_KEYS):
        raise FieldError(key, f"a program with `run = false` has no `{key}`; keep one of the two")
    if table.stdin and table.stdin_file:
        raise FieldError("stdin_file", "`stdin` and `stdin_file` say the same thing; keep one of the two")
    if table.varies and (not table.outputs or isinstance(table.outputs, dict)):
        raise FieldError(
            "varies", "`varies` is for a list of `outputs`; for what a program prints, use `filters`"
        )
    for name, value in table.env.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or "\0" in str(value):
            raise FieldError("env", f"`{name}` cannot name a variable")
    for pattern, new in table.filters.items():
        if re.search("[\0-\b]", pattern + new):
            raise FieldError(
                "filters",
                "a filter holds a control character; between double quotation marks, "
                "write `\\\\b` and `\\\\1`",
            )
        try:
            matches_nothing = re.sub(pattern, new, "") != "" or re.fullmatch(pattern, "")
        except (re.error, IndexError) as error:
            raise FieldError("filters", f"`{pattern}` with `{new}` is no replacement: {error}") from error
        if matches_nothing:
            raise FieldError(
                "filters", f"`{pattern}` matches an empty text, and so everywhere; use `+` for `*`"
            )


def _check_units(table: Table) -> None:
    for name, metric in table.own_metrics.items():
        try:
            parse_unit(metric.unit or "s")
        except BookError as error:
            raise FieldError("metrics", f"the metric `{name}`: {error}") from error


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
    texts = [
        text for new in table.replace.values() for text in ([new] if isinstance(new, str) else new.values())
    ]
    templates = [*map(str, table.args + table.rts), *table.flags, *texts, table.stdin, table.stdin_file or ""]
    templates += map(str, table.env.values())
    for variable, values in table.sweep.items():
        if not any(f"{{{variable}}}" in template for template in templates):
            keys = "`args`, `flags`, `rts`, `replace`, `env`, `stdin` and `stdin_file`"
            raise FieldError("sweep", f"`{{{variable}}}` is swept but appears in none of {keys}")
        if len(set(map(str, values))) < len(values):
            raise FieldError("sweep", f"`{variable}` lists a value twice")
