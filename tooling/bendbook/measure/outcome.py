"""What came of a job. Whether that is right is for `verify` to say."""

from typing import Literal

from msgspec import Struct

from bendbook.checksums import Value

Status = Literal["ran", "checked", "rejected", "unavailable", "omitted", "failed"]


class Outcome(Struct, frozen=True):
    status: Status
    toolchain: str = ""
    device: str = ""
    reason: str = ""
    compiled: bool = False
    values: tuple[Value, ...] = ()  # each distinct value that a run gave
    runs: int = 0
    stdout: str = ""
    stderr: str = ""  # of the runs; for what did not run, the compiler's
    cold: float | None = None
    seconds: tuple[float, ...] = ()
    spoiled: tuple[float, ...] = ()  # runs that compiled the GPU program, the cold one included
    metrics: dict[str, tuple[float, ...]] = {}
    launches: int | None = None
    timed: bool = False
    draft: bool = False
    cached: bool = False

    @property
    def grade(self) -> int:
        """One outcome can stand for another of the same or a lower grade."""
        return grade(self.timed or self.status != "ran", self.draft)


def grade(timed: bool, draft: bool) -> int:
    return 0 if not timed else 1 if draft else 2
