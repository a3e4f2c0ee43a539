"""`time`: one time, inline."""

from typing import Annotated, ClassVar

from msgspec import Meta

from bendbook.directives.figures import Quantity
from bendbook.model import lanes
from bendbook.model.chapters import At, Need
from bendbook.model.metrics import DEVICE
from bendbook.model.problems import BookError
from bendbook.model.results import Result, of_one_case
from bendbook.model.verdict import Verdict
from bendbook.timing.readings import Reading, reading_of, results_for

Per = Annotated[float, Meta(gt=0)] | str  # steps or elements, to give the figure for one


class Time(Quantity, frozen=True):
    positional: ClassVar[tuple[str, ...]] = ("example", "lane")
    example: str
    lane: str = "cpu"
    per: Per = 1
    machine: str | None = None
    net: bool = False
    metric: str | None = None
    at: At = None

    def needs(self) -> list[Need]:
        return [Need(self.example, (self.lane,), self.at, True, self.metric, self.net, self.per)]

    def read(self, verdict: Verdict) -> Reading:
        (need,) = self.needs()
        result, example = self.result(verdict), verdict.book.example_named(self.example)
        is_own = DEVICE in result.times.metrics or (example and DEVICE in example.table.metrics)
        if self.metric == DEVICE and not result.lane.on_device and not is_own:
            advice = 'name a lane such as `gpu`; for the baseline of a speed-up, add `over_metric="wall"`'
            raise BookError(f"{result.lane} runs no kernel, so it has no `device` time; {advice}")
        return reading_of(result, verdict, need.metric, net=self.net, per=self.per)

    def result(self, verdict: Verdict) -> Result:
        results = results_for(self.needs()[0], self.machine, verdict)
        return of_one_case(results, None if results[0].lane == lanes.COMPILE else self.lane)[0]
