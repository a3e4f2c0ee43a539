"""One chapter on its way through Markdown.

Markdown never sees what a program holds or prints. Each directive leaves a token in the Markdown, and its
HTML takes the token's place after the Markdown has been converted.
"""

import html
import re
from collections import defaultdict

from msgspec import Struct

from bendbook.directives.registry import UNREAD
from bendbook.model.chapters import Chapter, Span
from bendbook.model.problems import Place, Problem
from bendbook.render.walk import replaced
from bendbook.text.html import Placement, find_in_html, placements_in_html

TOKEN = re.compile(r"(bendbook[0-9a-f]{10}n)\d+z")

_TOKEN_OR_BOXES = re.compile(r"(bendbook[0-9a-f]{10}n)\d+[zb]")
_END_OF_BLOCK = re.compile(r"</(?:p|h[1-6]|table|summary)>|(?=</(?:li|dd)>)|\Z")
_TAG = r"""<[a-zA-Z][^<>"']*(?:(?:"[^"]*"|'[^']*')[^<>"']*)*>"""


class Piece(Struct, frozen=True):
    html: str
    text: str  # for where HTML cannot go, such as an image's `alt`
    block: bool
    boxes: str = ""


class Page(Struct, frozen=True):
    chapter: Chapter
    edits: list[tuple[Span, str]]
    token: str
    pieces: list[Piece]
    banner: str  # boxes for problems that have no place of their own in any page

    def markdown(self, start: int = 0) -> str:
        """The chapter from offset `start`, where its front matter ends, with a token for each directive."""
        return replaced(self.chapter.text, self.edits, start)

    def rebased(self, chapter: Chapter) -> "Page | None":
        """The same page for an altered text, if that has no directive that this one lacks."""
        known = {self.chapter.text[span.start : span.end]: replacement for span, replacement in self.edits}
        texts = {span: chapter.text[span.start : span.end] for span in chapter.spans if not span.stays}
        if any(span.parts and text not in known for span, text in texts.items()):
            return None
        edits = [(span, known[text]) for span, text in texts.items() if text in known]
        return Page(chapter, edits, self.token, self.pieces, self.banner)

    def audit(self, content: str) -> list[Problem]:
        """The last guard, on the converted page: each directive is there to be filled in, and no other."""
        problems = []
        placements = placements_in_html(content, TOKEN)
        for span, replacement in self.edits:
            for token in TOKEN.finditer(replacement):
                block = self._piece(token).block
                allowed = (Placement.PROSE, Placement.HEADING, *([] if block else [Placement.ATTRIBUTE]))
                if placements.get(token[0]) not in allowed:
                    message = "this directive was verified, but did not reach the page's prose"
                    problems.append(
                        Problem(span.place, f"{message}; another plugin may have moved or removed it")
                    )
        left = [text for text, placement in find_in_html(content, UNREAD) if placement.is_read]
        if len(left) > self.chapter.literals:
            message = f"`{left[-1]}…` is left in the finished page, and nothing has read or verified it"
            advice = "write it in the chapter's own prose, or put it in backticks"
            problems.append(Problem(self._place_of(left[-1]), f"{message}; {advice}"))
        return problems

    def fill(self, content: str, root: str) -> str:
        """Put each piece in the place of its token. `root` is the way to the site's root, such as `../`."""
        if not self.pieces or self.token not in content:
            return content

        def as_text(token: re.Match[str]) -> str:
            return html.escape(self._piece(token).text) if token[1] == self.token else token[0]

        def as_html(token: re.Match[str]) -> str:
            if token[1] != self.token:
                return token[0]
            piece = self._piece(token)
            if token[0].endswith("b"):
                return piece.boxes
            return piece.boxes + piece.html if piece.block else piece.html

        content = re.sub(_TAG, lambda tag: TOKEN.sub(as_text, tag[0]), content)
        content = re.sub(r"<p>(.*?)</p>", self._split, content, flags=re.S)
        content = self._with_box_tokens(content)
        return _TOKEN_OR_BOXES.sub(as_html, content).replace(f"{self.token}root", root)

    def _piece(self, token: re.Match[str]) -> Piece:
        return self.pieces[int(token[0][len(self.token) : -1])]

    def _tokens_in(self, text: str) -> list[re.Match[str]]:
        """A plugin that joins pages brings other pages' tokens too."""
        return [token for token in TOKEN.finditer(text) if token[1] == self.token]

    def _with_box_tokens(self, content: str) -> str:
        """The problems of an inline piece go after the block that holds it."""
        boxes: dict[int, str] = defaultdict(str)
        for token in self._tokens_in(content):
            piece = self._piece(token)
            if piece.boxes and not piece.block and (end := _END_OF_BLOCK.search(content, token.end())):
                boxes[end.end()] += f"{token[0][:-1]}b"
        for position in sorted(boxes, reverse=True):
            content = content[:position] + boxes[position] + content[position:]
        return content

    def _split(self, paragraph: re.Match[str]) -> str:
        """A block cannot stand inside a paragraph, so the paragraph is cut around it."""
        text = paragraph[1]
        blocks = [token for token in self._tokens_in(text) if self._piece(token).block]
        if not blocks:
            return paragraph[0]
        parts, start = [], 0
        for block in blocks:
            parts += [_paragraph(text[start : block.start()]), block[0]]
            start = block.end()
        return "\n".join(filter(None, [*parts, _paragraph(text[start:])]))

    def _place_of(self, text: str) -> Place:
        """Its last line in the chapter outside a directive; else the first line."""
        own = self.chapter.text
        offsets = (match.start() for match in re.finditer(re.escape(text), own))
        outside = [at for at in offsets if not any(span.start <= at < span.end for span, _ in self.edits)]
        return Place(self.chapter.name, own.count("\n", 0, outside[-1]) + 1 if outside else 1)


def _paragraph(text: str) -> str:
    return f"<p>{text.strip()}</p>" if text.strip() else ""
