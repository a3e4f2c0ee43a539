"""Checking and running Python programs."""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from shutil import which

from bendbook.model.outcomes import DIVIDER
from bendbook.toolchains.api import (
    Build,
    Command,
    Compiler,
    Entry,
    Failed,
    Import,
    Job,
    Program,
    Run,
    Site,
    Syntax,
    Tool,
    Toolchain,
    as_argument,
    ask,
)

# Where it really is, so that no launcher is timed.
_DESCRIBE = """import sys
print(sys.executable, sys.prefix, sys.base_prefix, "Python " + sys.version.split()[0], sep="\\n")"""
_MAIN = re.compile(rb"""^if\b.*(?:__name__.*["']__main__["']|["']__main__["'].*__name__)""", re.M)


class Python(Toolchain):
    name = "python"
    reader = "bendbook.toolchains.python.reading"
    suffixes = (".py",)
    syntaxes = dict.fromkeys((".py", ".pyi"), Syntax("python", "# …"))
    divider = (
        '[(stream.flush(), __import__("os").write(stream.fileno(), '
        f'{(DIVIDER % 0).encode()!r})) for stream in map(vars(__import__("sys")).get, '
        f'["__stdout__", "__stderr__"])]'
    )
    fence_names = ("python3",)
    folder_mains = dict.fromkeys(["__main__.py"], "__main__.py")

    def imports(self, name: str, data: bytes, entry: Entry) -> Iterator[Import]:
        from bendbook.toolchains.python.reading import imports  # loading a grammar would slow every build

        return imports(name, data, posixpath.dirname(entry.source))

    def has_entry_point(self, source: str, data: bytes) -> bool:
        return bool(_MAIN.search(data))

    def by_hand(self, program: Program, run: Run | None) -> dict[str, list[list[str]]]:
        start = [posixpath.basename(program.tool.compiler) or "python3", *program.flags]
        source = as_argument(program.source)
        return {
            "python": [[*start, "-m", "py_compile", source] if run is None else [*start, source, *run.args]]
        }

    def compiler(self, tool: Tool) -> Compiler:
        return Interpreter(tool.compiler or which("python3") or sys.executable)


class Interpreter(Compiler):
    def __init__(self, command: str) -> None:
        code, self.version = ask([command, "-I", "-c", _DESCRIBE])
        if code:
            raise Failed(f"needs Python, and `{command}` does not run; install it", self.version.encode())
        self.path, prefix, base, self.label, *_ = self.version.split("\n")
        self.short_names = {folder: "<python>" for folder in (prefix, base) if not folder.startswith("/usr")}

    def build(self, program: Program, site: Site) -> Build:
        """Its modules are left to the run, which shows which of them are really imported."""
        sources = [as_argument(name) for name in program.files if name.endswith(".py")]
        sources = sources if program.fails else [as_argument(program.source)]
        return Build(site.folder, site.compile(self.path, "-I", "-m", "py_compile", *sources))

    def command(self, job: Job, build: Build, threads: int, home: Path) -> Command:
        return Command((self.path, *job.program.flags, build.path(job.program.source), *job.run.args))
