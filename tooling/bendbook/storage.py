"""Writing files so that a crash or a full disk leaves the old one whole."""

import fcntl
import glob
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bendbook.problems import BookError, Place


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path` in one step. A link is followed, and the old file's permissions are kept."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def save(path: Path, data: bytes, name: str) -> None:
    """Write one of the author's files, unless it already holds `data`."""
    try:
        real = path.resolve()
        for debris in real.parent.glob(f".{glob.escape(real.name)}.*.partial"):  # of a killed command
            debris.unlink(missing_ok=True)
        if not path.is_file() or path.read_bytes() != data:
            write_atomically(path, data)
    except OSError as error:
        raise BookError(f"could not be written, and is unchanged: {error.strerror}", Place(name)) from error


@contextmanager
def editing(folder: Path) -> Iterator[None]:
    """Keep other commands that edit this book waiting, so that none overwrites another's work."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems cannot lock a folder
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
