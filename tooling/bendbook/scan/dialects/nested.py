"""Markdown that the host includes after we have run: its includes are checked, its directives refused."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from bendbook.directives.quote import Included
from bendbook.model.book import Source, Syntax
from bendbook.model.chapters import Use
from bendbook.model.problems import BookError, Place
from bendbook.scan import included
from bendbook.scan.dialects.base import ESCAPED, Dialect
from bendbook.scan.foreign import calls_a_directive
from bendbook.scan.includes import Include, split
from bendbook.scan.markdown import Braces, Line, Text, Tie, landmarks
from bendbook.store.files import read_text
from bendbook.text.html import Placement

Trail = tuple[tuple[str, str], ...]  # the file and the selection of each include on the way here


class _Piece(Struct, frozen=True):
    place: Place
    text: str
    pinned: Use | None = None
    fault: str = ""


def expand(dialect: Dialect, include: Include) -> tuple[str, list[Use]]:
    """The text that the host will put in its place, and the includes by line number in that text."""
    chapter, foreign = dialect.chapter, dialect.chapter.settings.host.foreign
    pieces = list(_pieces(dialect, include, chapter, ()))
    text = "".join(piece.text for piece in pieces)
    ends = list(accumulate(len(piece.text) for piece in pieces))
    for mark, placement in chapter.prose.placements(text, 0, list(landmarks(text, 0))).items():
        piece, written = pieces[bisect_right(ends, mark.start)], text[mark.start : mark.end]
        is_call = isinstance(mark, Braces) and calls_a_directive(mark.expression, text, foreign)
        if piece.fault and placement is not Placement.HIDDEN:
            chapter.report(include.start, BookError(piece.fault, piece.place))
        elif placement.is_read and (is_call or isinstance(mark, Tie)):
            message = f"the included Markdown holds `{written}` at {piece.place}"
            advice = "which is checked only in chapters; move it into this one"
            chapter.report(include.start, BookError(f"{message}, {advice}"))
    return text, [piece.pinned for piece in pieces if piece.pinned]


def _pieces(dialect: Dialect, include: Include, holder: Text, trail: Trail) -> Iterator[_Piece]:
    chapter, step = dialect.chapter, (str(include.path.resolve()), include.selection)
    dialect.check_expandable(include, len(trail))
    if include.target.startswith(("http://", "https://")):
        return
    if step in trail:
        raise BookError(f"`{include.target}` includes itself, by way of this line")
    name, use = chapter.settings.name_of(include.path), include.use(holder, chapter.settings)
    file = Text(name, read_text(include.path, name))
    chapter.included.add(name)
    lines = _selected(use, file)
    if trail and use.numbers and dialect.is_on:  # `fix` rewrites only chapters
        yield _Piece(use.place, "", pinned=replace(use, numbers=()))
    chapter.literals += sum(len(ESCAPED.findall(line)) for _, line in lines)
    readers = [other for other in chapter.dialects if other.is_on or other is dialect]
    owners = {cut: other for other in readers for cut in other.cuts(lines, include.path.parent)}
    for offset, part in list(split(lines, owners))[:-1]:  # less the last line's end
        if isinstance(part, str):
            yield _Piece(file.place(offset), part)
            continue
        try:
            for piece in _pieces(owners[part], part, file, (*trail, step)):
                yield replace(piece, text=piece.text.replace("\n", f"\n{part.indent}"))
        except BookError as error:  # the braces show whether it stands in a comment
            yield _Piece(file.place(offset), "{{}}", fault=str(error) if owners[part].is_on else "")


def _selected(use: Use, file: Text) -> list[Line]:
    quote, lines = use.directive, file.lines()
    assert isinstance(quote, Included)
    if not use.numbers and quote.anchor is None:
        return lines
    source = Source(tuple(line for _, line in lines), Syntax(), file.text.endswith("\n"))
    excerpt = included.select(quote, file.name, source)
    if quote.anchor is not None and not included.section(quote, source.lines):
        raise BookError(f"`{file.name}` marks `{quote.anchor}` in another tool's notation")
    return [lines[number - 1] for group in excerpt.groups for number in group]
