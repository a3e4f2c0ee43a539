"""Which lines an include line shows: those that mdBook or Snippets would, but never none."""

import re
import textwrap
from collections.abc import Sequence
from itertools import accumulate, compress

from msgspec.structs import replace

from bendbook.directives.quote import Included
from bendbook.model.book import Excerpt, Source
from bendbook.model.problems import BookError
from bendbook.model.ranges import parse_ranges, select_lines, spell
from bendbook.scan.excerpts import anchored, from_end, joined

_OPENS = re.compile(r"ANCHOR:\s*([\w-]+)")
_CLOSES = re.compile(r"ANCHOR_END:\s*([\w-]+)")
_SECTION = re.compile(
    r"(;*)(?<!-)-+8<-+[ \t]+\[[ \t]*(start|end)[ \t]*:[ \t]*([a-z][-_0-9a-z]*)[ \t]*\]", re.I
)

Groups = list[tuple[int, ...]]


def select(quote: Included, source: str, file: Source) -> Excerpt:
    typed = spell(from_end(quote.from_end, file).resolved()) if quote.from_end else quote.lines
    if typed is not None:
        groups = select_lines(typed, "lines", f"`{source}`", len(file.lines))
        run_out = [part.last is None for part in parse_ranges(typed)]
    elif quote.anchor is not None:
        groups, is_open = section(quote, file.lines) or (anchored(source, file.lines, quote.anchor), False)
        run_out = [is_open] * len(groups)
    elif file.lines:
        groups, run_out = [tuple(range(1, len(file.lines) + 1))], [True]
    else:
        raise BookError(f"`{source}` is empty, so there is nothing to quote")
    excerpt = Excerpt(
        source, joined(list(filter(None, groups))), whole=typed is None and quote.anchor is None
    )
    if quote.style == "snippets":
        excerpt = _as_snippets(excerpt, file.lines, dedent=quote.dedent, is_section=quote.anchor is not None)
        shown = {number for group in excerpt.groups for number in group}
        counts = accumulate(len(shown.intersection(group)) for group in groups)
        excerpt = replace(excerpt, blanks=tuple(compress(counts, run_out)) if file.ends_line else ())
    elif quote.style == "rustdoc":
        excerpt = replace(excerpt, hidden=_others(excerpt, file.lines, is_anchor=quote.anchor is not None))
    if not excerpt.groups:
        raise BookError(f"what this selects of `{source}` holds no lines, or only marks")
    return excerpt


def section(quote: Included, lines: Sequence[str]) -> tuple[Groups, bool] | None:
    """The lines between its own tool's marks, and whether they run to the file's end."""
    if quote.style == "snippets":
        return _between_snippets_marks(lines, quote.anchor or "")
    if parts := _between_mdbook_marks(lines, quote.anchor or ""):
        return parts[:1] if quote.style == "mdbook" else parts, False
    return None


def _between_mdbook_marks(lines: Sequence[str], anchor: str) -> Groups:
    parts: list[list[int]] = []
    inside = False
    for number, line in enumerate(lines, 1):
        opens, closes = _OPENS.search(line), _CLOSES.search(line)
        if not inside and opens and opens[1] == anchor:
            inside = True
            parts.append([])
        elif inside and closes:
            inside = closes[1] != anchor
        elif inside and not opens:
            parts[-1].append(number)
    return list(map(tuple, parts))


def _others(excerpt: Excerpt, lines: Sequence[str], *, is_anchor: bool) -> tuple[int, ...]:
    shown = {number for group in excerpt.groups for number in group}
    return tuple(
        number
        for number, line in enumerate(lines, 1)
        if number not in shown and not (is_anchor and (_OPENS.search(line) or _CLOSES.search(line)))
    )


def _between_snippets_marks(lines: Sequence[str], name: str) -> tuple[Groups, bool] | None:
    marks = [
        (number, match[2])
        for number, match in enumerate(map(_section_mark, lines), 1)
        if match and not match[1] and match[3] == name
    ]
    if not marks or marks[0][1] != "start":
        return None
    end = next((number for number, kind in marks if kind != "start"), None)
    return [tuple(range(marks[0][0] + 1, end or len(lines) + 1))], end is None


def _section_mark(line: str) -> re.Match[str] | None:
    return _SECTION.search(line) if "8<" in line else None


def _as_snippets(excerpt: Excerpt, lines: Sequence[str], *, dedent: bool, is_section: bool) -> Excerpt:
    """Less its marks. Those of a range count towards its indentation, and those of a section do not."""
    texts = {number: lines[number - 1] for group in excerpt.groups for number in group}
    dropped = set()
    for number, text in texts.items():
        if (mark := _section_mark(text)) and mark[1]:
            texts[number] = text[: mark.start()] + text[mark.start() + 1 :]
        elif mark:
            dropped.add(number)
    if dedent:
        counted = [number for number in texts if not (is_section and number in dropped)]
        dedented = textwrap.dedent("\n".join(texts[number] for number in counted)).split("\n")
        texts |= dict(zip(counted, dedented, strict=False))
    groups = (tuple(number for number in group if number not in dropped) for group in excerpt.groups)
    changed = {number: text for number, text in texts.items() if text != lines[number - 1]}
    return replace(excerpt, groups=tuple(filter(None, groups)), texts=changed)
