"""`checksum`: an example's verified value, inline."""

import math
import re

from bendbook.checks.badges import describe
from bendbook.directives.base import InlineView
from bendbook.directives.cells import MEASURING, marks_of
from bendbook.directives.figures import Operand
from bendbook.model.chapters import At, Need, Use
from bendbook.model.figures import Figure
from bendbook.model.problems import BookError
from bendbook.model.results import Mark, Result, Status
from bendbook.model.verdict import Verdict
from bendbook.timing.readings import Reading

_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


class Checksum(Operand, frozen=True):
    positional = ("example",)
    example: str
    at: At = None

    def needs(self) -> list[Need]:
        return [Need(self.example, at=self.at)]

    def read(self, verdict: Verdict) -> Reading:
        """Every machine gives the same, so only a doubtful one brings its results along."""
        results = self._results(verdict)
        found = next((result for result in results if result.value), None)
        if found is None or found.status is Status.FAILED:
            return Reading(tuple(results), (found or results[0]).reason or "it has not run")
        value = str(verdict.expected(found.case) or found.value)
        if not _NUMBER.fullmatch(value) or math.isinf(float(value)):
            raise BookError(
                f"the checksum of `{found.case}` is `{value}`, which is no number, "
                f"so it cannot be computed with"
            )
        doubtful = (found,) if Mark.OLD in found.marks else ()
        return Reading(doubtful, "", Figure.of(float(value)), f"checksum of `{found.case}`")

    def _results(self, verdict: Verdict) -> list[Result]:
        results = verdict.results.at_one_point(self.example, None, self.at)
        if verdict.book.examples[results[0].example].steps:
            raise BookError(f"`{self.example}` is a transcript, so it has no checksum")
        if not verdict.book.examples[results[0].example].runnable:
            raise BookError(f"`{self.example}` is only compiled, never run, so it has no checksum")
        return results

    def view(self, use: Use, verdict: Verdict) -> InlineView:
        results = self._results(verdict)
        example = verdict.book.examples[results[0].example]
        badge, found = describe(example, results), [result for result in results if result.value]
        if not found:
            return InlineView(MEASURING if badge.state == "pending" else "not verified here", badge.text)
        marks = ("failed",) if badge.state == "failed" else marks_of(found)
        # With a tolerance the lanes may differ a little; the value that they were held to is the book's.
        value = found[0].value if marks else verdict.expected(results[0].case)
        return InlineView(str(value), badge.text, marks, code=True)
