"""The extent of a directive and of a fence. Whether either stands in prose is for `prose.py` to say."""

import re
from collections.abc import Iterator

from msgspec import Struct

_OPENING = re.compile(r"([> \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(`{3,}(?=[^`]*$)|~{3,})(.*)")
_IN_EXPRESSION = re.compile(r"""[{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\n[ \t]*\n""")
_LANDMARK = re.compile(r"\\.|(?P<braces>\{\{)|^[> \t]*-+(?P<scissors>8<)-+(?=[ \t]*$|[ \t]+[\"'])", re.M)
_STRUCTURE = re.compile(r"[`<>\n]")


class Fence(Struct, frozen=True):
    """A fenced block, from its opening marks to the end of its closing ones."""

    start: int
    end: int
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


def landmarks(text: str, start: int) -> Iterator[Braces | Scissors]:
    """Every `{{` that is not escaped and every Snippets line, in prose or not."""
    while mark := _LANDMARK.search(text, start):
        start = mark.end()
        if mark["scissors"]:
            yield Scissors(mark.start("scissors"), range(*mark.span("scissors")))
        elif mark["braces"]:
            end = _end_of_braces(text, mark.end())
            if end and not _STRUCTURE.search(text, mark.start(), end):
                start = end
            yield Braces(mark.start(), end or mark.end(), end is not None, range(mark.start(), start))


def fences(text: str, start: int) -> Iterator[Fence]:
    lines = text[start:].split("\n")
    offsets = [start]
    for line in lines:
        offsets.append(offsets[-1] + len(line) + 1)
    index = 0
    while index < len(lines):
        opening, index = _OPENING.match(lines[index]), index + 1
        if opening and (last := _closing_line(lines, index, opening)) is not None:
            body = (_less_indent(offsets[i], lines[i], len(opening[1])) for i in range(index, last))
            yield Fence(
                offsets[index - 1] + opening.start(2), offsets[last + 1] - 1, opening[3].strip(), tuple(body)
            )
            index = last + 1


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
