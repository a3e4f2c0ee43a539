"""Commands, what they are given of the environment, and how they ended."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct

from bendbook.model.jobs import Limits, digest
from bendbook.model.outcomes import wrong_ending

# What a program is given of the build's environment. Secrets are not among these.
ALLOWED = (
    *("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"),
    *("CUDA_HOME", "CUDA_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "RUSTICL_ENABLE"),
    *("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "HSA_OVERRIDE_GFX_VERSION"),
)
_SEARCH_PATHS = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "BEND_LIB")
ALLOWED_FOR_COMPILERS = (
    *("HOME", "CC", "SDKROOT", "DEVELOPER_DIR", "PYTHONPATH", *_SEARCH_PATHS),
    *("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"),
    *("CXX", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "PYENV_VERSION"),
)
FIXED = {"LC_ALL": "C.UTF-8", "TZ": "UTC", "NO_COLOR": "1", "BEND_NO_TELEMETRY": "1", "BENDRTS": ""}


class Command(Struct, frozen=True):
    args: tuple[str, ...]
    env: dict[str, str] = {}
    executable: str | None = None  # where it differs from `args[0]`, which a program can print
    folder: str = ""  # in which it starts, below the usual one
    terminal: bool = False  # both its streams go to one terminal, and come back as stdout
    aside: bool = False  # of a build: a reader would not run it, so it is no part of the time to compile


class Finished(Struct, frozen=True):
    code: int
    seconds: float
    stopped: Literal["time", "memory", "output", "children"] | None
    stdout: bytes
    stderr: bytes
    user: float = 0
    memory: float | None = None
    lost: float = 0
    seen: tuple[dict[str, str], list[str]] | None = None  # what the watcher saw, if there was one

    def fault(self, limits: Limits, status: int | str = 0) -> str | None:
        """What went wrong, as the end of a sentence about the program."""
        if self.stopped:
            return {
                "time": f"was stopped at the time limit of {limits.seconds:g} s (`timeout`)",
                "memory": f"was stopped at the memory limit of {limits.memory_mib} MiB (`max_memory`)",
                "output": f"was stopped at the output limit of {limits.output_mib} MiB (`max_output`)",
                "children": "left child processes running 0.5 s after its exit; they were stopped",
            }[self.stopped]
        return wrong_ending(self.code, status)


def environment(names: Iterable[str] = ()) -> dict[str, str]:
    return FIXED | {name: os.environ[name] for name in (*ALLOWED, *names) if name in os.environ}


def environment_digest(names: Iterable[str]) -> str:
    """It is stored in books, so its recipe must not change."""
    values = {name: os.environb.get(os.fsencode(name)) for name in names}
    return digest(values)[:16] if values else ""


def ask(
    args: Iterable[str], env: Mapping[str, str] = {}, stdin: str = "", cwd: Path | None = None
) -> tuple[int, str]:
    """Put a quick question to a tool, such as its version: its exit status and all that it printed."""
    try:
        answer = subprocess.run(
            list(args),
            input=stdin.encode(),
            capture_output=True,
            timeout=30,
            cwd=cwd,
            env=environment(ALLOWED_FOR_COMPILERS) | dict(env),
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return 127, str(error)
    return answer.returncode, (answer.stdout + answer.stderr).decode(errors="replace").strip()
