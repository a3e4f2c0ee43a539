"""Telling a chapter's prose from its code, as Python-Markdown and SuperFences do."""

import re
from collections.abc import Iterator

from msgspec import Struct

_FRONT_MATTER = re.compile(r"-{3}[ \t]*\n(?:#.*\n|\s*\n)*[\w\"'-]+.*:(?s:.*?)\n(?:\.{3}|-{3})[ \t]*\n")
_MARKER = r"(?:[-*+]|\d+[.)])[ \t]"
_OPENING = re.compile(rf"([> \t]*(?:{_MARKER}+)?)(`{{3,}}(?=[^`]*$)|~{{3,}})(.*)")
_CONTAINER = re.compile(rf"{_MARKER}|!!!|\?\?\?|===[!+]* |:[ \t]|\[\^.*\]:")
_LANDMARK = re.compile(r"\\.|`+|<!--|<(pre|code|script|style)[\s>]|\{\{")
_NEXT_BLOCK = re.compile(rf"\n[> \t]*(?:\n|{_MARKER}|#|```|~~~)")
_IN_EXPRESSION = re.compile(r"""[{}]|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\n[ \t]*\n""")


class Fence(Struct, frozen=True):
    """A fenced block, from its opening marks to the end of its closing ones."""

    start: int
    end: int
    info: str
    lines: tuple[tuple[int, str], ...]  # offset and text, less the fence's own indentation


class Indented(Struct, frozen=True):
    start: int
    end: int


class Braces(Struct, frozen=True):
    """`{{ … }}` in prose. One that is never closed covers its opening braces alone."""

    start: int
    end: int
    closed: bool


def landmarks(text: str) -> Iterator[Fence | Braces]:
    """Every fence, and every `{{` outside code, comments and front matter, in order."""
    front_matter = _FRONT_MATTER.match(text)
    position = front_matter.end() if front_matter else 0
    for code in [*_code_blocks(text, position), Indented(len(text), len(text))]:
        while position < code.start and (mark := _LANDMARK.search(text, position, code.start)):
            if mark[0] == "{{":
                braces = _braces(text, mark.start(), code.start)
                yield braces
                position = braces.end
            else:
                position = _skip(text, mark, code.start)
        if position <= code.start and isinstance(code, Fence):
            yield code
        position = max(position, code.end)


def _skip(text: str, mark: re.Match[str], limit: int) -> int:
    """The end of the escape, code span, comment or raw element that `mark` opens."""
    if mark[0].startswith("\\"):
        return mark.end()
    if mark[0].startswith("`"):
        closing = re.compile(rf"(?<!`){mark[0]}(?!`)").search(text, mark.end(), limit)
        in_block = closing and not _NEXT_BLOCK.search(text, mark.end(), closing.end())
        return closing.end() if closing and in_block else mark.end()
    end = text.find(f"</{mark[1]}>" if mark[1] else "-->", mark.end())
    return max(end, mark.end())


def _braces(text: str, start: int, limit: int) -> Braces:
    depth = 0
    for token in _IN_EXPRESSION.finditer(text, start + 2, limit):
        if token[0].startswith("\n"):
            break
        if token[0] == "}" and depth == 0:
            if text.startswith("}}", token.start()):
                return Braces(start, token.start() + 2, closed=True)
            break
        depth += {"{": 1, "}": -1}.get(token[0], 0)
    return Braces(start, start + 2, closed=False)


def _code_blocks(text: str, start: int) -> Iterator[Fence | Indented]:
    lines = text[start:].split("\n")
    offsets = [start]
    for line in lines:
        offsets.append(offsets[-1] + len(line) + 1)
    margins = [0]  # where the text of each open list item, admonition or tab begins
    after_gap, in_html, index = True, False, 0
    while index < len(lines):
        line, index = lines[index], index + 1
        content = line.lstrip(" \t")
        if not content:
            after_gap = True
            continue
        indent = len(line[: len(line) - len(content)].expandtabs(4))
        while indent < margins[-1] and (after_gap or _CONTAINER.match(content)):
            margins.pop()
        opening = _OPENING.match(line)
        if opening and (last := _closing_line(lines, index, opening)) is not None:
            body = (_less_indent(offsets[i], lines[i], len(opening[1])) for i in range(index, last))
            first = offsets[index - 1] + opening.start(2)
            yield Fence(first, offsets[last + 1] - 1, opening[3].strip(), tuple(body))
            index = last + 1
        elif after_gap and not in_html and indent >= margins[-1] + 4:
            yield Indented(offsets[index - 1], offsets[index] - 1)
            continue
        elif _CONTAINER.match(content):
            margins.append(indent // 4 * 4 + 4)
        if indent == 0:
            in_html = content.startswith("<") and "</" not in content and not content.startswith("<!--")
        after_gap = False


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
