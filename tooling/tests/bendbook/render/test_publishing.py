"""The site and a pack hold what a page shows, and what a reader needs in order to run that."""

import io
import platform
import subprocess
import sys
import zipfile

import pytest
from book_kit import POW2, c_printing

MARK = "STAYS-AT-HOME"


def contents(folder):
    """Every name and every byte, also inside archives."""
    for path in (path for path in folder.rglob("*") if path.is_file()):
        yield str(path.relative_to(folder)), path.read_bytes()
        if path.suffix == ".zip" or path.name.startswith("bendbook-"):
            archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
            yield from ((f"{path.name}:{name}", archive.read(name)) for name in archive.namelist())


def holding(folder, *marks):
    return [
        name
        for name, data in contents(folder)
        if any(mark.encode() in name.encode() + data for mark in marks)
    ]


@pytest.fixture
def secretive(book, monkeypatch):
    monkeypatch.setenv("SETTING", f"{MARK} variable")
    book.configure({"plugins": ["search", {"bendbook": {"languages": ["python"], "env": ["SETTING"]}}]})
    book.write(".gitignore", "local_*\n/site/\n")
    for name in (".env", "chapters/.notes", "code/.token", "code/data/local_rows.csv", "code/local_keys.py"):
        book.write(name, f"# {MARK} private\n")
    (book.root / "code/link.txt").symlink_to(".token")
    book.write("code/data/rows.csv", "1\n")
    book.write("code/.named", "wanted\n")
    book.write("code/notes.txt", f"first\n{MARK} unshown\n")
    book.write("code/marks.csv", f"{MARK} unshown\n")
    book.write("code/solution.c", c_printing(f"{MARK} unshown"))
    book.write("code/exercise.c", f"// shown\n// {MARK} unshown\n" + c_printing(1))
    book.write("code/keys.py", "import local_keys\n")
    book.write("code/plain.py", "import os, sys\nprint(os.environ['SETTING'], sys.prefix, file=sys.stderr)\n")
    book.write(
        "code/warns.py",
        "import json, sys, yaml\nprint(__file__, yaml.__file__, sys.prefix, file=sys.stderr)\n",
    )
    book.manifest("""
        solution = { source = "solution.c", inputs = ["marks.csv"] }
        exercise = { source = "exercise.c", publish = false }
        keys = { source = "keys.py" }
        plain = { source = "plain.py", inputs = [".named"], runs = 1 }
        folder = { source = "plain.py", inputs = ["data"] }
        linked = { source = "plain.py", inputs = ["l*.txt"] }
        sibling = { source = "plain.py", inputs = ["marks.csv"] }
    """)
    book.chapter("""
        {{ quote("notes.txt", lines="1") }} {{ quote("exercise", lines="1") }} {{ quote("keys") }}
        {{ quote("plain") }} {{ timings("plain") }} {{ checks("folder", "linked") }} {{ output("warns.py") }}
    """)
    return book


@pytest.mark.parametrize("in_git", [pytest.param(True, marks=pytest.mark.needs("git")), False])
def test_nothing_that_must_stay_at_home_is_in_the_site(secretive, in_git):
    book = secretive
    if in_git:
        subprocess.run(["git", "init", "-q"], cwd=book.root, check=True)
    book.run("accept").ok()
    said = book.build("--strict").ok().said
    book.run("render", "out").ok()
    for folder in ("site", "out"):
        assert holding(book.root / folder, MARK, str(book.root), sys.prefix) == []
    assert sys.prefix not in book.read("bendbook.lock")
    assert "warns.py <site-packages>/yaml/__init__.py <python>" in book.page().words
    assert {path.name for path in book.root.glob("site/bendbook/download/*")} == {"plain.zip", "warns.py.zip"}
    assert "plain.zip:plain/.named" in holding(book.root / "site", "wanted")
    assert "index.md:3: `keys` has no download: it needs `local_keys.py`, which is ignored by Git" in said
    assert "`linked` has no download: it needs `link.txt`, which is hidden" in said
    for link in book.page().select("a[href^=bendbook]"):
        assert (book.root / "site" / link["href"].partition("#")[0]).exists()


@pytest.mark.skipif(sys.platform != "linux", reason="a pack is for Linux")
def test_nothing_private_is_in_a_pack(secretive, tmp_path):
    (secretive.root / "elsewhere").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere").write_text(f"{MARK} private")
    options = ["--python", ".".join(platform.python_version_tuple()[:2]), "--processor", platform.machine()]
    said = secretive.run("pack", tmp_path / "pack", *options).ok().said
    assert holding(tmp_path / "pack", f"{MARK} private") == []
    assert "code/local_keys.py is ignored by Git, so it is left out, though `keys` needs it" in said
    assert (tmp_path / "pack/book/code/.named").exists() and (tmp_path / "pack/book/code/solution.c").exists()


def test_the_index_publishes_every_example_that_does_not_refuse(book):
    for name in "ab":
        book.write(f"code/{name}.c", c_printing(1))
    book.manifest('a = { source = "a.c" }\nb = { source = "b.c", publish = false }')
    book.chapter("{{ examples() }}")
    links = [link["href"] for link in book.published().select("table a")]
    assert links == ["bendbook/source/a.c.html", "bendbook/download/a.zip"]
    assert not (book.root / "site/bendbook/tool").exists()
    book.write("code/c.bend", POW2)
    book.chapter('{{ quote("c.bend") }}')
    book.published()
    assert len(list(book.root.glob("site/bendbook/tool/*.whl"))) == 1


def test_what_is_withheld_leaves_by_no_other_example_and_in_no_badge(book):
    book.configure(languages=["python"])
    book.write("code/solution.py", f"first = 1\n# {MARK} old\n")
    book.write("code/demo.py", "import solution\n")
    book.manifest(f"""
        solution = {{ source = "solution.py", publish = false, replace = {{ "{MARK} old" = "{MARK} new" }} }}
        later = {{ source = "demo.py", args = ["2"], skip = "{MARK}" }}
        demo = {{ source = "demo.py" }}
    """)
    book.chapter('{{ quote("solution", lines="1") }} {{ output("demo") }}')
    book.run("accept").ok()
    assert "`demo` has no download: it needs `solution.py`, and `solution` has" in book.build().ok().said
    assert holding(book.root / "site", MARK) == []


def test_a_library_in_development_is_named_as_if_it_were_installed(book, tmp_path):
    book.configure(languages=["python"], env=["PYTHONPATH"])
    (tmp_path / "src/shop").mkdir(parents=True)
    (tmp_path / "src/shop/__init__.py").write_text("raise ValueError\n")
    book.write("code/a.py", "import shop\n")
    book.manifest('a = { source = "a.py", exit = 1 }')
    book.chapter('{{ output("a") }}')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path / "src"), prepend=":")
        assert 'File "<site-packages>/shop/__init__.py", line 1' in book.published().words
    assert holding(book.root / "site", str(tmp_path)) == []


@pytest.mark.parametrize(
    ("program", "inputs"),
    [
        ("import os\nprint(os.getcwd() + '/x')", []),
        (
            "n = open('README.txt').read()\nopen('README.txt', 'w').write(n + n)\nprint(n)",
            ["README.txt", "run.sh"],
        ),
    ],
    ids=["prints a path", "changes an input"],
)
def test_a_downloads_script_passes_every_time(book, tmp_path, program, inputs):
    book.configure(languages=["python"])
    book.write("code/a.py", program + "\n")
    for name in inputs:
        book.write(f"code/{name}", "exit 3")
    book.manifest(f'a = {{ source = "a.py", inputs = {inputs} }}')
    book.chapter('{{ output("a") }}')
    book.published()
    zipfile.ZipFile(book.root / "site/bendbook/download/a.zip").extractall(tmp_path)
    for _ in range(2):
        subprocess.run(["sh", tmp_path / "a" / ("bendbook-run.sh" if inputs else "run.sh")], check=True)
    book.run("verify", tmp_path / "a").ok()
