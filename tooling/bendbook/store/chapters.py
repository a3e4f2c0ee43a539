"""Changing some text of a chapter, and no other byte."""

import codecs
import re
from collections.abc import Iterable

from bendbook.model.checks import Edit


def edited(data: bytes, text: str, edits: Iterable[Edit]) -> bytes:
    """`text` is what `data` reads as. New lines end as the line above them does."""
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    raw = data.removeprefix(mark).decode()
    line_ends = list(re.finditer(r"\r\n|\r|\n", raw))

    def in_file(offset: int) -> int:
        row = text.count("\n", 0, offset)
        return (line_ends[row - 1].end() if row else 0) + offset - text.rfind("\n", 0, offset) - 1

    for edit in sorted(edits, reverse=True):
        above = line_ends[: text.count("\n", 0, edit.start)]
        new = edit.text.replace("\n", above[-1][0] if above else "\n")
        raw = raw[: in_file(edit.start)] + new + raw[in_file(edit.end) :]
    return mark + raw.encode()
