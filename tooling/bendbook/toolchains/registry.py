"""Finding the toolchain of a file, and the compiler of a job."""

import posixpath
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from msgspec.structs import replace

from bendbook.model.book import Syntax
from bendbook.model.examples import Table
from bendbook.model.jobs import Tool
from bendbook.model.problems import BookError
from bendbook.model.settings import Options, Recipe
from bendbook.text.words import suggest
from bendbook.toolchains.base import Compiler, Failed, Toolchain, Unavailable
from bendbook.toolchains.bend.language import Bend
from bendbook.toolchains.c.language import C, Cpp, Cuda, OpenCL
from bendbook.toolchains.custom import Custom
from bendbook.toolchains.python.language import Python
from bendbook.toolchains.rust.language import Rust
from bendbook.toolchains.transcripts import Console, Pycon, Transcript

GROUP = "bendbook.toolchains"

ALWAYS_ON = (Bend(), C(), OpenCL(), Cuda(), Console(), Pycon())
BUILT_IN = {toolchain.name: toolchain for toolchain in (*ALWAYS_ON, Python(), Cpp(), Rust())}

CODE_SUFFIXES = tuple(suffix for each in BUILT_IN.values() for suffix in (*each.suffixes, *each.syntaxes))
# The compilers that a table can name without a word in the configuration.
_COMPILERS = {
    "bendlet": Recipe(language="bend", compiler="bendlet"),
    "upstream": Recipe(language="bend", compiler="upstream"),
    "gcc": Recipe(language="c", compiler="gcc"),
    "clang": Recipe(language="c", compiler="clang"),
    "g++": Recipe(language="cpp", compiler="g++"),
    "clang++": Recipe(language="cpp", compiler="clang++"),
}


@cache
def language(name: str) -> Toolchain:
    """A built-in toolchain, or one that an installed package offers."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    offered = entry_points(group=GROUP)
    if name not in offered.names:
        raise BookError(f"unknown language `{name}`{suggest(name, [*BUILT_IN, *offered.names])}")
    try:
        toolchain = offered[name].load()()
    except Exception as error:  # another package's code can raise anything
        raise BookError(f"the toolchain `{name}` cannot be loaded: {error!r}") from error
    if not isinstance(toolchain, Toolchain) or getattr(toolchain, "name", None) != name:
        raise BookError(f"`{offered[name].value}` must be a subclass of `Toolchain` whose `name` is `{name}`")
    return toolchain


class Toolchains:
    """Those of one book. An author's own come first."""

    def __init__(self, options: Options) -> None:
        self._recipes = _COMPILERS | options.toolchains
        self._languages = list(map(language, options.languages))
        own = (Custom(name, recipe) for name, recipe in options.toolchains.items() if recipe.run)
        self.active = [*own, *self._languages, *ALWAYS_ON]

    def for_file(self, source: str) -> Toolchain | None:
        return next((toolchain for toolchain in self.active if source.endswith(toolchain.suffixes)), None)

    def of_table(self, table: Table, source: str) -> tuple[Toolchain, Recipe | None]:
        if table.toolchain:
            return self.named(table.toolchain, source)
        if found := self.for_file(source):
            return found, None
        raise BookError(f"no toolchain knows `{source}`; {self.missing(source)}")

    def named(self, name: str, source: str) -> tuple[Toolchain, Recipe | None]:
        """What a table's `toolchain` means and, where it chooses a compiler, the recipe that does."""
        recipe = self._recipes.get(name)
        if recipe and not recipe.language:
            return Custom(name, recipe, self.reader(source)), None
        known = {toolchain.name: toolchain for toolchain in (*BUILT_IN.values(), *self._languages)}
        if (toolchain := known.get((recipe and recipe.language) or name)) is None:
            raise BookError(f"unknown toolchain `{name}`{suggest(name, [*self._recipes, *known])}")
        if not source.endswith(toolchain.suffixes) and not isinstance(toolchain, Transcript):
            raise BookError(f"the toolchain `{name}` does not build files like `{source}`")
        return toolchain, recipe

    def missing(self, source: str) -> str:
        """What to do about a file that none of them builds."""
        for toolchain in BUILT_IN.values():
            if source.endswith(toolchain.suffixes):
                return f"add `{toolchain.name}` to the option `languages`"
        return "add one under the option `toolchains`"

    def suffix_of(self, fence_language: str) -> str | None:
        """Of the programs in a fence that calls its language so."""
        word = fence_language.lower()
        for toolchain in (*self.active, *BUILT_IN.values()):
            if f".{word}" in toolchain.suffixes:
                return f".{word}"
            if word in (toolchain.name.lower(), *toolchain.fence_names) and toolchain.suffixes:
                return toolchain.suffixes[0]
        return None

    def reader(self, source: str) -> Toolchain | None:
        """The toolchain that knows a file's language, though it is off, or the file is no program."""
        suffix = posixpath.splitext(source)[1]
        readers = (*self._languages, *BUILT_IN.values())
        return next((each for each in readers if suffix in (*each.syntaxes, *each.suffixes)), None)

    def syntax_of(self, source: str) -> Syntax:
        suffix, reader = posixpath.splitext(source)[1], self.reader(source)
        return (
            Syntax("text") if suffix == ".txt" else (reader.syntaxes if reader else {}).get(suffix, Syntax())
        )

    def definitions_in(self, source: str, text: str) -> dict[str, list[range]]:
        if (reader := self.reader(source)) is None:
            known = "Bend, C, C++, Python and Rust"
            raise BookError(f"`symbol` reads {known} only; use `anchor` or `lines` for `{source}`")
        return reader.definitions(text)


def toolchain_of(tool: Tool) -> Toolchain:
    return Custom(tool.language, tool.recipe) if tool.recipe else language(tool.language)


def find_compiler(tool: Tool) -> Compiler:
    try:
        return toolchain_of(tool).compiler(replace(tool, compiler=_at_home(tool.compiler)))
    except BookError as error:  # a worker of a cluster may lack the package
        raise Failed(f"cannot be built here: {error}") from error
    except Failed as error:
        if tool.optional:
            raise Unavailable(f"this machine has no `{posixpath.basename(tool.compiler)}`") from error
        raise


def _at_home(command: str) -> str:
    return str(Path(command).expanduser()) if command.startswith("~/") else command
