"""Building and running Bend with upstream's compiler. `docs/pages/reference/lanes.md` lists the traps."""

import os
import re
import sys
from pathlib import Path

from msgspec.structs import replace

from bendbook.model import lanes
from bendbook.model.jobs import Job, Program
from bendbook.model.lanes import Lane
from bendbook.toolchains import base
from bendbook.toolchains.base import Build, Evidence, Failed, Site, Unavailable
from bendbook.toolchains.bend.common import RECOMPILING, BendCompiler, runtime_arguments
from bendbook.toolchains.c.compilers import c_compiler
from bendbook.toolchains.commands import Command, Finished, ask
from bendbook.toolchains.launches import launch_log, logged_launches
from bendbook.toolchains.machine import find_device, this_machine, toolkit_homes, with_nvrtc

_NO_GPU = re.compile(
    rb"^bend: (.*(?:found no (?:usable|GPU)|has no CUDA or Metal|lacks concurrent managed).*"
    rb"|cu(?:Init|DeviceGet\w*) failed.*)",
    re.M,
)
_CANNOT_START = {
    rb"needs clang .* to build a GPU program": "upstream Bend needs clang 19, or Apple's 17, for a GPU",
    rb"libcuda|-lcuda": "this machine has the CUDA toolkit but no CUDA driver",
    rb"libnvrtc|-lnvrtc": "the CUDA toolkit's libnvrtc cannot be loaded",
}
OLDEST_CLANG = 14


def _clangs() -> dict[str, str]:
    """The compilers that `bend` would take, in its order, with their versions."""
    files = (file for folder in os.get_exec_path() for file in Path(folder).glob("clang-[0-9]*"))
    numbers = {int(file.name[6:]) for file in files if file.name[6:].isdecimal()}
    names = [os.environ.get("CC"), "clang", *(f"clang-{number}" for number in sorted(numbers, reverse=True))]
    answers = {name: ask([name, "--version"])[1] for name in names if name}
    majors = {name: re.search(r"clang version (\d+)", answer) for name, answer in answers.items()}
    return {name: answers[name] for name, major in majors.items() if major and int(major[1]) >= OLDEST_CLANG}


class Upstream(BendCompiler):
    def __init__(self, path: str, label: str) -> None:
        self._release = tuple(map(int, re.findall(r"\d+", label)[:3]))
        toolkits = [str(home) for home in toolkit_homes() if (home / "include/nvrtc.h").exists()]
        clangs = _clangs()
        self._cc = list(clangs)[:1] or c_compiler()
        self._loader = with_nvrtc({}) if toolkits else {}
        super().__init__([path], label, repr((label, Path(path).stat().st_size, clangs, toolkits)))

    def _libraries(self) -> dict[str, str]:
        return self._loader

    def has_gpu(self) -> bool:
        return sys.platform == "darwin" or find_device("cuda", "gpu") is not None

    def check_lane(self, program: Program, lane: Lane) -> None:
        if lane.in_lockstep:
            raise Unavailable('only bendlet runs in lockstep; give its table `toolchain = "bendlet"`')
        if lane == lanes.GPU_ON_CPU:
            raise Unavailable("upstream Bend has no OpenCL back end")

    def _check_only(self) -> list[str]:
        """Before 2.0.17 there is no such option, and a file without `main` is checked by running it."""
        return super()._check_only() if self._release >= (2, 0, 17) else []

    def _finish(self, program: Program, site: Site, build: Build, finished: Finished) -> Build:
        trial = build.command(*runtime_arguments(build, ["--threads", "0"]), env=self._loader)
        trial = replace(trial, aside=True)
        answer = finished if finished.code else site.execute(trial)
        reasons = [reason for sign, reason in _CANNOT_START.items() if re.search(sign, answer.stderr)]
        if reasons and Path(emitted := f"{site.binary}.c").exists():
            # A build for the GPU that fails or cannot start takes the CPU lanes with it. This is upstream's
            # recipe for the CPU alone.
            by_hand = (*self._cc, "-std=c11", "-O3", emitted, "-lpthread", "-lm", "-o", site.binary)
            if (rebuilt := site.execute(Command(by_hand))).code:
                raise Failed("could not be built for the CPU alone", answer.stderr + rebuilt.stderr)
            build = replace(build, no_device=reasons[0])
            answer = site.execute(trial)
        else:
            self._judge(program, finished)
        if answer.code != 1 or b"thread" not in answer.stderr:
            message = f"ignores runtime options when built by {self.label}, so no lane can be forced"
            raise Failed(message, answer.stderr)
        if sys.platform == "linux" and not build.no_device:
            shim = ("-shared", "-fPIC", f"{base.SHIMS}/cuda.c", "-o", f"{site.folder}/count.so", "-ldl")
            if (counter := site.execute(Command((*self._cc, *shim), aside=True))).code:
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
        spoiled = RECOMPILING in finished.stderr
        if sys.platform != "linux":
            return Evidence(
                finished.stderr, f"{this_machine().processor} (Metal; launches not counted)", None, spoiled
            )
        card, log = find_device("cuda", "gpu"), logged_launches(home)
        name = card.name if card else "CUDA device"
        return Evidence(finished.stderr, name, len(log.devices), spoiled, kernel_seconds=log.seconds)
