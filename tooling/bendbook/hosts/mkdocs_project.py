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

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import (
    NEEDED_EXTENSIONS,
    SNIPPETS,
    Host,
    Project,
    Settings,
    is_generated,
    place_of_key,
)
from bendbook.store.files import read_text
from bendbook.store.options import parse_options
from bendbook.store.schema import FieldError

_PLUGINS_THAT_CHANGE_READING = ("bendbook.", "mkdocs_macros.", "markdown_exec.")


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
    snippets = config.mdx_configs.get(SNIPPETS) or {}
    bases = snippets.get("base_path") or "."
    folders = [file.parent / base for base in (bases if isinstance(bases, list) else [bases])]
    # An extension that is an object belongs to another plugin, and may act on what it converts.
    named = [name for name in config.markdown_extensions if isinstance(name, str)]
    extensions = tuple(dict.fromkeys([*named, *NEEDED_EXTENSIONS]))
    configs = {**config.mdx_configs, SNIPPETS: {**snippets, "base_path": folders}}
    macros = _macros_of(config)
    foreign = frozenset([*macros.macros, *macros.variables, *macros.env.globals]) if macros else None
    host = Host("mkdocs", extensions, configs, lambda chapter: get_data(chapter)[0], foreign)
    return Settings(file.parent, parsed, file.name, text, host)


def _macros_of(config: MkDocsConfig) -> Any:
    """mkdocs-macros, if it is on and reads the same braces."""
    for plugin in config.plugins.values():
        if type(plugin).__module__.startswith("mkdocs_macros."):
            return plugin if plugin.config.get("j2_variable_start_string") in ("", "{{") else None
    return None


def files_of(config: MkDocsConfig, *, drafts: bool) -> dict[Path, File]:
    unwanted = {InclusionLevel.EXCLUDED} if drafts else {InclusionLevel.EXCLUDED, InclusionLevel.DRAFT}
    return {
        Path(file.abs_src_path): file
        for file in get_files(config)
        if file.abs_src_path
        and file.inclusion not in unwanted
        and not is_generated(file.src_uri, Path(config.docs_dir))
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


def open_mkdocs(file: Path, *, drafts: bool) -> Project:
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
    for name, other in config.plugins.items():
        try:
            if type(other).__module__.startswith(_PLUGINS_THAT_CHANGE_READING):
                other.on_config(config)  # a build has done this by the time that we read the chapters
        except Exception as error:  # it may run the author's own module
            raise BookError(f"the {name} plugin cannot start: {error!r}", Place(file.name)) from error
    settings = settings_of(config, plugin.config)
    return Project(settings, Path(config.docs_dir), chapters, assets, lambda: packages_of(config))
