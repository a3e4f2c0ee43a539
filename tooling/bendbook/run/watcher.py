"""Seeing what a program and its children open, start, list and look for. The supervisor uses this.

A seccomp filter makes each such call wait until a thread here has noted its path. That keeps the cache
honest, and is no sandbox. It needs Linux 5.5; where it cannot be had, the watcher says that it was blind.
"""

import ctypes
import fcntl
import os
import re
import select
import socket
import struct
import sys
import threading
from contextlib import suppress
from typing import NamedTuple

from bendbook.run.looks import UNKNOWN, look


class Call(NamedTuple):
    """A system call's numbers, and which of its arguments hold what."""

    x86_64: int
    aarch64: int | None
    kind: str
    path: int | None = None
    at: bool = False  # a folder's descriptor stands before the path
    flags: int | None = None


CALLS = {
    "open": Call(2, None, "open", 0, flags=1),
    "openat": Call(257, 56, "open", 1, at=True, flags=2),
    "openat2": Call(437, 437, "open2", 1, at=True),
    "execve": Call(59, 221, "start", 0),
    "execveat": Call(322, 281, "start", 1, at=True),
    "getdents": Call(78, None, "list"),
    "getdents64": Call(217, 61, "list"),
    "stat": Call(4, None, "look", 0),
    "lstat": Call(6, None, "look", 0),
    "newfstatat": Call(262, 79, "look", 1, at=True, flags=3),
    "statx": Call(332, 291, "look", 1, at=True, flags=2),
    "access": Call(21, None, "look", 0),
    "faccessat": Call(269, 48, "look", 1, at=True),
    "faccessat2": Call(439, 439, "look", 1, at=True),
    "readlink": Call(89, None, "look", 0),
    "readlinkat": Call(267, 78, "look", 1, at=True),
    # These read nothing, but whether they succeed depends on what is there, or they give a file a new name.
    "chdir": Call(80, 49, "look", 0),
    "mkdir": Call(83, None, "look", 0),
    "mkdirat": Call(258, 34, "look", 1, at=True),
    "rmdir": Call(84, None, "look", 0),
    "unlink": Call(87, None, "look", 0),
    "unlinkat": Call(263, 35, "look", 1, at=True),
    "rename": Call(82, None, "look", 0),
    "renameat": Call(264, 38, "look", 1, at=True),
    "renameat2": Call(316, 276, "look", 1, at=True),
    "link": Call(86, None, "look", 0),
    "linkat": Call(265, 37, "look", 1, at=True),
    "connect": Call(42, 203, "connect"),
    "io_uring_setup": Call(425, 425, "unseen"),
}
# For each processor: how a filter knows it, and the number of `seccomp` itself.
PROCESSORS = {"x86_64": (0xC000003E, 317), "aarch64": (0xC00000B7, 277)}
NOTICE, ANSWER = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
RECEIVE, SEND, SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
CONTINUE = WAKE_ON_THIS_CORE = SET_FILTER = 1
NEW_LISTENER, NOT_INTERRUPTED = 8, 32
NO_NEW_PRIVILEGES, AT_FDCWD, AT_EMPTY_PATH = 38, -100, 0x1000
# The system's own state, and what tools write for themselves and then read.
IGNORED = re.compile(r"^/(?:proc|sys|dev(?!/shm/))/|/(?:__pycache__/|\.global-cache|\.package-cache)")


def is_possible() -> bool:
    system = os.uname()
    release = tuple(int(part) for part in system.release.split(".")[:2] if part.isdecimal())
    return sys.platform == "linux" and system.machine in PROCESSORS and release >= (5, 5)


def filter_for(architecture: int, calls: dict[int, Call]) -> bytes:
    """Classic BPF. It lets every other call pass, and so a `stat` of a file that is open already."""
    load, if_equal, if_set, give = 0x20, 0x15, 0x45, 0x06
    allow, notify = (give, 0, 0, 0x7FFF0000), (give, 0, 0, 0x7FC00000)
    steps = [(load, 0, 0, 4), (if_equal, 1, 0, architecture), notify, (load, 0, 0, 0)]
    for number, call in calls.items():
        then = [notify]
        if call.kind == "look" and call.flags is not None:
            then = [(load, 0, 0, 16 + 8 * call.flags), (if_set, 1, 0, AT_EMPTY_PATH), notify, allow]
        steps += [(if_equal, 0, len(then), number), *then]
    return b"".join(struct.pack("=HBBI", *step) for step in [*steps, allow])


class Watcher:
    """For one command. Its first process calls `enter` between fork and exec."""

    def __init__(self, scratch: str) -> None:
        self.looks: dict[str, str] = {}  # each path outside the scratch folder, as it was when first touched
        self.opened: set[str] = set()  # the files inside that folder that were opened for reading
        self.calls = 0
        self._scratch, self._libc = scratch + "/", ctypes.CDLL(None)
        self._written: set[str] = set()
        self._emptied: set[str] = set()
        processor = os.uname().machine
        self._architecture, self._seccomp = PROCESSORS[processor]
        self._calls = {getattr(call, processor): call for call in CALLS.values() if getattr(call, processor)}
        self._filter = filter_for(self._architecture, self._calls)
        self._is_watching, self._memory = False, _Memory()
        self._ours, self._theirs = socket.socketpair()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def enter(self) -> None:
        steps = ctypes.create_string_buffer(self._filter)
        program = struct.pack("HP", len(self._filter) // 8, ctypes.addressof(steps))
        self._libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        for flags in (NEW_LISTENER | NOT_INTERRUPTED, NEW_LISTENER):  # the first needs Linux 5.19
            if (listener := self._libc.syscall(self._seccomp, SET_FILTER, flags, program)) >= 0:
                socket.send_fds(self._theirs, [b"."], [listener])
                return

    def finish(self) -> tuple[dict[str, str], list[str]] | None:
        """Once every process has ended. None where the filter was refused, as under another watcher."""
        self._theirs.close()
        self._thread.join()
        self._ours.close()
        self._memory.close()
        # The next run will find these as this one left them, and not as it found them.
        changed = dict.fromkeys(self._written & self.looks.keys(), UNKNOWN)
        return (self.looks | changed, list(self.opened)) if self._is_watching else None

    def _serve(self) -> None:
        for listener in socket.recv_fds(self._ours, 1, 1)[1]:
            self._is_watching = True
            with suppress(OSError):  # it is only quicker, and needs Linux 6.6
                fcntl.ioctl(listener, SET_FLAGS, WAKE_ON_THIS_CORE)
            events = select.poll()
            events.register(listener, select.POLLIN)
            events.register(self._ours, select.POLLIN)
            while events.poll() == [(listener, select.POLLIN)]:
                with suppress(FileNotFoundError, InterruptedError):  # the caller has had a signal
                    self._answer(listener)
            os.close(listener)

    def _answer(self, listener: int) -> None:
        notice = fcntl.ioctl(listener, RECEIVE, bytes(NOTICE.size))
        name, pid, _, number, architecture, _, *args = NOTICE.unpack(notice)
        self.calls += 1
        try:
            if architecture != self._architecture:
                raise PermissionError
            self._note(self._calls[number], pid, args)
        except (FileNotFoundError, ProcessLookupError):  # a bad descriptor, or a process that has gone
            pass
        except Exception:  # whatever it is, the program must not wait for ever
            self.looks[""] = UNKNOWN
        fcntl.ioctl(listener, SEND, ANSWER.pack(name, 0, 0, CONTINUE))

    def _note(self, call: Call, pid: int, args: list[int]) -> None:
        if call.kind == "list":
            self._look(_folder(pid, args[0]).rstrip("/") + "/")
        elif call.kind == "connect":
            address = self._memory.read(pid, args[1], min(args[2], 128))
            is_local = int.from_bytes(address[:2], sys.byteorder) == socket.AF_UNIX
            if is_local and address[2:3] == b"/":
                self._look(os.fsdecode(address[2:].partition(b"\0")[0]))
            else:
                self.looks[""] = UNKNOWN
        elif call.kind == "unseen":
            self.looks[""] = UNKNOWN
        elif (index := call.path) is not None and args[index]:
            path = self._memory.path(pid, args[index])
            if not path.startswith("/"):
                path = f"{_folder(pid, args[index - 1] if call.at else AT_FDCWD)}/{path}"
            path = path.rstrip("/") or "/."
            if call.kind == "open2":
                self._open(path, int.from_bytes(self._memory.read(pid, args[2], 8), sys.byteorder))
            elif call.kind == "open" and call.flags:
                self._open(path, args[call.flags])
            elif call.kind == "start":
                self._memory.close()  # the process is about to get another
                self._start(path, pid)
            else:
                self._look(path)

    def _open(self, path: str, flags: int) -> None:
        reads, writes = not flags & os.O_WRONLY, flags & (os.O_WRONLY | os.O_RDWR)
        if writes and flags & os.O_CREAT and not flags & os.O_EXCL:
            self._look(path.rpartition("/")[0] or "/.")
        if writes and flags & os.O_CREAT and flags & (os.O_TRUNC | os.O_EXCL) == os.O_TRUNC:
            self._emptied.add(path)
        if reads or flags & os.O_EXCL or not flags & os.O_CREAT:
            self._look(path)
        elif writes and path not in self.looks:  # as a log is
            self._written.add(path)
        if reads and path.startswith(self._scratch):
            self.opened.add(os.path.normpath(path))

    def _start(self, path: str, pid: int, depth: int = 0) -> None:
        """The kernel opens a script's interpreter with no call of the program's."""
        self._open(path, os.O_RDONLY)
        if depth < 4 and os.path.isfile(path):
            with suppress(OSError), open(path, "rb") as file:
                if file.read(2) == b"#!" and (words := os.fsdecode(file.readline(256)).split()):
                    self._start(os.path.join(_folder(pid, AT_FDCWD), words[0]), pid, depth + 1)

    def _look(self, path: str) -> None:
        if path in self.looks or path in self._emptied:
            return
        plain = os.path.normpath(path) + "/"
        if IGNORED.search(plain):
            return
        if plain.startswith(self._scratch):  # it may hold links to what lies outside
            real = os.path.realpath(path)
            if not (real + "/").startswith(self._scratch):
                self._look(real + "/" if path.endswith("/") else real)
        else:
            self.looks[path] = look(path)


class _Memory:
    """That of the process which called last stays open, since opening it costs as much as all the rest."""

    def __init__(self) -> None:
        self._open: dict[int, int] = {}

    def read(self, pid: int, address: int, size: int) -> bytes:
        if pid in self._open and (data := os.pread(self._open[pid], size, address)):
            return data
        self.close()
        self._open[pid] = os.open(f"/proc/{pid}/mem", os.O_RDONLY)
        return os.pread(self._open[pid], size, address)

    def path(self, pid: int, address: int) -> str:
        data = self.read(pid, address, 256)
        return os.fsdecode((data if 0 in data else self.read(pid, address, 4096)).partition(b"\0")[0])

    def close(self) -> None:
        while self._open:
            os.close(self._open.popitem()[1])


def _folder(pid: int, argument: int) -> str:
    descriptor = ctypes.c_int(argument).value
    return os.readlink(f"/proc/{pid}/cwd" if descriptor == AT_FDCWD else f"/proc/{pid}/fd/{descriptor}")
