"""`bendbook pack`: a folder in which one command records the book, on a machine with no network."""

import importlib.metadata
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from click import echo
from msgspec import Struct
from packaging.specifiers import SpecifierSet

from bendbook.model.book import Timing
from bendbook.model.lanes import Lane
from bendbook.model.problems import BookError, Place
from bendbook.model.settings import Project
from bendbook.pipeline import planned
from bendbook.render.wheel import own_wheel, wheel_name
from bendbook.store.private import private_among

RUNNER = Path(__file__).with_name("pack_runner.py")
OLDEST_GLIBC, NEWEST_GLIBC = 17, 28  # of the wheels to take, as minor versions


class Target(Struct, frozen=True):
    python: str
    processor: str

    @property
    def series(self) -> str:
        return ".".join(self.python.split(".")[:2])

    @property
    def release(self) -> str:
        """pip would take 3.12 for 3.12.0, which some packages refuse."""
        return f"{self.python}.99" if self.python == self.series else self.python

    def pip_options(self) -> list[str]:
        systems = ["manylinux2014", *(f"manylinux_2_{n}" for n in range(OLDEST_GLIBC, NEWEST_GLIBC + 1))]
        return [f"--python-version={self.release}", *(f"--platform={s}_{self.processor}" for s in systems)]


def pack(
    project: Project,
    folder: Path,
    target: Target,
    extras: Iterable[str],
    tests: list[str],
    first_lanes: Iterable[Lane],
) -> None:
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
        for path in _to_pack(project, root, needed):
            (copy := staged / "book" / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)
        _download([*packages, "pytest"] if tests else [*packages], target, staged / "wheels", Path(scratch))
        next(staged.glob("wheels/vl_convert*")).unlink()  # it draws charts, and is larger than all the rest
        shutil.copy(RUNNER, staged / "record.py")
        oldest = _oldest_python(staged / "wheels", target.series)
        plan = {
            "python": target.series,
            "oldest": oldest,
            "config": settings.config_name,
            "tests": tests,
            "lanes": list(map(str, first_lanes)),
        }
        (staged / "pack.json").write_text(json.dumps(plan))
        shutil.copytree(staged, folder, dirs_exist_ok=True)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    echo(f"{folder} holds {size / 2**20:.0f} MiB. On the other machine: python{target.series} record.py NAME")
    if oldest and target.python == target.series:
        advice = (
            f"if that machine has an older one, pack again with its whole version, "
            f"as in `--python {target.series}.2`"
        )
        echo(f"These packages need Python {target.series}.{oldest} or later; {advice}")


def _to_pack(project: Project, root: Path, needed: list[Path]) -> list[Path]:
    """The book's folder, less what is private or only weight. It says what an example will miss."""
    book = planned(project.settings, project.chapters, Timing.NOTHING).book
    code_dir = book.settings.code_dir.resolve()
    chosen = {code_dir / name for name in book.published.chosen} | {root / book.settings.config_name}
    wanted = {code_dir / name: e.name for e in book.examples.values() for name in e.files}
    found = {*_files(root, needed), *filter(Path.is_file, [*chosen, *wanted])}
    private = dict.fromkeys(
        (path for path in found if not path.resolve().is_relative_to(root)), "lies outside"
    )
    for folder in (*needed, root):  # a hidden `code_dir` does not make all that it holds hidden
        inside = {path for path in found if path.is_relative_to(folder) and path not in private}
        private |= private_among(inside - chosen, folder, root)
        found -= inside
        chosen |= inside - private.keys()
    for path in sorted(private.keys() & {*wanted, *(path.resolve() for path in project.chapters)}):
        user = (
            f", though `{wanted[path]}` needs it; to take it along, list it by name in `inputs`"
            if path in wanted
            else ""
        )
        echo(f"{path.relative_to(root)} {private[path]}, so it is left out{user}")
    return sorted(path for path in chosen if path.is_file())


def _files(root: Path, needed: list[Path]) -> Iterator[Path]:
    """Built sites, environments and earlier packs are only weight."""

    def is_left_out(folder: Path) -> bool:
        is_weight = any((folder / sign).exists() for sign in ("pyvenv.cfg", "pack.json", "sitemap.xml.gz"))
        is_needed = any(each.is_relative_to(folder) for each in needed)
        in_circle = folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve())
        is_outside = not folder.resolve().is_relative_to(root)
        is_unwanted = (
            is_weight or folder.name.startswith(".") or folder.name in ("__pycache__", "node_modules")
        )
        return in_circle or is_outside or (is_unwanted and not is_needed)

    for at, folders, files in os.walk(root, followlinks=True):
        folders[:] = [name for name in folders if not is_left_out(Path(at, name))]
        yield from filter(Path.is_file, (Path(at, name) for name in files))


def _download(packages: list[str], target: Target, wheels: Path, scratch: Path) -> None:
    """Whatever is installed here goes there at the same version, if that runs there."""
    installed = {
        each.name: each.version for each in importlib.metadata.distributions() if _suits(each, target.release)
    }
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


def _suits(package: importlib.metadata.Distribution, python: str) -> bool:
    return python in SpecifierSet(",".join(package.metadata.get_all("Requires-Python", [])))


def _oldest_python(wheels: Path, series: str) -> int:
    """The last part of the first release that all these packages accept."""
    packages = list(importlib.metadata.distributions(path=list(map(str, wheels.glob("*.whl")))))
    return next(patch for patch in range(100) if all(_suits(each, f"{series}.{patch}") for each in packages))
