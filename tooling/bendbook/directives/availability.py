"""`availability`: the end of a sentence that begins "This lane"."""

from bendbook.directives.base import Directive, InlineView
from bendbook.directives.cells import MEASURING
from bendbook.model import lanes
from bendbook.model.chapters import Need, Use
from bendbook.model.results import Status, of_one_case
from bendbook.model.verdict import Verdict


class Availability(Directive, frozen=True):
    positional = ("example", "lane")
    is_inline = True
    example: str
    lane: str
    machine: str | None = None

    def needs(self) -> list[Need]:
        return [Need(self.example, (self.lane,))]

    def view(self, use: Use, verdict: Verdict) -> InlineView:
        results = verdict.results.of(self.example, self.machine)
        result = of_one_case([each for each in results if each.case == results[0].case], self.lane)[0]
        where = f"on “{self.machine}”" if self.machine else "here"
        if result.status is Status.PENDING:
            return InlineView(MEASURING)
        if not result.passed and result.status not in (Status.RECORDED, Status.CITED):
            return InlineView(f"did not run {where}: {result.reason}")
        kind = "the CPU device " if result.lane == lanes.GPU_ON_CPU else ""
        return InlineView(f"ran {where}, on {kind}{result.measurement.device or result.origin.machine}")
