"""What every toolchain provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from bendbook.model import lanes
from bendbook.model.book import Syntax
from bendbook.model.jobs import Job, Program, Run, Tool
from bendbook.model.lanes import Lane
from bendbook.model.measurements import Lockstep
from bendbook.model.problems import BookError
from bendbook.model.settings import Settings
from bendbook.toolchains.commands import Command, Finished
from bendbook.toolchains.machine import devices, find_device

BINARY = "program"
SHIMS = Path(__file__).with_name("shims")

Files = Mapping[str, bytes]


class Unavailable(Exception):
    """The lane cannot run on this machine. That is no fault of the book's."""


class Failed(Exception):
    """The message ends a sentence that begins with the example's name."""

    def __init__(self, message: str, output: bytes = b"") -> None:
        super().__init__(message)
        self.output = output


class Rejected(Exception):
    """The compiler worked, and refused the program."""

    def __init__(self, diagnostic: bytes, label: str = "") -> None:
        super().__init__("rejected")
        self.diagnostic, self.label = diagnostic, label


class Content(Enum):
    TEXT = auto()
    BYTES = auto()
    NONE = auto()  # the file must be there, but is not compiled; it is left empty


class Import(Struct, frozen=True):
    """A file that a source asks for: the first of `candidates`, paths under `code/`, that is there.

    Every file that a pattern such as `crates/*/Cargo.toml` matches is taken.
    """

    candidates: list[str]
    offset: int = 0  # in the source, for messages
    content: Content = Content.TEXT
    data: bytes | None = None  # of a file from above `code/`, which then has the first candidate's name


class Entry(Struct, frozen=True):
    """Where the search for a program's files begins."""

    source: str
    flags: tuple[str, ...]
    settings: Settings


class Toolchain(ABC):
    """What can be told about a language's programs before they are built."""

    name: str
    suffixes: tuple[str, ...]  # of its programs
    syntaxes: Mapping[str, Syntax] = {}  # by suffix, for its programs and the files that go with them
    reader = ""  # a module with `definitions`, loaded late since a grammar would slow every build
    threaded = False  # its programs are told how many threads to use
    fence_names: tuple[str, ...] = ()  # what a fence may call the language, beside its name and suffixes
    needs_main = False  # else any file can be run, so one that another example uses is taken for a module
    folder_mains: Mapping[str, str] = {}  # a file that marks a project, and the program that it stands for

    divider = ""  # a line that prints `DIVIDER` on both streams, so that a chain of fences can share a run
    products: tuple[str, ...] = ()  # what its compilers can `emit`

    def tool(self, files: Files, settings: Settings) -> Tool:
        return Tool(self.name)

    def check_flags(self, flags: tuple[str, ...]) -> None:  # noqa: B027 (most take any)
        """Raise `BookError` if they would not reach a compiler."""

    def check_rts(self, options: tuple[str, ...]) -> None:
        if options:
            raise BookError("`rts` is for Bend's runtime; give this program `args`")

    def imports(self, name: str, data: bytes, entry: Entry) -> Iterator[Import]:
        """Called for the source, and then for each file that was found. A build sees no other."""
        return iter(())

    def has_main(self, source: str, files: Files) -> bool:
        return True

    def has_entry_point(self, source: str, data: bytes) -> bool:
        """Whether a quoted file is run on its own, though another example uses it."""
        return self.needs_main and self.has_main(source, {source: data})

    def target(self, entry: Entry) -> tuple[str, ...]:
        """What a project's build tool calls the source. The compiler finds it in the program."""
        return ()

    def can_read_files(self, program: Program) -> bool:
        return True

    def usual_lanes(self, program: Program) -> tuple[Lane, ...]:
        return (lanes.CPU,)

    def can_use(self, program: Program, lane: Lane) -> bool:
        return lane in self.usual_lanes(program) or (self.threaded and lane.on_cpu)

    def definitions(self, text: str) -> dict[str, list[range]]:
        """The lines of each definition, with the comment directly above it."""
        if not self.reader:
            raise BookError(f"`symbol` cannot read {self.name}; use `anchor` or `lines`")
        return dict(import_module(self.reader).definitions(text))

    @abstractmethod
    def by_hand(self, program: Program, run: Run | None) -> dict[str, list[list[str]]]:
        """For each of its compilers, what a reader types to build the program and, with `run`, to run it."""

    @abstractmethod
    def compiler(self, tool: Tool) -> "Compiler":
        """The one on this machine. Raises `Failed` or `Unavailable` where there is none."""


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
    no_lockstep: str | None = None
    plain_options: bool = False  # a Bend binary from before `+RTS`
    proved: bool = False  # the checker reported a proof in the source, and nothing unsafe
    label: str = ""  # of the compiler that built it, where the program has a say in that
    env: dict[str, str] = {}  # what its build tool would give it
    copy: Path | None = None  # of the folder `code`, made afresh for each run

    def path(self, name: str) -> str:
        """Of one of the program's files, for an interpreter."""
        return str((self.copy or self.folder / "code") / name)

    def command(self, *args: str, env: dict[str, str] | None = None) -> Command:
        return Command((f"./{BINARY}", *args), self.env | (env or {}), str(self.folder / BINARY))


class Evidence(Struct, frozen=True):
    """What a run shows about where it ran. `launches` is None where they cannot be counted."""

    stderr: bytes
    device: str = ""
    launches: int | None = None
    spoiled: bool = False
    lockstep: Lockstep | None = None
    stdout: bytes | None = None  # in place of what it printed
    tool: str = ""  # another compiler that it was seen to start
    kernel_seconds: float | None = None


class Compiler(ABC):
    """A toolchain as it is installed on this machine."""

    label: str
    version: str  # all that can change the compiled code, for the cache's key
    short_names: Mapping[str, str] = {}  # for the folders of its installation, in what a page shows

    def identity(self, lane: Lane) -> object:
        return (self.version, devices("opencl"), devices("cuda")) if lane.on_device else self.version

    def has_gpu(self) -> bool:
        return find_device("opencl", "gpu") is not None

    def check_lane(self, program: Program, lane: Lane) -> None:  # noqa: B027 (most have no obstacle)
        """Raise `Unavailable` where the lane is not worth compiling for."""

    @abstractmethod
    def build(self, program: Program, site: Site) -> Build: ...

    def emit(self, program: Program, site: Site, product: str) -> bytes:
        """One of the toolchain's `products`, with the flags of the build, which `site` holds."""
        if not Path(site.binary).is_file():
            raise Failed("has no binary, since it is only checked")
        return Path(site.binary).read_bytes()

    def command(self, job: Job, build: Build, threads: int, home: Path) -> Command:
        """It starts among the example's inputs and, if it names one with `build.path`, its own files."""
        return build.command(*job.run.args)

    def examine(self, job: Job, finished: Finished, home: Path) -> Evidence:
        return Evidence(finished.stderr)


def as_argument(source: str) -> str:
    return f"./{source}" if source.startswith(("-", "@")) else source
