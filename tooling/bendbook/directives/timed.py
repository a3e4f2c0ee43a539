"""The arguments that all directives which show times have in common."""

from typing import Annotated

from msgspec import Meta

from bendbook.directives.base import Directive
from bendbook.model.chapters import At, Need
from bendbook.model.problems import BookError
from bendbook.model.results import Result
from bendbook.model.verdict import Verdict
from bendbook.text.words import suggest
from bendbook.timing.readings import Reading, reading_of

Names = Annotated[tuple[str, ...], Meta(min_length=1)]


class Timed(Directive, frozen=True, kw_only=True):
    machine: str | None = None
    net: bool = False
    metric: str | None = None
    at: At = None

    def need(self, example: str, lanes: tuple[str, ...] | None) -> Need:
        return Need(example, lanes, self.at, timed=True, metric=self.metric, net=self.net)

    def read(self, result: Result, verdict: Verdict) -> Reading:
        return reading_of(result, verdict.results, self.metric, self.net)


class Series(Timed, frozen=True):
    """The rows of a table, or the bars or dots of a chart."""

    examples: Names
    lanes: Names | None = None

    def needs(self) -> list[Need]:
        return [self.need(example, self.lanes) for example in self.examples]

    def readings(self, verdict: Verdict) -> list[Reading]:
        found = [r for name in self.examples for r in verdict.results.of(name, self.machine, self.at)]
        known = [str(result.lane) for result in found]
        for lane in self.lanes or ():
            if lane not in known:
                where = f" on `{self.machine}`" if self.machine else ""
                names = " or ".join(f"`{name}`" for name in self.examples)
                raise BookError(f"there is no lane `{lane}` for {names}{where}{suggest('', known)}")
        readings = [
            self.read(result, verdict) for result in found if str(result.lane) in (self.lanes or known)
        ]
        if len({reading.figure.is_size for reading in readings if reading.figure}) > 1:
            raise BookError("this compares a size with a time")
        return readings
