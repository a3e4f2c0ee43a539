"""Building and running CUDA programs."""

import os
import re
import sys
from pathlib import Path

from bendbook.model.jobs import Job, Program
from bendbook.toolchains import base
from bendbook.toolchains.base import Build, Compiler, Evidence, Failed, Site, Unavailable
from bendbook.toolchains.c.compilers import Cc, arguments, c_compiler, translated
from bendbook.toolchains.commands import Command, Finished, ask
from bendbook.toolchains.launches import launch_log, logged_launches
from bendbook.toolchains.machine import find_device, find_nvcc

_SHIM = base.SHIMS / "cudart.c"
_NAMES_ARCHITECTURE = re.compile(r"-arch|--gpu-architecture|-gencode|--generate-code|-code|--gpu-code")
_LINKS_LIBRARY = re.compile(r"-l(?:cu(?!dart)|npp|nv)|--library")


class Nvcc(Compiler):
    """Compiled wherever nvcc is. Run only where the driver has a device: without one, many still exit 0."""

    def __init__(self) -> None:
        self._nvcc = find_nvcc() or "nvcc"
        code, version = ask([self._nvcc, "--version"])
        if code:
            raise Unavailable("this machine has no nvcc, so the program was not compiled")
        number = re.search(r"V((\d+)\.\d+\.\d+)", version)
        self.label = f"nvcc {number[1]}" if number else "nvcc"
        self._major = int(number[2]) if number else 0
        self._device = find_device("cuda", "gpu")
        self._obstacle = self._find_obstacle()
        self._target = [f"-arch={self._device.architecture}"] if self._device and not self._obstacle else []
        self.version = version + Cc().version + "".join(self._target)

    def _find_obstacle(self) -> str | None:
        if self._device is None:
            return "the CUDA driver finds no GPU on this machine"
        major, minor = int(self._device.driver) // 1000, int(self._device.driver) % 1000 // 10
        if self._major > major:
            driver = f"NVIDIA's driver, which is for CUDA {major}.{minor}"
            return f"the toolkit, CUDA {self._major}, is newer than {driver}"
        code, known = ask([self._nvcc, "--list-gpu-code"])
        if code == 0 and self._device.architecture not in known.split():
            return f"{self.label} cannot compile for this card, {self._device.architecture}"
        return None

    def _flags(self, program: Program) -> list[str]:
        added = " ".join(os.environ.get(f"NVCC_{where}_FLAGS", "") for where in ("PREPEND", "APPEND"))
        return [*added.split(), *program.flags]

    def has_gpu(self) -> bool:
        return self._device is not None

    def build(self, program: Program, site: Site) -> Build:
        extra = self._architecture(program)
        if program.runnable and not self._obstacle and sys.platform == "linux":
            extra = extra + _launch_counter(site)
        return Build(site.folder, site.compile(self._nvcc, *extra, *arguments(program, site.binary)))

    def emit(self, program: Program, site: Site, product: str) -> bytes:
        if product == "ptx":
            return translated([self._nvcc, *self._architecture(program)], program, site, "-ptx")
        return super().emit(program, site, product)

    def _architecture(self, program: Program) -> list[str]:
        return [] if any(map(_NAMES_ARCHITECTURE.match, self._flags(program))) else self._target

    def command(self, job: Job, build: Build, threads: int, home: Path) -> Command:
        if self._obstacle:
            raise Unavailable(self._obstacle)
        return build.command(*job.run.args, env=launch_log(home))

    def examine(self, job: Job, finished: Finished, home: Path) -> Evidence:
        assert self._device
        log, has_library = logged_launches(home), any(map(_LINKS_LIBRARY.match, self._flags(job.program)))
        if has_library and not log.devices:
            return Evidence(finished.stderr, f"{self._device.name} (a library's launches are not counted)")
        seconds = None if has_library else log.seconds
        return Evidence(finished.stderr, self._device.name, len(log.devices), kernel_seconds=seconds)


def _launch_counter(site: Site) -> list[str]:
    """What makes nvcc link the shim in. CUDA's runtime is a static library, so it cannot be preloaded."""
    shim = f"{site.folder}/count.o"
    if (
        built := site.execute(Command((*c_compiler(), "-c", "-fPIC", str(_SHIM), "-o", shim), aside=True))
    ).code:
        raise Failed("could not have its kernel launches counted", built.stderr)
    names = re.findall(r"^WATCH\((\w+)", _SHIM.read_text(), re.M)
    return [
        shim,
        "-Xlinker",
        "".join(f"--wrap={name},--wrap={name}_ptsz," for name in names) + "--wrap=cudaDeviceReset",
    ]
