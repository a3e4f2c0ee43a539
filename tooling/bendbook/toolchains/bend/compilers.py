"""Finding a Bend compiler: upstream's, or else bendlet."""

import importlib.metadata
import importlib.util
import os
import re
import shutil
import sys
from pathlib import Path

from bendbook.toolchains.base import Failed
from bendbook.toolchains.bend.common import BendCompiler
from bendbook.toolchains.bend.embedded import Bendlet
from bendbook.toolchains.bend.upstream import Upstream
from bendbook.toolchains.commands import ask


def version_of(path: str) -> str:
    """What a `bend` says it is. `version` came in 2.0.17, which also took `--version` away."""
    for question in ("version", "--version"):
        code, answer = ask([path, question])
        if code == 0 and (
            match := re.search(r"^bend(?:let|-lang)? \d+\.\d+\.\d+(?:\+[\w.-]+)?$", answer, re.M)
        ):
            return match[0]
    return "a program that gives no Bend version"


def installed_bends() -> list[str]:
    """Each `bend` on PATH, since Bend 1 can shadow Bend 2, and then the installer's, which is not on PATH."""
    installer = Path(os.environ.get("BEND_HOME") or Path("~/.bend").expanduser(), "bin")
    found = (shutil.which("bend", path=folder) for folder in (*os.get_exec_path(), str(installer)))
    return list(dict.fromkeys(str(Path(path).absolute()) for path in found if path))


def find_bend(choice: str) -> BendCompiler:
    paths = installed_bends() if choice in ("auto", "upstream") else []
    if choice not in ("auto", "upstream", "bendlet") and (given := shutil.which(Path(choice).expanduser())):
        paths = [str(given)]
    others = []
    for path in paths:
        version = version_of(path)
        if version.startswith("bend 2."):
            return Upstream(path, version)
        if version.startswith("bendlet "):
            return Bendlet([path], version)
        others.append(f"`{path}` is {'Bend 1, ' if version.startswith('bend-lang') else ''}{version}")
    if choice in ("auto", "bendlet"):
        return Bendlet(
            [sys.executable, "-P", "-m", "bendlet"], f"bendlet {importlib.metadata.version('bendbook')}"
        )
    found = "; ".join(others) or "none was found"
    raise Failed(f"needs Bend 2 (`bend: {choice}`), but {found}; install it, or set `bend: auto`")
