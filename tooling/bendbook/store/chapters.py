"""Changing some text of a chapter, and no other byte."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from bendbook.model.directives import Chapter
from bendbook.model.problems import BookError, Place
from bendbook.store.files import decode, read_bytes, save


class Edit(Struct, frozen=True, order=True):
    """Its offsets are in the chapter's text, which has no byte-order mark, and line feeds for line ends."""

    start: int
    end: int
    text: str


def rewrite(path: Path, chapter: Chapter, edits: Iterable[Edit]) -> None:
    """New lines end as the line above them does."""
    data = read_bytes(path, chapter.name)
    if decode(data, chapter.name) != chapter.text:
        raise BookError("was saved while it was being read; run the command again", Place(chapter.name))
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    raw = data.removeprefix(mark).decode()
    line_ends = list(re.finditer(r"\r\n|\r|\n", raw))

    def in_file(offset: int) -> int:
        row = chapter.text.count("\n", 0, offset)
        return (line_ends[row - 1].end() if row else 0) + offset - chapter.text.rfind("\n", 0, offset) - 1

    for edit in sorted(edits, reverse=True):
        above = line_ends[: chapter.text.count("\n", 0, edit.start)]
        text = edit.text.replace("\n", above[-1][0] if above else "\n")
        raw = raw[: in_file(edit.start)] + text + raw[in_file(edit.end) :]
    save(path, mark + raw.encode(), chapter.name)
