"""Building C++ programs."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator

from bendbook.toolchains.api import (
    BINARY,
    Build,
    Compiler,
    Entry,
    Failed,
    Files,
    Import,
    Program,
    Run,
    Site,
    Syntax,
    Tool,
    Toolchain,
    as_argument,
    ask,
)
from bendbook.toolchains.c.compilers import label_of
from bendbook.toolchains.c.language import NOISE, includes

_DIGIT_SEPARATOR = re.compile(rb"(?<=[0-9])'(?=[0-9a-fA-F]{2})")


class Cpp(Toolchain):
    name = "cpp"
    suffixes = (".cpp", ".cc", ".cxx")
    syntaxes = dict.fromkeys((*suffixes, ".hpp", ".hh", ".hxx"), Syntax("cpp", "// …"))
    fence_names = ("c++",)
    needs_main = True

    def imports(self, name: str, data: bytes, entry: Entry) -> Iterator[Import]:
        return includes(name, data, entry.flags)

    def has_main(self, source: str, files: Files) -> bool:
        texts = (NOISE.sub(b" ", _DIGIT_SEPARATOR.sub(b"", data)) for data in files.values())
        return any(re.search(rb"\bmain\s*\(", text) for text in texts)

    def definitions(self, text: str) -> dict[str, list[range]]:
        from bendbook.toolchains.cpp.symbols import definitions  # loading a grammar would slow every build

        return definitions(text)

    def by_hand(self, program: Program, run: Run | None) -> dict[str, list[list[str]]]:
        build = [posixpath.basename(program.tool.compiler) or "c++", *_arguments(program, BINARY)]
        return {"c++": [build] if run is None else [build, [f"./{BINARY}", *run.args]]}

    def compiler(self, tool: Tool) -> Compiler:
        return Cxx([tool.compiler] if tool.compiler else shlex.split(os.environ.get("CXX", "")) or ["c++"])


class Cxx(Compiler):
    def __init__(self, command: list[str]) -> None:
        self._command = command
        code, self.version = ask([*command, "--version"])
        if code:
            raise Failed(f"needs a C++ compiler, and `{command[0]}` does not run; install it, or set `CXX`")
        self.label = label_of(self.version, ("clang++", "g++", "c++"))

    def tools(self, program: Program) -> list[list[str]]:
        return [[*self._command, *program.flags]]

    def build(self, program: Program, site: Site) -> Build:
        return Build(site.folder, site.compile(*self._command, *_arguments(program, site.binary)))


def _arguments(program: Program, output: str) -> list[str]:
    common = ["-std=c++20", "-O2", "-ffp-contract=off", as_argument(program.source)]
    if not program.runnable:
        return [*common, *(flag for flag in program.flags if flag not in program.files), "-c", "-o", output]
    return [*common, *program.flags, "-o", output, "-pthread"]
