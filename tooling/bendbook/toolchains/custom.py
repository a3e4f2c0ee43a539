"""A toolchain that an author describes in the book's configuration."""

import posixpath
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from bendbook.model.jobs import Job, Program, Run, Tool
from bendbook.model.outcomes import DIVIDER
from bendbook.model.problems import BookError
from bendbook.model.settings import Recipe, Settings
from bendbook.toolchains.base import (
    BINARY,
    Build,
    Compiler,
    Entry,
    Failed,
    Files,
    Import,
    Site,
    Toolchain,
    Unavailable,
    as_argument,
)
from bendbook.toolchains.commands import Command, ask


def _fill(words: tuple[str, ...], source: str, binary: str, threads: int = 1) -> list[str]:
    values = {"source": source, "binary": binary, "threads": str(threads)}
    return [re.sub(r"\{(source|binary|threads)\}", lambda match: values[match[1]], word) for word in words]


class Custom(Toolchain):
    def __init__(self, name: str, recipe: Recipe, reader: Toolchain | None = None) -> None:
        """`reader` knows the language, and finds its imports."""
        self._recipe, self._reader = recipe, reader
        self.name = name
        self.suffixes = tuple("." + suffix.lstrip(".") for suffix in recipe.suffixes)
        if not recipe.build and posixpath.basename(recipe.run[0]) in ("sh", "bash", "dash", "ksh", "zsh"):
            self.divider = f"command printf '{DIVIDER}' $?; command printf '{DIVIDER}' 0 >&2"
        self.products = ("binary",) if any("{binary}" in word for word in recipe.build) else ()
        self.threaded = any("{threads}" in word for word in recipe.run)

    def tool(self, files: Files, settings: Settings) -> Tool:
        return Tool(self.name, recipe=self._recipe)

    def imports(self, name: str, data: bytes, entry: Entry) -> Iterator[Import]:
        return self._reader.imports(name, data, entry) if self._reader else iter(())

    def check_flags(self, flags: tuple[str, ...]) -> None:
        if flags and not self._recipe.build:
            advice = "put them in its `run`, or use `args` for the program's own"
            raise BookError(
                f"`flags` go to a `build` step, and the toolchain `{self.name}` has none; {advice}"
            )

    def by_hand(self, program: Program, run: Run | None) -> dict[str, list[list[str]]]:
        source, binary = as_argument(program.source), f"./{BINARY}"
        commands = []
        if self._recipe.build:
            commands.append([*_fill(self._recipe.build, source, binary), *program.flags])
        if run is not None:
            commands.append([*_fill(self._recipe.run, source, binary), *run.args])
        return {self.name: commands}

    def compiler(self, tool: Tool) -> Compiler:
        return CustomCompiler(self.name, self._recipe)


class CustomCompiler(Compiler):
    def __init__(self, name: str, recipe: Recipe) -> None:
        self._recipe = recipe
        for tool in (*recipe.build[:1], *recipe.run[:1]):
            if "{" not in tool and shutil.which(tool) is None:
                if recipe.optional:
                    raise Unavailable(f"this machine has no `{tool}`")
                raise Failed(f"needs `{tool}`, which is not on PATH; install it, or set `optional: true`")
        code, answer = ask(recipe.version) if recipe.version else (0, "")
        if code:
            raise Failed(
                f"cannot be built: the `version` command of toolchain `{name}` failed", answer.encode()
            )
        numbered = re.search(r"^.*\d\.\d.*$", answer, re.M)
        self.label = (numbered[0] if numbered else answer.partition("\n")[0])[:80] or name
        self.version = answer

    def build(self, program: Program, site: Site) -> Build:
        if not self._recipe.build:
            if program.fails:
                raise Failed("has `fails`, but its toolchain has no `build` step that could reject it")
            return Build(site.folder)
        words = _fill(self._recipe.build, as_argument(program.source), site.binary)
        return Build(site.folder, site.compile(*words, *program.flags))

    def command(self, job: Job, build: Build, threads: int, home: Path) -> Command:
        source, binary = build.path(job.program.source), str(build.folder / BINARY)
        return Command((*_fill(self._recipe.run, source, binary, threads), *job.run.args))
