"""Edits to a chapter: new lines for a tied fence, and new numbers for a range."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from bendbook.model.book import Source
from bendbook.model.chapters import Numbers, Pasted
from bendbook.model.checks import Edit
from bendbook.model.ranges import Range, Ranges


def fence_edits(text: str, pasted: Pasted, lines: list[str]) -> Iterator[Edit]:
    """Lines that are right stay as they were typed. The marks grow if a new line would close the fence."""
    starts = [0, *(match.end() for match in re.finditer("\n", text))][pasted.first_line - 2 :]
    opening, closing = starts[0], starts[len(pasted.lines) + 1]
    marks = re.compile(r"([> \t]*)(`+|~+)").match(text, closing)
    assert marks
    old, new = ([line.rstrip() for line in side] for side in (pasted.lines, lines))
    for tag, start, end, first, after in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            written = "".join((marks[1] + line).rstrip() + "\n" for line in new[first:after])
            yield Edit(starts[start + 1], starts[end + 1], written)
    mark = marks[2][0]
    runs = (re.match(rf"[> \t]*({mark}{{3,}})", line) for line in new)
    longest = max((len(run[1]) for run in runs if run), default=0)
    for found in (re.compile(f"{mark}{{3,}}").search(text, at) for at in (opening, closing)):
        if found and len(found[0]) <= longest:
            yield Edit(found.end(), found.end(), mark * (longest + 1 - len(found[0])))


def file_edits(source: Source, lines: list[str]) -> Iterator[Edit]:
    """Lines that are right stay as they were typed."""
    starts, size = [0, *accumulate(len(line) + 1 for line in source.lines)], len(source.text)
    old, new = ([line.rstrip() for line in side] for side in (source.lines, lines))
    for tag, start, end, first, after in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            text = "".join(f"{line}\n" for line in new[first:after])
            yield Edit(
                min(starts[start], size),
                min(starts[end], size),
                f"\n{text}" if starts[start] > size else text,
            )


def respell(typed: str, numbers: Numbers, target: Ranges) -> str:
    """New numbers in the author's own spacing and punctuation."""
    quote = typed[0] if typed[0] in "\"'" else ""
    separator = "-" if numbers.spelling == "directive" else ":"
    parts = zip(typed.strip(quote).split(","), target, strict=True)
    text = ",".join(_respell_part(part, new, separator) for part, new in parts)
    bare_number_became_range = numbers.spelling == "directive" and not quote and not text.isdigit()
    quote = '"' if bare_number_became_range else quote
    return quote + text + quote


def _respell_part(typed: str, new: Range, separator: str) -> str:
    pieces = re.split(r"([0-9]+)", typed)
    if len(pieces) == 5:
        pieces[1], pieces[3] = str(new.first), str(new.last)
    elif pieces[0].strip(" L"):  # open at the start, as in ":9"
        pieces[0], pieces[1] = (str(new.first) if new.first > 1 else "") + pieces[0], str(new.last)
    else:
        pieces[1] = str(new.first) + ("" if new.last in (None, new.first) else f"{separator}{new.last}")
    return "".join(pieces)
