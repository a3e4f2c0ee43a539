"""A toolchain that an author describes in `mkdocs.yml`."""

import re
import shutil
from pathlib import Path

from bendbook import lanes
from bendbook.measure.process import Command, ask
from bendbook.plan.jobs import Job, Program
from bendbook.settings import Recipe
from bendbook.toolchains.base import BINARY, Build, Failed, Site, Toolchain, Unavailable, as_argument


def _fill(words: tuple[str, ...], source: str, binary: str, threads: int = 1) -> list[str]:
    values = {"source": source, "binary": binary, "threads": str(threads)}
    return [re.sub(r"\{(source|binary|threads)\}", lambda match: values[match[1]], word) for word in words]


def by_hand(job: Job, recipe: Recipe) -> list[list[str]]:
    build, run = (
        _fill(words, as_argument(job.program.source), f"./{BINARY}") for words in (recipe.build, recipe.run)
    )
    commands = [[*build, *job.program.flags]] if build else []
    return commands if job.lane == lanes.CHECK else [*commands, [*run, *job.run.args]]


class Custom(Toolchain):
    def __init__(self, name: str, recipe: Recipe) -> None:
        self._recipe = recipe
        stamps = []
        for words in (recipe.build, recipe.run):
            if words and "{" not in words[0]:
                if (path := shutil.which(words[0])) is None:
                    if recipe.optional:
                        raise Unavailable(f"this machine has no `{words[0]}`")
                    raise Failed(
                        f"needs `{words[0]}`, which is not on PATH; install it, or set `optional: true`"
                    )
                stamps.append(f"{Path(path).resolve()} {Path(path).stat().st_mtime}")
        code, answer = ask(recipe.version) if recipe.version else (0, "")
        if code:
            raise Failed(
                f"cannot be built: the `version` command of toolchain `{name}` failed", answer.encode()
            )
        numbered = re.search(r"^.*\d\.\d.*$", answer, re.M)
        self.label = (numbered[0] if numbered else answer.partition("\n")[0])[:80] or name
        self.version = answer or "\n".join(stamps)

    def build(self, program: Program, site: Site) -> Build:
        if not self._recipe.build:
            if program.fails:
                raise Failed("has `fails`, but its toolchain has no `build` step that could reject it")
            return Build(site.folder)
        words = _fill(self._recipe.build, as_argument(program.source), site.binary)
        return Build(site.folder, site.compile(*words, *program.flags))

    def command(self, job: Job, build: Build, threads: int, home: Path) -> Command:
        source, binary = build.folder / "code" / job.program.source, build.folder / BINARY
        return Command((*_fill(self._recipe.run, str(source), str(binary), threads), *job.run.args))
