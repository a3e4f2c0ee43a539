"""The extent of a directive and of a fence. Whether either stands in prose is for `prose.py` to say."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from msgspec import Struct

from bendbook.model.problems import Place

_OPENING = re.compile(r"([> \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})(.*)")
_IN_EXPRESSION = re.compile(r"""[{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\n[ \t]*\n""")
_LANDMARK = re.compile(
    r"""\\.|(?P<braces>\{\{)|^[> \t]*-+(?P<scissors>8<)-+(?=[ \t]*$|[ \t]+["'])"""
    r"|<!--\s*(?i:bendbook)\s*(?::\s*(?=example|output|quote|\w+\s*\()|\s(?=\w+\())(?P<tie>)",
    re.M,
)
_END_OF_COMMENT = re.compile(r"-->|\n[> \t]*(?:\n|```|~~~)")
_STRUCTURE = re.compile(r"[`<>\n]")


class Text:
    """A chapter, and the lines of offsets in it."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self._line_ends = [match.end() for match in re.finditer("\n", text)]

    def place(self, offset: int) -> Place:
        return Place(self.name, bisect_right(self._line_ends, offset) + 1)

    def line_at(self, offset: int) -> str:
        return self.text[self.text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]


class Fence(Struct, frozen=True):
    """A fenced block, from its opening marks to the end of its closing ones."""

    start: int
    end: int
    marks: str
    info: str
    lines: tuple[tuple[int, str], ...]  # offset and text, less the fence's own indentation


class Braces(Struct, frozen=True):
    """`{{ … }}`. One that is never closed covers its opening braces alone."""

    start: int
    end: int
    closed: bool
    probe: range  # what can be taken out without changing how the text around it is read


class Scissors(Struct, frozen=True):
    """The `8<` of a Snippets line."""

    start: int
    probe: range


class Tie(Struct, frozen=True):
    """`<!-- bendbook: … -->`. One that is never closed has no `call`."""

    start: int
    end: int
    call: range | None
    probe: range


Landmark = Braces | Scissors | Tie


def landmarks(text: str, start: int) -> Iterator[Landmark]:
    """Every `{{` that is not escaped, every Snippets line and every comment of ours, in prose or not."""
    while mark := _LANDMARK.search(text, start):
        start = mark.end()
        if mark["scissors"]:
            yield Scissors(mark.start("scissors"), range(*mark.span("scissors")))
        elif mark["tie"] is not None:
            closing = _END_OF_COMMENT.search(text, start)
            call = range(start, closing.start()) if closing and closing[0] == "-->" else None
            start = call.stop + 3 if call else start
            yield Tie(mark.start(), start, call, range(mark.start(), start))
        elif mark["braces"]:
            end = _end_of_braces(text, mark.end())
            if end and not _STRUCTURE.search(text, mark.start(), end):
                start = end
            yield Braces(mark.start(), end or mark.end(), end is not None, range(mark.start(), start))


def fences(text: str, start: int) -> Iterator[Fence]:
    """As SuperFences finds them."""
    lines = text[start:].split("\n")
    offsets = [start]
    for line in lines:
        offsets.append(offsets[-1] + len(line) + 1)
    index = 0
    while index < len(lines):
        opening, index = _OPENING.match(lines[index]), index + 1
        if opening and (last := _closing_line(lines, index, opening)) is not None:
            body = (_less_indent(offsets[i], lines[i], len(opening[1])) for i in range(index, last))
            first = offsets[index - 1] + opening.start(2)
            yield Fence(first, offsets[last + 1] - 1, opening[2], opening[3].strip(), tuple(body))
            index = last + 1


def stray_mark(text: str, fence: Fence, all_fences: Sequence[Fence]) -> int | None:
    """The offset of the first sign that a fence has lost its closing marks, and ends at another's.

    It then holds the opening marks of the next block, or the comment above that block. Or it ends at those
    marks, and puts every later fence out of step, until one holds an opening or an opening is left over.
    """
    last_offset, last = next(((at, line) for at, line in reversed(fence.lines) if line.strip()), (0, ""))
    if any(isinstance(mark, Tie) for mark in landmarks(last, 0)):
        return last_offset
    for line in re.compile("(?m)^.*").finditer(text, fence.start):
        opening = _OPENING.match(line[0])
        if opening is None or opening[2][0] != fence.marks[0]:
            continue
        offset = line.start() + opening.start(2)
        owner = next((other for other in all_fences if other.start <= offset < other.end), None)
        if owner is None:
            return offset
        is_own = offset == owner.start or line.end() >= owner.end
        if not is_own and opening[2].startswith(owner.marks):
            return offset
    return None


def _end_of_braces(text: str, start: int) -> int | None:
    depth = 0
    for token in _IN_EXPRESSION.finditer(text, start):
        if token[0].startswith("\n"):
            break
        if token[0] == "}" and depth == 0:
            return token.start() + 2 if text.startswith("}}", token.start()) else None
        depth += {"{": 1, "}": -1}.get(token[0], 0)
    return None


def _closing_line(lines: list[str], start: int, opening: re.Match[str]) -> int | None:
    """SuperFences wants the very same marks; failing that, take CommonMark's longer ones."""
    longer = None
    for index in range(start, len(lines)):
        marks = lines[index].lstrip("> \t")
        if marks.startswith(opening[2]) and not marks.rstrip().strip(opening[2][0]):
            depth = len(lines[index]) - len(marks) - len(opening[1])
            if depth <= 0 and marks.rstrip() == opening[2]:
                return index
            if depth < 4 and longer is None:
                longer = index
    return longer


def _less_indent(offset: int, line: str, width: int) -> tuple[int, str]:
    cut = min(width, len(line) - len(line.lstrip("> \t")))
    return offset + cut, line[cut:]
