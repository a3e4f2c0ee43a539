"""`bendbook doctor`: what can run on this machine, and how to get the rest."""

import shlex
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from click import echo

from bendbook.model import lanes
from bendbook.model.examples import MANIFEST
from bendbook.model.jobs import Tool
from bendbook.model.lanes import Lane
from bendbook.model.problems import Place, Problem
from bendbook.model.settings import Options, Settings
from bendbook.pipeline import check_download
from bendbook.toolchains.base import Failed, Unavailable
from bendbook.toolchains.bend.compilers import installed_bends, version_of
from bendbook.toolchains.machine import devices, this_machine
from bendbook.toolchains.registry import find_compiler

_OPENCL_PREFIX = shlex.quote(str(Path(sys.prefix, "opencl")))
_GET_OPENCL = (
    "`apt-get install pocl-opencl-icd ocl-icd-opencl-dev`, or without root "
    f"`micromamba create -y -p {_OPENCL_PREFIX} -c conda-forge pocl-cpu opencl-headers`"
)
_RECORD = "run `bendbook record` on a machine with a GPU, and show that with `machine=`"
_TRIAL = "import Base\n\ndef main() -> U32:\n  U32.add!(1, 1)\n"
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
    line(True, "cpu", f"cpu:1 to cpu:{machine.cores}")
    if "bend" not in found:
        return problems
    for lane, obstacle in _try_devices(options):
        other = "; Bend programs also need `bend: bendlet`" if versions and lane != lanes.GPU else ""
        remedy = _GET_NVRTC if "nvrtc" in obstacle.lower() else advice[str(lane)] + other
        finding = _reason(obstacle) or f"available to {found['bend'].label}"
        line(not obstacle, str(lane), finding, "" if options.skips(lane) else remedy)
        if obstacle and lane in options.required_lanes:
            problems.append(Problem(Place("bendbook"), f"`require` lists {lane}"))
    return problems


def _try_devices(options: Options) -> Iterator[tuple[Lane, str]]:
    """Each device lane and, unless a small program really runs on it, why not."""
    with tempfile.TemporaryDirectory(prefix="bendbook-doctor-") as folder:
        Path(folder, "trial.bend").write_text(_TRIAL)
        Path(folder, MANIFEST).write_text(
            '[trial]\nsource = "trial.bend"\nexpect = 2\nlanes = ["gpu-on-cpu", "gpu"]\n'
        )
        own = Options(code_dir=".", bend=options.bend, skip_lanes=options.skip_lanes, env=options.env)
        verdict = check_download(Settings(Path(folder), own), timed=False)
    for result in verdict.results.all:
        faults = (
            problem.message
            for problem in verdict.problems
            if f" on {result.lane} " in f"{problem.message} ".replace(":", " ")
        )
        yield result.lane, "" if result.passed else next(faults, result.reason)


def _reason(error: Exception | str) -> str:
    """Less the advice to run this very command."""
    return str(error).partition("; `bendbook doctor`")[0]
