"""`availability`: the end of a sentence that begins "This lane"."""

from bendbook.directives.base import Directive, InlineView
from bendbook.directives.cells import MEASURING
from bendbook.model import lanes
from bendbook.model.chapters import Need, Use
from bendbook.model.results import Status
from bendbook.model.verdict import Verdict


class Availability(Directive, frozen=True):
    positional = ("example", "lane")
    is_inline = True
    example: str
    lane: str

    def needs(self) -> list[Need]:
        return [Need(self.example, (self.lane,))]

    def view(self, use: Use, verdict: Verdict) -> InlineView:
        result = next(result for result in verdict.results.of(self.example) if str(result.lane) == self.lane)
        if result.status is Status.PENDING:
            return InlineView(MEASURING)
        if not result.passed:
            return InlineView(f"did not run here: {result.reason}")
        kind = "the CPU device " if result.lane == lanes.GPU_ON_CPU else ""
        return InlineView(f"ran here, on {kind}{result.measurement.device}")
