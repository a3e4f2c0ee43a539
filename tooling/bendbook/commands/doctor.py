"""`bendbook doctor`: what can run on this machine, and how to get the rest."""

import shlex
import sys
from ctypes.util import find_library
from pathlib import Path

from click import echo

from bendbook.model import lanes
from bendbook.model.jobs import Program, Tool
from bendbook.model.problems import Place, Problem
from bendbook.model.settings import Options
from bendbook.toolchains.base import Failed, Unavailable
from bendbook.toolchains.bend.compilers import installed_bends, version_of
from bendbook.toolchains.machine import devices, nvrtc_folders, this_machine
from bendbook.toolchains.registry import find_compiler

_OPENCL_PREFIX = shlex.quote(str(Path(sys.prefix, "opencl")))
_GET_OPENCL = (
    "`apt-get install pocl-opencl-icd ocl-icd-opencl-dev`, or without root "
    f"`micromamba create -y -p {_OPENCL_PREFIX} -c conda-forge pocl-cpu opencl-headers`"
)
_RECORD = "run `bendbook record` on a machine with a GPU, and show that with `machine=`"
_GET_NVRTC = "install NVIDIA's CUDA toolkit, or `pip install nvidia-cuda-nvrtc` beside bendbook"


def _advice() -> dict[str, str]:
    """By language and by lane, for this system."""
    if sys.platform == "darwin":
        return {
            "opencl": "`xcode-select --install` brings the headers of macOS's OpenCL",
            "cuda": f"macOS has no CUDA; {_RECORD}",
            "gpu-on-cpu": "macOS has OpenCL for the CPU on Intel's processors only; use the lane `gpu`",
            "gpu": f"a virtual Mac has no GPU for OpenCL; {_RECORD}",
        }
    if Path("/proc/driver/nvidia").exists():
        gpu = "NVIDIA's driver is loaded, but hidden: see CUDA_VISIBLE_DEVICES, or Docker's `--gpus all`"
    elif Path("/dev/kfd").exists():
        gpu = "for AMD's GPUs, install ROCm's OpenCL runtime and join the group `render`"
    elif any(Path("/dev/dri").glob("renderD*")):
        gpu = "install an OpenCL driver: `intel-opencl-icd`, or `mesa-opencl-icd` with RUSTICL_ENABLE set"
    else:
        gpu = _RECORD
    cuda = "install NVIDIA's CUDA toolkit; compiling needs no GPU"
    return {"opencl": _GET_OPENCL, "cuda": cuda, "gpu-on-cpu": _GET_OPENCL, "gpu": gpu}


def doctor(options: Options) -> list[Problem]:
    def line(good: bool, subject: str, finding: str, remedy: str = "") -> None:
        echo(f"{'✓' if good else '✗'} {subject:<12}{finding}")
        if remedy and not good:
            echo(f"  {'':<12}→ {remedy}")

    problems, advice = [], _advice()
    machine = this_machine()
    line(True, "machine", str(machine))
    tools = {name: Tool(name) for name in ("bend", "c", "opencl", "cuda", *options.languages)}
    tools["bend"] = Tool("bend", options.bend)
    for name, recipe in options.toolchains.items():
        own = Tool(recipe.language, recipe.compiler, optional=recipe.optional) if recipe.language else None
        tools[name] = own or Tool(name, recipe=recipe)
    found = {}
    for name, tool in tools.items():
        try:
            found[name] = find_compiler(tool)
            line(True, name, found[name].label)
        except (Failed, Unavailable) as error:
            line(False, name, _reason(error), advice.get(name, ""))
            if isinstance(error, Failed):
                problems.append(Problem(Place("bendbook"), f"{name} {error}"))

    versions = {path: version_of(path) for path in installed_bends()}
    for path, version in versions.items():
        usable = version.startswith("bend 2.")
        line(usable, "upstream", f"{path} is {version}", "this is not Bend 2, so it is passed over")
    if not versions:
        line(False, "upstream", "not installed; bendlet stands in", "see https://github.com/bendlang/bend")
    for device in devices("opencl") + devices("cuda"):
        line(True, "device", f"{device.name} ({device.kind.upper()}, {device.api}, driver {device.driver})")
    if devices("cuda") and not nvrtc_folders() and not find_library("nvrtc"):
        line(False, "nvrtc", "not found; Bend programs need it to use CUDA", _GET_NVRTC)

    line(True, "cpu", f"cpu:1 to cpu:{machine.cores}")
    if "bend" not in found:
        return problems
    for lane in lanes.DEVICE_LANES:
        try:
            found["bend"].check_lane(Program(tools["bend"], "", {}), lane)
            if lane == lanes.GPU and not found["bend"].has_gpu():
                raise Unavailable("the CUDA driver finds no GPU on this machine")
            line(True, str(lane), f"available to {found['bend'].label}")
        except Unavailable as error:
            other = "; Bend programs also need `bend: bendlet`" if versions and lane != lanes.GPU else ""
            line(False, str(lane), _reason(error), advice[str(lane)] + other)
            if lane in options.required_lanes:
                problems.append(Problem(Place("bendbook"), f"`require` lists {lane}"))
    return problems


def _reason(error: Exception) -> str:
    """Less the advice to run this very command."""
    return str(error).partition("; `bendbook doctor`")[0]
