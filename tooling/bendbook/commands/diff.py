"""`bendbook diff`: for a reviewer, what a book says now that it did not say at a Git commit."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from click import UsageError
from msgspec.structs import replace

from bendbook.model.book import Book, Timing
from bendbook.model.problems import BookError, Place
from bendbook.model.settings import SNIPPETS, Project, Settings
from bendbook.model.stored import Stored
from bendbook.pipeline import planned
from bendbook.render.review import review
from bendbook.store.git import export, git, top_of
from bendbook.store.stored import read_stored


def diff_book(project: Project, ref: str) -> str:
    settings = project.settings
    if (top := top_of(settings.root)) is None:
        raise BookError(
            "is not in a Git repository, so there is nothing to compare it with", Place(settings.config_name)
        )
    if not (commit := git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")):
        raise UsageError(f"Git knows no commit `{ref}`")
    new = _read(settings, project.chapters)
    with tempfile.TemporaryDirectory(prefix="bendbook-diff-") as scratch:

        def then(path: Path) -> Path:
            return Path(os.path.normpath(Path(scratch).resolve() / os.path.relpath(path.resolve(), top)))

        paths = [project.docs_dir, settings.code_dir, settings.measurements_dir, settings.lock_path]
        export(top, commit.decode().strip(), (path.resolve() for path in paths), Path(scratch))
        left_out = {then(path) for path in project.docs_dir.rglob("*.md")} - set(map(then, project.chapters))
        chapters = sorted(set(then(project.docs_dir).rglob("*.md")) - left_out)
        snippets = settings.host.configs.get(SNIPPETS, {})
        configs = {
            **settings.host.configs,
            SNIPPETS: {**snippets, "base_path": list(map(then, snippets.get("base_path", [])))},
        }
        old = _read(
            replace(settings, root=then(settings.root), host=replace(settings.host, configs=configs)),
            chapters,
        )
    for problem in new[1].problems:
        raise BookError(problem.message, problem.place)
    return review(ref, old, new)


def _read(settings: Settings, chapters: Iterable[Path]) -> tuple[Book, Stored]:
    book = planned(settings, chapters, Timing.NOTHING).book
    return book, read_stored(book)
