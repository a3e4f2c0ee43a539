"""Pasted output: a line that starts with `$ ` is only shown, and `...` stands for any lines."""

from collections.abc import Sequence
from difflib import SequenceMatcher

ANY = "..."


def is_command(line: str) -> bool:
    return line.startswith("$ ") or line.rstrip() == "$"


def is_any(line: str) -> bool:
    return line.strip() in (ANY, "…")


def trimmed(lines: Sequence[str]) -> list[str]:
    """Less the white space that an editor may strip: at the ends of lines, and of the text."""
    text = "\n".join(line.rstrip() for line in lines).rstrip()
    return text.split("\n") if text else []


def matches(pasted: Sequence[str], printed: Sequence[str]) -> bool:
    pasted, printed = trimmed(pasted), trimmed(printed)
    reached = {0}  # how many of the printed lines the pasted ones so far can stand for
    for line, following in zip(pasted, [*pasted[1:], ""], strict=False):
        if is_any(line) and reached:
            reached = set(range(min(reached), len(printed) + 1))
            continue
        optional = is_command(line) or (not line and is_command(following))
        further = {count + 1 for count in reached if count < len(printed) and printed[count] == line}
        reached = further | reached if optional else further
    return len(printed) in reached


def corrected(pasted: Sequence[str], printed: Sequence[str]) -> list[str]:
    """What it printed, among the author's commands, and with a `...` wherever they had one."""
    old, printed = [line.rstrip() for line in pasted], trimmed(printed)
    lines: list[str] = []
    for tag, start, end, first, after in SequenceMatcher(None, old, printed, autojunk=False).get_opcodes():
        lines += old[start:end] if tag == "equal" else _in_place_of(old[start:end], printed[first:after])
    if matches(lines, printed) and sum(map(is_command, lines)) >= sum(map(is_command, old)):
        return lines
    return [*filter(is_command, old), *printed]


def _in_place_of(old: list[str], new: list[str]) -> list[str]:
    commands, rest = (
        [line for line in old if is_command(line)],
        [line for line in old if not is_command(line)],
    )
    gaps = [index for index, line in enumerate(rest) if is_any(line)]
    if not gaps:
        return commands + new
    head, tail = new[: gaps[0]], new[gaps[0] :]
    kept = min(len(tail), len(rest) - gaps[-1] - 1)
    return [*commands, *head, rest[gaps[0]], *tail[len(tail) - kept :]]
