"""A book that MkDocs builds. It knows nothing of mdBook's notation, so that is done for it here."""

import re
from collections.abc import Iterator

from bendbook.directives.registry import UNREAD
from bendbook.model.chapters import Span, language_in, without_hidden_mark
from bendbook.model.problems import BookError
from bendbook.scan.dialects.mdbook import INCLUDE, MdBook
from bendbook.scan.includes import Include
from bendbook.scan.markdown import Braces, Fence, Landmark
from bendbook.text.html import Placement

_TITLE = re.compile(r"\{\{\s*#title\s[^}]+\}\}")
_ATTRIBUTES = re.compile(r"[`~]+ *[\w+#-]*(,.*)")  # as in `rust,ignore`
_RAW = re.compile(r"\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}", re.S)


class MkDocs(MdBook):
    plain_style = "rustdoc"  # which shows every part of an anchor

    def span_at(self, mark: Landmark, placement: Placement) -> Span | None:
        text, place = self.chapter.text, self.chapter.place(mark.start)
        if not placement.is_read:
            if self.is_on and INCLUDE.fullmatch(self.chapter.line_at(mark.start).strip("> \t")):
                raise BookError("an include in code is read only inside a fence; put this one in a fence")
            return None
        if isinstance(mark, Braces) and self._is_raw(mark.start):
            return Span(mark.start, mark.start + 2, place, ("{{",))
        if self.is_on and (title := _TITLE.match(text, mark.start)):
            return Span(mark.start, title.end(), place, ("",))
        if not self.is_on and INCLUDE.match(text, mark.start):
            raise BookError("this is an mdBook include; set `includes: [mdbook]` to have it read")
        return super().span_at(mark, placement)

    def is_left_to_host(self, include: Include, placement: Placement) -> bool:
        return include.path.suffix == ".md"

    def check_expandable(self, include: Include, depth: int) -> None:
        raise BookError(
            "under MkDocs, `#include` is only for code in a chapter's plain fences; "
            "for Markdown or a formatter's fence, use the `pymdownx.snippets` extension"
        )

    def unmarked_spans(self) -> Iterator[Span]:
        text = self.chapter.text
        if not text.startswith("---") and (lost := UNREAD.search(text, 0, self.chapter.body)):
            message = "MkDocs drops opening lines like `Name: text` as metadata, and this directive with them"
            self.chapter.report(lost.start(), BookError(f"{message}; put a heading or a blank line first"))
        for fence in self.chapter.fences if self.is_on else ():
            yield from self._respelled(fence)

    def _is_raw(self, offset: int) -> bool:
        """Whether mkdocs-macros shows it as it is."""
        blocks = () if self.chapter.settings.host.foreign is None else _RAW.finditer(self.chapter.text)
        return any(block.start() <= offset < block.end() for block in blocks)

    def _respelled(self, fence: Fence) -> Iterator[Span]:
        """A fence of mdBook's loses its attributes, and the lines that mdBook would hide."""
        text, place = self.chapter.text, self.chapter.place(fence.start)
        if attributes := _ATTRIBUTES.match(text, fence.start):
            yield Span(*attributes.span(1), place, ("",))
        for offset, line in fence.lines if language_in(fence.info) == "rust" else ():
            if (shown := without_hidden_mark(line)) is None:
                yield Span(text.rfind("\n", 0, offset), offset + len(line), place, ("",))
            elif shown != line:
                yield Span(offset, offset + len(line), place, (shown,))
