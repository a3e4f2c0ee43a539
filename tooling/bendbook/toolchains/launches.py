"""Proving that a run on a device lane did its work on that kind of device."""

import re
from pathlib import Path

from msgspec import Struct

from bendbook.model import lanes
from bendbook.model.lanes import Lane
from bendbook.toolchains.base import Failed, Unavailable
from bendbook.toolchains.machine import find_device


def need_opencl_device(lane: Lane) -> None:
    if lane == lanes.GPU and not find_device("opencl", "gpu"):
        raise Unavailable("OpenCL finds no GPU on this machine")
    if lane == lanes.GPU_ON_CPU and not find_device("opencl", "cpu"):
        advice = "`bendbook doctor` says how to get one"
        raise Unavailable(f"this machine has no OpenCL driver for its CPU; {advice}")


def device_kind(lane: Lane) -> str:
    return "gpu" if lane == lanes.GPU else "cpu"


def launch_log(home: Path) -> dict[str, str]:
    """The variable that tells a shim where to note each kernel launch, as a line of kind and device."""
    return {"BENDBOOK_LAUNCH_LOG": str(home / "launches")}


class Launches(Struct, frozen=True):
    devices: list[tuple[str, str]]  # the kind and the name, for each launch
    seconds: float | None  # in kernels; None unless every launch was timed


def logged_launches(home: Path) -> Launches:
    log = home / "launches"
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    devices = [(line[:3], line[4:].strip()) for line in lines if re.match(r"(?:cpu|gpu|\?{3}) ", line)]
    spans = [match for line in lines if (match := re.fullmatch(r"ns: (\d+) (\d+)", line))]
    is_whole = devices and sum(int(span[1]) for span in spans) == len(devices)
    return Launches(devices, sum(int(span[2]) for span in spans) / 1e9 if is_whole else None)


def check_device_kind(lane: Lane, kind: str, name: str) -> None:
    if kind != device_kind(lane):
        raise Failed(f"ran a kernel on `{name}`, which is not a {device_kind(lane).upper()}")
