"""A book's options, and where its files are."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from bendbook.model.lanes import Lane
from bendbook.model.problems import Place

CONFIG_NAMES = ("properdocs.yml", "properdocs.yaml", "mkdocs.yml", "mkdocs.yaml", "book.toml")
CACHE_DIR = ".cache/bendbook"
NEEDED_EXTENSIONS = ("pymdownx.highlight", "pymdownx.superfences")
SNIPPETS = "pymdownx.snippets"
HERE = "here"  # as a directive's `machine`: this build, whatever the option says
CLAIMS = "claims"  # in `require`: an unsettled claim fails the build

Seconds = Annotated[float, Meta(gt=0, le=10**7)]
Mebibytes = Annotated[int, Meta(ge=1)]
Words = Annotated[tuple[str, ...], Meta(min_length=1)]


class Recipe(Struct, frozen=True, omit_defaults=True):
    """An author's own toolchain: argument lists, or else a built-in `language` with another `compiler`."""

    suffixes: tuple[str, ...] = ()
    run: tuple[str, ...] = ()
    build: tuple[str, ...] = ()
    version: tuple[str, ...] = ()
    optional: bool = False
    language: Literal["bend", "c", "cpp", "python", "rust"] | None = None
    compiler: str = ""


class Options(Struct, frozen=True):
    """bendbook's part of the configuration; `docs/pages/reference/options.md` describes each key."""

    code_dir: str = "code"
    book_dir: str = "book"
    bend: str = "auto"
    machine: Annotated[str, Meta(pattern=r"\S")] | None = None
    require: tuple[str, ...] = ()
    skip_lanes: tuple[str, ...] = ()
    timeout: Seconds = 120
    max_memory: Mebibytes = 4096
    max_output: Mebibytes = 8
    env: tuple[str, ...] = ()
    includes: tuple[Literal["mdbook", "snippets"], ...] = ()
    languages: tuple[str, ...] = ()
    toolchains: dict[str, Recipe] = {}

    @property
    def required_lanes(self) -> list[Lane]:
        return [Lane.parse(word) for word in self.require if word != CLAIMS]

    def skips(self, lane: Lane) -> bool:
        """`simd` stands for it on any number of threads."""
        return str(lane) in self.skip_lanes or (lane.in_lockstep and str(lane.kind) in self.skip_lanes)


class Host(Struct, frozen=True):
    """The tool that builds the book, and how it reads a chapter."""

    name: Literal["mkdocs", "mdbook"] = "mkdocs"
    extensions: tuple[str, ...] = ("tables", *NEEDED_EXTENSIONS)
    configs: Mapping[str, Mapping[str, Any]] = {}
    body_of: Callable[[str], str] = str  # a chapter less its front matter
    foreign: frozenset[str] | None = None  # where another tool reads braces too: the names that it defines
    texts: Mapping[Path, str] = {}  # chapters as the host hands them over, in place of their files


class Settings(Struct, frozen=True):
    root: Path
    options: Options
    config_name: str = "mkdocs.yml"
    config_text: str = ""
    host: Host = msgspec.field(default_factory=Host)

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

    def command(self, typed: str) -> str:
        """A relative path to a compiler starts at the book's root."""
        return str(self.root / typed) if "/" in typed and not typed.startswith("~") else typed

    def place_of_option(self, key: str) -> Place:
        return place_of_key(self.config_name, self.config_text, key)


def place_of_key(config_name: str, config_text: str, key: str) -> Place:
    """The line of the configuration that holds one of bendbook's keys, or else bendbook's own line."""
    lines = config_text.split("\n")
    own = re.compile(r"[ -]*(?:\[preprocessor\.)?bendbook")
    start = next((i for i, line in enumerate(lines) if own.match(line)), 0)
    holds = re.compile(rf"{re.escape(key).replace('_', '[_-]')}(?::|\s*=|\])")
    found = next((i for i in range(start, len(lines)) if holds.search(lines[i])), start)
    return Place(config_name, found + 1)


GENERATED = ("bendbook", "bendbook.json")  # among mdBook's sources, links to what it is to publish for us


class Project(Struct, frozen=True):
    settings: Settings
    docs_dir: Path
    chapters: list[Path]
    assets: list[Path]
    packages: Callable[[], list[str]]  # the distributions without which its configuration does not load


def is_generated(uri: str, docs_dir: Path) -> bool:
    top = uri.partition("/")[0]
    return top in GENERATED and (docs_dir / top).is_symlink()
