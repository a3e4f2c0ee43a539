"""A book as `book.toml` and `SUMMARY.md` describe it."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from msgspec.structs import replace

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Host, Project, Settings, is_generated, place_of_key
from bendbook.store.files import read_text
from bendbook.store.options import parse_options
from bendbook.store.schema import FieldError, parse_toml

SPARE_BOOK_DIR = "book-data"  # where mdBook builds into `book/`, as it does unless it is told otherwise

_MDBOOKS_KEYS = ("command", "before", "after", "renderers", "optional")
_DATA = ("measurements/*.json", "measurements/*.toml", "templates/*.html", "templates/*.svg")


def open_mdbook(file: Path) -> Project:
    config = parse_toml(read_text(file, file.name), file.name)
    settings = settings_of(file.absolute(), config, {})
    source = source_dir(settings.root, config)
    summary = source / "SUMMARY.md"
    tokens = MarkdownIt().parse(read_text(summary, settings.name_of(summary)))
    links = (child.attrs.get("href") for token in tokens for child in token.children or ())
    chapters = in_order(Path(os.path.normpath(source / unquote(str(link)))) for link in links if link)
    files = (path for path in sorted(source.rglob("*")) if path.is_file() and path.suffix != ".md")
    assets = [path for path in files if not is_generated(path.relative_to(source).as_posix(), source)]
    return Project(settings, source, chapters, assets, list)


def in_order(chapters: Iterable[Path]) -> list[Path]:
    """As MkDocs reads a folder, so that a book has one report under both."""
    return sorted(
        set(chapters), key=lambda path: (path.parent.parts, path.stem not in ("index", "README"), path.name)
    )


def settings_of(file: Path, config: Mapping[str, Any], texts: Mapping[Path, str]) -> Settings:
    """`file` only gives a problem its line, since variables and flags may have changed `config`."""
    text = file.read_text(errors="replace") if file.is_file() else ""
    if "bendbook" not in (preprocessors := _table(config, "preprocessor")):
        advice = 'add `[preprocessor.bendbook]`, with `command = "bendbook mdbook"` and `before = ["links"]`'
        raise BookError(advice, Place(file.name))
    own, links = _table(preprocessors, "bendbook"), _table(preprocessors, "links")
    # A variable arrives as `code-dir`, and overrides the file's `code_dir`.
    keys = sorted(own.keys() - _MDBOOKS_KEYS, reverse=True)
    values = {key.replace("-", "_"): own[key] for key in keys}
    try:
        if "links" not in own.get("before", ()) and "bendbook" not in links.get("after", ()):
            raise FieldError("before", 'add `before = ["links"]`, or mdBook expands the includes unchecked')
        options = parse_options(values)
        book_dir = _book_dir(values.get("book_dir"), file.parent, config)
    except FieldError as error:
        raise BookError(error.message, place_of_key(file.name, text, error.key)) from error
    options = replace(options, book_dir=book_dir, includes=("mdbook", *options.includes))
    host = Host("mdbook", (), foreign=frozenset(), texts=texts)
    return Settings(file.parent, options, file.name, text, host)


def source_dir(root: Path, config: Mapping[str, Any]) -> Path:
    return Path(os.path.normpath(root / str(_table(config, "book").get("src", "src"))))


def build_dir(root: Path, config: Mapping[str, Any]) -> Path:
    """The folder that mdBook empties. `mdbook build -d` sets this key too."""
    return (root / str(_table(config, "build").get("build-dir", "book"))).resolve()


def _book_dir(chosen: str | None, root: Path, config: Mapping[str, Any]) -> str:
    """The folder that has recordings or templates already, so that `mdbook build -d` does not change it."""
    source, built = source_dir(root, config), build_dir(root, config)
    in_use = [name for name in (chosen, "book", SPARE_BOOK_DIR) if name and _has_data(root / name, source)]
    for name in filter(None, [chosen, *in_use]):
        if (root / name).resolve().is_relative_to(built):
            advice = f"keep its files in `{SPARE_BOOK_DIR}/`, or let mdBook build into another folder"
            raise FieldError("book_dir", f"mdBook would delete `{name}/` when it builds; {advice}")
    is_emptied = (root / "book").resolve().is_relative_to(built)
    return chosen or next(iter(in_use), SPARE_BOOK_DIR if is_emptied else "book")


def _has_data(folder: Path, source: Path) -> bool:
    """What mdBook made of a chapter folder named `templates` or `measurements` does not count."""
    for file in (file for pattern in _DATA for file in folder.glob(pattern)):
        origin = source / file.relative_to(folder)
        is_copy = (origin.exists() and not origin.samefile(file)) or origin.with_suffix(".md").exists()
        if not is_copy and b"generated using mdBook" not in file.read_bytes():
            return True
    return False


def _table(config: Mapping[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := config.get(key), dict) else {}
