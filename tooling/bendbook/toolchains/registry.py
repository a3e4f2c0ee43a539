"""Finding the toolchain of a file, and the compiler of a job."""

import posixpath
from collections.abc import Mapping

from bendbook.model.book import Syntax
from bendbook.model.jobs import Tool
from bendbook.model.problems import BookError
from bendbook.model.settings import Recipe
from bendbook.toolchains.base import Compiler, Toolchain
from bendbook.toolchains.bend.language import Bend
from bendbook.toolchains.c.language import C, Cuda, OpenCL
from bendbook.toolchains.custom import Custom

BUILT_IN = {toolchain.name: toolchain for toolchain in (Bend(), C(), OpenCL(), Cuda())}

_ONLY_QUOTED = {".txt": Syntax("text"), ".py": Syntax("python", "# …")}


def toolchain_for(source: str, recipes: Mapping[str, Recipe]) -> Toolchain | None:
    """The one that builds `source`. An author's own come first."""
    toolchains = [*(Custom(name, recipe) for name, recipe in recipes.items()), *BUILT_IN.values()]
    return next((toolchain for toolchain in toolchains if source.endswith(toolchain.suffixes)), None)


def toolchain_of(tool: Tool) -> Toolchain:
    return Custom(tool.language, tool.recipe) if tool.recipe else BUILT_IN[tool.language]


def find_compiler(tool: Tool) -> Compiler:
    return toolchain_of(tool).compiler(tool)


def syntax_of(source: str) -> Syntax:
    suffix = posixpath.splitext(source)[1]
    reader = _reader(source)
    return reader.syntaxes[suffix] if reader else _ONLY_QUOTED.get(suffix, Syntax())


def definitions_in(source: str, text: str) -> dict[str, list[range]]:
    if (reader := _reader(source)) is None:
        raise BookError(f"`symbol` reads Bend and C only; use `anchor` or `lines` for `{source}`")
    return reader.definitions(text)


def _reader(source: str) -> Toolchain | None:
    """The toolchain that knows a file's language, though the file may be no program."""
    suffix = posixpath.splitext(source)[1]
    return next((toolchain for toolchain in BUILT_IN.values() if suffix in toolchain.syntaxes), None)
