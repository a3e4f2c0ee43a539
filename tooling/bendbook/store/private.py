"""Which files stay on this machine unless the author names them: hidden ones, and those that Git ignores."""

import os
import subprocess
from collections.abc import Collection
from functools import cache
from pathlib import Path


def private_among(paths: Collection[Path], folder: Path, root: Path) -> dict[Path, str]:
    """Each such path, and why. It is hidden if a name below `folder` is. A link counts as its target too."""
    real = {path: path.resolve() for path in paths}
    named = {path: path.parent.resolve() / path.name for path in paths}
    ignored = (
        _ignored({*real.values(), *named.values()}, folder.resolve(), root.resolve()) if paths else set()
    )
    found = {}
    for path in paths:
        if _is_hidden(path, folder) or _is_hidden(real[path], folder.resolve()):
            found[path] = "is hidden"
        elif real[path] in ignored or named[path] in ignored:
            found[path] = "is ignored by Git"
    return found


def _is_hidden(path: Path, folder: Path) -> bool:
    return any(part.startswith(".") and part != ".." for part in Path(os.path.relpath(path, folder)).parts)


def _ignored(paths: set[Path], folder: Path, root: Path) -> set[Path]:
    """Git's own answer where the book is part of a repository; else that of the `.gitignore` files."""
    asked = b"\0".join(map(os.fsencode, [root, *paths]))
    try:
        command = ["git", "-c", "core.fsmonitor=false", "check-ignore", "--stdin", "-z"]
        answer = subprocess.run(command, cwd=folder, input=asked, capture_output=True)
        found = {Path(os.fsdecode(name)) for name in answer.stdout.split(b"\0") if name}
        if answer.returncode in (0, 1) and root not in found:
            return found
    except OSError:
        pass
    return _by_files(paths, Path(os.path.commonpath([folder, root])))


def _by_files(paths: set[Path], top: Path) -> set[Path]:
    from pathspec import GitIgnoreSpec

    @cache
    def rules(folder: Path) -> GitIgnoreSpec:
        file = folder / ".gitignore"
        text = file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
        return GitIgnoreSpec.from_lines(text.splitlines())

    def is_ignored(path: Path) -> bool:
        for folder in (folder for folder in path.parents if folder.is_relative_to(top)):
            if (verdict := rules(folder).check_file(path.relative_to(folder)).include) is not None:
                return verdict
        return False

    return set(filter(is_ignored, paths))
