"""Whether a folder for output shares anything with what the author wrote."""

from pathlib import Path

from bendbook.model.book import Book


def overlap(folder: Path, book: Book, docs_dir: Path) -> str | None:
    """The name of the first such file or folder. Links are followed."""
    settings, folder = book.settings, folder.resolve()
    folders = [docs_dir, settings.code_dir, settings.measurements_dir, settings.templates_dir]
    for own in folders:  # where the book's root is one of these, its output has to lie inside
        if folder.is_relative_to(own.resolve()) and not settings.root.resolve().is_relative_to(own.resolve()):
            return settings.name_of(own)
    code = [*book.sources, *(name for example in book.examples.values() for name in example.parts)]
    files = [settings.lock_path, settings.root / settings.config_name]
    files += (settings.root / name for chapter in book.chapters for name in (chapter.name, *chapter.included))
    files += (settings.code_dir / name for name in code)
    files += (*settings.measurements_dir.glob("*"), *settings.templates_dir.glob("*"))
    held = (own for own in [*folders, *files] if own.exists() and own.resolve().is_relative_to(folder))
    return next(map(settings.name_of, held), None)
