"""Whole files, each on a page of its own, and what the book's search needs to find their definitions."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct

from bendbook.checks.badges import badge_of, badges_of_part
from bendbook.directives.quote import Caption, QuoteView
from bendbook.model.addresses import listing_uri
from bendbook.model.book import Excerpt
from bendbook.model.chapters import Chapter
from bendbook.model.verdict import Verdict
from bendbook.render.code import Line, code_view

_DEFINED_NAME = re.compile(r'<span class="n[fc]">[^<]*</span>')
_HEADING = re.compile(r"^# +(.+)", re.M)


class Hosting(Struct, frozen=True):
    """What only the host knows: each chapter's address by its name, the site's own, and its colours."""

    pages: Mapping[str, str] = {}
    site_url: str = ""
    scheme: str = ""  # "light" or "dark", where the reader has no choice


class Backlink(Struct, frozen=True):
    title: str
    url: str  # relative to the site's root
    lines: str
    fragment: str


class ListingView(Struct, frozen=True):
    language: str
    lines: list[Line]
    captions: list[Caption]
    backlinks: list[Backlink]
    scheme: str


def listings(verdict: Verdict, hosting: Hosting) -> Iterator[tuple[str, ListingView]]:
    book, backlinks = verdict.book, defaultdict(list)
    for chapter in book.chapters:
        for view in map(verdict.views.get, chapter.uses):
            if isinstance(view, QuoteView) and chapter.name in hosting.pages:
                caption = view.caption
                url = f"{hosting.pages[chapter.name]}#{caption.anchor}"
                backlinks[caption.source].append(
                    Backlink(_title(chapter), url, caption.lines, caption.fragment)
                )
    for source in sorted(book.published.listings):
        whole = Excerpt(source, (tuple(range(1, len(book.sources[source].lines) + 1)),))
        names = [name for name in book.used_by[source] if name in book.published.named]
        own = [name for name in names if book.examples[name].source == source]
        badges = tuple(badge_of(verdict, name, named=True) for name in own) or badges_of_part(
            verdict, source, names
        )
        code = code_view(QuoteView(whole, Caption(source, "", "", "", badges)), "", book)
        yield (
            listing_uri(source),
            ListingView(code.language, code.lines, code.captions, backlinks[source], hosting.scheme),
        )


def _title(chapter: Chapter) -> str:
    heading = _HEADING.search(chapter.text)
    return heading[1].replace("`", "") if heading and "{" not in heading[1] else chapter.name


def search_entries(uri: str, view: ListingView) -> list[dict[str, str]]:
    """In the form of MkDocs' index. A definition starts at the margin, and names a function or type."""
    source, found = html.escape(view.captions[0].source), []
    for line in view.lines:
        if not line.text[:1].isspace() and (name := _DEFINED_NAME.search(line.html)):
            title = re.sub("<[^>]*>", "", str(line.html)[: name.end()])
            found.append(
                {"location": f"{uri}#L{line.number}", "title": title, "text": html.escape(line.text)}
            )
    return [{"location": uri, "title": source, "text": ""}, *found] if found else []
