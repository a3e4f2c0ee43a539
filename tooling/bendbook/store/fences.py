"""The edits that give a tied fence new lines."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from bendbook.model.directives import Pasted
from bendbook.store.chapters import Edit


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
