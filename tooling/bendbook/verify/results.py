"""One row of the book's findings: an example on a lane, from this machine or another."""

from typing import Literal

from msgspec import Struct

from bendbook.checksums import Value
from bendbook.plan.examples import Point, case_name

Status = Literal["measured", "verified", "recorded", "cited", "unavailable", "skipped", "failed", "pending"]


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
    lane: str
    status: Status
    origin: Origin
    point: Point = {}
    value: Value | None = None
    seconds: tuple[float, ...] = ()
    cold: float | None = None
    spoiled: tuple[float, ...] = ()
    metrics: dict[str, tuple[float, ...]] = {}
    toolchain: str = ""
    device: str = ""
    launches: int | None = None
    reason: str = ""
    stdout: str = ""
    stderr: str = ""
    floor: str | None = None
    date: str = ""
    compiled: bool = False
    cached: bool = False
    stale: bool = False
    draft: bool = False
    unaccepted: bool = False
    old: bool = False  # shown under `serve` while its successor is measured

    @property
    def case(self) -> str:
        return case_name(self.example, self.point)

    @property
    def passed(self) -> bool:
        return self.status in ("measured", "verified")
