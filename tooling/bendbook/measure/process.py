"""Running one command under limits, by way of a warden."""

import marshal
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from bendbook.plan.jobs import Limits

# What a program is given of the build's environment. Secrets are not among these.
ALLOWED = (
    *("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"),
    *("CUDA_HOME", "CUDA_PATH", "CUDA_VISIBLE_DEVICES"),
)
ALLOWED_FOR_COMPILERS = (
    *("HOME", "CC", "CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "SDKROOT", "DEVELOPER_DIR"),
    *("PYTHONPATH", "BEND_LIB"),
)
FIXED = {"LC_ALL": "C.UTF-8", "TZ": "UTC", "NO_COLOR": "1", "BEND_NO_TELEMETRY": "1", "BENDRTS": ""}


class Cancelled(Exception):
    """The job's result is no longer wanted."""


class CannotStart(Exception):
    pass


class Command(Struct, frozen=True):
    args: tuple[str, ...]
    env: dict[str, str] = {}
    executable: str | None = None  # where it differs from `args[0]`, which a program can print


class Finished(Struct, frozen=True):
    code: int
    seconds: float
    stopped: Literal["time", "memory", "output", "children"] | None
    stdout: bytes
    stderr: bytes

    def fault(self, limits: Limits) -> str | None:
        """What went wrong, as the end of a sentence about the program."""
        if self.stopped:
            return {
                "time": f"was stopped at the time limit of {limits.seconds:g} s (`timeout`)",
                "memory": f"was stopped at the memory limit of {limits.memory_mib} MiB (`max_memory`)",
                "output": f"was stopped at the output limit of {limits.output_mib} MiB (`max_output`)",
                "children": "left child processes running 0.5 s after its exit; they were stopped",
            }[self.stopped]
        if self.code < 0:
            return f"crashed with signal {-self.code} ({signal.strsignal(-self.code)})"
        return f"exited with status {self.code}, where 0 was expected" if self.code else None


def environment(names: Iterable[str] = ()) -> dict[str, str]:
    return FIXED | {name: os.environ[name] for name in (*ALLOWED, *names) if name in os.environ}


def ask(args: Iterable[str], env: Mapping[str, str] = {}, stdin: str = "") -> tuple[int, str]:
    """Put a quick question to a tool, such as its version: its exit status and all that it printed."""
    try:
        answer = subprocess.run(
            list(args),
            input=stdin.encode(),
            capture_output=True,
            timeout=30,
            env=environment(ALLOWED_FOR_COMPILERS) | dict(env),
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return 127, str(error)
    return answer.returncode, (answer.stdout + answer.stderr).decode(errors="replace").strip()


class Wardens:
    """As many wardens as there are commands running at once, each kept for the next command."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._idle: list[subprocess.Popen[bytes]] = []

    def run(
        self,
        command: Command,
        cwd: Path,
        limits: Limits,
        stop: threading.Event,
        stdin: Path | None,
        timed: bool,
    ) -> Finished:
        request = {
            "args": list(command.args),
            "executable": command.executable,
            "env": command.env,
            "cwd": str(cwd),
            "stdin": str(stdin or os.devnull),
            "seconds": limits.seconds,
            "memory": limits.memory_mib * 2**20,
            "output": limits.output_mib * 2**20,
            "timed": timed,
        }
        try:
            warden = self._idle.pop()
        except IndexError:
            args = [sys.executable, "-P", str(Path(__file__).with_name("warden.py")), str(self._scratch)]
            warden = subprocess.Popen(
                args, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        try:
            reply = _exchange(warden, request, stop)
        except BaseException:
            _dismiss(warden)
            raise
        self._idle.append(warden)
        if "error" in reply:
            raise CannotStart(f"`{command.args[0]}` could not be started: {reply['error']}")
        return Finished(**reply)

    def close(self) -> None:
        while self._idle:
            _dismiss(self._idle.pop())


def _exchange(
    warden: "subprocess.Popen[bytes]", request: dict[str, Any], stop: threading.Event
) -> dict[str, Any]:
    assert warden.stdin and warden.stdout
    try:
        warden.stdin.write(marshal.dumps(request))
        warden.stdin.flush()
        while not select.select([warden.stdout], [], [], 0.1)[0]:
            if stop.is_set():
                raise Cancelled
        reply: dict[str, Any] = marshal.load(warden.stdout)
    except (EOFError, BrokenPipeError) as error:
        raise CannotStart("the process that watched it was killed") from error
    return reply


def _dismiss(warden: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError):
        warden.communicate(marshal.dumps(None))
    warden.wait()
