"""Reading all that a book has stored."""

import os
from pathlib import Path

from bendbook.model.book import Book
from bendbook.model.problems import BookError, Place
from bendbook.model.results import Result
from bendbook.model.stored import Lock, Stored
from bendbook.store.citations import read_citation
from bendbook.store.lock import lock_data, read_lock
from bendbook.store.recordings import read_recording


def read_stored(book: Book, lock: Lock | None = None) -> Stored:
    """The lock, and the files in `book/measurements/`. One that is bad becomes a problem.

    A `lock` that is given takes the place of the file's.
    """
    settings, problems = book.settings, []
    data = lock_data(settings.lock_path)
    try:
        lock = lock or read_lock(settings.lock_path)
    except BookError as error:
        problems.append(error.problem())
    results, unreadable = {}, set()
    for path in sorted(settings.measurements_dir.glob("[!.]*")):
        if path.suffix in (".json", ".toml"):
            name = settings.name_of(path)
            try:
                results[name] = _read_results(path, name)
            except BookError as error:
                problems.append(error.problem())
                unreadable.add(path.stem)
    read = {*book.texts, *(reference.use.place.file for reference in book.references)}
    unread = {pin.chapter for pin in (lock or Lock()).pins} - read
    set_aside = frozenset(name for name in unread if (settings.root / name).exists())
    sources = {pin.source for pin in (lock or Lock()).pins}
    gone = frozenset(name for name in sources if not os.path.lexists(settings.code_dir / name))
    return Stored(lock, results, frozenset(unreadable), tuple(problems), set_aside, gone, data)


def _read_results(path: Path, name: str) -> list[Result]:
    if path.suffix == ".json":
        return read_recording(path, name)[1]
    if path.with_suffix(".json").exists():
        raise BookError(f"has the same name as {path.stem}.json; rename one of them", Place(name))
    return read_citation(path, name)
