"""The folder of programs. Every file that a page or a job uses is read through here, once a build."""

import glob
import os
import posixpath
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Settings
from bendbook.store.files import MAX_FILE_BYTES, decode, read_bytes
from bendbook.text.words import suggest

MAX_INPUT_BYTES = 64 * 2**20
MAX_TOTAL_BYTES = 256 * 2**20
MAX_FILES = 1000
MAX_FOLDERS = 10_000


class CodeDir:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._real_root = os.path.realpath(settings.code_dir)
        self._data: dict[str, bytes] = {}
        self._located: dict[str, str] = {}
        self.fences: dict[str, Place] = {}  # the first line of each program that a chapter holds

    def add_fence(self, source: str, text: str, place: Place) -> None:
        """From now on it is as if the folder had this file."""
        self._data[source], self.fences[source] = text.encode(), place

    def shown(self, source: str) -> str:
        return self.fences[source].file if source in self.fences else self.settings.name_of(self.path(source))

    def place(self, source: str, line: int) -> Place:
        return Place(
            self.shown(source), line + (self.fences[source].line - 1 if source in self.fences else 0)
        )

    def places(self, source: str, lines: int) -> list[Place]:
        first = self.place(source, 1)
        return [Place(first.file, first.line + row) for row in range(lines)]

    def path(self, source: str) -> Path:
        return self.settings.code_dir / source

    def has(self, typed: str) -> bool:
        source = self.canonical(typed)
        return source in self.fences or os.path.isfile(self.path(source))  # noqa: PTH113 (Path raises for a name that is too long)

    def matching(self, pattern: str) -> list[str]:
        """The files that a pattern matches, or that lie in a folder that it does. `*` skips hidden ones."""
        found, visits = set[str](), count()

        def search(name: str, parts: Sequence[str], above: frozenset[str]) -> None:
            """A link to a folder that is `above` it would lead in a circle."""
            if not parts and self.has(name):
                found.add(self.canonical(name))
            if len(found) > MAX_FILES:
                raise BookError(f"`{pattern}` matches more than the limit of {MAX_FILES} files")
            if not os.path.isdir(self.path(name)):  # noqa: PTH112 (Path raises for a name that is too long)
                return
            if parts and not glob.has_magic(parts[0]):
                search(posixpath.join(name, parts[0]), parts[1:], above)
                return
            if (real := os.path.realpath(self.path(name))) in above:
                return
            if next(visits) > MAX_FOLDERS:
                raise BookError(f"`{pattern}` leads through more than the limit of {MAX_FOLDERS} folders")
            is_deep = not parts or parts[0] == "**"
            if is_deep and parts[1:]:
                search(name, parts[1:], above)
            for entry in glob.glob("*" if is_deep else parts[0], root_dir=real):  # noqa: PTH207 (Path's finds hidden files)
                # Build tools, such as Cargo, tag the folders that they fill.
                if entry != "__pycache__" and not os.path.exists(f"{real}/{entry}/CACHEDIR.TAG"):  # noqa: PTH110
                    search(
                        posixpath.join(name, entry),
                        parts if is_deep and parts[1:] else parts[1:],
                        above | {real},
                    )

        start = "/" if pattern.startswith("/") else ""
        search(start, [part for part in pattern.replace("\\", "/").split("/") if part], frozenset())
        return sorted(found)

    def check_total(self, names: Iterable[str]) -> None:
        """Before they are read."""
        total = sum(self.path(name).stat().st_size for name in set(names) - self.fences.keys())
        if total > MAX_TOTAL_BYTES:
            raise BookError(
                f"its files come to {total // 2**20} MiB, and the limit is {MAX_TOTAL_BYTES // 2**20} MiB"
            )

    def canonical(self, typed: str) -> str:
        """One spelling for each path: forward slashes, no `.` or `..`, accents as the disk has them."""
        source = posixpath.normpath(typed.replace("\\", "/"))
        if source.isascii():
            return source
        forms = [source, unicodedata.normalize("NFC", source), unicodedata.normalize("NFD", source)]
        return next((form for form in forms if os.path.lexists(self.path(form))), source)

    def locate(self, typed: str) -> str:
        """The canonical name of a file that exists and, with links resolved, lies inside the folder."""
        if typed not in self._located:
            self._located[typed] = self._locate(typed)
        return self._located[typed]

    def _locate(self, typed: str) -> str:
        source, folder = self.canonical(typed), self.settings.options.code_dir
        if "\0" in source:
            raise BookError(f"{typed!r} is not a file name")
        real = Path(os.path.realpath(self.path(source)))
        if source.startswith(("/", "../")) or not real.is_relative_to(self._real_root):
            raise BookError(f"`{typed}` leads outside `{folder}/`; move the file there, or change `code_dir`")
        if not self.has(source):
            raise BookError(f"there is no file `{self.shown(source)}`{suggest(source, self.all_files())}")
        return source

    def all_files(self) -> list[str]:
        found = []
        for folder, folders, files in os.walk(self._real_root):
            folders[:] = [name for name in folders if not name.startswith(".")]
            found += [os.path.relpath(Path(folder, name), self._real_root) for name in files]
        return found

    def data(self, source: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if source not in self._data:
            self._data[source] = read_bytes(self.path(source), self.shown(source), limit)
        return self._data[source]

    def text(self, source: str) -> str:
        return decode(self.data(source), self.shown(source))
