"""Which lines of which file a quote shows."""

import re
import textwrap
from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from bendbook.directives.quote import Included, Quote
from bendbook.model.book import Argument, Excerpt, Reference, Source
from bendbook.model.chapters import Use
from bendbook.model.problems import BookError
from bendbook.model.ranges import FromEnd, parse_ranges, select_lines
from bendbook.text.words import suggest
from bendbook.toolchains.registry import Toolchains

AROUND_A_CHANGE = 3  # lines
_MARK = re.compile(r"ANCHOR(?P<closes>_END)?:\s*(?P<name>[\w-]+)|8<-+\s*\[\s*(start|end)\s*:\s*([\w-]+)\s*\]")
_BEFORE_BARE_MARK = re.compile(r"""\s*(?://+!?|/\*+|#+|;+|%+|<!--|\(\*|\{[-#]|[*'"!]|REM|\.\.)?[\s-]*""")
_CODE_AFTER = re.compile(r"(?:\*/|-->|\*\)|[-#]\})\s*\S")


def references(use: Use, quote: Quote, source: str, file: Source) -> list[Reference]:
    if isinstance(quote, Included) and quote.from_end:
        counted = from_end(quote.from_end, file)
        return [Reference(use, source, "lines", counted.resolved(), file.lines, counted)]
    typed: dict[Argument, str | int | None] = {"lines": quote.lines, "highlight": quote.highlight}
    return [
        Reference(use, source, argument, parse_ranges(value, argument), file.lines)
        for argument, value in typed.items()
        if value is not None
    ]


def from_end(typed: str, file: Source) -> FromEnd:
    """To Snippets, a file that ends its last line has an empty one after it."""
    return FromEnd(typed, len(file.lines), 1 + file.ends_line)


def select(quote: Quote, source: str, lines: Sequence[str], toolchains: Toolchains) -> Excerpt:
    chosen = [name for name in ("lines", "symbol", "anchor") if getattr(quote, name) is not None]
    if len(chosen) > 1:
        raise BookError(
            f"a quote takes one of `lines`, `symbol` and `anchor`, not `{'` and `'.join(chosen)}`"
        )
    if quote.lines is not None:
        groups = select_lines(quote.lines, "lines", f"`{source}`", len(lines), in_order=True)
    elif quote.symbol is not None:
        groups = _defined(source, lines, quote.symbol, toolchains)
    elif quote.anchor is not None:
        groups = anchored(source, lines, quote.anchor)
    elif lines:
        groups = [tuple(range(1, len(lines) + 1))]
    else:
        raise BookError(f"`{source}` is empty, so there is nothing to quote")
    marked = (
        []
        if quote.highlight is None
        else select_lines(quote.highlight, "highlight", f"`{source}`", len(lines))
    )
    highlight = frozenset(number for group in marked for number in group)
    if outside := highlight.difference(*groups):
        raise BookError(
            f"highlight: line {min(outside)} is not in the quote; use the file's own line numbers"
        )
    return Excerpt(source, joined(groups), highlight, whole=not chosen)


def with_changes(excerpt: Excerpt, lines: Sequence[str], base: str, old: Sequence[str]) -> Excerpt:
    """Of a whole file, only the changes are shown, with some lines around each."""
    added, removed, near = set[int](), {}, set[int]()
    for tag, start, end, first, after in SequenceMatcher(None, old, lines, autojunk=False).get_opcodes():
        if tag != "equal":
            added.update(range(first + 1, after + 1))
            near.update(
                range(max(1, first + 1 - AROUND_A_CHANGE), min(len(lines), after + AROUND_A_CHANGE) + 1)
            )
            if end > start:
                removed[first + 1] = tuple(old[start:end])
    groups = joined([(number,) for number in sorted(near)]) if excerpt.whole else excerpt.groups
    shown = {number for group in groups for number in group}
    removed = {n: texts for n, texts in removed.items() if n in shown or (n - 1 in shown and n not in added)}
    if not removed and not added & shown:
        raise BookError(f"what this shows of `{excerpt.source}` does not differ from `{base}`")
    return replace(excerpt, groups=groups, whole=False, base=base, added=frozenset(added), removed=removed)


def dedented(excerpt: Excerpt, lines: Sequence[str]) -> Excerpt:
    texts = {number: lines[number - 1] for group in excerpt.groups for number in group}
    shown = [
        text
        for text in (*texts.values(), *(text for old in excerpt.removed.values() for text in old))
        if text.strip()
    ]
    indent = shown[0].removesuffix(textwrap.dedent("\n".join(shown)).partition("\n")[0]) if shown else ""
    removed = {n: tuple(text.removeprefix(indent) for text in old) for n, old in excerpt.removed.items()}
    return replace(
        excerpt, texts={n: text.removeprefix(indent) for n, text in texts.items()}, removed=removed
    )


def joined(groups: list[tuple[int, ...]]) -> tuple[tuple[int, ...], ...]:
    found = groups[:1]
    for group in groups[1:]:
        if found[-1][-1] + 1 == group[0]:
            found[-1] += group
        else:
            found.append(group)
    return tuple(found)


def _defined(source: str, lines: Sequence[str], symbol: str, toolchains: Toolchains) -> list[tuple[int, ...]]:
    definitions = toolchains.definitions_in(source, "\n".join(lines) + "\n")
    if symbol not in definitions:
        raise BookError(f"`{source}` does not define `{symbol}`{suggest(symbol, definitions)}")
    if not all(definitions[symbol]):
        raise BookError(f"cannot tell where `{symbol}` ends in `{source}`; use `anchor` or `lines`")
    return [tuple(numbers) for numbers in sorted(definitions[symbol], key=lambda numbers: numbers.start)]


def anchored(source: str, lines: Sequence[str], anchor: str) -> list[tuple[int, ...]]:
    """Each part of an anchor, less the lines that hold nothing but a mark. The last may be left open."""
    parts: list[list[int]] = []
    names, opened = set(), 0
    for number, line in enumerate(lines, 1):
        inside, bare = bool(opened), False
        for match in _MARK.finditer(line):
            names.add(name := match["name"] or match[4])
            closes = bool(match["closes"]) or match[3] == "end"
            if name == anchor and closes and not opened:
                raise BookError(
                    f"`{source}` ends the anchor `{anchor}` at line {number}, where it is not open"
                )
            if name == anchor and not closes and opened:
                raise BookError(
                    f"`{source}` opens the anchor `{anchor}` twice, at lines {opened} and {number}"
                )
            if name == anchor:
                opened, inside = 0 if closes else number, True
                parts += [] if closes else [[]]
            before = _BEFORE_BARE_MARK.fullmatch(line, 0, match.start())
            bare |= bool(before) and not _CODE_AFTER.search(line, match.end())
        if inside and not bare:
            parts[-1].append(number)
    if not parts:
        raise BookError(f"`{source}` has no `ANCHOR: {anchor}` comment{suggest(anchor, names)}")
    if not any(parts):
        raise BookError(f"the anchor `{anchor}` in `{source}` holds no lines")
    return [tuple(part) for part in parts if part]
