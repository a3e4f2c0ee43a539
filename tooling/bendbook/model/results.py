"""A result: a measurement with its place in the book, its origin, and what was made of it."""

from enum import StrEnum

from msgspec import Struct

from bendbook.model.checksums import Value
from bendbook.model.examples import Point, case_name
from bendbook.model.lanes import Lane
from bendbook.model.measurements import Ending, Measurement, Times


class Status(StrEnum):
    MEASURED = "measured"
    VERIFIED = "verified"
    RECORDED = "recorded"
    CITED = "cited"
    UNAVAILABLE = "unavailable"
    SKIPPED = "skipped"
    FAILED = "failed"
    PENDING = "pending"


class Mark(StrEnum):
    """What qualifies a result, in the words of a page."""

    OLD = "old"  # shown under `serve` while its successor is measured
    STALE = "stale"
    UNKNOWN_ENV = "may be stale"  # recorded without the values of the variables that `env` names
    DRAFT = "draft"
    UNACCEPTED = "not accepted yet"


class Origin(Struct, frozen=True):
    """Where results come from: a file in `book/measurements/` or, with no name, this build."""

    machine: str
    cores: int | None = None
    name: str | None = None
    citation: str | None = None
    url: str | None = None
    note: str | None = None


class Result(Struct, frozen=True):
    example: str
    lane: Lane
    status: Status
    origin: Origin
    point: Point = {}
    measurement: Measurement = Measurement(Ending.OMITTED)
    floor: str | None = None
    fingerprint: str = ""
    date: str = ""
    marks: frozenset[Mark] = frozenset()

    @property
    def case(self) -> str:
        return case_name(self.example, self.point)

    @property
    def passed(self) -> bool:
        return self.status in (Status.MEASURED, Status.VERIFIED)

    @property
    def value(self) -> Value | None:
        return next(iter(self.measurement.values), None)

    @property
    def times(self) -> Times:
        return self.measurement.times

    @property
    def reason(self) -> str:
        return self.measurement.reason
