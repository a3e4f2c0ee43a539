"""How each language is built and run, and how a run on a device is proved."""

from bendbook.plan.jobs import Job, Tool
from bendbook.toolchains import bend, c, custom
from bendbook.toolchains.base import Toolchain


def find_toolchain(tool: Tool) -> Toolchain:
    """Raises `Failed` or `Unavailable` where this machine lacks it."""
    if tool.recipe:
        return custom.Custom(tool.language, tool.recipe)
    if tool.language == "bend":
        return bend.find_bend(tool.bend)
    return {"c": c.C, "opencl": c.OpenCL, "cuda": c.Cuda}[tool.language]()


def commands_by_hand(job: Job, toolchain: str) -> list[list[str]]:
    """What a reader types to build the job's program and, if it has a `main`, to run it."""
    if recipe := job.program.tool.recipe:
        return custom.by_hand(job, recipe)
    return bend.by_hand(job, toolchain) if job.program.tool.language == "bend" else c.by_hand(job)
