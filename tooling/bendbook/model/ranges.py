"""Line ranges as authors type them."""

import re
from itertools import pairwise

from msgspec import Struct

from bendbook.model.problems import BookError
from bendbook.text.words import count

_SEPARATOR = r"[-:\u2010-\u2015\u2212]|\.\."
_PART = re.compile(rf"\s*L?([0-9]{{1,9}})?\s*(?:({_SEPARATOR})\s*L?([0-9]{{1,9}})?\s*)?")


class Range(Struct, frozen=True):
    """Lines `first` to `last`, both included and counted from 1. No `last` means to the end."""

    first: int
    last: int | None

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last or ''}"

    def numbers(self, length: int) -> range:
        return range(self.first, (self.last or length) + 1)


Ranges = tuple[Range, ...]


def parse_ranges(typed: str | int, argument: str = "lines") -> Ranges:
    if isinstance(typed, int) and typed < 0:
        raise BookError(f'`{argument}` works out as {typed}; put a range in quotation marks: "3-9"')
    return tuple(_parse_part(part, f'{argument}="{typed}"') for part in str(typed).split(","))


def _parse_part(part: str, shown: str) -> Range:
    match = _PART.fullmatch(part)
    if not match or not (match[1] or match[3]):
        raise BookError(f'{shown} is not a range; write it like "7", "3-9", "3-" or "3-5,9-12"')
    first = int(match[1] or 1)
    last = first if not match[2] else int(match[3]) if match[3] else None
    if first == 0 or last == 0:
        raise BookError(f"{shown} has a line 0; lines are counted from 1")
    if last is not None and last < first:
        raise BookError(f'{shown} is reversed; did you mean "{last}-{first}"?')
    return Range(first, last)


def fits(ranges: Ranges, length: int) -> bool:
    return all((part.last or part.first) <= length for part in ranges)


def select_lines(
    typed: str | int, argument: str, what: str, length: int, *, in_order: bool = False
) -> list[tuple[int, ...]]:
    """The numbers of each range. `what` names the text that they count in."""
    ranges = parse_ranges(typed, argument)
    shown = f'{argument}="{spell(ranges)}"'
    if not fits(ranges, length):
        raise BookError(f"{shown} goes past the end of {what}, which has {count(length, 'line')}")
    groups = [tuple(part.numbers(length)) for part in ranges]
    if in_order and any(earlier[-1] >= later[0] for earlier, later in pairwise(groups)):
        raise BookError(f"the ranges in {shown} overlap or are out of order")
    return groups


def spell(ranges: Ranges) -> str:
    return ",".join(map(str, ranges))


class FromEnd(Struct, frozen=True):
    """Snippets' ranges with negative numbers, in a file whose last line has the number `-last`."""

    typed: str  # such as `-4:-2,3:`
    length: int
    last: int

    def resolved(self) -> Ranges:
        return parse_ranges(",".join(self._resolved(part) for part in self.typed.split(",")))

    def spell(self, ranges: Ranges) -> str:
        """With a colon before it, which no other spelling has."""
        parts = []
        for typed, part in zip(self.typed.split(","), ranges, strict=True):
            first, _, last = typed.partition(":")
            start = self._counted(part.first, first) if first or part.first > 1 else ""
            end = self._counted(part.last, last) if part.last else last
            parts.append(f"{start}:{end}" if ":" in typed else start)
        return ":" + ",".join(parts)

    def _counted(self, number: int, like: str) -> str:
        return str(number - self.length - self.last if like.startswith("-") else number)

    def _resolved(self, part: str) -> str:
        first, _, last = part.partition(":")
        start, end = (int(typed or 0) for typed in (first, last))
        start, end = (n + self.length + self.last if n < 0 else n for n in (start, end))
        if start < (1 if first.startswith("-") else 0) or (last and end < 1):
            raise BookError(f"`:{self.typed}` goes past the start of the file, which has {self.length} lines")
        return f"{start or 1}-{'' if not last or last == '-1' else end}"
