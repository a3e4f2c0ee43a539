"""Building and running Bend with bendlet."""

import hashlib
import importlib.metadata
import importlib.util
import re
import textwrap
from pathlib import Path

from bendbook.model import lanes
from bendbook.model.jobs import Job, Program
from bendbook.model.lanes import Lane
from bendbook.model.measurements import Lockstep
from bendbook.toolchains.base import Build, Evidence, Failed, Unavailable
from bendbook.toolchains.bend.common import RECOMPILING, BendCompiler
from bendbook.toolchains.c.compilers import Cc
from bendbook.toolchains.commands import Finished
from bendbook.toolchains.launches import check_device_kind, need_opencl_device
from bendbook.toolchains.machine import find_device, opencl_environment, with_nvrtc

UNSUPPORTED = 3  # bendlet's exit status for valid Bend that it cannot compile

MOST_LOG_CHARS = 600  # of a driver that cannot build a kernel
_REPORT = re.compile(rb"^bend: gpu-report launches=(\d+) kind=(\w+) device=(.*)\n?", re.M)
_LANES = re.compile(rb"^bend: gpu-report lanes=(\d+) useful=([\d.]+)\n", re.M)
_SECONDS = re.compile(rb"^bend: gpu-report seconds=([\d.]+)\n", re.M)
_NOT_BUILT = re.compile(
    rb"^bend: device fault: (.* could not build the kernel .*)\n((?:(?!bend: gpu-report).*\n?)*)", re.M
)
_DRIVER = re.compile(rb"^bend: gpu-report driver: (.*)\n", re.M)
_STAYED = re.compile(rb"^bend: gpu-report on the threads: (.*)\n", re.M)
_REFUSAL = re.compile(
    rb"^bend: (?:(.* (?:cannot round F32 as Bend does|has no double precision, .*))"
    rb"|--gpu \S+, but this binary found no .* device \((.*)\))$",
    re.M,
)


class Bendlet(BendCompiler):
    def __init__(self, command: list[str], label: str) -> None:
        super().__init__(command, label, f"{label} {_bendlet_digest()} {Cc().version}")

    def has_gpu(self) -> bool:
        return bool(find_device("cuda", "gpu") or find_device("opencl", "gpu"))

    def check_lane(self, program: Program, lane: Lane) -> None:
        if program.needs_upstream:
            raise Unavailable("it needs upstream Bend, and this book was built with bendlet")
        if lane != lanes.GPU:
            need_opencl_device(lane)
        elif not self.has_gpu():
            raise Unavailable("neither CUDA nor OpenCL finds a GPU on this machine")

    def _judge(self, program: Program, finished: Finished) -> None:
        if finished.code == UNSUPPORTED:
            advice = 'install upstream Bend, or set `needs = "upstream"` in its table'
            raise Failed(f"uses what bendlet does not support; {advice}", finished.stderr)
        super()._judge(program, finished)

    def _device_proof(self, build: Build, home: Path) -> tuple[list[str], dict[str, str]]:
        return ["--gpu-report"], with_nvrtc(opencl_environment())

    def examine(self, job: Job, finished: Finished, home: Path) -> Evidence:
        if not job.lane.on_device and not job.lane.in_lockstep:
            return Evidence(finished.stderr)
        stderr = finished.stderr
        if finished.code == 1 and (refusal := _REFUSAL.search(stderr)):
            raise Unavailable((refusal[1] or refusal[2]).decode(errors="replace"))
        if finished.code == 1 and (refusal := _NOT_BUILT.search(stderr)):
            said, log = (part.decode(errors="replace") for part in refusal.groups())
            raise Unavailable(f"{said}: {textwrap.shorten(log, MOST_LOG_CHARS, placeholder=' …')}")
        reports = _REPORT.findall(stderr) or [(b"0", b"", b"")]
        launches, kind, name = (field.decode(errors="replace") for field in reports[-1])
        stayed = [reason.decode(errors="replace") for reason in _STAYED.findall(stderr)]
        used = _LANES.search(stderr)
        lockstep = Lockstep(int(used[1]), float(used[2])) if used and job.lane.in_lockstep else None
        if int(launches) and not lockstep:
            check_device_kind(job.lane, kind, name)
        elif stayed and not int(launches) and finished.code == job.run.exit:
            raise Unavailable(stayed[-1])
        notes = [driver.decode() for driver in _DRIVER.findall(stderr)[-1:]]
        notes += [f"{reason.partition(' ')[0]} ran on the CPU's threads" for reason in stayed[-1:]]
        seconds = float(timed[-1]) if (timed := _SECONDS.findall(stderr)) else None
        for line in (_REPORT, _SECONDS, _DRIVER, _STAYED, _LANES):
            stderr = line.sub(b"", stderr)
        device = f"{name} ({'; '.join(notes)})" if notes else name
        return Evidence(
            stderr, device, int(launches), RECOMPILING in stderr, lockstep, kernel_seconds=seconds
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
