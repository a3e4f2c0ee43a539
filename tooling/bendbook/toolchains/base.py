"""What every toolchain provides."""

import os
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from bendbook import lanes
from bendbook.measure.host import devices, find_device
from bendbook.measure.process import Command, Finished
from bendbook.plan.jobs import Job, Program

BINARY = "program"
SHIMS = Path(__file__).with_name("shims")


class Unavailable(Exception):
    """The lane cannot run on this machine. That is no fault of the book's."""


class Failed(Exception):
    """The message ends a sentence that begins with the example's name."""

    def __init__(self, message: str, output: bytes = b"") -> None:
        super().__init__(message)
        self.output = output


class Rejected(Exception):
    """The compiler worked, and refused the program."""

    def __init__(self, diagnostic: bytes) -> None:
        super().__init__("rejected")
        self.diagnostic = diagnostic


class Site(Struct, frozen=True):
    """Where a program is built. Its files lie in `folder/code`, which is where `execute` runs."""

    folder: Path
    execute: Callable[[Command], Finished]

    @property
    def binary(self) -> str:
        return str(self.folder / BINARY)

    def compile(self, *args: str) -> bytes:
        """Run a compiler whose every failure is a refusal, and give its warnings."""
        finished = self.execute(Command(args))
        if finished.code:
            raise Rejected(finished.stdout + finished.stderr)
        return finished.stdout + finished.stderr


class Build(Struct, frozen=True):
    folder: Path
    messages: bytes = b""
    no_device: str | None = None  # why this binary cannot use a device
    plain_options: bool = False  # a Bend binary from before `+RTS`

    def command(self, *args: str, env: dict[str, str] | None = None) -> Command:
        return Command((f"./{BINARY}", *args), env or {}, str(self.folder / BINARY))


class Evidence(Struct, frozen=True):
    """What a run shows about where it ran. `launches` is None where they cannot be counted."""

    stderr: bytes
    device: str = ""
    launches: int | None = None
    spoiled: bool = False


class Toolchain(ABC):
    label: str
    version: str  # all that can change the compiled code, for the cache's key

    def identity(self, lane: str) -> object:
        return (
            (self.version, devices("opencl"), devices("cuda")) if lane in lanes.DEVICE_LANES else self.version
        )

    def has_gpu(self) -> bool:
        return find_device("opencl", "gpu") is not None

    def check_lane(self, program: Program, lane: str) -> None:  # noqa: B027 (most have no obstacle)
        """Raise `Unavailable` where the lane is not worth compiling for."""

    @abstractmethod
    def build(self, program: Program, site: Site) -> Build: ...

    def command(self, job: Job, build: Build, threads: int, home: Path) -> Command:
        return build.command(*job.run.args)

    def examine(self, job: Job, finished: Finished, home: Path) -> Evidence:
        return Evidence(finished.stderr)


def as_argument(source: str) -> str:
    return f"./{source}" if source.startswith(("-", "@")) else source


def c_compiler() -> list[str]:
    return shlex.split(os.environ.get("CC", "")) or ["cc"]


def need_opencl_device(lane: str) -> None:
    if lane == lanes.GPU and not find_device("opencl", "gpu"):
        raise Unavailable("OpenCL finds no GPU on this machine")
    if lane == lanes.GPU_ON_CPU and not find_device("opencl", "cpu"):
        raise Unavailable(
            "this machine has no OpenCL driver for its CPU; `bendbook doctor` says how to get one"
        )


def device_kind(lane: str) -> str:
    return "gpu" if lane == lanes.GPU else "cpu"


def launch_log(home: Path) -> dict[str, str]:
    """The variable that tells a shim where to note each kernel launch, as a line of kind and device."""
    return {"BENDBOOK_LAUNCH_LOG": str(home / "launches")}


def logged_launches(home: Path) -> list[tuple[str, str]]:
    log = home / "launches"
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return [(line[:3], line[4:].strip()) for line in lines]


def check_device_kind(lane: str, kind: str, name: str) -> None:
    if kind != device_kind(lane):
        raise Failed(f"ran a kernel on `{name}`, which is not a {device_kind(lane).upper()}")
