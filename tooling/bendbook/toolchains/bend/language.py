"""What can be told about a Bend program from its text."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from bendbook.model import lanes
from bendbook.model.book import Syntax
from bendbook.model.jobs import Program, Run, Tool
from bendbook.model.lanes import Lane
from bendbook.model.problems import BookError
from bendbook.model.settings import Settings
from bendbook.toolchains.base import BINARY, Compiler, Entry, Files, Import, Toolchain, as_argument
from bendbook.toolchains.bend.compilers import find_bend
from bendbook.toolchains.c.language import includes
from bendbook.toolchains.c.noise import LITERALS

_IMPORT = re.compile(rb'^[ \t]*import[ \t]+(?:"([^"\n]+)"|([^\s#][^#\n]*?\.bend)[ \t]+as\b)', re.M)
_HUB_PACKAGE = re.compile(r"0x[0-9a-fA-F]+/|[^/]+@[0-9.]+/")
_NOISE = re.compile(rb"#[^\n]*|" + LITERALS, re.S)

_WITHOUT_FILES = set(
    b"Array Bool Chan Char Cmp Either F32 IO List Map Maybe Nat Result Set String U32".split()
)


class Bend(Toolchain):
    name = "bend"
    reader = "bendbook.toolchains.bend.symbols"
    suffixes = (".bend",)
    threaded = True
    needs_main = True
    products = ("binary", "c")

    def __init__(self) -> None:
        self.syntaxes = {".bend": Syntax("bend", "# …", Path(__file__).with_name("lexer.py").stat().st_mtime)}

    def tool(self, files: Files, settings: Settings) -> Tool:
        return Tool(self.name, settings.command(settings.options.bend))

    def check_flags(self, flags: tuple[str, ...]) -> None:
        if flags:
            raise BookError("the Bend compilers take no `flags`")

    def check_rts(self, options: tuple[str, ...]) -> None:
        for option in options:
            if option.partition("=")[0] in ("--threads", "--gpu", "+RTS", "-RTS", "--RTS", "--"):
                raise BookError(
                    f"`{option}` is for bendbook to give; `threads` and `lanes` say where a program runs"
                )

    def imports(self, name: str, data: bytes, entry: Entry) -> Iterator[Import]:
        if not name.endswith(".bend"):  # foreign code
            yield from includes(name, data, entry.flags)
            return
        for match in _IMPORT.finditer(data):
            target = (match[1] or match[2]).decode(errors="replace")
            if not _HUB_PACKAGE.match(target):
                yield Import([posixpath.join(posixpath.dirname(name), target)], match.start())

    def has_main(self, source: str, files: Files) -> bool:
        return bool(re.search(rb"\bdef\s+main\??\s*\(", _NOISE.sub(b" ", files[source])))

    def can_read_files(self, program: Program) -> bool:
        """Unless all that it names is its own, or a part of Base that has no such effect."""
        imports = [match[2] for data in program.files.values() for match in _IMPORT.finditer(data)]
        if not all(imports) or any(_HUB_PACKAGE.match(name.decode(errors="replace")) for name in imports):
            return True
        code = b"\n".join(_NOISE.sub(b" ", data) for data in program.files.values())
        aliases = set(re.findall(rb"\bas\s+(\w+)", code))
        own = set(re.findall(rb"\b(?:def|law|type)\s+([\w.]+)", code))
        names = set(re.findall(rb"(?<![\w.])[A-Z]\w*\.[\w.]+", code)) - own
        return any(name.partition(b".")[0] not in aliases | _WITHOUT_FILES for name in names)

    def usual_lanes(self, program: Program) -> tuple[Lane, ...]:
        """Any `!` earns the device lanes. The compiler later says whether `main` reaches one."""
        modules = (data for name, data in program.files.items() if name.endswith(".bend"))
        has_bang = any(re.search(rb"\w\s*!\s*\(", _NOISE.sub(b" ", data)) for data in modules)
        return (lanes.CPU, *lanes.DEVICE_LANES) if has_bang else (lanes.CPU,)

    def can_use(self, program: Program, lane: Lane) -> bool:
        return True

    def by_hand(self, program: Program, run: Run | None) -> dict[str, list[list[str]]]:
        def commands(compiler: str) -> list[list[str]]:
            start = [compiler, as_argument(program.source)]
            if run is None:
                return [[*start, "--check-only"]]
            options = ["+RTS", *run.rts, "-RTS"] if run.rts else []
            return [[*start, "-o", BINARY], [f"./{BINARY}", *options, *run.args]]

        return {compiler: commands(compiler) for compiler in ("bendlet", "bend")}

    def compiler(self, tool: Tool) -> Compiler:
        return find_bend(tool.compiler)
