"""Which lines of which file a quote shows."""

import re
from collections.abc import Sequence
from itertools import pairwise

from bendbook.model.book import Argument, Excerpt, Reference
from bendbook.model.directives import Quote, Use
from bendbook.model.problems import BookError, count, suggest
from bendbook.model.ranges import fits, parse_ranges, spell
from bendbook.toolchains.registry import definitions_in

_MARK = re.compile(r"ANCHOR(?P<closes>_END)?:\s*(?P<name>[\w-]+)|8<-+\s*\[\s*(start|end)\s*:\s*([\w-]+)\s*\]")
_BEFORE_BARE_MARK = re.compile(r"""\s*(?://+!?|/\*+|#+|;+|%+|<!--|\(\*|\{[-#]|[*'"!]|REM|\.\.)?[\s-]*""")
_CODE_AFTER = re.compile(r"(?:\*/|-->|\*\)|[-#]\})\s*\S")


def references(use: Use, quote: Quote, source: str) -> list[Reference]:
    typed: dict[Argument, str | int | None] = {"lines": quote.lines, "highlight": quote.highlight}
    return [
        Reference(use, source, argument, parse_ranges(value, argument))
        for argument, value in typed.items()
        if value is not None
    ]


def select(quote: Quote, source: str, lines: Sequence[str]) -> Excerpt:
    chosen = [name for name in ("lines", "symbol", "anchor") if getattr(quote, name) is not None]
    if len(chosen) > 1:
        raise BookError(
            f"a quote takes one of `lines`, `symbol` and `anchor`, not `{'` and `'.join(chosen)}`"
        )
    if quote.lines is not None:
        groups = _numbered(quote.lines, "lines", source, len(lines))
        if any(earlier[-1] >= later[0] for earlier, later in pairwise(groups)):
            raise BookError(f'the ranges in lines="{quote.lines}" overlap or are out of order')
    elif quote.symbol is not None:
        groups = _defined(source, lines, quote.symbol)
    elif quote.anchor is not None:
        groups = [_anchored(source, lines, quote.anchor)]
    elif lines:
        groups = [tuple(range(1, len(lines) + 1))]
    else:
        raise BookError(f"`{source}` is empty, so there is nothing to quote")
    marked = [] if quote.highlight is None else _numbered(quote.highlight, "highlight", source, len(lines))
    highlight = frozenset(number for group in marked for number in group)
    if outside := highlight.difference(*groups):
        raise BookError(
            f"highlight: line {min(outside)} is not in the quote; use the file's own line numbers"
        )
    return Excerpt(source, _joined(groups), highlight, whole=not chosen)


def _numbered(typed: str | int, argument: str, source: str, length: int) -> list[tuple[int, ...]]:
    ranges = parse_ranges(typed, argument)
    if not fits(ranges, length):
        shown = f'{argument}="{spell(ranges)}"'
        raise BookError(f"{shown} goes past the end of `{source}`, which has {count(length, 'line')}")
    return [tuple(part.numbers(length)) for part in ranges]


def _joined(groups: list[tuple[int, ...]]) -> tuple[tuple[int, ...], ...]:
    joined = groups[:1]
    for group in groups[1:]:
        if joined[-1][-1] + 1 == group[0]:
            joined[-1] += group
        else:
            joined.append(group)
    return tuple(joined)


def _defined(source: str, lines: Sequence[str], symbol: str) -> list[tuple[int, ...]]:
    definitions = definitions_in(source, "\n".join(lines) + "\n")
    if symbol not in definitions:
        raise BookError(f"`{source}` does not define `{symbol}`{suggest(symbol, definitions)}")
    if not all(definitions[symbol]):
        raise BookError(f"cannot tell where `{symbol}` ends in `{source}`; use `anchor` or `lines`")
    return [tuple(numbers) for numbers in definitions[symbol]]


def _anchored(source: str, lines: Sequence[str], anchor: str) -> tuple[int, ...]:
    """The lines from an anchor's one mark to its other, less those that hold nothing but a mark."""
    starts: list[int] = []
    ends: list[int] = []
    names, bare = set(), set()
    for number, line in enumerate(lines, 1):
        for match in _MARK.finditer(line):
            names.add(name := match["name"] or match[4])
            if name == anchor:
                (ends if match["closes"] or match[3] == "end" else starts).append(number)
            if _BEFORE_BARE_MARK.fullmatch(line, 0, match.start()) and not _CODE_AFTER.search(
                line, match.end()
            ):
                bare.add(number)
    if not starts:
        raise BookError(f"`{source}` has no `ANCHOR: {anchor}` comment{suggest(anchor, names)}")
    if len(starts) > 1:
        raise BookError(f"`{source}` opens the anchor `{anchor}` twice, at lines {starts[0]} and {starts[1]}")
    if len(ends) != 1 or ends[0] < starts[0]:
        raise BookError(f"`{source}` needs one `ANCHOR_END: {anchor}` comment after line {starts[0]}")
    if not (numbers := tuple(n for n in range(starts[0], ends[0] + 1) if n not in bare)):
        raise BookError(f"the anchor `{anchor}` in `{source}` holds no lines")
    return numbers
