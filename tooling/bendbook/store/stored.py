"""Reading all that a book has stored."""

from pathlib import Path

from bendbook.model.problems import BookError, Place, Problem
from bendbook.model.results import Result
from bendbook.model.settings import Settings
from bendbook.model.stored import Lock, Stored
from bendbook.store.citations import read_citation
from bendbook.store.lock import read_lock
from bendbook.store.recordings import read_recording


def read_stored(settings: Settings, *, kept: bool = True) -> Stored:
    """The lock and, with `kept`, the files in `book/measurements/`. One that is bad becomes a problem."""
    problems: list[Problem] = []
    lock: Lock | None = None
    try:
        lock = read_lock(settings.lock_path)
    except BookError as error:
        problems.append(error.problem())
    if not kept:
        return Stored(lock, problems=tuple(problems))
    results, unreadable = {}, set()
    for path in sorted(settings.measurements_dir.glob("[!.]*")):
        if path.suffix in (".json", ".toml"):
            name = settings.name_of(path)
            try:
                results[name] = _read_kept(path, name)
            except BookError as error:
                problems.append(error.problem())
                unreadable.add(path.stem)
    return Stored(lock, results, frozenset(unreadable), tuple(problems))


def _read_kept(path: Path, name: str) -> list[Result]:
    if path.suffix == ".json":
        return read_recording(path, name)[1]
    if path.with_suffix(".json").exists():
        raise BookError(f"has the same name as {path.stem}.json; rename one of them", Place(name))
    return read_citation(path, name)
