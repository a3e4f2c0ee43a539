"""Building Rust with rustc, or with Cargo where the program lies in a package."""

import json
import os
import posixpath
import re
import shutil
from pathlib import Path

from msgspec.structs import replace

from bendbook.model.jobs import Job
from bendbook.toolchains.api import (
    Build,
    Command,
    Compiler,
    Failed,
    Program,
    Rejected,
    Site,
    as_argument,
    ask,
)
from bendbook.toolchains.base import Evidence
from bendbook.toolchains.commands import Finished
from bendbook.toolchains.rust import cargo


def arguments(program: Program, output: str) -> list[str]:
    defaults = {"--edition": "2021", "--crate-name": "program"}
    if not program.runnable:
        defaults |= {"--crate-type": "lib", "--emit": "metadata"}
    given = {flag.partition("=")[0] for flag in program.flags}
    options = [f"{option}={value}" for option, value in defaults.items() if option not in given]
    return [
        *options,
        "--test" if program.tests else "-Copt-level=3",
        as_argument(program.source),
        *program.flags,
        "-o",
        output,
    ]


class Rustc(Compiler):
    """Under rustup, which compiler answers depends on the folder, so each build asks for its own."""

    def __init__(self, command: str) -> None:
        self._command, self._env = command, {} if command == "rustc" else {"RUSTC": command}
        code, self.version = ask([command, "--version", "--verbose"], cwd=Path("/"))
        if code and not shutil.which(command):
            raise Failed(f"needs Rust, and `{command}` does not run; install it", self.version.encode())
        self.label = _label(self.version)

    def build(self, program: Program, site: Site) -> Build:
        folder = cargo.folder_of(program)
        answer = site.execute(
            Command((self._command, "--version", "--verbose"), folder=folder or "", aside=True)
        )
        if answer.code:
            raise Failed(f"needs Rust, and `{self._command}` does not run; install it", answer.stderr)
        version = answer.stdout.decode(errors="replace")
        try:
            if folder is None:
                build = Build(site.folder, site.compile(self._command, *arguments(program, site.binary)))
            else:
                build = self._with_cargo(program, site, folder, version.partition("host: ")[2].split()[0])
        except Rejected as error:
            raise Rejected(error.diagnostic, _label(version)) from error
        profile = "" if folder is None else f" ({cargo.profile_of(program)} profile)"
        env = (
            build.env | {"RUST_TEST_THREADS": "1"} if program.tests else build.env
        )  # so that they keep their order
        return replace(build, label=_label(version) + profile, env=env)

    def examine(self, job: Job, finished: Finished, home: Path) -> Evidence:
        if job.program.tests and finished.stdout.lstrip().startswith(b"running 0 tests"):
            raise Failed(
                f"has no tests to run; make `source` the file that holds them, "
                f"which `{job.program.source}` does not"
            )
        return Evidence(finished.stderr)

    def emit(self, program: Program, site: Site, product: str) -> bytes:
        if product != "asm":
            return super().emit(program, site, product)
        output = site.folder / "emitted.s"
        options = [f"--emit=asm={output}", "-Ccodegen-units=1"]  # or there would be many files
        if (folder := cargo.folder_of(program)) is None:
            site.compile(self._command, *arguments(program, str(site.folder / "emitted")), *options)
            return output.read_bytes()
        args = ["cargo", "rustc", f"--target-dir={site.folder}/target", *cargo.options(program)]
        args += ["--", *options] if program.target else ["--lib", "--", *options]
        if (finished := site.execute(Command(tuple(args), self._env, folder=folder))).code:
            raise Failed("could not have its assembly made by Cargo", finished.stderr)
        return output.read_bytes()

    def _with_cargo(self, program: Program, site: Site, folder: str, host: str) -> Build:
        """Cargo runs the program by way of a script that keeps the binary, and the variables it gets."""
        target, env = site.folder / "target", self._env
        is_run = program.runnable and program.target and (program.tests or program.target[0] != "lib")
        keeper = json.dumps(["sh", "-c", 'cp "$1" "$0" && env -0', site.binary], ensure_ascii=False)
        start = (
            ("test" if program.tests else "run", f"--config=target.{host}.runner={keeper}")
            if is_run
            else ("build",)
        )
        args = ("cargo", *start, f"--target-dir={target}", *cargo.options(program))
        finished = site.execute(Command(args, env, folder=folder))
        if finished.code and b"error: could not compile" in finished.stderr:
            raise Rejected(finished.stderr)
        if finished.code:
            raise Failed("could not be built by Cargo", finished.stderr)
        if not is_run and (program.runnable or not _was_compiled(program.source, folder, target)):
            manifest = posixpath.normpath(f"{folder}/{cargo.MANIFEST}")
            raise Failed(f"is no part of the package `{manifest}`; declare it there, or move it out")
        usual = site.execute(Command(("sh", "-c", "env -0"), env, folder=folder, aside=True)).stdout.split(
            b"\0"
        )
        added = (
            os.fsdecode(pair).partition("=") for pair in finished.stdout.split(b"\0") if pair not in usual
        )
        return Build(site.folder, finished.stderr, env={name: value for name, _, value in added if name})


def _label(version: str) -> str:
    number = re.search(r"^rustc \S+", version, re.M)
    return number[0] if number else "rustc"


def _was_compiled(source: str, folder: str, target: Path) -> bool:
    """Cargo passes over a file that no `mod` names. rustc lists those that it read."""
    own = source.removeprefix(f"{folder}/").replace(" ", "\\ ")
    listed = re.compile(rf"(?:^|/){re.escape(own)}:$", re.M)
    return any(listed.search(rules.read_text(errors="replace")) for rules in target.rglob("*.d"))
