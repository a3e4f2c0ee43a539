"""What can be told about a C, C++, OpenCL or CUDA program from its text."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise

from bendbook.model import lanes
from bendbook.model.book import Syntax
from bendbook.model.jobs import Program, Run, Tool
from bendbook.model.lanes import Lane
from bendbook.model.settings import Settings
from bendbook.toolchains.base import BINARY, Compiler, Entry, Files, Import, Toolchain
from bendbook.toolchains.c.compilers import Cc, OpenCLCc, arguments
from bendbook.toolchains.c.noise import NOISE
from bendbook.toolchains.c.nvcc import Nvcc

_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>)', re.M)
_OPENCL_HEADER = re.compile(rb'^\s*#\s*include\s*[<"](?:Open)?CL/', re.M)
_DIGIT_SEPARATOR = re.compile(rb"(?<=[0-9])'(?=[0-9a-fA-F]{2})")


def includes(name: str, data: bytes, flags: tuple[str, ...]) -> Iterator[Import]:
    folders = [folder for flag, folder in pairwise(flags) if flag == "-I"]
    folders += [flag[2:] for flag in flags if flag.startswith("-I") and flag[2:]]
    folders = [folder for folder in folders if not folder.startswith("/")]
    for match in _INCLUDE.finditer(data):
        target = (match[1] or match[2]).decode(errors="replace")
        bases = [posixpath.dirname(name), *folders] if match[1] else folders
        yield Import([posixpath.join(base, target) for base in bases], match.start())


class C(Toolchain):
    name = "c"
    reader = "bendbook.toolchains.c.symbols"
    suffixes: tuple[str, ...] = (".c",)
    syntaxes = dict.fromkeys((".c", ".h", ".cl"), Syntax("c", "/* … */"))
    needs_main = True
    products: tuple[str, ...] = ("binary", "asm")
    command = "cc"

    def tool(self, files: Files, settings: Settings) -> Tool:
        return Tool("opencl" if any(map(_OPENCL_HEADER.search, files.values())) else "c")

    def imports(self, name: str, data: bytes, entry: Entry) -> Iterator[Import]:
        return includes(name, data, entry.flags)

    def has_main(self, source: str, files: Files) -> bool:
        texts = (NOISE.sub(b" ", _DIGIT_SEPARATOR.sub(b"", data)) for data in files.values())
        return any(re.search(rb"\bmain\s*\(", text) for text in texts)

    def by_hand(self, program: Program, run: Run | None) -> dict[str, list[list[str]]]:
        build = [posixpath.basename(program.tool.compiler) or self.command, *arguments(program, BINARY)]
        return {self.command: [build] if run is None else [build, [f"./{BINARY}", *run.args]]}

    def compiler(self, tool: Tool) -> Compiler:
        return Cc(tool.compiler)


class OpenCL(C):
    """A C program is one of these if it includes OpenCL's header."""

    name = "opencl"
    suffixes = ()

    def usual_lanes(self, program: Program) -> tuple[Lane, ...]:
        return lanes.DEVICE_LANES

    def compiler(self, tool: Tool) -> Compiler:
        return OpenCLCc(tool.compiler)


class Cuda(C):
    name = "cuda"
    suffixes = (".cu",)
    syntaxes = dict.fromkeys((".cu", ".cuh"), Syntax("cuda", "/* … */"))
    products = ("binary", "ptx")
    command = "nvcc"

    def tool(self, files: Files, settings: Settings) -> Tool:
        return Tool(self.name)

    def usual_lanes(self, program: Program) -> tuple[Lane, ...]:
        return (lanes.GPU,)

    def compiler(self, tool: Tool) -> Compiler:
        return Nvcc()


class Cpp(C):
    name = "cpp"
    reader = "bendbook.toolchains.c.cpp_symbols"
    suffixes = (".cpp", ".cc", ".cxx")
    syntaxes = dict.fromkeys((*suffixes, ".hpp", ".hh", ".hxx"), Syntax("cpp", "// …"))
    fence_names = ("c++",)
    command = "c++"

    def tool(self, files: Files, settings: Settings) -> Tool:
        return Tool(self.name)

    def compiler(self, tool: Tool) -> Compiler:
        return Cc(tool.compiler, "C++")
