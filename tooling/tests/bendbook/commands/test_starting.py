"""A new user's path: install, `bendbook init`, `mkdocs build`."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from book_kit import REPOSITORY, article


def run(*args, **options):
    done = subprocess.run(list(map(str, args)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def from_a_wheel(source):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=source)
    return next(source.glob("dist/*.whl"))


def from_git(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "All"]):
        run("git", *command, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [from_a_wheel, pytest.param(from_git, marks=pytest.mark.needs("git"))])
def test_install_init_and_build_in_an_empty_folder(tmp_path, package):
    source, venv, folder = tmp_path / "source", tmp_path / "venv", tmp_path / "empty"
    shutil.copytree(REPOSITORY / "tooling", source / "tooling", ignore=shutil.ignore_patterns("tests"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, source)
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    python = venv / "bin/python"
    packages = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip())
    # The dependencies are borrowed, so that no network is needed. The checkout is not: a borrowed
    # folder's own .pth files are not read.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(python, "-m", "pip", "install", *offline, package(source), env=env)
    shutil.rmtree(source)
    folder.mkdir()
    assert str(venv) in run(python, "-c", "import bendlet; print(bendlet.__file__)", env=env, cwd=folder)
    run(venv / "bin/bendbook", "init", cwd=folder, env=env)
    run(python, "-m", "mkdocs", "build", "--strict", cwd=folder, env=env)
    assert (
        f"still gives {2**24 * (2**24 - 1) // 2 % 2**32}"
        in article((folder / "site/index.html").read_text()).words
    )


def test_a_changed_starter_names_the_line_whose_edit_mends_it(book):
    book.become_the_starter()
    book.edit("code/sum.bend", "24n", "23n")
    old, new = (str(2**n * (2**n - 1) // 2 % 2**32) for n in (24, 23))
    failed = book.run("check").fails(f"expected {old}, found {new}", "code/examples.toml:3")
    assert "bendbook accept" not in failed.said
    assert old in book.read("code/examples.toml").split("\n")[2]
    book.edit("code/examples.toml", old, new)
    book.run("check").ok()


def test_init_overwrites_nothing(book):
    before = book.read("mkdocs.yml")
    book.run("init").fails("mkdocs.yml: already exists")
    assert book.read("mkdocs.yml") == before and not (book.root / "code/sum.bend").exists()


def test_make_under_too_old_a_python_says_so_and_leaves_nothing(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(REPOSITORY / name, tmp_path)
    fake = tmp_path / "fake-old-python"
    fake.write_text('#!/bin/sh\n[ "$1" = -V ] && echo Python 3.9.6 || exit 1\n')
    fake.chmod(0o755)
    done = subprocess.run(["make", "book", f"PYTHON={fake}"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and "needs Python 3.11 or later" in done.stdout and "3.9.6" in done.stdout
    assert not (tmp_path / ".venv").exists()
