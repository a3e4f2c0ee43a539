"""`metric`: a number that a program reported, or one of the built-in ones."""

from bendbook.directives.figures import Quantity
from bendbook.directives.time import Per, Time
from bendbook.model.chapters import At, Need


class MetricDirective(Quantity, frozen=True):
    positional = ("example", "name", "lane")
    example: str
    name: str
    lane: str = "cpu"
    per: Per = 1
    machine: str | None = None
    at: At = None

    def formula(self) -> Time:
        return Time(self.example, self.lane, self.per, self.machine, metric=self.name, at=self.at)

    def needs(self) -> list[Need]:
        return self.formula().needs()
