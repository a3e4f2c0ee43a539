"""A book as `mkdocs.yml` describes it. With `plugin.py`, this is all that knows of MkDocs."""

from collections.abc import Mapping
from importlib.metadata import entry_points, packages_distributions
from pathlib import Path
from typing import Any

from mkdocs.config import load_config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.structure.files import File, InclusionLevel, get_files
from mkdocs.utils.meta import get_data
from msgspec import Struct

from bendbook.model.problems import BookError, Place
from bendbook.model.schema import FieldError
from bendbook.model.settings import NEEDED_EXTENSIONS, Dialect, Settings, parse_options, place_of_key
from bendbook.store.files import read_text


class Project(Struct, frozen=True):
    settings: Settings
    docs_dir: Path
    chapters: list[Path]
    assets: list[Path]
    config: MkDocsConfig


def config_file_of(config: MkDocsConfig) -> Path:
    """`mkdocs build -f -` reads its configuration from stdin, and has no such file."""
    return Path(config.config_file_path or "mkdocs.yml").absolute()


def settings_of(config: MkDocsConfig, options: Mapping[str, Any]) -> Settings:
    file = config_file_of(config)
    text = file.read_text(errors="replace") if file.is_file() else ""  # only to give problems a line
    try:
        parsed = parse_options(options)
    except FieldError as error:
        raise BookError(error.message, place_of_key(file.name, text, error.key)) from error
    snippets = config.mdx_configs.get("pymdownx.snippets") or {}
    bases = snippets.get("base_path", [])
    folders = tuple(file.parent / base for base in (bases if isinstance(bases, list) else [bases]))
    # An extension that is an object belongs to another plugin, and may act on what it converts.
    named = [name for name in config.markdown_extensions if isinstance(name, str)]
    extensions = tuple(dict.fromkeys([*named, *NEEDED_EXTENSIONS]))
    snippets = {**snippets, "base_path": [str(folder) for folder in folders or [file.parent]]}
    configs = {**config.mdx_configs, "pymdownx.snippets": snippets}
    dialect = Dialect(extensions, configs, lambda chapter: get_data(chapter)[0])
    return Settings(file.parent, parsed, file.name, text, folders, dialect)


def files_of(config: MkDocsConfig, *, drafts: bool) -> dict[Path, File]:
    unwanted = {InclusionLevel.EXCLUDED} if drafts else {InclusionLevel.EXCLUDED, InclusionLevel.DRAFT}
    return {
        Path(file.abs_src_path): file
        for file in get_files(config)
        if file.abs_src_path and file.inclusion not in unwanted
    }


def packages_of(config: MkDocsConfig) -> list[str]:
    """The distributions without which the configuration does not load."""
    extensions = [name for name in config.markdown_extensions if isinstance(name, str)]
    named = {"markdown.extensions": extensions, "mkdocs.themes": [config.theme.name or ""]}
    modules = [type(plugin).__module__ for plugin in config.plugins.values()] + extensions
    modules += [
        each.module for group in named for each in entry_points(group=group) if each.name in named[group]
    ]
    owners = packages_distributions()
    return sorted(
        {name for module in modules for name in owners.get(module.partition(".")[0], [])} - {"bendbook"}
    )


def find_config(start: Path) -> Path | None:
    names = ("mkdocs.yml", "mkdocs.yaml")
    return next((f / name for f in (start, *start.parents) for name in names if (f / name).is_file()), None)


def open_project(config_file: Path | None, *, drafts: bool = False) -> Project:
    if (file := config_file or find_config(Path.cwd())) is None:
        raise BookError("not found here or above; `bendbook init` starts a book", Place("mkdocs.yml"))
    try:
        config = load_config(str(file))
    except MkDocsException as error:
        read_text(file, file.name)  # the cause may be its encoding, which this names
        raise BookError(f"MkDocs cannot load it: {error.message}", Place(file.name)) from error
    if (plugin := config.plugins.get("bendbook")) is None:
        raise BookError("add `bendbook` to `plugins`", Place(file.name))
    files = files_of(config, drafts=drafts)
    chapters = [path for path, found in files.items() if found.is_documentation_page()]
    assets = [path for path, found in files.items() if not found.is_documentation_page()]
    return Project(settings_of(config, plugin.config), Path(config.docs_dir), chapters, assets, config)
