"""Building and running C, C++ and OpenCL programs."""

import os
import re
import shlex
import sys
from pathlib import Path

from msgspec.structs import replace

from bendbook.model.jobs import Job, Program
from bendbook.toolchains import base
from bendbook.toolchains.base import Build, Compiler, Evidence, Failed, Site, Unavailable
from bendbook.toolchains.commands import Command, Finished, ask
from bendbook.toolchains.launches import (
    check_device_kind,
    device_kind,
    launch_log,
    logged_launches,
    need_opencl_device,
)
from bendbook.toolchains.machine import opencl_environment, opencl_prefix

_OPENCL_LIBRARY = ["-framework", "OpenCL"] if sys.platform == "darwin" else ["-lOpenCL"]
_OPTIONS = {"cuda": ["-O2", "--fmad=false"], "cpp": ["-std=c++20", "-O2", "-ffp-contract=off"]}
_LIBRARIES = {"c": ["-lm", "-pthread"], "opencl": ["-lm", "-pthread", *_OPENCL_LIBRARY], "cpp": ["-pthread"]}
_COMPILERS = {"C": ("CC", ("clang", "gcc", "cc")), "C++": ("CXX", ("clang++", "g++", "c++"))}
# Half of the calls that GCC makes only serve to shorten the paths of headers in its messages.
QUICKER_TO_WATCH = "-fno-canonical-system-headers"
_SOURCES = (".c", ".cpp", ".cc", ".cxx", ".cu")
_WATCHED_CALLS = (
    "clGetDeviceIDs",
    "clCreateContextFromType",
    "clCreateCommandQueue",
    "clCreateCommandQueueWithProperties",
    "clEnqueueNDRangeKernel",
)


def arguments(program: Program, output: str) -> list[str]:
    """Contraction is off so that a float checksum is the same on processors with and without FMA."""
    language = program.tool.language
    common = [*_OPTIONS.get(language, ["-O2", "-ffp-contract=off"]), base.as_argument(program.source)]
    if not program.runnable:
        return [*common, *(flag for flag in program.flags if flag not in program.files), "-c", "-o", output]
    return [*common, *program.flags, "-o", output, *_LIBRARIES.get(language, [])]


def translated(command: list[str], program: Program, site: Site, option: str) -> bytes:
    """What a compiler makes of each source of a program, when it is told to stop at that `option`."""
    if any(flag.startswith(("-flto", "-dlto")) for flag in program.flags):
        raise Failed(
            "is optimised as it is linked, so what the compiler emits is not what runs; drop that flag"
        )
    others = [flag for flag in program.flags if flag in program.files and flag.endswith(_SOURCES)]
    output, texts = site.folder / "emitted", []
    for source in (program.source, *others):
        words = arguments(replace(program, source=source, runnable=False), str(output))
        site.compile(*command, *words[:-3], option, *words[-2:])
        texts.append(output.read_bytes())
    return b"".join(texts)


def c_compiler(language: str = "C") -> list[str]:
    variable, names = _COMPILERS[language]
    return shlex.split(os.environ.get(variable, "")) or [names[-1]]


class Cc(Compiler):
    def __init__(self, chosen: str = "", language: str = "C") -> None:
        variable, (clang, gnu, other) = _COMPILERS[language]
        self._command = [chosen] if chosen else c_compiler(language)
        self._paths: list[str] = []
        code, self.version = ask([*self._command, "--version"])
        if code:
            advice = "install it" if chosen else f"install one, or set `{variable}`"
            raise Failed(f"needs a {language} compiler, and `{self._command[0]}` does not run; {advice}")
        family = clang if "clang" in self.version else gnu if "Free Software" in self.version else other
        number = re.search(r"\d+\.\d+\.\d+", re.sub(r"\(.*?\)", "", self.version))
        self.label = f"{family} {number[0]}" if number else family
        if family == gnu:
            self._command = [*self._command, QUICKER_TO_WATCH]

    def build(self, program: Program, site: Site) -> Build:
        return Build(site.folder, site.compile(*self._command, *arguments(program, site.binary)))

    def emit(self, program: Program, site: Site, product: str) -> bytes:
        if product == "asm":
            return translated([*self._command, *self._paths], program, site, "-S")
        return super().emit(program, site, product)


class OpenCLCc(Cc):
    """A shim linked into the program offers it only the lane's kind of device, and notes each launch."""

    def __init__(self, chosen: str = "") -> None:
        super().__init__(chosen)
        prefix = opencl_prefix()
        self._paths = ["-idirafter", str(prefix / "include"), f"-L{prefix / 'lib'}"] if prefix else []
        header = "OpenCL/opencl.h" if sys.platform == "darwin" else "CL/cl.h"
        trial = [*self._command, *self._paths, "-xc", "-", "-o", os.devnull, *_OPENCL_LIBRARY]
        if ask(trial, stdin=f"#include <{header}>\nint main(void) {{ return 0; }}")[0]:
            raise Unavailable("this machine lacks OpenCL's headers or library; `bendbook doctor` says more")

    def build(self, program: Program, site: Site) -> Build:
        renames = [f"-D{name}=bendbook_{name}" for name in _WATCHED_CALLS]
        shim = [*renames, str(base.SHIMS / "opencl.c")] if program.runnable else []
        args = [*self._command, *self._paths, *shim, *arguments(program, site.binary)]
        return Build(site.folder, site.compile(*args))

    def command(self, job: Job, build: Build, threads: int, home: Path) -> Command:
        need_opencl_device(job.lane)
        env = opencl_environment() | launch_log(home) | {"BENDBOOK_DEVICE": device_kind(job.lane)}
        return build.command(*job.run.args, env=env)

    def examine(self, job: Job, finished: Finished, home: Path) -> Evidence:
        log = logged_launches(home)
        for kind, name in log.devices:
            check_device_kind(job.lane, kind, name)
        name = log.devices[0][1] if log.devices else ""
        return Evidence(finished.stderr, name, len(log.devices), kernel_seconds=log.seconds)
