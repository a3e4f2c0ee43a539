"""The files that a table names beside its source: its inputs, its expected output, and what it alters."""

import glob
import os
import posixpath
from collections.abc import Callable

from bendbook.model.examples import Table
from bendbook.model.problems import BookError
from bendbook.scan.code_dir import MAX_FILES, MAX_INPUT_BYTES, CodeDir
from bendbook.store.schema import FieldError
from bendbook.text.plain import normalise

# Cargo looks for this in every folder above a package, and would take a copy for a workspace.
_SOUGHT_ABOVE = "Cargo.toml"


def locate(typed: str, source: str, code: CodeDir) -> str:
    """A path under `code/`, or else beside the source."""
    beside = posixpath.join(posixpath.dirname(source), typed)
    return code.locate(beside if code.has(beside) and not code.has(typed) else typed)


def inputs_of(table: Table, source: str, code: CodeDir) -> dict[str, bytes]:
    """Each input under its own path. One that is listed by name has its bare name too, if no other has."""
    listed, matched = list[str](), list[str]()
    try:
        for typed in table.inputs:
            beside = posixpath.join(posixpath.dirname(source), typed)
            many = (
                [] if code.has(typed) or code.has(beside) else code.matching(typed) or code.matching(beside)
            )
            if many:
                matched += map(code.locate, many)
            elif set(typed) & set("*?") or code.path(typed).is_dir():
                raise BookError(f"`{typed}` matches no file")
            else:
                listed.append(locate(typed, source, code))
        if table.workdir:  # a transcript's own output is no input, or each change to it would be one
            matched += (
                code.locate(name)
                for name in code.matching(glob.escape(workdir_of(table, source, code)) or ".")
                if name != source
            )
        if len(matched) > MAX_FILES:
            raise BookError(f"these are more than the limit of {MAX_FILES} files")
        code.check_total([*listed, *matched])
        found = {name: code.data(name, MAX_INPUT_BYTES) for name in (*listed, *matched)}
    except (BookError, OSError) as error:
        raise FieldError("inputs", str(error)) from error
    bare = {name: posixpath.basename(name) for name in listed}
    taken = {name.split("/")[0] for name in (*found, source)}
    for name, alias in bare.items():
        misleads = alias == _SOUGHT_ABOVE and source.startswith(name.removesuffix(alias))
        if list(bare.values()).count(alias) == 1 and alias not in taken and not misleads:
            found[alias] = found[name]
    return found


def workdir_of(table: Table, source: str, code: CodeDir) -> str:
    """From the source's folder."""
    if table.workdir is None:
        return ""
    folder = code.canonical(posixpath.join(posixpath.dirname(source), table.workdir))
    if folder.startswith(("/", "..")) or not os.path.isdir(code.path(folder)):  # noqa: PTH112 (Path raises for a bad name)
        raise FieldError("workdir", f"there is no folder `{table.workdir}` beside `{source}`")
    return folder


def expected_in(typed: str, source: str, code: CodeDir) -> tuple[str, bytes]:
    """The name of an `expect_file`, and what it holds."""
    try:
        name = locate(typed, source, code)
        data = code.data(name, MAX_INPUT_BYTES)
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            code.text(name)  # raises, naming UTF-16
    except BookError as error:
        raise FieldError("expect_file", str(error)) from error
    return name, data if b"\0" in data else normalise(data)


def altered_texts(table: Table, source: str, code: CodeDir, fill: Callable[[str], str]) -> dict[str, str]:
    """Each file in which `replace` changes something, as it then reads."""
    changes: dict[str, dict[str, str]] = {}
    for key, new in table.replace.items():
        try:
            name, pairs = (source, {key: new}) if isinstance(new, str) else (locate(key, source, code), new)
        except BookError as error:
            raise FieldError("replace", str(error)) from error
        changes.setdefault(name, {}).update({old: fill(text) for old, text in pairs.items()})
    return {name: _replaced(code.text(name), pairs, name) for name, pairs in changes.items()}


def _replaced(text: str, replacements: dict[str, str], name: str) -> str:
    spans = []
    for old, new in replacements.items():
        if (times := text.count(old)) != 1:
            hint = '; for another file, write `{ "FILE" = { "old" = "new" } }`' * (times == 0)
            raise FieldError(
                "replace", f"`{old}` must match exactly once in `{name}`, not {times} times{hint}"
            )
        spans.append((text.index(old), text.index(old) + len(old), new))
    limit = len(text)
    for start, end, new in sorted(spans, reverse=True):
        if end > limit:
            raise FieldError("replace", "two of the texts to replace overlap")
        text, limit = text[:start] + new + text[end:], start
    return text
