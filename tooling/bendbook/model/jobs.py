"""A job: all that a machine needs to measure one example on one lane. It names no path on any machine.

A comparison: the jobs whose times a page sets side by side, and the bounds that it claims for them.
"""

import hashlib
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Struct

from bendbook.model.figures import Bounds, Operation
from bendbook.model.lanes import Lane
from bendbook.model.metrics import Metric
from bendbook.model.settings import Recipe


def digest(*values: Any) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(values, order="deterministic")).hexdigest()


class Tool(Struct, frozen=True):
    """A toolchain as the book asks for it; each machine finds its own compiler."""

    language: str  # a toolchain's name
    compiler: str = ""  # a command or a path, where the book chooses one
    recipe: Recipe | None = None
    optional: bool = False  # where its compiler is missing, that is no fault of the book's


class Program(Struct, frozen=True, dict=True):
    """What is compiled, once for all the lanes that share it."""

    tool: Tool
    source: str
    files: dict[str, bytes]
    inputs: dict[str, bytes] = {}
    flags: tuple[str, ...] = ()
    runnable: bool = True
    fails: tuple[str, ...] = ()
    needs_upstream: bool = False
    chosen: str = ""  # the name that its table gives as `toolchain`
    target: tuple[str, ...] = ()  # what its project's build tool calls it
    tests: bool = False  # its tests are what runs

    @cached_property
    def key(self) -> str:
        return digest(self)

    def fingerprint(self, settings: list[object]) -> str:
        """Remembered, since a long chain of examples has one program."""
        if (key := digest(settings)) not in self._fingerprints:
            files, inputs = (
                {name: _with_line_feeds(data) for name, data in each.items()}
                for each in (self.files, self.inputs)
            )
            self._fingerprints[key] = digest(self.source, files, inputs, settings)[:32]
        return self._fingerprints[key]

    @cached_property
    def _fingerprints(self) -> dict[str, str]:
        return {}


class Limits(Struct, frozen=True):
    seconds: float
    memory_mib: int
    output_mib: int


class Run(Struct, frozen=True):
    """How the program is started, and how its output is read."""

    args: tuple[str, ...] = ()
    stdin: str = ""
    checksum: str | None = None
    metrics: dict[str, Metric] = {}
    stderr: str | None = None  # must be in every run's
    rts: tuple[str, ...] = ()
    exit: int | str = 0  # a status, or the name of a signal
    outputs: tuple[str, ...] = ()  # files that it must write
    prints_picture: bool = False
    stdin_file: str = ""  # among the inputs
    env: dict[str, str] = {}
    workdir: str = ""
    filters: dict[str, str] = {}
    unordered: bool = False
    varies: bool = False  # its `outputs` may differ from run to run
    divided: bool = (
        False  # what it prints is kept in parts, and checked as the output of several examples or steps
    )


class Job(Struct, frozen=True, eq=False, dict=True):
    example: str
    case: str
    lane: Lane
    program: Program
    run: Run
    limits: Limits
    env: tuple[str, ...] = ()
    runs: int | None = None
    stand_in: bool = False  # a `gpu-on-cpu` lane that nobody named: left out where there is a GPU
    turned_off: bool = False  # by the option `skip_lanes`
    floor: "Job | None" = None  # runs in each of its rounds, to give the entry cost
    products: tuple[str, ...] = ()  # on the lane `compile`: what pages want of the compiler

    def __str__(self) -> str:
        return f"{self.case} on {self.lane}"

    def key(self, cores: int) -> str:
        """Equal for jobs that do the same work on a machine with so many cores."""
        return f"{self._work} {self.lane.with_cores(cores)}"

    @cached_property
    def _work(self) -> str:
        return digest(
            self.program.key,
            self.run,
            list(self.run.filters),
            self.limits,
            self.env,
            self.runs,
            self.products,
            self.turned_off,
        )

    @cached_property
    def fingerprint(self) -> str:
        """What a recorded measurement depends on. It is stored in books, so its recipe must not change."""
        program, run = self.program, self.run
        recipe = program.tool.recipe
        commands = [recipe.build, recipe.run] if recipe else []
        metrics = {
            name: m.pattern if m.unit in (None, "s") else Metric(m.pattern, m.unit)
            for name, m in run.metrics.items()
        }
        settings: list[object] = [program.flags, run.args, run.stdin, run.checksum, metrics, commands]
        if run.rts:
            settings.append(run.rts)
        later: dict[str, object] = {
            "exit": run.exit,
            "outputs": run.outputs,
            "fails": program.fails,
            "chosen": program.chosen,
        }
        later |= {key: getattr(run, key) for key in ("stdin_file", "env", "workdir", "unordered", "varies")}
        later |= {"filters": tuple(run.filters.items()), "tests": program.tests}
        settings += [(key, value) for key, value in later.items() if value]
        return program.fingerprint(settings)


def _with_line_feeds(data: bytes) -> bytes:
    """Git may check a text file out with other line ends on another machine. It leaves a binary one alone."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


class Term(Struct, frozen=True):
    """One quantity of one job: its wall time, that less the entry cost, or a metric."""

    job: Job
    metric: str | None = None
    net: bool = False
    per: float = 1


class Comparison(Struct, frozen=True):
    """Terms that are timed in the same rounds, and what a page makes of them.

    The leaves of `formula` are its terms, and figures. With none, the first term is the others' baseline.
    Bounds with no formula are on a figure that cannot be worked out until all has run.
    """

    terms: tuple[Term, ...]
    formula: Operation | Term | None = None
    bounds: Bounds | None = None
    min_cores: int = 1  # on a machine with fewer, nothing is claimed
