"""`bendbook pack`: a folder in which one command records the book, on a machine with no network."""

import importlib.metadata
import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from click import echo
from msgspec import Struct

from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Project
from bendbook.render.wheel import own_wheel, wheel_name

RUNNER = Path(__file__).with_name("pack_runner.py")
OLDEST_GLIBC, NEWEST_GLIBC = 17, 28  # of the wheels to take, as minor versions


class Target(Struct, frozen=True):
    python: str
    processor: str

    def pip_options(self) -> list[str]:
        systems = ["manylinux2014", *(f"manylinux_2_{n}" for n in range(OLDEST_GLIBC, NEWEST_GLIBC + 1))]
        version = f"{self.python}.99"  # pip would take 3.12 for 3.12.0, which some packages refuse
        return [f"--python-version={version}", *(f"--platform={s}_{self.processor}" for s in systems)]


def pack(project: Project, folder: Path, target: Target, extras: Iterable[str], tests: list[str]) -> None:
    settings, packages = project.settings, [*project.packages(), *extras]
    folder = folder.resolve()
    if folder.exists() and any(folder.iterdir()):
        raise BookError("is not empty, and may hold a recording; name a new folder", Place(str(folder)))
    root = settings.root.resolve()
    needed = [path.resolve() for path in (project.docs_dir, settings.code_dir)]
    for path in needed:
        if not path.is_relative_to(root):
            raise BookError(
                f"lies outside the folder of {settings.config_name}, so it cannot be packed", Place(str(path))
            )
    with tempfile.TemporaryDirectory() as scratch:
        staged = Path(scratch, "pack")
        shutil.copytree(root, staged / "book", ignore=lambda at, names: _left_out(Path(at), names, needed))
        _download([*packages, "pytest"] if tests else [*packages], target, staged / "wheels", Path(scratch))
        next(staged.glob("wheels/vl_convert*")).unlink()  # it draws charts, and is larger than all the rest
        shutil.copy(RUNNER, staged / "record.py")
        plan = {"python": target.python, "config": settings.config_name, "tests": tests}
        (staged / "pack.json").write_text(json.dumps(plan))
        shutil.copytree(staged, folder, dirs_exist_ok=True)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    echo(f"{folder} holds {size / 2**20:.0f} MiB. On the other machine: python{target.python} record.py NAME")


def _left_out(folder: Path, names: list[str], needed: list[Path]) -> list[str]:
    """Hidden files may be secrets. Built sites, environments and earlier packs are only weight."""

    def is_weight(path: Path) -> bool:
        return path.name.startswith(".") or any(
            (path / sign).exists() for sign in ("pyvenv.cfg", "pack.json", "sitemap.xml.gz")
        )

    def is_needed(path: Path) -> bool:
        return any(each.is_relative_to(path) or path.is_relative_to(each) for each in needed)

    never = {"__pycache__", "node_modules", ".git"}
    return [n for n in names if n in never or (is_weight(folder / n) and not is_needed(folder / n))]


def _download(packages: list[str], target: Target, wheels: Path, scratch: Path) -> None:
    """Whatever is installed here goes there at the same version."""
    installed = {each.name: each.version for each in importlib.metadata.distributions()}
    pins = scratch / "constraints.txt"
    pins.write_text("".join(f"{name}=={version}\n" for name, version in installed.items() if name != "pip"))
    (scratch / wheel_name()).write_bytes(own_wheel())
    wanted = [str(scratch / wheel_name()), "pip", *packages]
    options = ["--only-binary=:all:", *target.pip_options(), f"--constraint={pins}", f"--dest={wheels}"]
    done = subprocess.run(
        [sys.executable, "-m", "pip", "download", *options, "--", *wanted], capture_output=True, text=True
    )
    if done.returncode:
        conflict = done.stdout.partition("The conflict is caused by:")[2].partition("\n\n")[0]
        said = "\n".join(line for line in done.stderr.splitlines() if not line.startswith("WARNING"))
        raise BookError(
            f"pip could not fetch wheels for that machine:\n{said}{conflict}", Place("bendbook pack")
        )
