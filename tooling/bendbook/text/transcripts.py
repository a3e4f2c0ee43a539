"""Commands and their output, as authors paste them. A line `...` stands for any lines."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from difflib import SequenceMatcher
from itertools import filterfalse

ANY = "..."
_COMMAND = re.compile(r"\$ +(?![-+(]?[\d.,]*\d\b)\S")  # `$ 42.00` is money
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? *(?:'([^'\n]+)'|"([^"\n]+)"|\\?([A-Za-z_][\w.-]*))""")
_QUOTED = re.compile(r"""\\[^\n]|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#[^\n]*|\(\(.*?\)\)""", re.S)
_OPENERS, _CLOSERS = ("if", "for", "while", "until", "case", "{"), ("fi", "done", "esac", "}")
Key = Callable[[str], str]  # equal for lines that count as the same


def is_command(line: str) -> bool:
    return bool(_COMMAND.match(line))


def is_any(line: str) -> bool:
    return line.strip() in (ANY, "…")


def trimmed(lines: Sequence[str]) -> list[str]:
    """Less the white space that an editor may strip: at the ends of lines, and of the text."""
    text = "\n".join(line.rstrip() for line in lines).rstrip()
    return text.split("\n") if text else []


def end_of_command(lines: Sequence[str], row: int) -> int | None:
    """The row after the command that starts here, with its here-documents. None if it never ends."""
    text = ""
    while row < len(lines) and not (text and is_command(lines[row]) and not _has_open_quote(text)):
        line = lines[row].removeprefix(">" if text else "$")
        visible = _QUOTED.sub(
            lambda match: match[0] if match[0][0] in "'\"\\" and "<<" not in match[0] else " ", line
        )
        words = (
            [] if _has_open_quote(text) else ["".join(groups) for groups in _HERE_DOCUMENT.findall(visible)]
        )
        text, row = f"{text}\n{line}", row + 1
        for word in words:
            closings = (at for at in range(row, len(lines)) if lines[at].removeprefix(">").strip() == word)
            if (closing := next(closings, None)) is None:
                return None
            row = closing + 1
        if _is_whole(text):
            return row
    return None


def _has_open_quote(command: str) -> bool:
    return not set(_QUOTED.sub(" ", command)).isdisjoint("\"'")


def _is_whole(command: str) -> bool:
    code = _QUOTED.sub(lambda match: " " if match[0][0] == "#" else "_", command)
    words = re.findall(r"(?:^|[;&|()]|\b(?:do|then|else)\b)\s*(\w+|[{}])(?![^\s;&|)<>])", code, re.M)
    depth = sum((word in _OPENERS) - (word in _CLOSERS) for word in words)
    is_open = depth > 0 or code.count("(") > code.count(")") or _has_open_quote(command)
    return not (is_open or code.endswith("\\") or code.rstrip().endswith(("|", "&&")))


def split(pasted: Sequence[str], output: Collection[str]) -> tuple[list[str], list[str], list[str]]:
    """The commands at the top, the output, and a bare prompt at the end. No line of `output` is a command."""
    lines, start, row = trimmed(pasted), 0, 0
    while row < len(lines) and not (lines[row] and lines[row] in output):
        if is_command(lines[row]):
            end = end_of_command(lines, row) or row + 1
            # These commands never run, so a stray quotation mark must not make output a part of one.
            is_unsure = _has_open_quote(lines[row]) and not all(
                line.startswith(">") for line in lines[row + 1 : end]
            )
            row = start = row + 1 if is_unsure else end
        elif not lines[row] or lines[row].startswith("#"):  # a comment counts if a command follows
            row += 1
        else:
            break
    end = len(lines) - 1 if lines[start:][-1:] == ["$"] and "$" not in output else len(lines)
    return lines[:start], lines[start:end], lines[end:]


def matches(
    pasted: Sequence[str], printed: Sequence[str], *, unordered: bool = False, key: Key = str
) -> bool:
    pasted, printed = (list(map(key, trimmed(lines))) for lines in (pasted, printed))
    if unordered:
        named, found = Counter(filterfalse(is_any, pasted)), Counter(printed)
        return named <= found if any(map(is_any, pasted)) else named == found
    reached = {0}  # how many of the printed lines the pasted ones so far can stand for
    for line in pasted:
        if is_any(line) and reached:
            reached = set(range(min(reached), len(printed) + 1))
        else:
            reached = {count + 1 for count in reached if count < len(printed) and printed[count] == line}
    return len(printed) in reached


def corrected(pasted: Sequence[str], printed: Sequence[str], key: Key = str) -> list[str]:
    """What it printed, with a `...` wherever the author had one."""
    old, printed = trimmed(pasted), trimmed(printed)
    lines: list[str] = []
    matcher = SequenceMatcher(None, list(map(key, old)), list(map(key, printed)), autojunk=False)
    for tag, start, end, first, after in matcher.get_opcodes():
        lines += old[start:end] if tag == "equal" else _in_place_of(old[start:end], printed[first:after])
    return lines if matches(lines, printed, key=key) else printed


def _in_place_of(old: list[str], new: list[str]) -> list[str]:
    gaps = [index for index, line in enumerate(old) if is_any(line)]
    if not gaps:
        return new
    head, tail = new[: gaps[0]], new[gaps[0] :]
    shown = min(len(tail), len(old) - gaps[-1] - 1)
    return [*head, old[gaps[0]], *tail[len(tail) - shown :]]
