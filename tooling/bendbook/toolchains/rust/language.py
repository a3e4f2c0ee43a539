"""What can be told about a Rust program from its text."""

import posixpath
import re
from collections.abc import Iterator

from bendbook.toolchains.api import (
    BINARY,
    Compiler,
    Entry,
    Files,
    Import,
    Program,
    Run,
    Syntax,
    Tool,
    Toolchain,
)
from bendbook.toolchains.rust import cargo
from bendbook.toolchains.rust.compilers import Rustc, arguments

_ROOT = re.compile(r"(?:^|/)(?:main|lib|build|(?:bin|examples|tests)/[^/]+)\.rs$")


class Rust(Toolchain):
    name = "rust"
    reader = "bendbook.toolchains.rust.reading"
    suffixes = (".rs",)
    syntaxes = dict.fromkeys(suffixes, Syntax("rust", "// …"))
    needs_main = True
    products = ("binary", "asm")
    folder_mains = dict.fromkeys([cargo.MANIFEST], "src/main.rs")

    def imports(self, name: str, data: bytes, entry: Entry) -> Iterator[Import]:
        from bendbook.toolchains.rust.reading import imports  # loading a grammar would slow every build

        if name == entry.source:
            yield from cargo.imports(entry)
        if name.endswith(".rs"):
            yield from imports(name, data, is_root=name == entry.source or bool(_ROOT.search(name)))

    def target(self, entry: Entry) -> tuple[str, ...]:
        return cargo.target(entry)

    def has_main(self, source: str, files: Files) -> bool:
        return "main" in self.definitions(files[source].decode(errors="replace"))

    def by_hand(self, program: Program, run: Run | None) -> dict[str, list[list[str]]]:
        if folder := cargo.folder_of(program):
            return {"cargo": cargo.by_hand(program, folder, run)}
        build = [posixpath.basename(program.tool.compiler) or "rustc", *arguments(program, BINARY)]
        return {"rustc": [build] if run is None else [build, [f"./{BINARY}", *run.args]]}

    def compiler(self, tool: Tool) -> Compiler:
        return Rustc(tool.compiler or "rustc")
