"""`bendbook render DIR`: the verified book as plain Markdown."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Settings
from bendbook.model.verdict import Verdict
from bendbook.pipeline import check
from bendbook.render.markdown import Markdown
from bendbook.store.files import save
from bendbook.text.words import count


def render(
    settings: Settings,
    chapters: Sequence[Path],
    docs_dir: Path,
    assets: Sequence[Path],
    target: Path,
    say: Callable[[str], None],
) -> Verdict:
    _check_target(target, settings, docs_dir)
    verdict = check(settings, chapters)
    if not verdict.problems:
        _write(verdict, docs_dir, assets, target)
        say(f"{count(len(chapters), 'chapter')} written to {target}")
    return verdict


def _check_target(target: Path, settings: Settings, docs_dir: Path) -> None:
    target = target.resolve()
    sources = [docs_dir.resolve(), settings.code_dir.resolve()]
    if any(
        target.is_relative_to(s) or s.is_relative_to(target) for s in sources if s != settings.root.resolve()
    ):
        raise BookError(
            "overlaps the book's own chapters or code; render into another folder", Place(str(target))
        )


def _write(verdict: Verdict, docs_dir: Path, assets: Sequence[Path], target: Path) -> None:
    """Write the chapters, their images and other files, and the downloads. Nothing in `target` is deleted."""
    plain = Markdown(verdict)
    files = {str(path.relative_to(docs_dir)): path.read_bytes() for path in assets}
    for chapter in verdict.book.chapters:
        name = Path(os.path.relpath(verdict.book.settings.root / chapter.name, docs_dir))
        files[str(name)] = plain.chapter(chapter, "../" * (len(name.parts) - 1)).encode()
    for uri, data in (plain.files | files).items():
        save(target / uri, data, str(target / uri))
