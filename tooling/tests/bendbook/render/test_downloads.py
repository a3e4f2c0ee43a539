"""An example, taken out of the book, on a reader's machine."""

import os
import subprocess
import sysconfig
import zipfile
from pathlib import Path

import pytest
from book_kit import POW2, REPOSITORY, c_program

from bendbook.model.checksums import value_of
from bendbook.model.examples import Table
from bendbook.render.instructions import Instructions


def download(book, target):
    (link,) = [a for a in book.published().select("a") if "download" in a.attrs]
    zipfile.ZipFile(book.root / "site" / link["href"]).extractall(target)
    (folder,) = target.iterdir()
    return folder


def run_script(folder, status=0):
    env = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    done = subprocess.run(["sh", folder / "run.sh"], capture_output=True, text=True, env=env)
    assert done.returncode == status, done.stderr
    return done.stdout


def test_mandelbrot_builds_elsewhere_with_its_own_commands(book, tmp_path):
    book.write("code/mandelbrot/main.bend", (REPOSITORY / "code/mandelbrot/main.bend").read_text())
    book.manifest("""
        [mandelbrot]
        source = "mandelbrot/main.bend"
        replace = { "render!(18n, 51n)" = "render!(2n, 7n)" }
        expect = "887240761"
        lanes = ["cpu"]
    """)
    book.chapter('{{ quote("mandelbrot/main.bend", symbol="escape") }}')
    folder = download(book, tmp_path / "elsewhere")
    assert run_script(folder) == "887240761\n"
    assert "Expected checksum: 887240761" in (folder / "README.txt").read_text()
    assert "mandelbrot on cpu: verified: 887240761" in book.run("verify", folder).ok().said
    source = folder / "mandelbrot/main.bend"
    source.write_text(source.read_text().replace("(2n, 7n)", "(3n, 7n)"))
    book.run("verify", folder).fails("expected 887240761")
    run_script(folder, status=1)


@pytest.mark.parametrize(
    ("body", "keys", "wrong"),
    [
        ('puts("a 1");', 'expect = "a 1"', ("a 1", "a 2")),
        ('puts("a  "); return 3;', 'expect = "a"\nexit = 3', ("return 3", "return 0")),
        ('puts("n=1 pid=7");', "checksum = 'n=(\\d)'\nexpect = 1", ("n=1", "n=2")),
        ('puts("1.0001");', 'tolerance = 0.01\nexpect = "1.0"', ("1.0001", "1.5")),
        ("return missing;", 'fails = "missing"', ("missing", "0")),
    ],
)
def test_the_script_fails_on_a_wrong_result_and_only_then(book, tmp_path, body, keys, wrong):
    book.write("code/a.c", c_program(body))
    book.manifest(f'[a]\nsource = "a.c"\n{keys}')
    book.chapter('{{ quote("a") }}')
    folder = download(book, tmp_path / "elsewhere")
    run_script(folder)
    (folder / "a.c").write_text(c_program(body.replace(*wrong)))
    run_script(folder, status=1)


def test_imports_inputs_stdin_and_sweeps_come_along_and_text_stays_text(book, tmp_path):
    body = 'printf("%s %d %c %c", argv[1], N, getchar(), fgetc(fopen("data.txt", "r")));'
    book.write("code/my app/a.c", c_program(body, '#include "../n.h"'))
    book.write("code/n.h", "#define N 5\n")
    book.write("code/data.txt", "d")
    book.manifest("""
        ["it's"]
        source = "my app/a.c"
        sweep = { n = [1, 2] }
        args = ["$(echo {n});"]
        stdin = "'"
        inputs = ["data.txt"]
    """)
    book.chapter('{{ quote("my app/a.c") }}')
    folder = download(book, tmp_path / "elsewhere")
    assert run_script(folder / "n=2") == "$(echo 2); 5 ' d"
    said = book.run("verify", folder).ok().said
    assert "it's[n=1] on cpu: verified" in said and "it's[n=2] on cpu: verified" in said


def test_a_folder_that_is_no_download_is_an_error(book, tmp_path):
    (tmp_path / "empty").mkdir()
    book.run("verify", tmp_path / "empty").fails("holds no examples.toml")


@pytest.mark.parametrize(("book_used", "reader_has"), [("bendlet", "bend"), ("bend", "bendlet")])
def test_the_script_uses_the_compiler_of_bend_that_the_reader_has(book, tmp_path, book_used, reader_has):
    """bendlet under upstream's name is a fake of upstream."""
    book.write("code/p.bend", POW2)
    book.chapter('{{ quote("p.bend") }}')
    folder = download(book, tmp_path / "reader")
    table = Table("p.bend")
    commands = [f"{book_used} p.bend -o program", "./program"]
    instructions = Instructions(
        "p", table, value_of(b"1024"), commands, [], (), False, False, "bend", (book_used,)
    )
    if book_used == "bend":
        (folder / "run.sh").write_text(instructions.script())
    (tmp_path / "bin").mkdir()
    env = {"PATH": f"{tmp_path}/bin:{os.defpath}", "HOME": str(tmp_path)}

    def run():
        return subprocess.run(["sh", folder / "run.sh"], capture_output=True, text=True, env=env)

    assert "This needs bend or bendlet" in run().stderr
    (tmp_path / "bin" / reader_has).symlink_to(Path(sysconfig.get_path("scripts"), "bendlet"))
    assert (run().returncode, run().stdout) == (0, "1024\n")


def test_a_readme_names_all_that_its_example_needs_also_at_the_top_of_a_sweep(book, tmp_path):
    book.write("code/k.cu", "int main() {}\n")
    book.manifest('[k]\nsource = "k.cu"\nsweep = { n = [1, 2] }\nargs = ["{n}"]')
    book.configure(skip_lanes=["gpu"])
    book.chapter('{{ quote("k.cu") }}')
    readmes = list(download(book, tmp_path / "reader").rglob("README.txt"))
    assert len(readmes) == 3 and all("`nvcc`" in each.read_text() for each in readmes)
