"""Quotes, ready for a template."""

import re
from collections import defaultdict
from collections.abc import Iterator

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from bendbook.model.book import Excerpt
from bendbook.model.directives import Included, Quote, Use, language_in, without_hidden_mark
from bendbook.render import badges, downloads
from bendbook.render.badges import Badge
from bendbook.render.highlight import highlighted, highlighted_text, language_of
from bendbook.verify.findings import State
from bendbook.verify.verdict import Verdict


class Line(Struct, frozen=True):
    number: int | None  # None for a line that the chapter itself holds
    text: str
    html: Markup
    marked: bool = False
    after_gap: bool = False


class Caption(Struct, frozen=True):
    source: str
    lines: str  # empty for a whole file
    listing: str  # relative to the site's root
    fragment: str
    badges: tuple[Badge, ...]
    anchor: str = ""  # its id in the chapter's page


class CodeView(Struct, frozen=True):
    language: str
    lines: list[Line]
    captions: list[Caption]
    title: str = ""
    gap: str = "…"

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def width(self) -> int:
        return len(str(max((line.number or 0 for line in self.lines), default=0)))


# Only a preview shows these. The program may be verified, but these lines are not known to be the right ones.
_QUOTE_BADGES = {
    State.NEW: Badge("pending", "these lines are not accepted yet"),
    State.CHANGED: Badge("pending", "these lines have changed"),
    State.MOVED: Badge("failed", "wrong lines: the quoted text has moved"),
    State.AMBIGUOUS: Badge("failed", "wrong lines: the quoted text has moved"),
}


def listing_uri(source: str) -> str:
    return f"bendbook/source/{source}.html"


class Code:
    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self._book = verdict.book
        self._unsound = {
            f.reference.use: _QUOTE_BADGES[f.state] for f in verdict.findings if f.state in _QUOTE_BADGES
        }
        self._misquoted = {problem.place for problem in verdict.misquotes}
        self._used_by: dict[str, list[str]] = defaultdict(list)
        for example in self._book.examples.values():
            for name in (example.source, *example.parts):
                self._used_by[name].append(example.name)

    def badge(self, name: str, *, named: bool) -> Badge:
        if (example := self._book.examples.get(name)) is None:
            return Badge("failed", "failed", name)
        state, text = badges.describe(example, self._verdict.ledger.local(name))
        return Badge(state, text, name if named else None, downloads.uri_of(name))

    def listing(self, source: str) -> CodeView:
        lines = self.lines(Excerpt(source, (tuple(range(1, len(self._book.sources[source].lines) + 1)),)))
        found = tuple(self.badge(name, named=True) for name in self._used_by[source])
        return CodeView(self._language(source), lines, [Caption(source, "", "", "", found)])

    def lines(self, excerpt: Excerpt) -> list[Line]:
        source = self._book.sources[excerpt.source]
        texts = source.lines
        html = highlighted(
            texts, self._language(excerpt.source), source.syntax.revision, self._book.settings.cache_dir
        )
        lines = [
            Line(n, texts[n - 1], Markup(html[n - 1]), n in excerpt.highlight, index > 0 and n == group[0])
            for index, group in enumerate(excerpt.groups)
            for n in group
        ]
        if not excerpt.texts:
            return lines
        # Dedented or unescaped, these lines are no longer the file's, so they are highlighted alone.
        own = [text for group in self._book.lines_of(excerpt) for text in group]
        html = highlighted_text("\n".join(own), self._language(excerpt.source))
        return [replace(line, text=t, html=Markup(h)) for line, t, h in zip(lines, own, html, strict=True)]

    def _language(self, source: str) -> str:
        return self._book.sources[source].syntax.lexer or language_of(source)

    def _gap(self, uses: list[Use]) -> str:
        return self._book.sources[self._book.excerpts[uses[0]].source].syntax.gap if uses else "…"

    def caption(self, use: Use) -> Caption:
        excerpt = self._book.excerpts[use]
        ends = [sorted({group[0], group[-1]}) for group in excerpt.groups]
        lines = ("line " if len(ends) == len(ends[0]) == 1 else "lines ") + ", ".join(
            "–".join(map(str, e)) for e in ends
        )
        fragment = "#" + ",".join("-".join(f"L{number}" for number in pair) for pair in ends)
        if excerpt.whole:
            lines = fragment = ""
        found = self._badges(use, excerpt.source)
        return Caption(
            excerpt.source, lines, listing_uri(excerpt.source), fragment, found, f"quote-{use.place.line}"
        )

    def _badges(self, use: Use, source: str) -> tuple[Badge, ...]:
        """Those of the examples that ran this very text, or else of the ones that come nearest."""
        assert isinstance(use.directive, Quote)
        if use in self._unsound:
            return (self._unsound[use],)
        if use.place in self._misquoted:
            return (Badge("failed", "its `#|` lines are wrong"),)
        if use in self._verdict.mismatches:
            return (Badge("failed", "the fence in the chapter differs from these lines"),)
        own, examples = self._book.users[use], self._book.examples
        names = [use.directive.source] if use.directive.source in own else own or self._used_by[source]
        names = [name for name in names if name not in examples or not examples[name].altered] or names
        found = tuple(self.badge(name, named=len(names) > 1 or not own) for name in names)
        return (
            (badges.merged(found),) if len(found) > 2 else found or (Badge("unverified", "quoted, not run"),)
        )

    def quote(self, use: Use) -> CodeView:
        excerpt = self._book.excerpts[use]
        return CodeView(
            self._language(excerpt.source), self.lines(excerpt), [self.caption(use)], gap=self._gap([use])
        )

    def fence(self, parts: tuple[str | Use, ...], info: str) -> CodeView:
        """A fence with include lines: its own lines and the included ones, as one block."""
        language = language_in(info) or "text"
        uses = [part for part in parts if isinstance(part, Use) and part in self._book.excerpts]
        lines = [Line(None, "", Markup())]
        for part in parts:
            first, *others = (
                self._own_lines(part, language) if isinstance(part, str) else self._included(part)
            )
            last = lines[-1]
            lines[-1:] = [
                Line(first.number or last.number, last.text + first.text, last.html + first.html),
                *others,
            ]
        while len(lines) > 1 and lines[-1].number is None and not lines[-1].text.strip():
            lines.pop()
        if language == "rust" and "mdbook" in self._book.settings.options.includes:
            lines = list(_as_mdbook_shows(lines))
        title, marked = _title_and_marks(info)
        lines = [replace(line, marked=index in marked) for index, line in enumerate(lines, 1)]
        return CodeView(language, lines, [self.caption(use) for use in uses], title, self._gap(uses))

    def tied(self, use: Use, info: str) -> CodeView:
        view, (title, marked) = self.quote(use), _title_and_marks(info)
        lines = [replace(line, marked=line.marked or n in marked) for n, line in enumerate(view.lines, 1)]
        return replace(view, lines=lines, title=title)

    def _own_lines(self, text: str, language: str) -> list[Line]:
        texts = text.split("\n")
        html = highlighted_text(text, language) if text.strip() else texts
        return [Line(None, line, Markup(markup)) for line, markup in zip(texts, html, strict=True)]

    def _included(self, use: Use) -> list[Line]:
        blank = Line(None, "", Markup())
        if (excerpt := self._book.excerpts.get(use)) is None:
            return [blank]
        lines = self.lines(excerpt)
        for position in reversed(excerpt.blanks):
            lines.insert(position, blank)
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
