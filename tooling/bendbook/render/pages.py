"""Chapters for a site.

Markdown never sees what a program holds or prints. Each directive leaves a token in the Markdown, and its
HTML takes the token's place after the Markdown has been converted.
"""

import hashlib
import html
import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from bendbook.model.directives import Chapter, Span, Use
from bendbook.model.problems import BookError, Place, Problem
from bendbook.render import downloads
from bendbook.render.code import CodeView, OutputView, listing_uri
from bendbook.render.geometry import ChartView
from bendbook.render.inline import InlineView
from bendbook.render.report import REPORT, report
from bendbook.render.tables import TableView
from bendbook.render.templates import BUILT_IN, Templates
from bendbook.render.views import ExamplesView, MachinesView, View, Views
from bendbook.verify.verdict import Verdict

STYLESHEET = "bendbook/bendbook.css"

_TEMPLATES = {
    CodeView: "quote.html",
    OutputView: "output.html",
    TableView: "timings.html",
    ChartView: "chart.html",
    ExamplesView: "examples.html",
    MachinesView: "machines.html",
    InlineView: "inline.html",
}
_END_OF_BLOCK = re.compile(r"</(?:p|h[1-6]|table|summary)>|(?=</(?:li|dd)>)|\Z")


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
        parts = []
        for span, replacement in self.edits:
            if span.start >= start:
                parts += [self.chapter.text[start : span.start], replacement]
                start = span.end
        return "".join([*parts, self.chapter.text[start:]])

    def rebased(self, chapter: Chapter) -> "Page | None":
        """The same page for an altered text, if that has no directive that this one lacks."""
        known = {self.chapter.text[span.start : span.end]: replacement for span, replacement in self.edits}
        texts = {span: chapter.text[span.start : span.end] for span in chapter.spans}
        if any(span.parts and text not in known for span, text in texts.items()):
            return None
        edits = [(span, known[text]) for span, text in texts.items() if text in known]
        return Page(chapter, edits, self.token, self.pieces, self.banner)

    def finish(self, content: str, root: str) -> str:
        """Fill the converted page in. `root` is the way from it to the site's root, such as `../`."""
        if not self.pieces:
            return self.banner + content
        token = re.compile(rf"{self.token}(\d+)z")
        content = re.sub(r"<p>(.*?)</p>", lambda match: self._split(match, token), content, flags=re.S)
        boxes: dict[int, str] = defaultdict(str)
        for match in token.finditer(content):
            piece = self.pieces[int(match[1])]
            if piece.boxes and not piece.block and (end := _END_OF_BLOCK.search(content, match.end())):
                boxes[end.end()] += f"{self.token}{match[1]}b"
        for position in sorted(boxes, reverse=True):
            content = content[:position] + boxes[position] + content[position:]

        def fill(match: re.Match[str]) -> str:
            piece = self.pieces[int(match[1])]
            if match[2] == "b":
                return piece.boxes
            if content.rfind("<", 0, match.start()) > content.rfind(">", 0, match.start()):
                return html.escape(piece.text)
            return piece.boxes + piece.html if piece.block else piece.html

        return self.banner + re.sub(rf"{self.token}(\d+)([zb])", fill, content).replace(
            f"{self.token}root", root
        )

    def _split(self, paragraph: re.Match[str], token: re.Pattern[str]) -> str:
        """A block cannot stand inside a paragraph, so the paragraph is cut around it."""
        blocks = [match[0] for match in token.finditer(paragraph[1]) if self.pieces[int(match[1])].block]
        if not blocks:
            return paragraph[0]
        parts = re.split(f"({'|'.join(blocks)})", paragraph[1])
        return "\n".join(
            part if part in blocks else f"<p>{part.strip()}</p>" for part in parts if part.strip()
        )


class Site:
    """Renders one verdict. A template that fails is added to `problems`."""

    def __init__(self, verdict: Verdict) -> None:
        self.problems = list(verdict.problems)
        self._verdict = verdict
        self._views = Views(verdict)
        self._templates = Templates(verdict.book.settings)
        self._chapters = {chapter.name for chapter in verdict.book.chapters}
        self._at: dict[Place, list[Problem]] = defaultdict(list)
        for problem in verdict.problems:
            for place in (problem.place, *problem.also):
                self._at[place].append(problem)

    def page(self, chapter: Chapter) -> Page:
        token = f"bendbook{hashlib.sha256(chapter.text.encode()).hexdigest()[:10]}n"
        edits, pieces = [], list[Piece]()
        shown: set[Problem] = set()
        for span in chapter.spans:
            places = dict.fromkeys(
                [span.place, *(part.place for part in span.parts if isinstance(part, Use))]
            )
            problems = [problem for place in places for problem in self._at[place] if problem not in shown]
            shown.update(problems)
            replacement = ""
            for view in self._views.of_span(span):
                if isinstance(view, str):
                    replacement += view
                    continue
                piece = self._piece(view, f"{token}root", problems)
                problems = []
                if not piece.block and _is_heading(
                    chapter.text, span
                ):  # its text also goes into the contents
                    replacement += re.sub(r"[^\w .,()-]|_", lambda match: f"&#{ord(match[0])};", piece.text)
                    shown.difference_update(self._at[span.place])
                else:
                    replacement += f"{token}{len(pieces)}z"
                    pieces.append(piece)
            edits.append((span, replacement))
        homeless = [
            problem
            for problem in self._verdict.problems
            if problem not in shown
            and (problem.place.file == chapter.name or problem.place.file not in self._chapters)
        ]
        return Page(chapter, edits, token, pieces, boxes(homeless))

    def _piece(self, view: View | None, root: str, problems: list[Problem]) -> Piece:
        try:
            markup = (
                "" if view is None else self._templates.render(_TEMPLATES[type(view)], view=view, root=root)
            )
        except BookError as error:
            self.problems.append(error.problem())
            markup, problems = "", [*problems, error.problem()]
        inline = isinstance(view, InlineView)
        return Piece(markup, str(view) if inline else "", not inline, boxes(problems))

    def files(self) -> dict[str, bytes]:
        """Everything that the site gets beside its pages."""
        book = self._verdict.book
        found = {REPORT: report(self._verdict), **static_files()}
        sources = {excerpt.source for excerpt in book.excerpts.values()}
        for source in sorted(sources | {example.source for example in book.examples.values()}):
            uri = listing_uri(source)
            try:
                view = self._views.code.listing(source)
                found[uri] = self._templates.render(
                    "listing.html", view=view, root="../" * uri.count("/")
                ).encode()
            except BookError as error:
                self.problems.append(error.problem())
        for name, example in book.examples.items():
            found[downloads.uri_of(name)] = downloads.archive(example, self._verdict)
        return found


def static_files() -> dict[str, bytes]:
    return {f"bendbook/{path.name}": path.read_bytes() for path in BUILT_IN.with_name("assets").iterdir()}


def boxes(problems: Sequence[Problem]) -> str:
    """This is no template, so that a broken template can still be reported."""
    found = []
    for problem in problems:
        message = re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(problem.message))
        detail = f"<pre>{html.escape(problem.detail)}</pre>" if problem.detail else ""
        found.append(
            f'<div class="bb-problem bb-{problem.kind}" role="alert" data-search-exclude>'
            f"<p><strong>{html.escape(str(problem.place))}</strong></p><p>{message}</p>{detail}</div>\n"
        )
    return "".join(found)


def _is_heading(text: str, span: Span) -> bool:
    line_start = text.rfind("\n", 0, span.start) + 1
    underlined = re.compile(r".*\n(?:=+|-+) *(?:\n|\Z)").match(text, span.end)
    return bool(underlined) or text[line_start : span.start].lstrip("> \t").startswith("#")
