"""Chapters for mdBook: Markdown that holds our HTML.

A fence that the author wrote stays a fence, below its caption, so that mdBook's playground, its hidden lines
and `mdbook test` go on working.
"""

import html
import re
from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from bendbook.directives.base import InlineView
from bendbook.directives.output import OutputView
from bendbook.directives.quote import Included
from bendbook.model.chapters import Chapter, Span, Use, language_in
from bendbook.model.problems import Problem
from bendbook.model.verdict import Verdict, View
from bendbook.render.code import CodeView
from bendbook.render.site import SCRIPT, STYLESHEET, Site, boxes, inert, static_files
from bendbook.render.walk import Writer
from bendbook.text.html import Placement

_LINK = re.compile(r"\{\{\s*#")  # mdBook's own `links` reads our output, and would expand these


class MdBook(Writer):
    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.site, self._book = Site(verdict), verdict.book

    def chapter(self, chapter: Chapter, root: str) -> str:
        text = super().chapter(chapter, root)
        return (
            text
            if text == chapter.text
            else (
                f"<style>{_style()}</style>\n\n<script>\n{static_files()[SCRIPT].decode()}</script>\n\n{text}"
            )
        )

    def banner(self, chapter: Chapter, more: Sequence[Problem]) -> str:
        """In a preview: a box for each problem of this chapter, or of none."""
        chapters = self._book.texts
        own = [
            problem
            for problem in self.verdict.problems
            if problem.place.file not in chapters
            or any(place.file == chapter.name for place in (problem.place, *problem.also))
        ]
        text = re.sub(r"[{\n]", _reference, boxes([*more, *own]))
        return f"<style>{_style()}</style>\n\n<div>{text}</div>\n\n" if text else ""

    def write(self, view: View | None, span: Span, root: str) -> str:
        if view is None:
            return ""
        return (
            self._inline(view, span.placement, root)
            if isinstance(view, InlineView)
            else self._block(span, view, root)
        )

    def _inline(self, view: InlineView, placement: Placement, root: str) -> str:
        piece = self.site.piece(view, root, [])
        if placement is not Placement.PROSE:
            return inert(piece.text)
        parts = re.split(r"(<[^<>]*>)", piece.html)
        return "".join(
            re.sub(r"[{|\n]", _reference, part) if index % 2 else inert(html.unescape(part))
            for index, part in enumerate(parts)
        )

    def _block(self, span: Span, view: View, root: str) -> str:
        is_bend = language_in(span.fence or "") == "bend"  # which mdBook cannot colour
        uses = (part for part in span.parts if isinstance(part, Use) and part.pasted)
        has_colour = any(getattr(self.verdict.views.get(use), "colours", None) for use in uses)
        text = None if span.fence is None or is_bend or has_colour else self._fence_text(span)
        if text is None or _LINK.search(text) or not isinstance(view, CodeView | OutputView):
            return self._html(view, root)
        caption = replace(view, lines=[]) if isinstance(view, CodeView) else replace(view, text="")
        mark = "~" if "`" in (span.fence or "") else "`"
        marks = mark * max(3, 1 + max(map(len, re.findall(f"{mark}+", text)), default=0))
        return f"{self._html(caption, root)}\n\n{marks}{span.fence}\n{text}{marks}"

    def _html(self, view: View, root: str) -> str:
        """On one line, since a blank one would end it."""
        return "<div>" + re.sub(r"[{\n]", _reference, self.site.piece(view, root, []).html) + "</div>"

    def _fence_text(self, span: Span) -> str:
        texts = []
        for part in span.parts:
            if isinstance(part, str):
                texts.append(part)
            elif part.pasted:
                texts += (f"{line}\n" for line in part.pasted.lines)
            else:
                texts.append(self._included(part))
        return "".join(texts)

    def _included(self, use: Use) -> str:
        assert isinstance(use.directive, Included)
        if (excerpt := self._book.excerpts.get(use)) is None:
            return ""
        numbers = [number for group in excerpt.groups for number in group]
        lines = list(
            zip(numbers, (line for group in self._book.lines_of(excerpt) for line in group), strict=True)
        )
        if excerpt.hidden:
            source = self._book.sources[excerpt.source].lines
            lines = sorted([*lines, *((number, f"# {source[number - 1]}") for number in excerpt.hidden)])
        for position in reversed(excerpt.blanks):
            lines.insert(position, (0, ""))
        return f"\n{use.directive.indent}".join(line for _, line in lines)


@cache
def _style() -> str:
    """In the page, since a stylesheet's address would be wrong where mdBook joins chapters for printing."""
    css = "".join(static_files()[uri].decode() for uri in (STYLESHEET, "bendbook/mdbook.css"))
    return " ".join(re.sub(r"/\*.*?\*/", "", css, flags=re.S).split())


def _reference(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"
