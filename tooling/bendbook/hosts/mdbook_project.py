"""A book as `book.toml` and `SUMMARY.md` describe it."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from msgspec.structs import replace

from bendbook.hosts.project import Project, is_generated
from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Dialect, Options, Settings, place_of_key
from bendbook.store.files import read_text
from bendbook.store.options import parse_options
from bendbook.store.schema import FieldError, parse_toml

SPARE_BOOK_DIR = "book-data"  # where mdBook builds into `book/`, as it does unless it is told otherwise

_MDBOOKS_KEYS = ("command", "before", "after", "renderers", "optional")


def open_mdbook(file: Path) -> Project:
    settings, config = settings_of(file.absolute())
    source = source_dir(settings, config)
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


def source_dir(settings: Settings, config: Mapping[str, Any]) -> Path:
    return Path(os.path.normpath(settings.root / str(_table(config, "book").get("src", "src"))))


def settings_of(file: Path) -> tuple[Settings, dict[str, Any]]:
    """With all that the file holds."""
    text = read_text(file, file.name)
    config = parse_toml(text, file.name)
    if "bendbook" not in (preprocessors := _table(config, "preprocessor")):
        advice = 'add `[preprocessor.bendbook]`, with `command = "bendbook mdbook"` and `before = ["links"]`'
        raise BookError(advice, Place(file.name))
    own = _table(preprocessors, "bendbook")
    try:
        if "links" not in own.get("before", ()) and "bendbook" not in _table(preprocessors, "links").get(
            "after", ()
        ):
            raise FieldError("before", 'add `before = ["links"]`, or mdBook expands the includes unchecked')
        values = {key.replace("-", "_"): value for key, value in own.items() if key not in _MDBOOKS_KEYS}
        options = parse_options(values)
        built = file.parent / str(_table(config, "build").get("build-dir", "book"))
        options = _apart_from(built, options, file.parent, is_chosen="book_dir" in values)
    except FieldError as error:
        raise BookError(error.message, place_of_key(file.name, text, error.key)) from error
    options = replace(options, includes=tuple(dict.fromkeys(("mdbook", *options.includes))))
    dialect = Dialect((), is_mdbook=True, foreign=frozenset())
    return Settings(file.parent, options, file.name, text, dialect=dialect), config


def _apart_from(built: Path, options: Options, root: Path, *, is_chosen: bool) -> Options:
    """mdBook empties the folder that it builds into."""
    kept = root / options.book_dir
    if not kept.resolve().is_relative_to(built.resolve()):
        return options
    # A chapter folder named `templates` would put pages there, so only our own kinds of file count.
    in_danger = any(kept.glob("measurements/*.json")) or any(kept.glob("measurements/*.toml"))
    if is_chosen or in_danger:
        advice = f"move its files to `{SPARE_BOOK_DIR}/`, or set mdBook's `build-dir` to another folder"
        raise FieldError("book_dir", f"mdBook would delete `{options.book_dir}/` when it builds; {advice}")
    return replace(options, book_dir=SPARE_BOOK_DIR)


def _table(config: Mapping[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := config.get(key), dict) else {}
