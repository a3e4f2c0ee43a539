"""`useful`: the share of lane steps that did useful work in lockstep."""

from typing import Annotated

from msgspec import Meta

from bendbook.checks.claims import check_claim, check_figure, unjudged_claim
from bendbook.directives.base import Directive, InlineView
from bendbook.directives.cells import inline_marks, not_measured, provenance
from bendbook.model.chapters import At, Need, Use
from bendbook.model.checks import Check, Subject, Topic
from bendbook.model.measurements import Lockstep
from bendbook.model.problems import BookError
from bendbook.model.results import Mark, Status
from bendbook.model.verdict import Verdict
from bendbook.timing.figures import Ruling
from bendbook.timing.readings import Reading
from bendbook.timing.units import show_share

Share = Annotated[float, Meta(ge=0, le=1)]


class Useful(Directive, frozen=True):
    positional = ("example", "lane")
    is_inline = True
    example: str
    lane: str = "simd"
    at: At = None
    machine: str | None = None
    at_least: Share = 0
    at_most: Share = 1

    def needs(self) -> list[Need]:
        return [Need(self.example, (self.lane,), self.at)]

    def checks(self, use: Use, verdict: Verdict) -> list[Check]:
        """The share is counted, not timed, so a claim on it is never unsettled."""
        reading, lockstep = self._read(verdict)
        if (self.at_least, self.at_most) == (0, 1):
            return [check_figure(use, reading, None)]
        if check := unjudged_claim(verdict, use, reading):
            return [check]
        assert lockstep
        ruling = Ruling.HOLDS if self.at_least <= lockstep.useful <= self.at_most else Ruling.FAILS
        wanted = f"{show_share(self.at_least)} to {show_share(self.at_most)} of useful steps"
        expected = f"{wanted} for `{reading.results[0].case}`"
        return [check_claim(Subject(Topic.CLAIM, use), ruling, expected, f"{100 * lockstep.useful:g}%")]

    def view(self, use: Use, verdict: Verdict) -> InlineView:
        reading, lockstep = self._read(verdict)
        if lockstep is None:
            return not_measured(reading, self.machine)
        device = reading.results[0].measurement.device
        title = f"Of {lockstep.width} lanes, with {device}. {provenance(reading.results)}"
        marks = tuple(mark for mark in inline_marks(reading) if mark != Mark.DRAFT)
        return InlineView(show_share(lockstep.useful), title, marks)

    def _read(self, verdict: Verdict) -> tuple[Reading, Lockstep | None]:
        result = verdict.results.at_one_point(self.example, self.machine, self.at, self.lane)[0]
        if not result.lane.in_lockstep:
            raise BookError(f"only a `simd` lane has a share of useful steps, and this is {result.lane}")
        lockstep = None if result.status is Status.FAILED else result.measurement.lockstep
        return Reading((result,), "" if lockstep else result.reason or "no share was reported"), lockstep
