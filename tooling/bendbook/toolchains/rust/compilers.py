"""Building Rust with rustc, or with Cargo where the program lies in a package."""

import json
import os
import re
import shutil
from pathlib import Path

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
from bendbook.toolchains.rust import cargo


def arguments(program: Program, output: str) -> list[str]:
    defaults = {"--edition": "2021", "--crate-name": "program"}
    if not program.runnable:
        defaults |= {"--crate-type": "lib", "--emit": "metadata"}
    given = {flag.partition("=")[0] for flag in program.flags}
    options = [f"{option}={value}" for option, value in defaults.items() if option not in given]
    return [*options, "-Copt-level=3", as_argument(program.source), *program.flags, "-o", output]


class Rustc(Compiler):
    def __init__(self, command: str) -> None:
        self._command = command
        code, self.version = ask([command, "--version", "--verbose"])
        if code:
            raise Failed(f"needs Rust, and `{command}` does not run; install it", self.version.encode())
        number = re.search(r"^rustc \S+", self.version, re.M)
        self.label = number[0] if number else "rustc"

    def tools(self, program: Program) -> list[list[str]]:
        return [[self._command, *program.flags]]

    def build(self, program: Program, site: Site) -> Build:
        if (manifest := cargo.manifest_of(program)) is None:
            return Build(site.folder, site.compile(self._command, *arguments(program, site.binary)))
        target = site.folder / "target"
        args = ("cargo", "build", "--message-format=json-render-diagnostics", f"--target-dir={target}")
        finished = site.execute(
            Command((*args, *cargo.selection(program, manifest)), {"RUSTC": self._command})
        )
        if finished.code and b"error: could not compile" in finished.stderr:
            raise Rejected(finished.stderr)
        if finished.code:
            raise Failed("could not be built by Cargo", finished.stderr)
        source = site.folder / "code" / program.source
        executable = _executables(finished.stdout).get(source)
        if program.runnable and executable:
            shutil.copy(executable, site.binary)
        elif program.runnable or not _was_compiled(program.source, manifest, target):
            raise Failed(f"is no part of the package `{manifest}`; declare it there, or move it out")
        return Build(site.folder, finished.stderr)


def _executables(messages: bytes) -> dict[Path, str]:
    """By the root file of each."""
    artifacts = (json.loads(line) for line in messages.split(b"\n") if line.startswith(b'{"reason"'))
    return {
        Path(os.path.normpath(each["target"]["src_path"])): each["executable"]
        for each in artifacts
        if each.get("executable")
    }


def _was_compiled(source: str, manifest: str, target: Path) -> bool:
    """Cargo passes over a file that no `mod` names. rustc lists those that it read."""
    own = source.removeprefix(manifest.removesuffix(cargo.MANIFEST)).replace(" ", "\\ ")
    listed = re.compile(rf"(?:^|/){re.escape(own)}:$", re.M)
    return any(listed.search(rules.read_text(errors="replace")) for rules in target.rglob("*.d"))
