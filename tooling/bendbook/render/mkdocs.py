"""Chapters for MkDocs: Markdown with a token for each view, and a box for each problem."""

import hashlib
import html
from collections import defaultdict

from bendbook.directives.base import InlineView
from bendbook.model.chapters import Chapter, Span, Use
from bendbook.model.problems import Place, Problem
from bendbook.model.results import Mark, Status
from bendbook.model.verdict import View
from bendbook.render.page import Page, Piece
from bendbook.render.site import Site, boxes, inert
from bendbook.render.walk import Writer
from bendbook.text.html import Placement
from bendbook.text.words import listed


class Pages(Writer):
    def __init__(self, site: Site) -> None:
        super().__init__(site.verdict)
        self._site, self._pieces, self._token = site, list[Piece](), ""
        self._shown: set[Problem] = set()
        self._at: dict[Place, list[Problem]] = defaultdict(list)
        for problem in site.verdict.problems:
            for place in (problem.place, *problem.also):
                self._at[place].append(problem)

    def page(self, chapter: Chapter) -> Page:
        self._token = f"bendbook{hashlib.sha256(chapter.text.encode()).hexdigest()[:10]}n"
        self._pieces, self._shown = [], set()
        edits = self.walk(chapter, f"{self._token}root")
        others = self.verdict.book.texts.keys() - {chapter.name} if self.verdict.problems else ()
        homeless = [p for p in self.verdict.problems if p not in self._shown and p.place.file not in others]
        return Page(chapter, edits, self._token, self._pieces, boxes(homeless) + self._waiting(chapter))

    def _waiting(self, chapter: Chapter) -> str:
        """In a preview: what this page still lacks, and what keeps the machine busy."""
        verdict = self.verdict
        names = (
            {name for use in chapter.uses for name in verdict.book.examples_behind(use)}
            if verdict.running
            else ()
        )
        results = (result for name in sorted(names) for result in verdict.results.named(name))
        own = [
            result.case for result in results if result.status is Status.PENDING or Mark.OLD in result.marks
        ]
        words = f"This page waits for {listed(own)}. Now running: {'; '.join(verdict.running)}."
        return (
            f'<p class="bb-waiting" role="status" data-search-exclude>{html.escape(words)}</p>\n'
            if own
            else ""
        )

    def write(self, view: View | None, span: Span, root: str) -> str:
        if isinstance(view, InlineView) and span.placement is Placement.HEADING:
            return inert(str(view))  # its text also goes into the contents
        places = dict.fromkeys([span.place, *(part.place for part in span.parts if isinstance(part, Use))])
        problems = [problem for place in places for problem in self._at[place] if problem not in self._shown]
        self._shown.update(problems)
        self._pieces.append(self._site.piece(view, root, problems))
        return f"{self._token}{len(self._pieces) - 1}z"

    def set_off(self, block: str, before: str, after: str) -> str:
        return block  # the page cuts its paragraphs around it
