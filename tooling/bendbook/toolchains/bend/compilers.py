"""Building and running Bend with upstream's compiler or with bendlet. `docs/lanes.md` lists the traps."""

import hashlib
import importlib.metadata
import importlib.util
import os
import re
import shutil
import sys
from abc import abstractmethod
from pathlib import Path

from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.jobs import Job, Program
from bendbook.model.lanes import Lane
from bendbook.toolchains import base
from bendbook.toolchains.base import Build, Compiler, Evidence, Failed, Rejected, Site, Unavailable
from bendbook.toolchains.c.compilers import c_compiler, c_compiler_version
from bendbook.toolchains.commands import Command, Finished, ask
from bendbook.toolchains.launches import check_device_kind, launch_log, logged_launches, need_opencl_device
from bendbook.toolchains.machine import find_device, opencl_environment, this_machine

UNSUPPORTED = 3  # bendlet's exit status for valid Bend that it cannot compile

_GPU_OPTION = {lanes.GPU: "on", lanes.GPU_ON_CPU: "cpu-device"}
_UNSAFE_VERDICT = re.compile(rb"defs? rel(?:y|ies) on unsafe or foreign code")
_TOOL_FAILURE = re.compile(
    rb"^Error: (?:bend needs clang|\S+ failed to build)|^bend: .*see bend --help", re.M
)
_NO_GPU = re.compile(
    rb"^bend: (.*(?:found no (?:usable|GPU)|has no CUDA or Metal|lacks concurrent managed).*"
    rb"|cu(?:Init|DeviceGet\w*) failed.*)",
    re.M,
)
_REPORT = re.compile(rb"^bend: gpu-report launches=(\d+) kind=(\w+) device=(.*)\n?", re.M)
_INEXACT = re.compile(rb"^bend: (.* (?:cannot round F32 as Bend does|has no double precision, .*))$", re.M)
_RECOMPILING = b"compiling the GPU program"


class BendCompiler(Compiler):
    def __init__(self, command: list[str], label: str, version: str) -> None:
        self._command = command
        self.label = label
        self.version = version

    def tools(self, program: Program) -> list[list[str]]:
        return [self._command, c_compiler()]

    def build(self, program: Program, site: Site) -> Build:
        start = (*self._command, base.as_argument(program.source))
        if not program.runnable:
            finished = site.execute(Command((*start, *self._check_only())))
            if not _UNSAFE_VERDICT.search(finished.stderr):  # well typed, though from 2.0.32 it exits 1
                self._judge(program, finished)
            return Build(site.folder, finished.stdout + finished.stderr)
        finished = site.execute(Command((*start, "-o", f"{site.binary}.c", "-o", site.binary)))
        emitted_path = Path(f"{site.binary}.c")
        emitted = emitted_path.read_text(errors="replace") if emitted_path.exists() else ""
        bangs = re.search(r"^#define BANGS\s+(\d+)$", emitted, re.M)
        refusal = re.search(r'^#define BEND_NO_DEVICE "(.*)"$', emitted, re.M)
        if bangs and int(bangs[1]):
            no_device = refusal[1] if refusal else None
        else:
            no_device = "the compiled program holds no `!` call"
        build = Build(site.folder, finished.stderr, no_device, plain_options="BENDRTS" not in emitted)
        return self._finish(program, site, build, finished)

    def _finish(self, program: Program, site: Site, build: Build, finished: Finished) -> Build:
        self._judge(program, finished)
        return build

    def _check_only(self) -> list[str]:
        return ["--check-only"]

    def _judge(self, program: Program, finished: Finished) -> None:
        said = finished.stdout + finished.stderr
        if finished.code == 1 and not _TOOL_FAILURE.search(said):
            raise Rejected(said)
        if finished.code:
            raise Failed(f"could not be built by {self.label}", said)

    def command(self, job: Job, build: Build, threads: int, home: Path) -> Command:
        if job.lane.on_device and build.no_device:
            raise Unavailable(build.no_device)
        # A CPU lane says `off`: left to itself, a binary takes a GPU if it finds one.
        options = [*job.run.rts, "--threads", str(threads), "--gpu", _GPU_OPTION.get(job.lane, "off")]
        extra, env = self._device_proof(build, home) if job.lane.on_device else ([], {})
        return build.command(*_runtime_arguments(build, options + extra, job.run.args), env=env)

    @abstractmethod
    def _device_proof(self, build: Build, home: Path) -> tuple[list[str], dict[str, str]]:
        """The options and variables that make a run leave evidence of its kernel launches."""


def _runtime_arguments(build: Build, options: list[str], args: tuple[str, ...] = ()) -> list[str]:
    if build.plain_options:
        return [*options, *(("--", *args) if args else ())]
    return ["+RTS", *options, "-RTS", *(("--RTS", *args) if args else ())]


class Bendlet(BendCompiler):
    def __init__(self, command: list[str], label: str) -> None:
        super().__init__(command, label, f"{label} {_bendlet_digest()} {c_compiler_version()}")

    def check_lane(self, program: Program, lane: Lane) -> None:
        if program.needs_upstream:
            raise Unavailable("it needs upstream Bend, and this book was built with bendlet")
        need_opencl_device(lane)

    def _judge(self, program: Program, finished: Finished) -> None:
        if finished.code == UNSUPPORTED:
            advice = 'install upstream Bend, or set `needs = "upstream"` in its table'
            raise Failed(f"uses what bendlet does not support; {advice}", finished.stderr)
        super()._judge(program, finished)

    def _device_proof(self, build: Build, home: Path) -> tuple[list[str], dict[str, str]]:
        return ["--gpu-report"], opencl_environment()

    def examine(self, job: Job, finished: Finished, home: Path) -> Evidence:
        if not job.lane.on_device:
            return Evidence(finished.stderr)
        if finished.code == 1 and (refusal := _INEXACT.search(finished.stderr)):
            raise Unavailable(refusal[1].decode(errors="replace"))
        reports = list(_REPORT.finditer(finished.stderr))
        fields = reports[-1].groups() if reports else (b"0", b"", b"")
        launches, kind, name = (field.decode() for field in fields)
        if int(launches):
            check_device_kind(job.lane, kind, name)
        return Evidence(
            _REPORT.sub(b"", finished.stderr), name, int(launches), _RECOMPILING in finished.stderr
        )


class Upstream(BendCompiler):
    def __init__(self, path: str, label: str) -> None:
        self._release = tuple(map(int, re.findall(r"\d+", label)[:3]))
        homes = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda", "/opt/cuda"]
        toolkits = [home for home in homes if home and Path(home, "include/nvrtc.h").exists()]
        numbered = sorted(
            file.name for folder in os.get_exec_path() for file in Path(folder).glob("clang-[0-9]*")
        )
        compilers = [ask([name, "--version"]) for name in (os.environ.get("CC"), "clang") if name]
        super().__init__(
            [path], label, repr((label, Path(path).stat().st_size, compilers, numbered, toolkits))
        )

    def has_gpu(self) -> bool:
        return sys.platform == "darwin" or find_device("cuda", "gpu") is not None

    def check_lane(self, program: Program, lane: Lane) -> None:
        if lane == lanes.GPU_ON_CPU:
            raise Unavailable("upstream Bend has no OpenCL back end")

    def _check_only(self) -> list[str]:
        """Before 2.0.17 there is no such option, and a file without `main` is checked by running it."""
        return super()._check_only() if self._release >= (2, 0, 17) else []

    def _finish(self, program: Program, site: Site, build: Build, finished: Finished) -> Build:
        trial = build.command(*_runtime_arguments(build, ["--threads", "0"]))
        answer = finished if finished.code else site.execute(trial)
        if re.search(rb"lib(?:cuda|nvrtc)|-l(?:cuda|nvrtc)", answer.stderr) and not self.has_gpu():
            # With the toolkit but no driver, a CUDA build cannot even start. This is upstream's CPU recipe.
            by_hand = ("clang", "-std=c11", "-O3", f"{site.binary}.c", "-lpthread", "-lm", "-o", site.binary)
            if (rebuilt := site.execute(Command(by_hand))).code:
                raise Failed("could not be built for the CPU alone", answer.stderr + rebuilt.stderr)
            build = replace(build, no_device="this machine has the CUDA toolkit but no CUDA driver")
            answer = site.execute(trial)
        else:
            self._judge(program, finished)
        if answer.code != 1 or b"thread" not in answer.stderr:
            message = f"ignores runtime options when built by {self.label}, so no lane can be forced"
            raise Failed(message, answer.stderr)
        if sys.platform == "linux" and not build.no_device:
            shim = ("-shared", "-fPIC", f"{base.SHIMS}/cuda.c", "-o", f"{site.folder}/count.so", "-ldl")
            if (counter := site.execute(Command((*c_compiler(), *shim)))).code:
                raise Failed("could not have its kernel launches counted", counter.stderr)
        return build

    def _device_proof(self, build: Build, home: Path) -> tuple[list[str], dict[str, str]]:
        counter = {"LD_PRELOAD": str(build.folder / "count.so")} if sys.platform == "linux" else {}
        return [], counter | launch_log(home)

    def examine(self, job: Job, finished: Finished, home: Path) -> Evidence:
        if job.lane != lanes.GPU:
            return Evidence(finished.stderr)
        if finished.code == 1 and (refusal := _NO_GPU.search(finished.stderr)):
            raise Unavailable(refusal[1].decode(errors="replace"))
        spoiled = _RECOMPILING in finished.stderr
        if sys.platform != "linux":
            return Evidence(
                finished.stderr, f"{this_machine().processor} (Metal; launches not counted)", None, spoiled
            )
        device = find_device("cuda", "gpu")
        return Evidence(
            finished.stderr,
            device.name if device else "CUDA device",
            len(logged_launches(home)),
            spoiled,
        )


def _bendlet_digest() -> str:
    """A hash of bendlet's own files, found without importing it."""
    spec = importlib.util.find_spec("bendlet")
    digest = hashlib.sha256()
    assert spec and spec.origin, "bendlet is installed with bendbook"
    for path in sorted(Path(spec.origin).parent.rglob("*.*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def version_of(path: str) -> str:
    """What a `bend` says it is. `version` came in 2.0.17, which also took `--version` away."""
    for question in ("version", "--version"):
        code, answer = ask([path, question])
        if code == 0 and (
            match := re.search(r"^bend(?:let|-lang)? \d+\.\d+\.\d+(?:\+[\w.-]+)?$", answer, re.M)
        ):
            return match[0]
    return "a program that gives no Bend version"


def installed_bends() -> list[str]:
    """Each `bend` on PATH, since Bend 1 can shadow Bend 2, and then the installer's, which is not on PATH."""
    installer = Path(os.environ.get("BEND_HOME") or Path("~/.bend").expanduser(), "bin")
    found = (shutil.which("bend", path=folder) for folder in (*os.get_exec_path(), str(installer)))
    return list(dict.fromkeys(str(Path(path).absolute()) for path in found if path))


def find_bend(choice: str) -> BendCompiler:
    paths = installed_bends() if choice in ("auto", "upstream") else []
    if choice not in ("auto", "upstream", "bendlet") and (given := shutil.which(Path(choice).expanduser())):
        paths = [str(given)]
    others = []
    for path in paths:
        version = version_of(path)
        if version.startswith("bend 2."):
            return Upstream(path, version)
        if version.startswith("bendlet "):
            return Bendlet([path], version)
        others.append(f"`{path}` is {'Bend 1, ' if version.startswith('bend-lang') else ''}{version}")
    if choice in ("auto", "bendlet"):
        return Bendlet(
            [sys.executable, "-P", "-m", "bendlet"], f"bendlet {importlib.metadata.version('bendbook')}"
        )
    found = "; ".join(others) or "none was found"
    raise Failed(f"needs Bend 2 (`bend: {choice}`), but {found}; install it, or set `bend: auto`")
