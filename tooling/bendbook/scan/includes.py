"""The include lines of mdBook and of PyMdown Snippets, read as quotes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from bendbook.model.directives import Numbers, Quote, Spelling
from bendbook.model.problems import BookError
from bendbook.model.settings import Settings
from bendbook.scan.markdown import Fence

MDBOOK = re.compile(r"(\\?)\{\{\s*#include\s+([^}]+?)\s*\}\}")
OTHER_MDBOOK = re.compile(r"(?<!\\)\{\{\s*#(rustdoc_include|playground)\s")
_SNIPPET = re.compile(r"""\s*(;*)-+8<-+(?:[ \t]+(["'])(.+)\2)?\s*""")
_SELECTION = re.compile(r"[0-9:,-]*")


class Include(Struct, frozen=True):
    target: str  # `file`, `file:10:20` or `file:anchor`
    offset: int  # of the target, in the chapter
    spelling: Spelling


def fence_parts(fence: Fence, styles: tuple[str, ...]) -> Iterator[str | Include]:
    """The fence's lines, with each include in the place of its line."""
    listing = False  # between two bare `--8<--` lines, each line names a file
    for offset, line in fence.lines:
        snippet = _SNIPPET.fullmatch(line) if "snippets" in styles else None
        if snippet and snippet[1]:
            yield line.replace(";", "", 1)
        elif snippet and not snippet[3]:
            listing = not listing
        elif snippet or (listing and line.strip()):
            target = (snippet[3] if snippet else line).strip()
            if not target.startswith(";"):
                yield Include(target, offset + line.rindex(target), "snippets")
        elif "mdbook" in styles and MDBOOK.search(line):
            yield from _mdbook_line(offset, line)
        else:
            yield line


def _mdbook_line(offset: int, line: str) -> Iterator[str | Include]:
    text, position = "", 0
    for match in MDBOOK.finditer(line):
        text += line[position : match.start()]
        position = match.end()
        if match[1]:
            text += match[0][1:]
            continue
        if text.strip():
            yield text
        text = ""
        yield Include(match[2], offset + match.start(2), "mdbook")
    if (text := text + line[position:]).strip():
        yield text


def as_quote(include: Include, chapter: Path, settings: Settings) -> tuple[Quote, tuple[Numbers, ...]]:
    file, colon, selection = include.target.partition(":")
    if include.spelling == "mdbook":
        path = chapter.parent / file
    else:
        candidates = [folder / file for folder in settings.snippet_dirs or (settings.root,)]
        path = next((candidate for candidate in candidates if os.path.lexists(candidate)), candidates[0])
    source = os.path.relpath(path, settings.code_dir)
    if not selection.strip(":"):
        return Quote(source), ()
    if not _SELECTION.fullmatch(selection):
        return Quote(source, anchor=selection), ()
    if "-" in selection:
        raise BookError(f"`{include.target}`: write a range as `{file}:3:9`, counting from the first line")
    # A lone number is that line to mdBook, and all lines from there on to Snippets.
    rest = "-" if include.spelling == "snippets" else ""
    lines = ",".join(part.replace(":", "-") if ":" in part else part + rest for part in selection.split(","))
    start = include.offset + len(file + colon)
    return Quote(source, lines), (Numbers("lines", start, start + len(selection), include.spelling),)
