"""A verdict as HTML: a piece for each view, and the files beside the pages."""

import html
import re
from collections.abc import Sequence

from bendbook.checks.diagnostics import is_syntax_error
from bendbook.directives.base import InlineView
from bendbook.directives.chart import ChartView
from bendbook.directives.image import ImageView
from bendbook.directives.pictures import Picture
from bendbook.directives.sheets import Sheet
from bendbook.directives.tables import TableView
from bendbook.model.problems import BookError, Problem
from bendbook.model.verdict import Verdict, View
from bendbook.render import downloads
from bendbook.render.listings import Hosting, listings, search_entries
from bendbook.render.page import Piece
from bendbook.render.report import REPORT, report
from bendbook.render.templates import BUILT_IN, Templates

STYLESHEET, SCRIPT = "bendbook/bendbook.css", "bendbook/bendbook.js"

# Typographic extensions such as `smarty` rewrite punctuation and ordinals, but not character references.
_REWRITABLE = re.compile(r"(?<![^\W_])[.,-]|[.,-](?![^\W_])|[^\w .,-]|_|\d(?=st|nd|rd|th)")


class Site:
    """Renders one verdict. A template that fails is added to `problems`."""

    def __init__(self, verdict: Verdict) -> None:
        self.problems = list(verdict.problems)
        self.searchable: list[dict[str, str]] = []
        self.verdict = verdict
        self._templates = Templates(verdict.book.settings)

    def piece(self, view: View | None, root: str, problems: list[Problem]) -> Piece:
        known = len(self.problems)
        markup = "" if view is None else self._render(view.template, view, root)
        problems = [*problems, *self.problems[known:]]
        inline = isinstance(view, InlineView)
        return Piece(markup, str(view) if inline else "", not inline, boxes(problems))

    def files(self, hosting: Hosting) -> dict[str, bytes]:
        """Everything that the site gets beside its pages. It also fills `searchable`."""
        found = {REPORT: report(self.verdict), **static_files(), **attachments(self.verdict)}
        self.searchable = []
        for uri, view in listings(self.verdict, hosting):
            self.searchable += search_entries(uri, view)
            found[uri] = self._render("listing.html", view, "../" * uri.count("/")).encode()
        return found | downloads.files(self.verdict, hosting.site_url)

    def _render(self, template: str, view: object, root: str) -> str:
        try:
            return self._templates.render(template, view=view, root=root)
        except BookError as error:
            self.problems.append(error.problem())
            return ""


def attachments(verdict: Verdict) -> dict[str, bytes]:
    """The pictures and the sheets of numbers that views refer to."""
    views = verdict.views.values()
    files: list[Picture | Sheet | None] = [view.picture for view in views if isinstance(view, ImageView)]
    files += (view.sheet for view in views if isinstance(view, TableView | ChartView))
    return {file.uri: file.data for file in files if file}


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
