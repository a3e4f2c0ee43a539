"""An example, taken out of the book, on a reader's machine."""

import os
import subprocess
import sysconfig
import zipfile

from book_kit import REPOSITORY, c_program


def download(book, target):
    (link,) = [a for a in book.published().all("a") if "download" in a.attributes]
    zipfile.ZipFile(book.root / "site" / link.attributes["href"]).extractall(target)
    (folder,) = target.iterdir()
    return folder


def run_script(folder):
    env = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    return subprocess.run(
        ["sh", folder / "run.sh"], capture_output=True, text=True, env=env, check=True
    ).stdout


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
    assert book.run("verify", folder).ok().said.count("verified") == 2


def test_a_folder_that_is_no_download_is_an_error(book, tmp_path):
    (tmp_path / "empty").mkdir()
    book.run("verify", tmp_path / "empty").fails("holds no examples.toml")
