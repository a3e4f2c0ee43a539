"""Running the commands of a transcript, in one shell or one Python, on a terminal.

The source of such a program is its commands alone, as JSON, so that new output in a chapter runs nothing.
"""

import json
import os
import re
import shlex
import sys
from pathlib import Path
from shutil import which

from bendbook.model.book import Syntax
from bendbook.model.jobs import Job, Program, Run, Tool
from bendbook.model.outcomes import DIVIDER
from bendbook.model.problems import BookError
from bendbook.model.settings import Settings
from bendbook.toolchains.base import SHIMS, Build, Compiler, Evidence, Failed, Files, Site, Toolchain
from bendbook.toolchains.bend.compilers import find_bend
from bendbook.toolchains.commands import ALLOWED_FOR_COMPILERS, Command, Finished, ask, environment
from bendbook.toolchains.python.language import Interpreter

_TERMINAL = {"TERM": "dumb", "COLUMNS": "80", "PAGER": "cat", "GIT_PAGER": "cat", "RUST_TEST_THREADS": "1"}
_LINE_OF_SCRIPT = re.compile(rb"\bbash: (?:eval: )?line \d+: ")
_OUR_TRACE = re.compile(
    rb"(?:^|(?<=\x1e))(?:\+\+ eval (?:'[^']*'|[^'\n])*\n|\+\+(?=\++ ))", re.M
)  # after `set -x`
# The divider goes to a descriptor of its own, and the next command sees the status of the last.
_BETWEEN = (
    f"{{ bendbook_status=$?; command printf '{DIVIDER}' $bendbook_status >&97; "
    "(exit $bendbook_status) && :; } 2>/dev/null"
)


class Transcript(Toolchain):
    """A table may choose one for a file of any name."""

    def by_hand(self, program: Program, run: Run | None) -> dict[str, list[list[str]]]:
        return {self.name: []}

    def check_flags(self, flags: tuple[str, ...]) -> None:
        if flags:
            raise BookError("a transcript takes no `flags`; write them in its commands")


class Console(Transcript):
    name = "console"
    suffixes = (".console",)
    syntaxes = dict.fromkeys(suffixes, Syntax("console", "..."))
    fence_names = ("shell-session", "sh-session")

    def tool(self, files: Files, settings: Settings) -> Tool:
        return Tool(self.name, settings.command(settings.options.bend))

    def compiler(self, tool: Tool) -> Compiler:
        return Shell(tool.compiler)


class Pycon(Transcript):
    name = "pycon"
    suffixes = (".pycon",)
    syntaxes = dict.fromkeys(suffixes, Syntax("pycon", "..."))

    def compiler(self, tool: Tool) -> Compiler:
        return Prompt(which("python3") or sys.executable)


class Shell(Compiler):
    def __init__(self, bend: str) -> None:
        code, version = ask(["bash", "-c", 'echo "$BASH_VERSION"'])
        if code:
            raise Failed("needs `bash`, which is not on PATH; install it")
        self.label, self._bend = f"bash {version.partition('(')[0]}", ""
        try:
            compiler = find_bend(bend)
            self._bend, self.version = compiler.label, version + compiler.version
            self._start_bend = f'exec {shlex.join(compiler.start)} "$@"'
        except Failed as error:
            self.version, self._start_bend = (
                version,
                f"echo {shlex.quote(f'bend: this {error}')} >&2; exit 127",
            )

    def build(self, program: Program, site: Site) -> Build:
        steps = (f"eval {shlex.quote(command)}" for command in json.loads(program.files[program.source]))
        script = "exec 97>&1; shopt -s expand_aliases\n" + f"\n{_BETWEEN}\n".join(steps) + "\n"
        (site.folder / "script").write_text(script)
        (site.folder / "bin").mkdir()
        (site.folder / "bin/bend").write_text(f'#!/bin/sh\n: > "$BENDBOOK_BEND_LOG"\n{self._start_bend}\n')
        (site.folder / "bin/bend").chmod(0o755)
        return Build(site.folder)

    def command(self, job: Job, build: Build, threads: int, home: Path) -> Command:
        """Its home folder is empty, so Rust's tools are told where theirs are."""
        env = {f"{tool.upper()}_HOME": str(Path(f"~/.{tool}").expanduser()) for tool in ("cargo", "rustup")}
        env |= environment(set(ALLOWED_FOR_COMPILERS) - {"HOME"}) | _TERMINAL
        env |= {
            "PATH": f"{build.folder}/bin{os.pathsep}{env.get('PATH', os.defpath)}",
            "BENDBOOK_BEND_LOG": str(home / "bend"),
        }
        script = shlex.quote(str(build.folder / "script"))
        return Command(("bash", "-c", f'eval "$(< {script})"', "bash"), env, terminal=True)

    def examine(self, job: Job, finished: Finished, home: Path) -> Evidence:
        """A shell at a terminal names no lines."""
        stdout = _OUR_TRACE.sub(b"", _LINE_OF_SCRIPT.sub(b"bash: ", finished.stdout))
        return Evidence(b"", stdout=stdout, tool=self._bend if (home / "bend").exists() else "")


class Prompt(Interpreter):
    def build(self, program: Program, site: Site) -> Build:
        return Build(site.folder)

    def command(self, job: Job, build: Build, threads: int, home: Path) -> Command:
        script, commands = (SHIMS / "prompt.py").read_text(), build.folder / "code" / job.program.source
        return Command((self.path, "-c", script, str(commands), DIVIDER), _TERMINAL, terminal=True)
