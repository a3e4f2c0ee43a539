"""The folders in which programs are built and run."""

import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

LAID_OUT_AT = 1_000_000_000  # the time of a file that no program has written
_EXECUTABLE = (b"#!", b"\x7fELF")


def lay_out(folder: Path, files: Mapping[str, bytes]) -> None:
    empty(folder)
    for name, data in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if data.startswith(_EXECUTABLE):
            path.chmod(0o755)


def empty(folder: Path, keep: Collection[str] = ()) -> None:
    folder.mkdir(exist_ok=True)
    for entry in (entry for entry in folder.iterdir() if entry.name not in keep):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry, ignore_errors=True)
        else:
            entry.unlink(missing_ok=True)


def files_in(folder: Path) -> list[Path]:
    return [path for at, _, names in os.walk(folder) for name in names if (path := Path(at, name)).is_file()]


class Snapshot:
    """A folder as its build left it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files = {str(path.relative_to(folder)): path.read_bytes() for path in files_in(folder)}
        self._state = self._look()

    def restore(self) -> None:
        """A binary may know where it was built, and have written there."""
        if self._look() != self._state:
            lay_out(self._folder, self.files)
            self._state = self._look()

    def _look(self) -> dict[Path, tuple[int, int]]:
        return {path: (path.stat().st_ctime_ns, path.stat().st_size) for path in files_in(self._folder)}
