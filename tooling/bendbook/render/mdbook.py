"""Chapters for mdBook: Markdown that holds our HTML.

A fence that the author wrote stays a fence, below its caption, so that mdBook's playground, its hidden lines
and `mdbook test` go on working.
"""

import html
import re
from functools import cache

from msgspec.structs import replace

from bendbook.model.directives import Chapter, Included, Span, Use, language_in
from bendbook.render.code import CodeView
from bendbook.render.inline import InlineView
from bendbook.render.outputs import OutputView
from bendbook.render.plain import with_block
from bendbook.render.site import STYLESHEET, Site, inert, static_files
from bendbook.render.views import View
from bendbook.text.html import Placement
from bendbook.verify.verdict import Verdict

_LINK = re.compile(r"\{\{\s*#")  # mdBook's own `links` reads our output, and would expand these


class MdBook:
    def __init__(self, verdict: Verdict) -> None:
        self.site = Site(verdict)
        self._book = verdict.book

    def chapter(self, chapter: Chapter, root: str) -> str:
        """`root` is the way to the site's root."""
        text, done, position = chapter.text, "", 0
        spans = [span for span in chapter.spans if not span.stays]
        for span in spans:
            done += text[position : span.start]
            position = span.end
            for view in self.site.views.of_span(span):
                if isinstance(view, str):
                    done += view
                elif isinstance(view, InlineView):
                    done += self._inline(view, span.placement, root)
                elif view is not None:
                    done = with_block(done, self._block(span, view, root), text[span.end : span.end + 200])
        if not spans:
            return text
        return f"<style>{_style()}</style>\n\n{done}{text[position:]}"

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
        text = None if span.fence is None or is_bend else self._fence_text(span)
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
        excerpt = self._book.excerpts[use]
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
