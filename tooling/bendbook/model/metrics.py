"""Metrics: what a run gives beside its wall time."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

WALL = "wall"
COLD = "cold"
USER = "user"
MEMORY = "memory"

Unit = Literal["s", "ms", "us", "µs", "μs", "ns", "B", "kB", "MB", "GB", "KiB", "MiB", "GiB"]

_IN_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ns": 1e-9}
_IN_BYTES = {"B": 1.0, "kB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 2.0**10, "MiB": 2.0**20, "GiB": 2.0**30}


class Metric(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A number that a program prints. The pattern's one group holds it."""

    pattern: Annotated[str, Meta(pattern=r"\S")]
    unit: Unit = "s"

    @property
    def is_size(self) -> bool:
        return self.unit in _IN_BYTES

    def scaled(self, printed: float) -> float:
        """In seconds, or in bytes. The rounding keeps 44 ms from becoming 0.044000000000000004."""
        return float(f"{printed * (_IN_SECONDS | _IN_BYTES)[self.unit]:.15g}")


def without_metric(text: str, pattern: str) -> str:
    """Output less a metric's number and the label that its pattern spells out.

    A pattern such as `sum=.* took (…)` also matches text that it does not spell, which may be the result.
    Then only the number goes. One with no label at all, such as `(\\d+)`, takes only its first match.
    """
    parts, position = [], 0
    for index, match in enumerate(re.finditer(pattern, text, re.MULTILINE)):
        if match[1] is None or (index > 0 and not _is_repeat(match)):
            continue
        start, end = match.span(1 if _has_wildcard(match) else 0)
        parts.append(text[position:start])
        position = max(position, end)
    return "".join([*parts, text[position:]])


def _is_repeat(match: re.Match[str]) -> bool:
    labelled = match[0].strip() != match[1].strip() or "(?<" in match.re.pattern or "(?=" in match.re.pattern
    return labelled and bool(re.fullmatch(r"\s*[-+]?[\d.]+(?:[eE][-+]?\d+)?\s*", match[1]))


def _has_wildcard(match: re.Match[str]) -> bool:
    """Whether the pattern would match as well with some word outside its group changed."""
    text = match.string
    first = text.rfind("\n", 0, match.start()) + 1
    last = len(text) if (line_end := text.find("\n", match.end())) < 0 else line_end + 1
    for word in re.compile(r"\d+|[^\W\d_]+").finditer(text, match.start(), match.end()):
        if word.end() <= match.start(1) or word.start() >= match.end(1):
            other = "".join(_another(character) for character in word[0])
            changed = text[first : word.start()] + other + text[word.end() : last]
            again = match.re.match(changed, match.start() - first)
            if again and again.end() == match.end() - first:
                return True
    return False


def _another(character: str) -> str:
    """Of the same kind: a digit, a hexadecimal letter or another letter, in the same case."""
    kinds = ("0123456789", "abcdef", "ghijklmnopqrstuvwxyz")
    kind = next((kind for kind in kinds if character.lower() in kind), "qz")
    other = kind[(kind.find(character.lower()) + 1) % len(kind)]
    return other.upper() if character.isupper() else other
