"""Building C++ programs, as far as that differs from C."""

import os
import shlex

from bendbook.model.book import Syntax
from bendbook.model.jobs import Tool
from bendbook.model.settings import Settings
from bendbook.toolchains.base import Compiler, Failed, Files
from bendbook.toolchains.c.compilers import Cc, label_of
from bendbook.toolchains.c.language import C
from bendbook.toolchains.commands import ask


class Cpp(C):
    name = "cpp"
    suffixes = (".cpp", ".cc", ".cxx")
    syntaxes = dict.fromkeys((*suffixes, ".hpp", ".hh", ".hxx"), Syntax("cpp", "// …"))
    fence_names = ("c++",)
    command = "c++"

    def tool(self, files: Files, settings: Settings) -> Tool:
        return Tool(self.name)

    def definitions(self, text: str) -> dict[str, list[range]]:
        from bendbook.toolchains.cpp.symbols import definitions  # loading a grammar would slow every build

        return definitions(text)

    def compiler(self, tool: Tool) -> Compiler:
        return Cxx([tool.compiler] if tool.compiler else shlex.split(os.environ.get("CXX", "")) or ["c++"])


class Cxx(Cc):
    def __init__(self, command: list[str]) -> None:
        self._command = command
        code, self.version = ask([*command, "--version"])
        if code:
            raise Failed(f"needs a C++ compiler, and `{command[0]}` does not run; install it, or set `CXX`")
        self.label = label_of(self.version, ("clang++", "g++", "c++"))
