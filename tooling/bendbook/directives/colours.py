"""The colours that a program gave its output, as spans of text with classes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.style import Style
    from rich.text import Text

Spans = list[tuple[str, str]]  # each piece of a line, and its classes. Empty for a line with no colour
_HUES = ("", "red", "green", "yellow", "blue", "magenta", "cyan", "")  # black and white stay the page's own


def colours_of(lines: Sequence[str], coloured: str) -> list[Spans]:
    """For each line of a page, from the next one like it that was printed. Empty if none has any."""
    if not coloured:
        return []
    from rich.ansi import AnsiDecoder  # loading it would slow every build

    decoder, printed = AnsiDecoder(), defaultdict(list)
    for line in coloured.replace("\r\n", "\n").split("\n"):
        text = decoder.decode_line(line)
        printed[text.plain.rstrip()].append(_spans(text))
    found = [printed[line.rstrip()].pop(0) if printed[line.rstrip()] else [] for line in lines]
    return found if any(found) else []


def _spans(text: "Text") -> Spans:
    classes = [""] * len(text.plain)
    for start, end, style in text.spans:
        if not isinstance(style, str):
            classes[start:end] = [_classes(style)] * (end - start)
    pieces = groupby(zip(text.plain, classes, strict=False), lambda pair: pair[1])
    return (
        [("".join(letter for letter, _ in pairs), names) for names, pairs in pieces] if any(classes) else []
    )


def _classes(style: "Style") -> str:
    from rich.color import ColorSystem

    names = [name for name in ("bold", "italic", "underline") if getattr(style, name)]
    for prefix, colour in (("", style.color), ("on-", style.bgcolor)):
        number = colour and colour.downgrade(ColorSystem.STANDARD).number
        if number and (hue := _HUES[number % 8]):
            names.append(prefix + hue)
    return " ".join(f"bb-{name}" for name in names)
