"""The process that starts, times and stops programs.

It is apart from the build for two reasons. Its clock is not disturbed by the build's other threads.
And it outlives a build that is killed, if only for long enough to end what was running.

It runs as a script, reading requests from stdin and writing replies to stdout, both in `marshal` form.
A request of None means "stop"; the end of stdin means that the build has died.
"""

import ctypes
import marshal
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from resource import struct_rusage
from typing import Any

from bendbook.run import watcher

POLL_SECONDS = 0.1  # between two looks at a program's memory
GRACE_SECONDS = 0.5  # for a program's children to end after it has
SECONDS_A_CALL = 50e-6  # what watching may add to each, which does not count towards the time limit
PR_SET_CHILD_SUBREAPER = 36


class Dismissed(Exception):
    """The build wants no more from this supervisor."""


def next_request(scratch: str) -> dict[str, Any]:
    try:
        request: dict[str, Any] | None = marshal.load(sys.stdin.buffer)
    except EOFError:
        import shutil

        end_descendants()
        shutil.rmtree(scratch, ignore_errors=True)
        request = None
    if request is None:
        raise Dismissed
    return request


def descendants() -> list[Any]:
    import psutil  # a short program ends before this is needed

    found: list[Any] = psutil.Process().children(recursive=True)
    return found


def resident_bytes() -> int:
    import psutil

    total = 0
    for process in descendants():
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def reap() -> bool:
    """Collect children that have ended, and say whether any is left. Orphans come to us on Linux."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def end_descendants() -> None:
    while reap():
        for process in descendants():
            with suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGKILL)
        time.sleep(0.002)


def kill_group(leader: int, number: int) -> bool:
    try:
        os.killpg(leader, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def open_terminal() -> tuple[int, int]:
    """Our end and the program's. It passes bytes on as they are, and is nobody's controlling terminal."""
    import termios
    import tty

    ours, theirs = os.openpty()
    tty.setraw(theirs)
    termios.tcsetwinsize(theirs, (24, 80))
    return ours, theirs


def read_some(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 2**16)
    except OSError:  # how a terminal says that its other end is closed
        return b""


class Timer:
    """What is kept of a timed run beside its output. Made before the clock starts, since it loads psutil."""

    def __init__(self) -> None:
        from bendbook.run import contention

        self.before = contention.account()

    def figures(self, seconds: float, usage: struct_rusage, report: bytes) -> dict[str, float]:
        """`report` is the stopwatch's line, or empty where there is no stopwatch."""
        from bendbook.run import contention

        rivals, after = contention.rivals(), contention.account()
        figures, main_cpu, main_waited = {}, 0.0, 0.0
        cpu, preempted = usage.ru_utime + usage.ru_stime, float(usage.ru_nivcsw)
        if report:
            error, seconds, figures["memory"], cpu, preempted, main_cpu, main_waited = map(
                float, report.split()[:7]
            )
            if error:
                raise OSError(int(error), os.strerror(int(error)))
        used = contention.Usage(seconds, cpu, main_cpu, main_waited, preempted)
        lost = contention.lost_seconds(self.before, after, used, rivals)
        return figures | {"seconds": seconds, "user": round(cpu, 6), "lost": round(lost, 6)}


class Supervised:
    """One program, from its start to the end of everything that it started."""

    def __init__(self, request: dict[str, Any], wakeup: int, scratch: str) -> None:
        self.request, self.wakeup, self.scratch = request, wakeup, scratch
        self.output: dict[int, bytearray] = {}
        self.open: list[int] = []
        self.usage: struct_rusage | None = None
        self.watcher = watcher.Watcher(scratch) if request["watched"] and watcher.is_possible() else None

    def run(self) -> dict[str, Any]:
        request = self.request
        (out, out_end), (err, err_end), (report, report_end) = os.pipe(), os.pipe(), os.pipe()
        if request["terminal"]:
            os.close(out)
            os.close(out_end)
            out, out_end = open_terminal()
        self.output, self.open = {out: bytearray(), err: bytearray()}, [out, err]
        stdin = os.open(request["stdin"], os.O_RDONLY)
        options = {key: request[key] for key in ("args", "executable", "cwd", "env")}
        if request["stopwatch"]:
            executable = request["executable"] or request["args"][0]
            args = [request["stopwatch"], str(report_end), executable, *request["args"]]
            options |= {"args": args, "executable": None, "pass_fds": [report_end]}
        if self.watcher:
            options["preexec_fn"] = self.watcher.enter
        try:
            try:
                timer = Timer() if request["timed"] else None
                start = time.perf_counter()
                child = subprocess.Popen(
                    **options,
                    stdin=stdin,
                    stdout=out_end,
                    stderr=out_end if request["terminal"] else err_end,
                    start_new_session=True,
                )
            finally:
                for descriptor in (stdin, out_end, err_end, report_end):
                    os.close(descriptor)
            try:
                stopped = self.until_exit(child, start)
                figures: dict[str, float] = {"seconds": round(time.perf_counter() - start, 7)}
                if timer and self.usage:
                    figures = timer.figures(figures["seconds"], self.usage, os.read(report, 256))
                stopped = stopped or self.until_quiet(child.pid)
            finally:
                kill_group(child.pid, signal.SIGKILL)
                code = child.wait()
                end_descendants()
        finally:
            for descriptor in (out, err, report):
                os.close(descriptor)
            seen = self.watcher and self.watcher.finish()
        streams = {"stdout": bytes(self.output[out]), "stderr": bytes(self.output[err])}
        return {"code": code, "stopped": stopped, "seen": seen, **streams, **figures}

    def has_ended(self, child: "subprocess.Popen[Any]") -> bool:
        ended, status, usage = os.wait4(child.pid, os.WNOHANG)
        if ended:
            child.returncode, self.usage = os.waitstatus_to_exitcode(status), usage
        return bool(ended)

    def until_exit(self, child: "subprocess.Popen[Any]", start: float) -> str | None:
        next_look = start + POLL_SECONDS * 2
        while not self.has_ended(child):
            now = time.perf_counter()
            watching = self.watcher.calls * SECONDS_A_CALL if self.watcher else 0
            if now - start - min(watching, 3 * self.request["seconds"]) > self.request["seconds"]:
                return "time"
            if now >= next_look:
                next_look = now + POLL_SECONDS
                if resident_bytes() > self.request["memory"]:
                    return "memory"
                continue
            if self.listen(next_look - now) and self.flooded():
                return "output"
        return None

    def until_quiet(self, leader: int) -> str | None:
        deadline = time.perf_counter() + GRACE_SECONDS
        while not self.flooded():
            alive = reap() or kill_group(leader, 0)
            if not self.listen(0.01 if alive else 0) and not alive:
                return None
            if time.perf_counter() > deadline:
                return "children"
        return "output"

    def listen(self, seconds: float) -> bool:
        """Wait for output or a child's end, and say whether either came."""
        ready, _, _ = select.select([*self.open, self.wakeup, 0], [], [], seconds)
        for descriptor in ready:
            if descriptor == 0:
                next_request(self.scratch)  # during a run, this can only be a dismissal
            elif not (data := read_some(descriptor)):
                self.open.remove(descriptor)
            elif descriptor in self.output:
                self.output[descriptor] += data
        return bool(ready)

    def flooded(self) -> bool:
        return bool(sum(map(len, self.output.values())) > self.request["output"])


def dismiss(*_: object) -> None:
    raise Dismissed


def main(scratch: str) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    wakeup, alarm = os.pipe()
    os.set_blocking(alarm, False)
    signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, dismiss)
    with suppress(Dismissed, BrokenPipeError):
        while True:
            request = next_request(scratch)
            try:
                reply = Supervised(request, wakeup, scratch).run()
            except (OSError, ValueError) as error:
                reply = {"error": getattr(error, "strerror", None) or str(error)}
            marshal.dump(reply, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(sys.argv[1])
    os._exit(0)  # nothing to flush, and a build may be waiting
