"""Builds emitted C with the system's compiler."""

import os
import shlex
import subprocess
from pathlib import Path

from bendlet.errors import ToolFailure

# Bend rounds after every F32 operation, so a multiply and an add must not fuse. It has no errno to set.
# Unaligned, a small recursive function is a fifth slower if it happens to straddle a cache line.
FLAGS = ["-std=gnu11", "-O2", "-ffp-contract=off", "-fno-math-errno", "-falign-functions=64", "-pthread"]
LIBRARIES = ["-lm", "-ldl"]

# Many compilers only warn of these. In emitted C they mean a fault of bendlet's, and a binary that is wrong.
MISTYPED = ["-Werror=int-conversion", "-Werror=incompatible-pointer-types"]


def compiler_command() -> list[str]:
    try:
        return shlex.split(os.environ.get("CC", "")) or ["cc"]
    except ValueError as error:
        raise ToolFailure(f"cannot read $CC: {error}") from None


def build(c_source: str, binary: Path) -> None:
    compiler = compiler_command()
    command = [*compiler, *FLAGS, *MISTYPED, "-x", "c", "-", "-o", str(binary.absolute()), *LIBRARIES]
    try:
        done = subprocess.run(command, input=c_source.encode(), capture_output=True, check=False)
    except OSError as error:
        advice = "install one, or set $CC"
        raise ToolFailure(f"cannot run the C compiler {compiler[0]}: {error.strerror} ({advice})") from None
    if done.returncode or not binary.exists():
        output = (done.stdout + done.stderr).decode(errors="replace")
        raise ToolFailure(
            f"{compiler[0]} failed to build {binary} (exit {done.returncode})\n{output}".rstrip()
        )
