"""What came of a job, whether it ran now, came from the cache, was recorded elsewhere or is cited."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from bendbook.model.checksums import Value
from bendbook.text.words import count

Digests = tuple[tuple[str, str], ...]  # the name and the digest of each file that a run wrote, by name
_PER_RUN = ("values", "stderr_texts", "stderr_values", "digests", "parts")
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
    units: dict[str, str] = {}  # in which each metric that is no time was printed; `metrics` has base units
    user: tuple[float, ...] = ()
    memory: tuple[float, ...] = ()
    sitting: str = ""  # times that share this were taken in the same rounds
    rounds: tuple[int, ...] = ()
    lost: tuple[float, ...] = ()
    cold_lost: float = 0
    entry: tuple[float, ...] = ()  # the floor's time in each of those rounds


class Seen(Struct, frozen=True):
    """What a build and an untimed run were seen to touch."""

    stamps: dict[str, str] = {}  # of each path outside the job
    code: frozenset[str] = frozenset()  # the job's files that its compiler or interpreter read
    blind: bool = False  # it could not be watched

    def __or__(self, other: "Seen") -> "Seen":
        return Seen(other.stamps | self.stamps, self.code | other.code, self.blind or other.blind)


class Part(Struct, frozen=True):
    """What one step of a divided run printed, and how it ended."""

    stdout: bytes
    stderr: bytes
    status: int  # less than zero for a signal


class Product(Struct, frozen=True, omit_defaults=True):
    """Something that a compiler made: the binary, which has no text, or its assembly."""

    size: int
    lines: int
    text: str = ""
    symbols: dict[str, list[int]] = {}  # the lines of each function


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
    shortened: bool = False  # its stdout held a path of this machine
    stderr: str = ""  # of the first run; for what did not run, the compiler's
    stderr_texts: tuple[str, ...] = ()  # each distinct one
    stderr_values: tuple[Value, ...] = ()  # each distinct one, less the metrics in it
    digests: tuple[Digests, ...] = ()  # each distinct set that a run gave, where the job has `outputs`
    written: dict[str, bytes] = {}  # by the first run
    parts: tuple[tuple[Part, ...], ...] = ()  # of each distinct run that was divided, as far as it came
    coloured: str = ""  # what the first run printed, if that has colour codes
    products: dict[str, Product] = {}
    launches: int | None = None
    lockstep: Lockstep | None = None
    times: Times = Times()
    floor: str = ""  # the fingerprint of the job behind `times.entry`
    env: str = ""  # a digest of the variables that the option `env` names
    seen: Seen = Seen()
    draft: bool = False
    cached: bool = False

    def joined(self, later: "Measurement") -> "Measurement":
        """With the values that a later run gave too."""
        distinct = {
            name: tuple(dict.fromkeys(getattr(self, name) + getattr(later, name))) for name in _PER_RUN
        }
        seen, products = self.seen | later.seen, later.products | self.products
        return replace(self, runs=self.runs + later.runs, seen=seen, products=products, **distinct)


class Sample(Struct, frozen=True):
    """One run of one program."""

    seconds: float
    lost: float = 0  # about how long other work kept it from the cores that it needed
    user: float = 0
    memory: float | None = None  # None where the peak cannot be told from its parent's
    metrics: dict[str, float] = {}
    units: dict[str, str] = {}
    spoiled: bool = False  # it spent its time compiling the GPU program
    outcome: Measurement = Measurement(Ending.RAN, values=(Value(""),), runs=1)


Measured = dict[str, Measurement]  # by the job's key


class Ended(Exception):
    """The job can give no more samples."""

    def __init__(self, measurement: Measurement) -> None:
        super().__init__(measurement.ending)
        self.measurement = measurement
