"""The extent of a directive and of a fence. Whether either stands in prose is for `prose.py` to say."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from msgspec import Struct

from bendbook.model.problems import Place
from bendbook.scan.foreign import calls_a_directive, is_meant_to_tie

_OPENING = re.compile(r"([> \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})(.*)")
_IN_EXPRESSION = re.compile(r"""[{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\n[ \t]*\n""")
_LANDMARK = re.compile(
    r"""\\.|(?P<braces>\{\{)|^[> \t]*-+(?P<scissors>8<)-+(?=[ \t]*$|[ \t]+["'])"""
    r"|(?P<half>(?<!\{)\{(?: \{)?)(?=(?P<call> *\w+\([^`\n]*?\)) *\} ?\})"
    r"|(?P<comment><[ !]*[-\u2010-\u2015\u2212]+|<!)",
    re.M,
)
_END_OF_COMMENT = re.compile(r"-->|\n[> \t]*(?:\n|```|~~~)")
_TIE = re.compile(r"<!--\s*bendbook(?:\s*:|\s)\s*", re.I)
_NAMELESS_TIE = re.compile(r"""<!--\s*(?:example|output|quote)\(["'].*-->[>\s]*(?:```|~~~)""")
_STRUCTURE = re.compile(r"[`<>\n]")

Line = tuple[int, str]  # its offset and its text


class Text:
    """A chapter, and the lines of offsets in it."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text
        self._line_ends = [match.end() for match in re.finditer("\n", text)]

    def place(self, offset: int) -> Place:
        return Place(self.name, bisect_right(self._line_ends, offset) + 1)

    def lines(self) -> list[Line]:
        return [(line.start(), line[1]) for line in re.finditer(r"(?!\Z)(.*)\n?", self.text)]

    def line_at(self, offset: int) -> str:
        return self.text[self.text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]


class Fence(Struct, frozen=True):
    """A fenced block, from its opening marks to the end of its closing ones."""

    start: int
    end: int
    marks: str
    info: str
    lines: tuple[Line, ...]  # less the fence's own indentation


class Landmark(Struct, frozen=True):
    start: int
    end: int
    probe: range  # what can be taken out without changing how the text around it is read


class Braces(Landmark, frozen=True):
    """`{{ … }}`. One that is never closed covers its opening braces alone."""

    closed: bool
    expression: str
    opened: bool = True  # False for a call whose opening braces are mistyped


class Scissors(Landmark, frozen=True):
    """The `8<` of a Snippets line."""


class Tie(Landmark, frozen=True):
    """`<!-- bendbook: … -->`, or a near miss of that, which has a `fault`."""

    call: range = range(0)
    fault: str = ""


def landmarks(text: str, start: int) -> Iterator[Landmark]:
    """Every `{{` that is not escaped, every Snippets line and every comment of ours, in prose or not."""
    while mark := _LANDMARK.search(text, start):
        start = mark.end()
        if mark["scissors"]:
            yield Scissors(*mark.span("scissors"), range(*mark.span("scissors")))
        elif mark["comment"] and (tie := _tie_at(text, mark.start(), start)):
            start = tie.end
            yield tie
        elif mark["half"] and calls_a_directive(mark["call"], text, None):
            yield Braces(*mark.span(), range(*mark.span()), False, mark["call"], opened=False)
        elif mark["braces"]:
            end = _end_of_braces(text, mark.end())
            expression = text[start : end - 2] if end else text[start:].partition("\n")[0]
            if end and not _STRUCTURE.search(text, mark.start(), end):
                start = end
            yield Braces(mark.start(), end or mark.end(), range(mark.start(), start), bool(end), expression)


def _tie_at(text: str, start: int, end: int) -> Tie | None:
    """`start` and `end` are those of what may open a comment."""
    closing = _END_OF_COMMENT.search(text, end)
    comment = text[end : closing.start() if closing else None]
    if not is_meant_to_tie(comment) and not _NAMELESS_TIE.match(text, start):
        return None
    if not (opening := _TIE.match(text, start)):
        call = next(iter(re.findall("example|quote", comment.partition("(")[0])), "output")
        fault = f'this comment nearly ties a fence; write it as `<!-- bendbook: {call}("name") -->`'
    elif not closing or closing[0] != "-->":
        fault = "this comment is never closed; end it with `-->`"
    else:
        return Tie(start, closing.end(), range(start, closing.end()), range(opening.end(), closing.start()))
    return Tie(start, end, range(start, end), fault=fault)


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


def stray_marks(text: str, all_fences: Sequence[Fence]) -> dict[int, int]:
    """By a fence's start: the offset of the first sign that it has lost its closing marks.

    It then holds the opening marks of the next block, or the comment above that block. Or it ends at those
    marks, and puts every later fence out of step, until one holds an opening or an opening is left over.
    """
    signs: dict[str, list[int]] = {"`": [], "~": []}
    for line in re.finditer("(?m)^.*(?:```|~~~).*", text):
        if opening := _OPENING.match(line[0]):
            offset = line.start() + opening.start(2)
            index = bisect_right(all_fences, offset, key=lambda fence: fence.start)
            owner = all_fences[index - 1] if index and offset < all_fences[index - 1].end else None
            if owner is None or (
                offset != owner.start and line.end() < owner.end and opening[2].startswith(owner.marks)
            ):
                signs[opening[2][0]].append(offset)
    found = {}
    for fence in all_fences:
        offset, last = next(((at, line) for at, line in reversed(fence.lines) if line.strip()), (0, ""))
        later = (
            [offset] if any(isinstance(mark, Tie) for mark in landmarks(last, 0)) else signs[fence.marks[0]]
        )
        if (first := next((at for at in later if at >= fence.start), None)) is not None:
            found[fence.start] = first
    return found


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


def _less_indent(offset: int, line: str, width: int) -> Line:
    cut = min(width, len(line) - len(line.lstrip("> \t")))
    return offset + cut, line[cut:]
