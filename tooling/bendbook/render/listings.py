"""Whole files, each on a page of its own, and what the book's search needs to find their definitions."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec import Struct

from bendbook.model.directives import Chapter
from bendbook.render.code import Caption, Code, Line, listing_uri
from bendbook.verify.verdict import Verdict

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


def listings(verdict: Verdict, code: Code, hosting: Hosting) -> Iterator[tuple[str, ListingView]]:
    book, backlinks = verdict.book, defaultdict(list)
    for chapter in book.chapters:
        for use in chapter.uses:
            if use in book.excerpts and chapter.name in hosting.pages:
                caption = code.caption(use)
                url = f"{hosting.pages[chapter.name]}#{caption.anchor}"
                backlinks[caption.source].append(
                    Backlink(_title(chapter), url, caption.lines, caption.fragment)
                )
    sources = {excerpt.source for excerpt in book.excerpts.values()}
    for source in sorted(sources | {example.source for example in book.examples.values()}):
        view = code.listing(source)
        yield (
            listing_uri(source),
            ListingView(view.language, view.lines, view.captions, backlinks[source], hosting.scheme),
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
