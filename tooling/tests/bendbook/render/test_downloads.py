"""An example, taken out of the book, on a reader's machine."""

import os
import subprocess
import sysconfig
import zipfile

import pytest
from book_kit import REPOSITORY, c_program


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
