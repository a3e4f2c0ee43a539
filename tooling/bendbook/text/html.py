"""Where some text stands in a piece of HTML."""

import re
from enum import IntEnum
from html.parser import HTMLParser

from msgspec import Struct

_CODE_TAGS = {"pre", "code", "script", "style"}
_CODE_CLASSES = {"highlight", "codehilite", "arithmatex"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_VOID_TAGS = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}


class Placement(IntEnum):
    """Of text that stands in several places, as a heading's does in its `id`, the greatest counts."""

    HIDDEN = 0  # in a comment, or nowhere
    TAG = 1  # inside a tag, and not in the value of an attribute
    ATTRIBUTE = 2
    PROSE = 3
    HEADING = 4
    CODE = 5

    @property
    def is_read(self) -> bool:
        return self not in (Placement.HIDDEN, Placement.CODE)


def find_in_html(html: str, pattern: re.Pattern[str]) -> list[tuple[str, Placement]]:
    """Each match, outside comments. Character references are not decoded."""
    if not pattern.search(html):
        return []
    finder = _Finder(pattern)
    finder.feed(html)
    finder.close()
    return [(text, _placement(placement, around)) for text, placement, around in finder.found]


def placements_in_html(html: str, pattern: re.Pattern[str]) -> dict[str, Placement]:
    return dict(sorted(find_in_html(html, pattern)))


class _Element(Struct):
    tag: str
    is_code: bool
    closed: bool = False  # prose may mention a tag, which then encloses nothing


def _placement(placement: Placement, around: list[_Element]) -> Placement:
    if any(element.is_code and element.closed for element in around):
        return Placement.CODE
    in_heading = any(element.tag in _HEADINGS and element.closed for element in around)
    return Placement.HEADING if in_heading and placement is Placement.PROSE else placement


class _Finder(HTMLParser):
    def __init__(self, pattern: re.Pattern[str]) -> None:
        super().__init__(convert_charrefs=False)
        self._pattern = pattern
        self._open: list[_Element] = []
        self.found: list[tuple[str, Placement, list[_Element]]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        classes = (dict(attrs).get("class") or "").split()
        self._open.append(_Element(tag, tag in _CODE_TAGS or not _CODE_CLASSES.isdisjoint(classes)))
        self._look(tag, Placement.TAG)
        for name, value in attrs:
            self._look(name, Placement.TAG)
            self._look(value or "", Placement.ATTRIBUTE)
        if tag in _VOID_TAGS:
            self._open.pop()

    def handle_endtag(self, tag: str) -> None:
        for depth in reversed(range(len(self._open))):
            if self._open[depth].tag == tag:
                self._open[depth].closed = True
                del self._open[depth:]
                return

    def handle_data(self, data: str) -> None:
        self._look(data, Placement.PROSE)

    def _look(self, text: str, placement: Placement) -> None:
        self.found += [(match[0], placement, list(self._open)) for match in self._pattern.finditer(text)]
