"""`bendbook render DIR`: the verified book as plain Markdown."""

import os
from collections.abc import Sequence
from pathlib import Path

from click import echo

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Project
from bendbook.model.verdict import Verdict
from bendbook.pipeline import check
from bendbook.render.markdown import Markdown
from bendbook.render.report import REPORT
from bendbook.store.cache import prune
from bendbook.store.files import save
from bendbook.store.overlap import overlap
from bendbook.text.words import count


def render(project: Project, target: Path) -> Verdict:
    verdict = check(project.settings, project.chapters)
    if own := overlap(target, verdict.book, project.docs_dir):
        raise _refusal(target, f"overlaps the book's own chapters, code or data, at `{own}`")
    if not verdict.problems:
        _write(verdict, project.docs_dir, project.assets, target)
        prune(project.settings.cache_dir)
        echo(f"{count(len(project.chapters), 'chapter')} written to {target}")
    return verdict


def _write(verdict: Verdict, docs_dir: Path, assets: Sequence[Path], target: Path) -> None:
    """Write the chapters, their images and other files, and the downloads. Nothing in `target` is deleted."""
    plain = Markdown(verdict)
    files = {str(path.relative_to(docs_dir)): path.read_bytes() for path in assets}
    for chapter in verdict.book.chapters:
        name = Path(os.path.relpath(verdict.book.settings.root / chapter.name, docs_dir))
        files[str(name)] = plain.chapter(chapter, "../" * (len(name.parts) - 1)).encode()
    files = plain.files | files
    for path in (target / uri for uri in files):
        if not path.resolve().is_relative_to(target.resolve()):
            raise _refusal(path, "leads out of the folder by a link")
        if path.exists() and not (target / REPORT).is_file():
            raise _refusal(path, "would be overwritten, and is not from an earlier `render`")
    for uri, data in files.items():
        save(target / uri, data, str(target / uri))


def _refusal(path: Path, cause: str) -> BookError:
    return BookError(f"{cause}; render into another folder", Place(str(path)))
