"""Reading files within limits, and writing them so that a crash or a full disk leaves the old one whole."""

import codecs
import fcntl
import glob
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bendbook.model.problems import BookError, Place
from bendbook.text.plain import normalise

MAX_FILE_BYTES = 4 * 2**20
MAX_STORED_BYTES = 64 * 2**20


def read_bytes(path: Path, name: str, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise BookError("this is not a regular file", Place(name))
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BookError(f"cannot be read: {error.strerror}", Place(name)) from error
    if len(data) > limit:
        raise BookError(f"is larger than the limit of {limit // 2**20} MiB", Place(name))
    return data


def read_text(path: Path, name: str, limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, name, limit), name)


def read_merged(path: Path, name: str) -> str:
    """Read a file that git may have left half merged."""
    text = read_text(path, name, MAX_STORED_BYTES)
    if mark := re.search(r"^<{7}(?: |$)", text, re.MULTILINE):
        place = Place(name, text.count("\n", 0, mark.start()) + 1)
        raise BookError("has merge-conflict marks; resolve the conflict, then try again", place)
    return text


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


def save(path: Path, data: bytes, name: str, *, durable: bool = True) -> None:
    """Write one of the author's files, unless it already holds `data`."""
    try:
        real = path.resolve()
        for debris in real.parent.glob(f".{glob.escape(real.name)}.*.partial"):  # of a killed command
            debris.unlink(missing_ok=True)
        if not path.is_file() or path.read_bytes() != data:
            write_atomically(path, data, durable=durable)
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


def decode(data: bytes, name: str) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:2]:
        raise BookError("is UTF-16 or binary; save it as UTF-8 text", Place(name, 1))
    data = normalise(data)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        place = Place(name, data.count(b"\n", 0, error.start) + 1)
        raise BookError(
            f"byte 0x{data[error.start]:02x} is not UTF-8; save the file as UTF-8", place
        ) from error
