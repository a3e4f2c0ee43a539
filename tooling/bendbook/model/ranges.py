"""Line ranges as authors type them."""

import re

from msgspec import Struct

from bendbook.model.problems import BookError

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


def spell(ranges: Ranges) -> str:
    return ",".join(map(str, ranges))
