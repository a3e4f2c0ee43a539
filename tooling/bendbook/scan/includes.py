"""The include lines of mdBook and of PyMdown Snippets, read as quotes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from bendbook.directives.quote import Included, Style
from bendbook.model.chapters import Numbers, Spelling
from bendbook.model.problems import BookError
from bendbook.model.settings import Settings
from bendbook.scan.markdown import Fence

MDBOOK = re.compile(r"(\\?)\{\{\s*#(include|rustdoc_include|playground|playpen)\s+([^}]+?)\s*\}\}")
TITLE = re.compile(r"\{\{\s*#title\s[^}]+\}\}")
_SNIPPET = re.compile(r"""(\s*)(;*)-+8<-+(?:[ \t]+(["'])(.+)\3)?\s*""")
_QUOTED = re.compile(r'"((?:\\.|[^"\\])*)"\s*')
_SELECTION = re.compile(r"[0-9:,-]*")
_RANGE = re.compile(r"(?:-?[0-9]{1,9})?(?::(?:-?[0-9]{1,9})?)?")
_STYLES: dict[str, Style] = {"rustdoc_include": "rustdoc", "snippets": "snippets"}


class Include(Struct, frozen=True):
    target: str  # `file`, `file:10:20` or `file:anchor`
    offset: int  # of the target, in the chapter
    command: str  # one of mdBook's, or `snippets`
    indent: str = ""

    @staticmethod
    def of(match: re.Match[str], offset: int = 0) -> "Include":
        return Include(match[3], offset + match.start(3), match[2])

    @property
    def is_playground(self) -> bool:
        return self.command.startswith("play")


class Target(Struct, frozen=True):
    path: Path
    selection: str
    offset: int  # of the selection, in the chapter
    words: list[str]  # those that follow; a playground's are its fence's attributes


def holds_includes(line: str, styles: tuple[str, ...]) -> bool:
    return bool(
        ("snippets" in styles and _SNIPPET.fullmatch(line)) or ("mdbook" in styles and MDBOOK.search(line))
    )


def fence_parts(fence: Fence, styles: tuple[str, ...]) -> Iterator[str | Include]:
    """The fence's text, line ends included, with each include in its place."""
    listing = False  # between two bare `--8<--` lines, each line names a file
    for offset, line in fence.lines:
        snippet = _SNIPPET.fullmatch(line) if "snippets" in styles else None
        if snippet and snippet[2]:
            yield line.replace(";", "", 1)
        elif snippet and not snippet[4]:
            listing = not listing
            continue
        elif snippet or (listing and line.strip()):
            target = (snippet[4] if snippet else line).strip()
            if target.startswith(";"):
                continue
            indent = line[: len(line) - len(line.lstrip())].expandtabs(4)
            yield from (indent, Include(target, offset + line.rindex(target), "snippets", indent))
        elif "mdbook" in styles:
            yield from _mdbook_line(offset, line)
        else:
            yield line
        yield "\n"


def _mdbook_line(offset: int, line: str) -> Iterator[str | Include]:
    position = 0
    for match in MDBOOK.finditer(line):
        yield line[position : match.start()]
        yield match[0][1:] if match[1] else Include.of(match, offset)
        position = match.end()
    yield line[position:]


def target_of(include: Include, chapter: Path, settings: Settings) -> Target:
    text = include.target
    if include.command == "snippets":
        file, _, selection = text.partition(":")
        candidates = [folder / file.strip() for folder in settings.snippet_dirs or (settings.root,)]
        path = next((candidate for candidate in candidates if os.path.lexists(candidate)), candidates[0])
        return Target(path, selection, include.offset + len(file) + 1, [])
    if quoted := _QUOTED.match(text):
        file, end = re.sub(r"\\(.)", r"\1", quoted[1]), quoted.end()
        if ":" in file and not os.path.lexists(chapter.parent / file):  # the selection is inside the marks
            file, end = file.partition(":")[0], text.index(":")
            text = text.replace('"', " ")
    elif text.startswith('"'):
        raise BookError(f"`{text}` lacks its closing quotation mark")
    else:
        file = text.partition(":")[0]
        if os.path.lexists(chapter.parent / file.split(" ")[0]) and not os.path.lexists(
            chapter.parent / file
        ):
            file = file.split(" ")[0]
        end = len(file)
    selection, *words = re.split(r"\s+", text[end:].rstrip())
    if not selection.startswith(":"):
        selection, words = "", [*filter(None, [selection]), *words]
    if selection == ":" or selection.endswith(","):  # spaces inside it, as in `file: name`
        selection, words = text[end:].rstrip(), []
    return Target(chapter.parent / file, selection[1:], include.offset + end + 1, words)


def as_quote(include: Include, target: Target, settings: Settings) -> tuple[Included, tuple[Numbers, ...]]:
    spelling: Spelling = "snippets" if include.command == "snippets" else "mdbook"
    style = _STYLES.get(include.command, "mdbook")
    source, selection = os.path.relpath(target.path, settings.code_dir), target.selection

    def quote(**chosen: str) -> Included:
        return Included(source, style=style, indent=include.indent, selects=":" in include.target, **chosen)

    if not selection.strip(":"):
        return quote(), ()
    if not _SELECTION.fullmatch(selection):
        return quote(anchor=selection.partition(":")[0].strip()), ()
    numbers = (Numbers("lines", target.offset, target.offset + len(selection), spelling),)
    parts = selection.split(",")
    if not all(map(_RANGE.fullmatch, parts)) or ("-" in selection and spelling == "mdbook"):
        raise BookError(
            f"`{include.target}`: write a range as `{target.path.name}:3:9`, counting from the first line"
        )
    if "-" in selection:
        return quote(from_end=selection), numbers
    # A lone number is that line to mdBook, and all lines from there on to Snippets. To both, 0 is 1.
    rest = "-" if spelling == "snippets" else ""
    parts = [re.sub(r"^0+(?=:|$)|^(?=:$)", "1", part) for part in parts]
    return quote(
        lines=",".join(part.replace(":", "-") if ":" in part else part + rest for part in parts)
    ), numbers
