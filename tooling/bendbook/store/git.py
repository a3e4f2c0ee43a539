"""Asking Git for earlier states of a book."""

import io
import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from bendbook.store.files import decode, has_conflict


def git(folder: Path, *args: str) -> bytes | None:
    """None where it fails, or is not there."""
    try:
        done = subprocess.run(["git", *args], cwd=folder, capture_output=True)
    except OSError:
        return None
    return None if done.returncode else done.stdout


def top_of(folder: Path) -> Path | None:
    found = git(folder, "rev-parse", "--show-toplevel")
    return Path(os.fsdecode(found.rstrip(b"\n"))) if found else None


def export(top: Path, commit: str, paths: Iterable[Path], target: Path) -> None:
    """The plain files and links that a commit has at these paths of the repository."""
    names = [str(path.relative_to(top)) for path in paths if path.is_relative_to(top)]
    listing = git(top, "--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", *names) or b""
    entries = [
        (*about.split(), name)
        for line in listing.split(b"\0")
        if line
        for about, name in [line.split(b"\t", 1)]
    ]
    blobs = [(mode, key, os.fsdecode(name)) for mode, kind, key, name in entries if kind == b"blob"]
    asked = b"".join(key + b"\n" for _, key, _ in blobs)
    answers = io.BytesIO(
        subprocess.run(["git", "cat-file", "--batch"], cwd=top, input=asked, capture_output=True).stdout
    )
    for mode, _, name in blobs:
        data, path = answers.read(int(answers.readline().split()[2]) + 1)[:-1], target / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.parent.resolve().is_relative_to(target.resolve()) or path.is_symlink():
            continue
        if mode == b"120000":
            path.symlink_to(os.fsdecode(data))
        else:
            path.write_bytes(data)


def sides_of(path: Path, text: str) -> tuple[str, str, str] | None:
    """The base, ours and theirs, while a merge is under way and nobody has edited what it left of a file."""

    def version(name: str) -> str:
        return decode(git(path.parent, "show", f"{name}:./{path.name}") or b"", path.name)

    ancestor = (git(path.parent, "merge-base", "HEAD", "MERGE_HEAD") or b"none").decode().strip()
    # Git may have merged this file by itself, and left the chapters to their author.
    is_untouched = git(path.parent, "ls-files", "--unmerged") and text == version(":0")
    merge = [(":1", ":2", ":3"), (ancestor, "HEAD", "MERGE_HEAD")]
    for names in [*merge, ("REBASE_HEAD^", "HEAD", "REBASE_HEAD")]:
        base, ours, theirs = map(version, names)
        is_one_side = names in merge and text in (ours, theirs)
        is_open = (is_untouched or is_one_side) and len({base, ours, theirs}) == 3
        if ours and theirs and (has_conflict(text) or is_open):
            return base, ours, theirs
    return ("", _CONFLICT.sub(r"\1", text), _CONFLICT.sub(r"\2", text)) if has_conflict(text) else None


_CONFLICT = re.compile(r"^<{7}.*\n((?:.*\n)*?)(?:\|{7}.*\n(?:.*\n)*?)?={7}\n((?:.*\n)*?)>{7}.*\n?", re.M)
