"""What upstream's compiler and bendlet have in common: their command lines."""

import re
from abc import abstractmethod
from pathlib import Path

from bendbook.model.jobs import Job, Program
from bendbook.model.lanes import Kind
from bendbook.toolchains import base
from bendbook.toolchains.base import Build, Compiler, Failed, Rejected, Site, Unavailable
from bendbook.toolchains.commands import Command, Finished, environment

_GPU_OPTION = {Kind.GPU: "on", Kind.GPU_ON_CPU: "cpu-device", Kind.SIMD: "simd"}
# It is the first error. A diagnostic that echoes such words from the source has begun with another.
_UNSAFE_VERDICT = re.compile(rb"(?:(?!Error:).*\n)*Error: \d+ defs? rel(?:y|ies) on unsafe or foreign code")
_TOOL_FAILURE = re.compile(
    rb"^Error: (?:bend needs clang|\S+ failed to build)|^bend: .*see bend --help", re.M
)
ALLOWED_FOR_LOCKSTEP = ("CC", "SDKROOT", "DEVELOPER_DIR")
RECOMPILING = b"compiling the GPU program"


class BendCompiler(Compiler):
    def __init__(self, command: list[str], label: str, version: str) -> None:
        self.start = command
        self.label = label
        self.version = version

    def build(self, program: Program, site: Site) -> Build:
        start = (*self.start, base.as_argument(program.source))
        # Only bendlet lists its proofs. Upstream's verdict is the same for a file that has none.
        proofs = site.folder / "proofs"
        proofs.touch()
        env = self._libraries() | {"BENDLET_PROOFS": str(proofs)}
        if not program.runnable:
            finished = site.execute(Command((*start, *self._check_only()), env))
            if not _UNSAFE_VERDICT.match(finished.stderr):  # well typed, though from 2.0.32 it exits 1
                self._judge(program, finished)
            return Build(site.folder, finished.stdout + finished.stderr, proved=bool(proofs.read_bytes()))
        finished = site.execute(Command((*start, "-o", f"{site.binary}.c", "-o", site.binary), env))
        emitted_path = Path(f"{site.binary}.c")
        emitted = emitted_path.read_text(errors="replace") if emitted_path.exists() else ""
        bangs = re.search(r"^#define BANGS\s+[1-9]", emitted, re.M)
        refusals = dict(re.findall(r'^#define BEND_NO_(DEVICE|SIMD) "(.*)"$', emitted, re.M))
        no_device, no_lockstep = (
            refusals.get(what) if bangs else "the compiled program holds no `!` call"
            for what in ("DEVICE", "SIMD")
        )
        plain_options, proved = "BENDRTS" not in emitted, bool(proofs.read_bytes())
        build = Build(site.folder, finished.stderr, no_device, no_lockstep, plain_options, proved)
        return self._finish(program, site, build, finished)

    def emit(self, program: Program, site: Site, product: str) -> bytes:
        if not program.runnable:
            raise Failed("has no `main`, so its compiler makes nothing of it")
        return Path(f"{site.binary}.c" if product == "c" else site.binary).read_bytes()

    def _finish(self, program: Program, site: Site, build: Build, finished: Finished) -> Build:
        self._judge(program, finished)
        return build

    def _libraries(self) -> dict[str, str]:
        """The variables that its binaries need in order to start, on any lane."""
        return {}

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
        if job.lane.in_lockstep and build.no_lockstep:
            raise Unavailable(build.no_lockstep)
        # A CPU lane says `off`: left to itself, a binary takes a GPU if it finds one.
        options = [*job.run.rts, "--threads", str(threads), "--gpu", _GPU_OPTION.get(job.lane.kind, "off")]
        extra, env = self._device_proof(build, home) if job.lane.on_device else ([], {})
        if job.lane.in_lockstep:  # its first run compiles for this processor
            extra, env = ["--gpu-report"], environment(ALLOWED_FOR_LOCKSTEP)
        return build.command(
            *runtime_arguments(build, options + extra, job.run.args), env=self._libraries() | env
        )

    @abstractmethod
    def _device_proof(self, build: Build, home: Path) -> tuple[list[str], dict[str, str]]:
        """The options and variables that make a run leave evidence of its kernel launches."""


def runtime_arguments(build: Build, options: list[str], args: tuple[str, ...] = ()) -> list[str]:
    if build.plain_options:
        return [*options, *(("--", *args) if args else ())]
    return ["+RTS", *options, "-RTS", *(("--RTS", *args) if args else ())]
