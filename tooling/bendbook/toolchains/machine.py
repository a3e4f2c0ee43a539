"""This machine: its processor, its cores, its devices, and their drivers and toolkits."""

import math
import os
import platform
import re
import shutil
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from bendbook.model.measurements import Machine
from bendbook.toolchains.commands import ask

SYSTEM_VENDORS = Path("/etc/OpenCL/vendors")


class Device(Struct, frozen=True):
    api: Literal["opencl", "cuda"]
    kind: Literal["cpu", "gpu"]
    name: str
    driver: str  # for CUDA, 12080 stands for 12.8
    architecture: str = ""  # of a CUDA device, such as sm_90


def this_machine() -> Machine:
    return Machine(_processor(), _cores(), f"{platform.system()} {platform.machine()}")


@cache
def _processor() -> str:
    if sys.platform == "darwin":
        return ask(["sysctl", "-n", "machdep.cpu.brand_string"])[1]
    with suppress(OSError), Path("/proc/cpuinfo").open() as file:
        if match := re.search(r"^(?:model name|Model|cpu model)\s*:\s*(.+)", file.read(8192), re.M):
            return " ".join(match[1].split())
    return platform.machine() + " processor"


def _cores(cgroup: str = "/sys/fs/cgroup") -> int:
    """The cores that this process may use: a container or `taskset` can allow fewer than there are."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join(Path(cgroup, n).read_text() for n in names).split())
            return min(cores, math.ceil(quota / period)) if quota > 0 else cores
    return cores


def opencl_prefix() -> Path | None:
    """A conda prefix with an OpenCL driver in this Python's environment, if the system has none."""
    chosen = os.environ.get("OCL_ICD_VENDORS")
    for prefix in (Path(sys.prefix, "opencl"), Path(sys.prefix)):
        vendors = prefix / "etc/OpenCL/vendors"
        if any(vendors.glob("*.icd")) and (
            chosen == str(vendors) if chosen else not any(SYSTEM_VENDORS.glob("*.icd"))
        ):
            return prefix
    return None


def opencl_environment() -> dict[str, str]:
    if (prefix := opencl_prefix()) is None:
        return {}
    libraries = filter(None, [os.environ.get("LD_LIBRARY_PATH"), str(prefix / "lib")])
    return {"OCL_ICD_VENDORS": str(prefix / "etc/OpenCL/vendors"), "LD_LIBRARY_PATH": ":".join(libraries)}


@cache
def devices(api: Literal["opencl", "cuda"]) -> tuple[Device, ...]:
    probe = [sys.executable, "-IS", str(Path(__file__).with_name("device_probe.py")), api]
    _, answer = ask(probe, opencl_environment() if api == "opencl" else {})
    listing = re.search(r"^\[(\{.*\})?\]$", answer, re.M)  # drivers print warnings around it
    return msgspec.json.decode(listing[0], type=tuple[Device, ...]) if listing else ()


def find_device(api: Literal["opencl", "cuda"], kind: str) -> Device | None:
    return next((device for device in devices(api) if device.kind == kind), None)


def toolkit_homes() -> list[Path]:
    """NVIDIA's installers leave the toolkit off PATH, and off the loader's path."""
    homes = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda", "/opt/cuda"]
    return [Path(home) for home in homes if home]


def find_nvcc() -> str | None:
    folders = [*os.get_exec_path(), *(str(home / "bin") for home in toolkit_homes())]
    return shutil.which("nvcc", path=os.pathsep.join(folders))


def nvrtc_folders() -> list[str]:
    """Those of a toolkit, and of NVIDIA's packages in this Python's environment."""
    nvcc = find_nvcc()
    homes = toolkit_homes() + ([Path(nvcc).resolve().parent.parent] if nvcc else [])
    homes += (home for folder in filter(None, sys.path) for home in sorted(Path(folder, "nvidia").glob("*")))
    folders = (home / name for home in homes for name in ("lib64", "lib"))
    return list(dict.fromkeys(str(folder) for folder in folders if any(folder.glob("libnvrtc.so.*"))))


def with_nvrtc(env: dict[str, str]) -> dict[str, str]:
    """The same variables, with NVRTC at the end of the loader's path."""
    before = env.get("LD_LIBRARY_PATH") or os.environ.get("LD_LIBRARY_PATH")
    folders = nvrtc_folders()
    return env | {"LD_LIBRARY_PATH": ":".join([before, *folders] if before else folders)} if folders else env
