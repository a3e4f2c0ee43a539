"""`useful`: the share of lane steps that did useful work in lockstep."""

from msgspec.structs import replace

from bendbook.directives.figures import Quantity
from bendbook.model.chapters import At, Need
from bendbook.model.figures import Figure
from bendbook.model.problems import BookError
from bendbook.model.results import Mark, Status
from bendbook.model.verdict import Verdict
from bendbook.timing.readings import Reading


class Useful(Quantity, frozen=True):
    positional = ("example", "lane")
    example: str
    lane: str = "simd"
    at: At = None
    machine: str | None = None

    def needs(self) -> list[Need]:
        return [Need(self.example, (self.lane,), self.at)]

    def read(self, verdict: Verdict) -> Reading:
        """The share is counted, not timed, so a draft's is as good as any."""
        result = verdict.results.at_one_point(self.example, self.machine, self.at, self.lane)[0]
        if not result.lane.in_lockstep:
            raise BookError(f"only a `simd` lane has a share of useful steps, and this is {result.lane}")
        results = (replace(result, marks=result.marks - {Mark.DRAFT}),)
        if result.status is Status.FAILED or (lockstep := result.measurement.lockstep) is None:
            return Reading(results, result.reason or "no share was reported")
        share = Figure(
            lockstep.useful,
            lockstep.useful,
            lockstep.useful,
            "",
            "%",
            more_is_better=True,
            signed=not lockstep.useful,
        )
        where = f"{lockstep.width} lanes, with {result.measurement.device}"
        return Reading(results, "", share, f"share of useful steps of `{result.case}` on {where}")
