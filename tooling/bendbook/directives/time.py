"""`time`: one time, inline."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from msgspec import Meta
from msgspec.structs import replace

from bendbook.checks.claims import check_figure
from bendbook.directives.base import InlineView
from bendbook.directives.cells import figure_cell, inline_marks, not_measured, provenance
from bendbook.directives.timed import Timed
from bendbook.model.chapters import Need, Use
from bendbook.model.checks import Check
from bendbook.model.verdict import Verdict
from bendbook.timing.readings import Reading


class Time(Timed, frozen=True):
    positional: ClassVar[tuple[str, ...]] = ("example", "lane")
    is_inline = True
    example: str
    lane: str = "cpu"
    per: Annotated[float, Meta(gt=0)] = 1  # steps or elements, to give the time of one

    def needs(self) -> list[Need]:
        return [self.need(self.example, (self.lane,))]

    def checks(self, use: Use, verdict: Verdict) -> Iterator[Check]:
        reading = self.reading(verdict)
        yield check_figure(use, reading, reading.figure)

    def view(self, use: Use, verdict: Verdict) -> InlineView:
        reading = self.reading(verdict)
        if reading.figure is None:
            return not_measured(reading, self.machine)
        cell = figure_cell(reading, published=self.per == 1)
        spread = f"Range {cell.spread}. " if cell.spread else ""
        return InlineView(cell.text, spread + provenance(reading.results), inline_marks(reading) + cell.marks)

    def reading(self, verdict: Verdict) -> Reading:
        reading = self.read(
            verdict.results.at_one_point(self.example, self.machine, self.at, self.lane)[0], verdict
        )
        return replace(reading, figure=reading.figure and reading.figure.per(self.per))
