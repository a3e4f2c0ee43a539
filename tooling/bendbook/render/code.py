"""Quotes as highlighted lines."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from bendbook.directives.colours import Spans
from bendbook.directives.emitted import EmittedView
from bendbook.directives.quote import Caption, Included, QuoteView
from bendbook.model.book import Book, Excerpt
from bendbook.model.chapters import Span, Use, language_in, without_hidden_mark
from bendbook.model.verdict import Verdict, View
from bendbook.render.highlight import highlighted, highlighted_text, language_of


class Line(Struct, frozen=True):
    number: int | None  # None for a line that the chapter itself holds
    text: str
    html: Markup
    marked: bool = False
    after_gap: bool = False
    change: Literal["", "added", "removed"] = ""


class CodeView(View):
    template = "quote.html"
    language: str
    lines: list[Line]
    captions: list[Caption]
    title: str = ""
    gap: str = "…"

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines if line.change != "removed")

    @property
    def width(self) -> int:
        return len(str(max((line.number or 0 for line in self.lines), default=0)))


_BLANK = Line(None, "", Markup())


def code_view(quote: QuoteView, info: str, book: Book) -> CodeView:
    """`info` is that of the fence that it is tied to, if any."""
    source, (title, marked) = book.sources[quote.excerpt.source], _title_and_marks(info)
    lines = enumerate(_with_changes(_in_colour(_lines(quote.excerpt, book), quote), quote.excerpt, book), 1)
    shown = [replace(line, marked=True) if number in marked else line for number, line in lines]
    return CodeView(_language(quote.excerpt, book), shown, [quote.caption], title, source.syntax.gap)


def spans(pieces: Spans) -> Markup:
    return Markup().join(
        Markup('<span class="{}">{}</span>').format(names, text) if names else text for text, names in pieces
    )


def _in_colour(lines: list[Line], quote: QuoteView) -> list[Line]:
    return [
        replace(line, html=spans(own)) if (own := quote.colours.get(line.number or 0)) else line
        for line in lines
    ]


def _with_changes(lines: list[Line], excerpt: Excerpt, book: Book) -> Iterator[Line]:
    def removed(number: int) -> list[Line]:
        old = (
            _own_lines("\n".join(excerpt.removed[number]), _language(excerpt, book))
            if number in excerpt.removed
            else []
        )
        return [replace(line, change="removed") for line in old]

    shown = {line.number for line in lines}
    for line in lines:
        number = line.number or 0
        first, *others = [
            *removed(number),
            replace(line, after_gap=False, change="added" if number in excerpt.added else ""),
        ]
        yield from (
            replace(first, after_gap=line.after_gap),
            *others,
            *([] if number + 1 in shown else removed(number + 1)),
        )


def emitted_view(view: EmittedView) -> CodeView:
    texts, shown = view.text.split("\n"), [number for group in view.numbers for number in group]
    html = highlighted_text("\n".join(texts[number - 1] for number in shown), view.language)
    gaps = {number for before, number in pairwise(shown) if number > before + 1}
    lines = [
        Line(n, texts[n - 1], Markup(markup), after_gap=n in gaps)
        for n, markup in zip(shown, html, strict=False)
    ]
    return CodeView(view.language, lines, [view.caption])


def fence_view(span: Span, verdict: Verdict) -> CodeView:
    """A fence with include lines: its own lines and the included ones, as one block."""
    book, language = verdict.book, language_in(span.fence or "") or "text"
    views = (verdict.views.get(part) for part in span.parts if isinstance(part, Use))
    quotes, lines = [view for view in views if isinstance(view, QuoteView)], [_BLANK]
    for part in span.parts:
        first, *others = _own_lines(part, language) if isinstance(part, str) else _included(part, book)
        last = lines.pop()
        lines += [Line(first.number or last.number, last.text + first.text, last.html + first.html), *others]
    while len(lines) > 1 and lines[-1].number is None and not lines[-1].text.strip():
        lines.pop()
    if language == "rust" and "mdbook" in book.settings.options.includes:
        lines = list(_as_mdbook_shows(lines))
    title, marked = _title_and_marks(span.fence or "")
    lines = [replace(line, marked=index in marked) for index, line in enumerate(lines, 1)]
    gap = book.sources[quotes[0].excerpt.source].syntax.gap if quotes else "…"
    return CodeView(language, lines, [quote.caption for quote in quotes], title, gap)


def _language(excerpt: Excerpt, book: Book) -> str:
    return book.sources[excerpt.source].syntax.lexer or language_of(excerpt.source)


def _lines(excerpt: Excerpt, book: Book) -> list[Line]:
    source, language = book.sources[excerpt.source], _language(excerpt, book)
    html = highlighted(source.lines, language, source.syntax.revision, book.settings.cache_dir)
    lines = [
        Line(n, source.lines[n - 1], Markup(html[n - 1]), n in excerpt.highlight, index > 0 and n == group[0])
        for index, group in enumerate(excerpt.groups)
        for n in group
    ]
    if not excerpt.texts:
        return lines
    # Dedented or unescaped, these lines are no longer the file's, so they are highlighted alone.
    own = _own_lines("\n".join(text for group in book.lines_of(excerpt) for text in group), language)
    return [replace(line, text=new.text, html=new.html) for line, new in zip(lines, own, strict=True)]


def _own_lines(text: str, language: str) -> list[Line]:
    texts = text.split("\n")
    html = highlighted_text(text, language) if text.strip() else texts
    return [Line(None, line, Markup(markup)) for line, markup in zip(texts, html, strict=True)]


def _included(use: Use, book: Book) -> list[Line]:
    if (excerpt := book.excerpts.get(use)) is None:
        return [_BLANK]
    lines = _lines(excerpt, book)
    for position in reversed(excerpt.blanks):
        lines.insert(position, _BLANK)
    first, *others = lines
    indent = use.directive.indent if isinstance(use.directive, Included) else ""
    return [first, *(replace(line, text=indent + line.text, html=indent + line.html) for line in others)]


def _title_and_marks(info: str) -> tuple[str, set[int]]:
    title, marked = (re.search(rf"""{key}=(["'])(.*?)\1""", info) for key in ("title", "hl_lines"))
    ranges = re.findall(r"(\d{1,5})(?:-(\d{1,5}))?", marked[2] if marked else "")
    numbers = {n for first, last in ranges for n in range(int(first), int(last or first) + 1)}
    return title[2] if title else "", numbers


def _as_mdbook_shows(lines: list[Line]) -> Iterator[Line]:
    for line in lines:
        if (shown := without_hidden_mark(line.text)) == line.text:
            yield line
        elif shown is not None:
            yield replace(line, text=shown, html=Markup(highlighted_text(shown, "rust")[0]))
