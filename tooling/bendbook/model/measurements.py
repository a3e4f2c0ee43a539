"""What came of a job, whether it ran now, came from the cache, was recorded elsewhere or is cited."""

from enum import StrEnum

from msgspec import Struct

from bendbook.model.checksums import Value
from bendbook.text.words import count

Digests = tuple[tuple[str, str], ...]  # the name and the digest of each file that a run wrote, by name
STDOUT = ""  # among the written files: all that was printed, where that is a picture


class Machine(Struct, frozen=True):
    processor: str
    cores: int
    system: str

    def __str__(self) -> str:
        return f"{self.processor}, {count(self.cores, 'core')}, {self.system}"


class Lockstep(Struct, frozen=True):
    width: int  # lanes
    useful: float  # the share of lane steps that were not masked off


class Sample(Struct, frozen=True):
    """One run of one program."""

    seconds: float
    lost: float = 0  # about how long other work kept it from the cores that it needed
    user: float = 0
    memory: float | None = None  # None where the peak cannot be told from its parent's
    metrics: dict[str, float] = {}
    value: Value = Value("")
    stdout: str = ""
    stderr: str = ""
    stderr_value: Value = Value("")
    digests: Digests = ()
    written: dict[str, bytes] = {}
    device: str = ""
    launches: int | None = None
    lockstep: Lockstep | None = None
    spoiled: bool = False  # it spent its time compiling the GPU program


class Ending(StrEnum):
    RAN = "ran"
    CHECKED = "checked"  # compiled, with nothing to run
    REJECTED = "rejected"
    UNAVAILABLE = "unavailable"
    OMITTED = "omitted"
    FAILED = "failed"


class Times(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The timed runs of a job, as columns with an entry for each run.

    Cited figures, and the first recordings in format 1, have no sitting, and so no rounds.
    """

    seconds: tuple[float, ...] = ()
    cold: float | None = None
    spoiled: tuple[float, ...] = ()  # runs that compiled the GPU program, the cold one included
    metrics: dict[str, tuple[float, ...]] = {}
    sizes: tuple[str, ...] = ()  # the metrics that are bytes, not seconds
    user: tuple[float, ...] = ()
    memory: tuple[float, ...] = ()
    sitting: str = ""  # times that share this were taken in the same rounds
    rounds: tuple[int, ...] = ()
    lost: tuple[float, ...] = ()
    cold_lost: float = 0
    entry: tuple[float, ...] = ()  # the floor's time in each of those rounds


class Measurement(Struct, frozen=True):
    """Whether it is right is for the checks to say."""

    ending: Ending
    toolchain: str = ""
    device: str = ""
    reason: str = ""
    compiled: bool = False
    proved: bool = False  # the checker reported a proof in the source, and nothing unsafe
    values: tuple[Value, ...] = ()  # each distinct value that a run gave
    runs: int = 0
    stdout: str = ""
    stderr: str = ""  # of the first run; for what did not run, the compiler's
    other_stderr: tuple[str, ...] = ()  # of later runs, where it differs
    stderr_values: tuple[Value, ...] = ()  # each distinct one, less the metrics in it
    digests: tuple[Digests, ...] = ()  # each distinct set that a run gave, where the job has `outputs`
    written: dict[str, bytes] = {}  # by the first run
    launches: int | None = None
    lockstep: Lockstep | None = None
    times: Times = Times()
    floor: str = ""  # the fingerprint of the job behind `times.entry`
    env: str = ""  # a digest of the variables that the option `env` names
    read: dict[str, str] = {}  # a stamp of each file outside the job that it depends on
    draft: bool = False
    cached: bool = False


Measured = dict[str, Measurement]  # by the job's key


class Ended(Exception):
    """The job can give no more samples."""

    def __init__(self, measurement: Measurement) -> None:
        super().__init__(measurement.ending)
        self.measurement = measurement
