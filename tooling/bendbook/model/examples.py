"""An example: a table of the manifest, and the programs that it comes to."""

import math
import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Literal

from msgspec import Meta, Struct

from bendbook.model import lanes
from bendbook.model.chapters import At, Need, Scalar
from bendbook.model.checksums import Value
from bendbook.model.jobs import Program, Run
from bendbook.model.lanes import Lane
from bendbook.model.metrics import COMPILE, Metric
from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Mebibytes, Seconds, Words
from bendbook.text.sessions import Step
from bendbook.text.words import suggest

MANIFEST = "examples.toml"
FRAGMENT, THREADS = "{fragment}", "{threads}"
RUN_KEYS = (
    "expect",
    "expect_file",
    "stderr",
    "exit",
    "outputs",
    "varies",
)  # those that say what a run must do

Point = dict[str, Scalar]
Filled = Annotated[str, Meta(pattern=r"\S")]
Digest = Annotated[str, Meta(pattern=r"^sha256:[0-9a-f]{12}$")]
Threads = Annotated[int, Meta(ge=1, le=9999)] | Literal["all"]


class Table(Struct, frozen=True, omit_defaults=True):
    """`docs/pages/reference/manifest.md` describes each key."""

    source: str
    extends: str | None = None
    continues: Filled | None = None
    wrap: Filled | None = None
    run: bool = True
    tests: bool = False
    toolchain: Filled | None = None
    expect: str | int | dict[str, str | int] | None = None
    expect_file: Filled | None = None
    threads: Annotated[tuple[Threads, ...], Meta(min_length=1)] | None = None
    lanes: Words | None = None
    floor: str | None = None
    replace: dict[str, str | dict[str, str]] = {}
    sweep: dict[str, Annotated[tuple[Scalar, ...], Meta(min_length=1)]] = {}
    args: tuple[Scalar, ...] = ()
    flags: tuple[str, ...] = ()
    rts: tuple[Scalar, ...] = ()
    inputs: tuple[str, ...] = ()
    workdir: Filled | None = None
    stdin: str = ""
    stdin_file: Filled | None = None
    env: dict[str, Scalar] = {}
    filters: dict[str, str] = {}
    unordered: bool = False
    varies: bool = False
    checksum: Filled | None = None
    tolerance: Annotated[float, Meta(gt=0, lt=1)] | None = None
    metrics: dict[str, Filled | Metric] = {}
    stderr: Filled | None = None
    exit: Annotated[int, Meta(ge=0, le=255)] | str = 0
    outputs: tuple[Filled, ...] | dict[str, Digest] = ()
    fails: Filled | Annotated[tuple[Filled, ...], Meta(min_length=1)] | None = None
    needs: Literal["upstream"] | None = None
    skip: Filled | None = None
    publish: bool = True
    timeout: Seconds | None = None
    max_memory: Mebibytes | None = None
    runs: Annotated[int, Meta(ge=1, le=10_000)] | None = None

    @property
    def own_metrics(self) -> dict[str, Metric]:
        return {name: Metric(m) if isinstance(m, str) else m for name, m in self.metrics.items()}

    @property
    def altered_files(self) -> list[str]:
        return [name for name, new in self.replace.items() if isinstance(new, dict)]

    def given(self, keys: Iterable[str]) -> list[str]:
        return [key for key in keys if getattr(self, key) != getattr(_BLANK, key)]

    @property
    def wrapper(self) -> str | None:
        """The file that `wrap` names, unless that is the text itself."""
        return None if FRAGMENT in (self.wrap or "") else self.wrap

    @property
    def refusals(self) -> tuple[str, ...]:
        """All that the compiler must say."""
        return (self.fails,) if isinstance(self.fails, str) else self.fails or ()


_BLANK = Table("")


def point_label(point: Mapping[str, Scalar]) -> str:
    return ",".join(f"{name}={value}" for name, value in sorted(point.items()))


def case_name(example: str, point: Mapping[str, Scalar]) -> str:
    return f"{example}[{point_label(point)}]" if point else example


def is_at(point: Point, at: dict[str, Scalar] | Scalar | None) -> bool:
    """Whether a directive's `at` takes in this point of a sweep."""
    if isinstance(at, dict):
        return all(str(point.get(name)) == str(value) for name, value in at.items())
    return at is None or [str(value) for value in point.values()] == [str(at)]


def is_of_build(need: Need, example: "Example | None") -> bool:
    """Whether it asks about the compiler's work. An example may have a metric of its own named `compile`."""
    return bool(need.product) or (
        need.metric == COMPILE and not (example and COMPILE in example.table.metrics)
    )


def at_of(need: Need, points: Sequence[Point]) -> At:
    """For an example with these points. A loose need drops what the example does not sweep."""
    if not need.loose:
        return need.at
    if isinstance(need.at, dict):
        return {name: value for name, value in need.at.items() if name in points[0]}
    return need.at if points[0] else None


def steps_at(point: Point, per: float | str, example: str) -> float:
    """What a directive's `per` comes to at a point of a sweep."""
    if not isinstance(per, str):
        return per
    if per not in point:
        raise BookError(f"`per`: `{example}` does not sweep `{per}`{suggest(per, point)}")
    with suppress(ValueError):
        if 0 < (steps := float(point[per])) < math.inf:
            return steps
    raise BookError(f"`per` needs a number above zero, and `{example}` has {per}={point[per]}")


class Share(Struct, frozen=True, eq=False):
    """Which part of a run is one example's, where the run is divided into steps or holds earlier examples."""

    run: Run  # with which its job is started
    parts: range
    total: int  # parts of the whole run
    lines: range  # of the program. Those of the examples that share the job cover it, with no overlap
    after: str | None = None  # the example whose output comes first, where no divider marks its end
    sources: tuple[tuple[range, str], ...] = ()  # the lines of the program that each example's source gave


class Case(Struct, frozen=True, eq=False):
    """An example at one point of its sweep. Without a sweep there is one, at the empty point."""

    name: str
    point: Point
    program: Program
    run: Run
    expected: Value | None
    expected_by: str
    by_hand: dict[str, list[list[str]]]  # what a reader types, for each compiler; the first is the default
    share: Share | None = None


class Example(Struct, frozen=True, eq=False):
    name: str
    source: str
    table: Table
    cases: tuple[Case, ...]
    lanes: tuple[Lane, ...]
    threaded: bool
    altered: frozenset[str] = frozenset()  # the files in which `replace` changes something
    origins: tuple[Place, ...] = ()  # where each line of its program was written, unless in a file as it is
    steps: tuple[Step, ...] = ()  # of a transcript

    @property
    def runnable(self) -> bool:
        return self.lanes != (lanes.CHECK,)

    @property
    def files(self) -> set[str]:
        """All that its download holds."""
        return {name for case in self.cases for name in case.program.inputs | case.program.files}

    @property
    def parts(self) -> set[str]:
        """The files that it uses beside its source. One that is only there, and left empty, is not used."""
        programs = [case.program for case in self.cases]
        found = {name for p in programs for name, data in (p.inputs | p.files).items() if data}
        return found - {self.source, *([] if self.table.wrapper else [programs[0].source])}

    @property
    def placeholders(self) -> set[str]:
        return self.files - self.parts - {self.source}

    def imports(self, name: str) -> bool:
        return any(name in case.program.files for case in self.cases)

    def has_read(self, name: str, read: Collection[str]) -> bool:
        """An input may have been read under its bare name."""
        inputs, bare = self.cases[0].program.inputs, posixpath.basename(name)
        return name in read or (bare in read and name in inputs and inputs.get(bare) is inputs[name])

    def can_use(self, lane: Lane) -> bool:
        """Whether a page may ask for `lane`: thread counts and `simd` need no entry in the table."""
        is_bend = self.cases[0].program.tool.language == "bend"
        on_threads = (self.threaded and lane.on_cpu) or (is_bend and lane.in_lockstep)
        return lane in self.lanes or (self.runnable and on_threads)
