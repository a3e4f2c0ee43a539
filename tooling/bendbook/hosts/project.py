"""Finding a book's configuration, and opening the book as its host would."""

from pathlib import Path

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import CONFIG_NAMES, Project


def find_config(start: Path) -> Path | None:
    """The nearest. Of two in one folder, the one that speaks of bendbook."""
    for folder in (start, *start.parents):
        files = [file for name in CONFIG_NAMES if (file := folder / name).is_file()]
        if files:
            return next((file for file in files if b"bendbook" in file.read_bytes()), files[0])
    return None


def open_project(config_file: Path | None, *, drafts: bool = False) -> Project:
    """Each host's module is loaded only for its own books, since that takes longer than most commands do."""
    if (file := config_file or find_config(Path.cwd())) is None:
        message = "not found here or above, and no book.toml either; `bendbook init` starts a book"
        raise BookError(message, Place("mkdocs.yml"))
    if file.suffix == ".toml":
        from bendbook.hosts.mdbook_project import open_mdbook

        return open_mdbook(file)
    from bendbook.hosts.mkdocs_project import open_mkdocs

    return open_mkdocs(file, drafts=drafts)
