"""Lanes: the ways in which one program is run."""

import re

from bendbook.problems import BookError, suggest

CPU = "cpu"
GPU = "gpu"
GPU_ON_CPU = "gpu-on-cpu"
CHECK = "check"  # for what is compiled but has nothing to run: modules and expected failures
DEVICE_LANES = (GPU_ON_CPU, GPU)


def validate(lane: str) -> str:
    if lane in (CPU, *DEVICE_LANES) or re.fullmatch(r"cpu:[1-9][0-9]{0,3}", lane):
        return lane
    raise BookError(f"unknown lane `{lane}`{suggest(lane, [CPU, 'cpu:1', 'cpu:2', *DEVICE_LANES])}")


def threads(lane: str) -> int | None:
    """The N of `cpu:N`."""
    return int(lane[4:]) if lane.startswith("cpu:") else None


def order(lane: str) -> tuple[int, int]:
    """Sort key: fewest threads first, devices last."""
    named = (CPU, *DEVICE_LANES, CHECK)
    return (0, threads(lane) or 0) if lane not in named else (1, named.index(lane))
