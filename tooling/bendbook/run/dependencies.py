"""The files outside a job that its result depends on. `docs/cache.md` says which can be known."""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path

Stamps = dict[str, str]  # by path; a folder whose subfolders count too is written `folder/**`

MOST_HASHED_BYTES = 2**20
MOST_FOLDER_ENTRIES = 20_000
UNKNOWN = "?"  # equal to no stamp, not even itself

_LIBRARY_VARIABLES = ("LIBRARY_PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_TREE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "BEND_LIB", "PYTHONPATH")
_PLACES_TO_WORK = ("HOME", "PATH", "PWD", "TMPDIR")  # what lies there is not, as a whole, read
_INCLUDE_FLAGS = ("-I", "-isystem", "-iquote", "-idirafter")


def stamp(path: str) -> str:
    """Something that changes whenever the file or folder does."""
    try:
        status = Path(path.removesuffix("/**")).stat()
        if stat.S_ISDIR(status.st_mode):
            return _folder_stamp(path.removesuffix("/**") or "/", deep=path.endswith("/**"))
        if not stat.S_ISREG(status.st_mode):
            return "special"
        if status.st_size > MOST_HASHED_BYTES:
            return f"{status.st_size} {status.st_mtime_ns}"
        return hashlib.sha256(Path(path.removesuffix("/**")).read_bytes()).hexdigest()[:24]
    except (OSError, ValueError):
        return "absent"


def stamps(paths: Iterable[str]) -> Stamps:
    return {path: stamp(path) for path in paths}


class Checker:
    """Looks at each path once, however many results depend on it."""

    def __init__(self) -> None:
        self._now: Stamps = {}

    def unchanged(self, read: Stamps) -> bool:
        for path, earlier in read.items():
            if path not in self._now:
                self._now[path] = stamp(path)
            if earlier == UNKNOWN or self._now[path] != earlier:
                return False
        return True


class Watch:
    """What some commands may read, as their words and variables tell. Made before they run."""

    def __init__(self, commands: Iterable[Iterable[str]], env: Mapping[str, str]) -> None:
        sure, named = _searched(env), set[str]()
        for name in env.keys() - _PLACES_TO_WORK:
            named |= _paths_in(env[name])
        for words in map(list, commands):
            if words and (tool := shutil.which(words[0])) and Path(tool).is_absolute():
                sure.add(tool)
            sure |= _searched_by_flags(words)
            for word in words[1:]:
                named |= _paths_in(word)
        self._sure = stamps(sure)
        self._named = stamps(f"{path}/**" for path in named if not {path, f"{path}/**"} & sure)

    def read(self) -> Stamps:
        """After the run. A path that they only name, and have changed, is their output: a log, say."""
        named = {path: before for path, before in self._named.items() if stamp(path) == before}
        return named | {
            path: before if stamp(path) == before else UNKNOWN for path, before in self._sure.items()
        }


def header_log(folder: Path) -> dict[str, str]:
    """Variables that make gcc and clang list each header that they read, whoever starts them."""
    log = str(folder / "headers")
    return {"SUNPRO_DEPENDENCIES": f"{log}.d target", "CC_PRINT_HEADERS": "1", "CC_PRINT_HEADERS_FILE": log}


def logged_headers(folder: Path, since: int) -> Stamps:
    """Those outside `folder`. One that was written after `since` may not be what the compiler saw."""
    names = []
    if (log := folder / "headers").exists():
        names += os.fsdecode(log.read_bytes()).split("\n")
    if (rules := folder / "headers.d").exists():
        words = re.findall(r"(?:\\.|[^\s\\])+", os.fsdecode(rules.read_bytes()))
        names += [re.sub(r"\\(.)", r"\1", word).replace("$$", "$") for word in words]
    paths = {name for name in names if name.startswith("/") and not name.startswith(f"{folder}/")}
    return {path: UNKNOWN if _written_after(path, since) else stamp(path) for path in paths}


def _written_after(path: str, moment: int) -> bool:
    try:
        return Path(path).stat().st_ctime_ns > moment
    except OSError:
        return False


def _searched(env: Mapping[str, str]) -> set[str]:
    found = set()
    for name, value in env.items():
        folders = [folder for folder in value.split(os.pathsep) if folder.startswith("/")]
        if name in _LIBRARY_VARIABLES:
            found.update(folders)
        elif name in _TREE_VARIABLES:
            found.update(f"{folder}/**" for folder in folders)
    return found


def _searched_by_flags(words: list[str]) -> set[str]:
    found = set()
    for word in [*words, *(flag + folder for flag, folder in pairwise(words))]:
        flag, slash, rest = word.partition("/")
        if slash and flag in ("-L", *_INCLUDE_FLAGS):
            found.add(f"/{rest}" if flag == "-L" else f"/{rest}/**")
    return found


def _paths_in(word: str) -> set[str]:
    """The word itself, or what follows `@`, `=`, `,` or `:` in it, where that is an absolute path."""
    parts = [word, *re.split("[@=,:]", word)]
    paths = {part.rstrip("/") for part in parts if part.startswith("/") and not part.startswith("//")}
    return {path for path in paths if path and not path.startswith(("/dev/", "/proc/", "/sys/"))}


def _folder_stamp(root: str, *, deep: bool) -> str:
    """From the names, sizes and times of its files."""
    digest, entries, seen = hashlib.sha256(), 0, set()
    for folder, folders, files in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        wanted = deep and real not in seen
        seen.add(real)
        folders[:] = sorted(name for name in folders if wanted and name[0] != "." and name != "__pycache__")
        if (entries := entries + len(folders) + len(files)) > MOST_FOLDER_ENTRIES:
            return UNKNOWN
        for path in (Path(folder, name) for name in sorted(files)):
            if path.exists():
                status = path.stat()
                digest.update(
                    repr((str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode()
                )
    return digest.hexdigest()[:24]
