"""`quote`: lines of a file. The scan selects them, since it alone reads files."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from bendbook.checks.badges import Badge, badge_of, badges_of_part, flaw_of, merged
from bendbook.checks.comments import check_comments
from bendbook.checks.fences import check_quote_fence
from bendbook.directives.base import Directive
from bendbook.directives.colours import Spans, colours_of
from bendbook.model.addresses import listing_of
from bendbook.model.book import Book, Excerpt
from bendbook.model.chapters import Use
from bendbook.model.checks import Check
from bendbook.model.verdict import Verdict, View
from bendbook.text.varying import has_cargos_details

Style = Literal["mdbook", "rustdoc", "snippets"]


class Caption(Struct, frozen=True):
    source: str
    lines: str  # empty for a whole file
    listing: str  # relative to the site's root; empty where the file has none
    fragment: str
    badges: tuple[Badge, ...]
    anchor: str = ""  # its id in the chapter's page


class QuoteView(View):
    """A fence may hold several of these, so they are joined and highlighted when the page is written."""

    excerpt: Excerpt
    caption: Caption
    colours: dict[int, Spans] = {}  # of the lines that a transcript's commands printed in colour


class Quote(Directive, frozen=True):
    positional = ("source", "lines")
    source: str
    lines: str | int | None = None
    symbol: str | None = None
    anchor: str | None = None
    highlight: str | int | None = None
    dedent: bool = False
    diff: str | None = None

    def checks(self, use: Use, verdict: Verdict) -> Iterator[Check]:
        yield from check_comments(verdict, use)
        if use.pasted and not self.defines:
            yield check_quote_fence(verdict, use)

    def view(self, use: Use, verdict: Verdict) -> QuoteView:
        excerpt = verdict.book.excerpts[use]
        ends = [sorted({group[0], group[-1]}) for group in excerpt.groups]
        noun = "line" if len(ends) == len(ends[0]) == 1 else "lines"
        lines = f"{noun} " + ", ".join("–".join(map(str, pair)) for pair in ends)
        fragment = "#" + ",".join("-".join(f"L{number}" for number in pair) for pair in ends)
        if excerpt.whole:
            lines = fragment = ""
        if excerpt.base:
            lines += f", changed from {excerpt.base}"
        badges, listing = self._badges(use, verdict), listing_of(excerpt.source, verdict.book)
        caption, colours = (
            Caption(excerpt.source, lines, listing, fragment, badges, f"quote-{use.place.line}"),
            {},
        )
        for example in filter(None, map(verdict.book.examples.get, verdict.book.users[use])):
            if example.steps:
                text = "".join(result.measurement.coloured for result in verdict.results.named(example.name))
                colours = dict(enumerate(colours_of(verdict.book.sources[excerpt.source].lines, text), 1))
        return QuoteView(excerpt, caption, colours)

    def own_examples(self, use: Use, book: Book) -> list[str]:
        """Those that ran this very text, or else the ones that come nearest."""
        names = [self.source] if self.source in book.users[use] else list(book.users[use])
        return [
            name for name in names if name not in book.examples or not book.examples[name].altered
        ] or names

    def _badges(self, use: Use, verdict: Verdict) -> tuple[Badge, ...]:
        if flaw := flaw_of(verdict, use):
            return (flaw,)
        if not (names := self.own_examples(use, verdict.book)):
            return badges_of_part(
                verdict, verdict.book.excerpts[use].source, verdict.book.examples_behind(use)
            )
        badges = tuple(badge_of(verdict, name, named=len(names) > 1) for name in names)
        book = verdict.book
        if any(book.examples[name].steps for name in names if name in book.examples) and has_cargos_details(
            book.sources[book.excerpts[use].source].lines
        ):
            badges = tuple(
                replace(badge, text=f"{badge.text}; Cargo's times and paths are not compared")
                for badge in badges
            )
        return (merged(badges),) if len(badges) > 2 else badges


class Define(Quote, frozen=True):
    """`example(name, …)` above a fence: a quote of the program that the fence holds. `source` is its name."""

    keys: dict[str, Any] = {}

    @property
    def defines(self) -> str:
        return self.source


class Included(Quote, frozen=True):
    """An include line. It selects as the tool whose line it is does."""

    style: Style = "mdbook"
    from_end: str | None = None  # a selection of Snippets' with negative numbers, in place of `lines`
    indent: str = ""  # for each line after the first
