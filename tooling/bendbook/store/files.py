"""Reading files within limits, and writing them so that a crash or a full disk leaves the old one whole."""

import codecs
import fcntl
import glob
import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bendbook.model.checks import Edit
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


def has_conflict(text: str) -> re.Match[str] | None:
    return re.search(r"^<{7}(?: |$)", text, re.MULTILINE)


def read_merged(path: Path, name: str) -> str:
    """Read a file that git may have left half merged."""
    text = read_text(path, name, MAX_STORED_BYTES)
    if mark := has_conflict(text):
        place = Place(name, text.count("\n", 0, mark.start()) + 1)
        raise BookError("has merge-conflict marks; resolve the conflict, then try again", place)
    return text


@contextmanager
def _staged(path: Path, data: bytes, durable: bool) -> Iterator[Path]:
    """A hidden file beside `path` that holds `data`, and has its permissions."""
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
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def save(path: Path, data: bytes, name: str, *, durable: bool = True) -> None:
    save_all([(path, data, name)], durable=durable)


def save_all(files: Iterable[tuple[Path, bytes, str]], *, durable: bool = True) -> None:
    """Write the author's files, all or none. Links are followed. Each comes with its name for messages."""
    with ExitStack() as stack, ExitStack() as undo:
        staged, name = [], ""
        try:
            for path, data, name in files:
                real = path.resolve()
                for debris in real.parent.glob(f".{glob.escape(real.name)}.*.partial"):  # of a killed command
                    debris.unlink(missing_ok=True)
                if (old := real.read_bytes() if real.is_file() else None) != data:
                    staged.append((stack.enter_context(_staged(real, data, durable)), real, old, name))
            for partial, real, old, name in staged:  # noqa: B007 (the message names the one that fails)
                partial.replace(real)
                undo.callback(_put_back, real, old)
        except OSError as error:
            raise BookError(
                f"could not be written, so nothing was changed: {error.strerror}", Place(name)
            ) from error
        undo.pop_all()


def _put_back(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
    else:
        save(path, data, path.name)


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


def edited(data: bytes, text: str, edits: Iterable[Edit]) -> bytes:
    """`text` is what `data` reads as. New lines end as the line above them does."""
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    raw = data.removeprefix(mark).decode()
    line_ends = list(re.finditer(r"\r\n|\r|\n", raw))

    def in_file(offset: int) -> int:
        row = text.count("\n", 0, offset)
        return (line_ends[row - 1].end() if row else 0) + offset - text.rfind("\n", 0, offset) - 1

    for edit in sorted(edits, reverse=True):
        above = line_ends[: text.count("\n", 0, edit.start)]
        new = edit.text.replace("\n", next((end[0] for end in above[-1:] or line_ends), "\n"))
        raw = raw[: in_file(edit.start)] + new + raw[in_file(edit.end) :]
    return mark + raw.encode()
