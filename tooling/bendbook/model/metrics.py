"""Metrics: what a run gives beside its wall time."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

WALL = "wall"
COLD = "cold"
USER = "user"
MEMORY = "memory"
COMPILE = "compile"
DEVICE = "device"  # seconds in kernels. It is kept among a run's own metrics

# A piece of a pattern: an escape, a set, the opening of a group that does not capture, or a character.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]|\(\?(?!P<)[a-zA-Z]*|.", re.S)
# A set is a wildcard, unless it holds only spaces, `:` and `=`, or one letter in both cases.
_WILDCARD = re.compile(r"\.|\\[dDwWS]|\[(?!(?:\\[strn]|[ \t:=])+\]|([a-zA-Z])(?i:\1)\]).+", re.S)
_NUMBER = re.compile(r"\s*[-+]?[\d.]+(?:[eE][-+]?\d+)?\s*")


class Metric(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A number that a program prints. The pattern's one group holds it."""

    pattern: Annotated[str, Meta(pattern=r"\S")]
    unit: str | None = None  # None for the one that is printed after the number, or else seconds
    better: Literal["higher", "lower"] | None = None


def without_metric(text: str, pattern: str) -> str:
    """Output less a metric's match, or less only its number where the pattern has a wildcard beside that.

    Later numbers go too, if the pattern spells out a label for them.
    """
    outside = _outside_group(pattern)
    has_wildcard = any(map(_WILDCARD.fullmatch, outside))
    has_word = any(map(str.isalpha, outside))
    parts, position = [], 0
    for index, match in enumerate(re.finditer(pattern, text, re.MULTILINE)):
        start, end = match.span(1 if has_wildcard else 0)
        if match[1] is None:
            continue
        labelled = has_word or text[start:end].strip() != match[1].strip()
        if index == 0 or (labelled and _NUMBER.fullmatch(match[1])):
            parts.append(text[position:start])
            position = max(position, end)
    return "".join([*parts, text[position:]])


def _outside_group(pattern: str) -> list[str]:
    outside, depth = [], 0
    for token in _TOKEN.findall(pattern):
        if token == "(" or (depth and token.startswith("(")):
            depth += 1
        elif not depth:
            outside.append(token)
        elif token == ")":
            depth -= 1
    return outside


def is_too_long(metric_seconds: float, seconds: float, cores: int) -> bool:
    """Whether a run of so many `seconds` cannot have spent that long, even on all cores together."""
    return metric_seconds > 1.1 * seconds * cores + 0.02  # a program's own clock may be coarse
