"""A page agrees with `cargo run --release`."""

import subprocess
import zipfile

import pytest

pytestmark = pytest.mark.needs("cargo")

PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
MAIN = 'fn main() { println!("{} {:?}", cfg!(debug_assertions), std::env::var("WORD").ok()); }\n'
CONFIG = '[build]\nrustflags = ["-Cdebug-assertions=on"]\n[env]\nWORD = "set"\n'
WORKSPACE = (
    '[workspace]\nmembers = ["{0}p", "{0}q"]\nresolver = "2"\n[profile.release]\ndebug-assertions = true\n'
)


@pytest.fixture
def book(book):
    book.configure(languages=["rust"])
    for name in "pq":
        book.write(f"code/{name}/Cargo.toml", PACKAGE.format(name))
    book.write("code/p/src/main.rs", MAIN)
    book.write("code/q/src/main.rs", "// a solution\nfn main() {}\n")
    book.chapter('{{ output("p/src/main.rs") }}')
    return book


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("code/Cargo.toml", WORKSPACE.format("")),
        ("code/p/.cargo/config.toml", CONFIG),
        ("code/.cargo/config.toml", CONFIG),
        (".cargo/config.toml", CONFIG),
    ],
    ids=["workspace", "package's config", "code's config", "book's config"],
)
def test_its_settings_count(book, name, text):
    book.write(name, text)
    shown = book.published().one("pre").text
    ran = subprocess.run(["cargo", "run", "-q", "--release"], cwd=book.root / "code/p", capture_output=True)
    assert shown == ran.stdout.decode().strip() and shown.startswith("true")
    assert (book.root / "site/bendbook/download").exists() == (".cargo" not in name)


def test_a_download_has_the_workspace_and_no_other_members_code(book, tmp_path):
    book.write("code/Cargo.toml", WORKSPACE.format(""))
    book.published()
    (archive,) = book.root.glob("site/bendbook/download/*")
    zipfile.ZipFile(archive).extractall(tmp_path / "reader")
    (folder,) = (tmp_path / "reader").iterdir()
    assert (folder / "q/src/main.rs").read_text() == ""
    subprocess.run(["sh", folder / "run.sh"], check=True)


def test_a_workspace_outside_the_code_and_a_broken_manifest_are_refused(book):
    book.write("Cargo.toml", WORKSPACE.format("code/"))
    book.run("check").fails("index.md:3:", "its Cargo workspace, `.`, lies outside")
    book.write("code/p/Cargo.toml", "[package")
    book.run("check").fails("code/p/Cargo.toml:1: Cargo cannot read this package", "unclosed table")


@pytest.mark.needs("rustup")
@pytest.mark.parametrize("folder", [".", "code/p"])
def test_the_pinned_toolchain_builds_it_and_is_named(book, tmp_path, folder):
    """The fake toolchain is the real one under another version, with a flag of its own."""
    (tools := tmp_path / "fake/bin").mkdir(parents=True)
    (tmp_path / "fake/lib").mkdir()
    rustc, cargo = (subprocess.getoutput(f"rustup which {tool}") for tool in ("rustc", "cargo"))
    (tools / "cargo").symlink_to(cargo)
    version = f'[ "$1" = --version ] && {rustc} "$@" | sed "1s/.*/rustc 9.9.9-fake/" && exit'
    (tools / "rustc").write_text(f'#!/bin/sh\n{version}\nexec {rustc} "$@" -Cdebug-assertions=on\n')
    (tools / "rustc").chmod(0o755)
    book.write(f"{folder}/rust-toolchain.toml", f'[toolchain]\npath = "{tools.parent}"\n')
    page = book.published()
    assert page.one("pre").text == "true None" and "rustc 9.9.9-fake" in page.one(".bb-badge").text


@pytest.mark.parametrize("source", ["p/src/bin/exercise.rs", "p/src/lib.rs"])
def test_a_download_holds_none_of_the_packages_other_programs(book, source):
    book.write("code/p/src/lib.rs", "pub fn one() {}\n")
    book.write("code/p/src/bin/exercise.rs", "fn main() { p::one(); }\n")
    book.write("code/p/src/bin/answer.rs", "// a solution\nfn main() {}\n")
    book.chapter(f'{{{{ quote("{source}") }}}}')
    book.published()
    archive = zipfile.ZipFile(next(book.root.glob("site/bendbook/download/*")))
    assert not any(b"a solution" in archive.read(name) for name in archive.namelist())
