"""Running one command under limits, by way of a supervisor."""

import marshal
import os
import select
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from bendbook.model.jobs import Limits
from bendbook.toolchains.c.compilers import c_compiler
from bendbook.toolchains.commands import Command, Finished, ask


class Cancelled(Exception):
    """The job's result is no longer wanted."""


class CannotStart(Exception):
    pass


class Supervisors:
    """As many supervisors as there are commands running at once, each kept for the next command."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._idle: list[subprocess.Popen[bytes]] = []

    @cached_property
    def _stopwatch(self) -> str | None:
        """None without a C compiler: the supervisor's clock is used, and memory is not measured."""
        binary = str(self._scratch / "stopwatch")
        compiler = "cc" if shutil.which("cc") else c_compiler()[0]
        code, _ = ask([compiler, str(Path(__file__).with_name("stopwatch.c")), "-o", binary])
        return None if code else binary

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
            "cwd": str(cwd / command.folder),
            "stdin": str(stdin or os.devnull),
            "seconds": limits.seconds,
            "memory": limits.memory_mib * 2**20,
            "output": limits.output_mib * 2**20,
            "terminal": command.terminal,
            "timed": timed,
            "watched": not timed and os.environ.get("BENDBOOK_WATCH") != "0",
            "stopwatch": self._stopwatch if timed else None,
        }
        try:
            supervisor = self._idle.pop()
        except IndexError:
            args = [sys.executable, "-P", str(Path(__file__).with_name("supervisor.py")), str(self._scratch)]
            supervisor = subprocess.Popen(
                args, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        try:
            reply = _exchange(supervisor, request, stop)
        except BaseException:
            _dismiss(supervisor)
            raise
        self._idle.append(supervisor)
        if "error" in reply:
            raise CannotStart(f"`{command.args[0]}` could not be started: {reply['error']}")
        return Finished(**reply)

    def close(self) -> None:
        while self._idle:
            _dismiss(self._idle.pop())


def _exchange(
    supervisor: "subprocess.Popen[bytes]", request: dict[str, Any], stop: threading.Event
) -> dict[str, Any]:
    assert supervisor.stdin and supervisor.stdout
    try:
        supervisor.stdin.write(marshal.dumps(request))
        supervisor.stdin.flush()
        while not select.select([supervisor.stdout], [], [], 0.1)[0]:
            if stop.is_set():
                raise Cancelled
        reply: dict[str, Any] = marshal.load(supervisor.stdout)
    except (EOFError, BrokenPipeError) as error:
        raise CannotStart("the process that watched it was killed") from error
    return reply


def _dismiss(supervisor: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError):
        supervisor.communicate(marshal.dumps(None))
    supervisor.wait()
