"""A book's options, and where its files are."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from bendbook.model.lanes import Lane
from bendbook.model.problems import BookError, Place
from bendbook.model.schema import FieldError, convert

CACHE_DIR = ".cache/bendbook"
NEEDED_EXTENSIONS = ("pymdownx.highlight", "pymdownx.superfences")
CLAIMS = "claims"  # in `require`: an unsettled claim fails the build

Seconds = Annotated[float, Meta(gt=0, le=10**7)]
Mebibytes = Annotated[int, Meta(ge=1)]
Words = Annotated[tuple[str, ...], Meta(min_length=1)]


class Recipe(Struct, frozen=True, omit_defaults=True):
    """An author's own toolchain: argument lists with `{source}`, `{binary}` and `{threads}`."""

    suffixes: Words
    run: Words
    build: tuple[str, ...] = ()
    version: tuple[str, ...] = ()
    optional: bool = False


class Options(Struct, frozen=True):
    """The plugin's block in `mkdocs.yml`; `docs/configuration.md` describes each key."""

    code_dir: str = "code"
    book_dir: str = "book"
    bend: str = "auto"
    require: tuple[str, ...] = ()
    timeout: Seconds = 120
    max_memory: Mebibytes = 4096
    max_output: Mebibytes = 8
    env: tuple[str, ...] = ()
    includes: tuple[Literal["mdbook", "snippets"], ...] = ()
    toolchains: dict[str, Recipe] = {}

    @property
    def required_lanes(self) -> list[Lane]:
        return [Lane.parse(word) for word in self.require if word != CLAIMS]


def parse_options(values: Mapping[str, Any]) -> Options:
    values = {key: value for key, value in values.items() if value is not None}
    if isinstance(recipes := values.get("toolchains"), dict):
        for name, recipe in recipes.items():
            _check_recipe(name, recipe)
    options = convert(values, Options, "option")
    for word in set(options.require) - {CLAIMS}:
        try:
            Lane.parse(word)
        except BookError as error:
            raise FieldError("require", f"`require` takes lanes and `{CLAIMS}`: {error}") from error
    return options


def _check_recipe(name: str, recipe: object) -> None:
    if name in ("bend", "c", "opencl", "cuda"):
        raise FieldError(name, f"`{name}` is a built-in toolchain; give yours another name")
    if isinstance(recipe, dict):
        convert(recipe, Recipe, f"key of toolchain `{name}`:")


class Dialect(Struct, frozen=True):
    """How the host reads a chapter."""

    extensions: tuple[str, ...] = ("tables", *NEEDED_EXTENSIONS)
    configs: Mapping[str, Mapping[str, Any]] = {}
    body_of: Callable[[str], str] = str  # a chapter less its front matter


class Settings(Struct, frozen=True):
    root: Path
    options: Options
    config_name: str = "mkdocs.yml"
    config_text: str = ""
    snippet_dirs: tuple[Path, ...] = ()
    dialect: Dialect = msgspec.field(default_factory=Dialect)

    @property
    def code_dir(self) -> Path:
        return self.root / self.options.code_dir

    @property
    def measurements_dir(self) -> Path:
        return self.root / self.options.book_dir / "measurements"

    @property
    def templates_dir(self) -> Path:
        return self.root / self.options.book_dir / "templates"

    @property
    def cache_dir(self) -> Path:
        return self.root / CACHE_DIR

    @property
    def lock_path(self) -> Path:
        return self.root / "bendbook.lock"

    def name_of(self, path: Path) -> str:
        """How messages spell a path."""
        return os.path.relpath(path, self.root)

    def place_of_option(self, key: str) -> Place:
        return place_of_key(self.config_name, self.config_text, key)


def place_of_key(config_name: str, config_text: str, key: str) -> Place:
    """The line of `mkdocs.yml` that holds one of the plugin's keys, or else the plugin's own line."""
    lines = config_text.split("\n")
    start = next((i for i, line in enumerate(lines) if line.lstrip(" -").startswith("bendbook")), 0)
    found = next((i for i in range(start, len(lines)) if f"{key}:" in lines[i]), start)
    return Place(config_name, found + 1)
