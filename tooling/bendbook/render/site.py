"""A verdict as a site: a page for each chapter, and the files beside them."""

import hashlib
import html
import re
from collections import defaultdict
from collections.abc import Sequence

from bendbook.model.diagnostics import is_syntax_error
from bendbook.model.directives import Chapter, Use
from bendbook.model.problems import BookError, Place, Problem
from bendbook.render import downloads
from bendbook.render.code import CodeView
from bendbook.render.geometry import ChartView
from bendbook.render.inline import InlineView
from bendbook.render.listings import Hosting, listings, search_entries
from bendbook.render.outputs import ImageView, OutputView, pictures
from bendbook.render.page import Page, Piece
from bendbook.render.report import REPORT, report
from bendbook.render.tables import TableView
from bendbook.render.templates import BUILT_IN, Templates
from bendbook.render.views import ExamplesView, MachinesView, View, Views
from bendbook.text.html import Placement
from bendbook.verify.verdict import Verdict

STYLESHEET = "bendbook/bendbook.css"

_TEMPLATES = {
    CodeView: "quote.html",
    OutputView: "output.html",
    ImageView: "image.html",
    TableView: "timings.html",
    ChartView: "chart.html",
    ExamplesView: "examples.html",
    MachinesView: "machines.html",
    InlineView: "inline.html",
}
# Typographic extensions such as `smarty` rewrite punctuation and ordinals, but not character references.
_REWRITABLE = re.compile(r"(?<![^\W_])[.,-]|[.,-](?![^\W_])|[^\w .,-]|_|\d(?=st|nd|rd|th)")


class Site:
    """Renders one verdict. A template that fails is added to `problems`."""

    def __init__(self, verdict: Verdict) -> None:
        self.problems = list(verdict.problems)
        self.searchable: list[dict[str, str]] = []
        self._verdict = verdict
        self.views = Views(verdict)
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
        for span in (span for span in chapter.spans if not span.stays):
            if span.is_text and span.parts:
                edits.append((span, "".join(map(str, span.parts))))
                continue
            places = dict.fromkeys(
                [span.place, *(part.place for part in span.parts if isinstance(part, Use))]
            )
            problems = [problem for place in places for problem in self._at[place] if problem not in shown]
            shown.update(problems)
            replacement = ""
            for view in self.views.of_span(span):
                if isinstance(view, str):
                    replacement += view
                    continue
                piece = self.piece(view, f"{token}root", problems)
                problems = []
                if (
                    not piece.block and span.placement is Placement.HEADING
                ):  # its text also goes into the contents
                    replacement += inert(piece.text)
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

    def piece(self, view: View | None, root: str, problems: list[Problem]) -> Piece:
        try:
            markup = (
                "" if view is None else self._templates.render(_TEMPLATES[type(view)], view=view, root=root)
            )
        except BookError as error:
            self.problems.append(error.problem())
            markup, problems = "", [*problems, error.problem()]
        inline = isinstance(view, InlineView)
        return Piece(markup, str(view) if inline else "", not inline, boxes(problems))

    def files(self, hosting: Hosting) -> dict[str, bytes]:
        """Everything that the site gets beside its pages. It also fills `searchable`."""
        found = {REPORT: report(self._verdict), **static_files(), **pictures(self._verdict)}
        self.searchable = []
        for uri, view in listings(self._verdict, self.views.code, hosting):
            self.searchable += search_entries(uri, view)
            try:
                found[uri] = self._templates.render(
                    "listing.html", view=view, root="../" * uri.count("/")
                ).encode()
            except BookError as error:
                self.problems.append(error.problem())
        return found | downloads.files(self._verdict, hosting.site_url)


def inert(text: str) -> str:
    """As Markdown that shows this very text."""
    return _REWRITABLE.sub(lambda match: f"&#{ord(match[0])};", text)


def static_files() -> dict[str, bytes]:
    return {f"bendbook/{path.name}": path.read_bytes() for path in BUILT_IN.with_name("assets").iterdir()}


def boxes(problems: Sequence[Problem]) -> str:
    """This is no template, so that a broken template can still be reported."""
    found = []
    for problem in sorted(problems, key=lambda problem: problem.kind != "error"):
        heading = f"Syntax error · {problem.place}" if is_syntax_error(problem.detail) else str(problem.place)
        message = re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(problem.message))
        detail = f"<pre>{html.escape(problem.detail)}</pre>" if problem.detail else ""
        found.append(
            f'<div class="bb-problem bb-{problem.kind}" role="alert" data-search-exclude>'
            f"<p><strong>{html.escape(heading)}</strong></p><p>{message}</p>{detail}</div>\n"
        )
    return "".join(found)
