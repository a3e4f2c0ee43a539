"""Each run is the one that a reader would get, whatever ran before it."""

import os

import pytest
from book_kit import c_program

SVG = '<svg xmlns="http://www.w3.org/2000/svg"/>'


@pytest.fixture
def book(book):
    book.configure(languages=["python"])
    return book


@pytest.mark.parametrize("folder", ["Path(__file__).parent", "Path()", "Path.home()", "Path(gettempdir())"])
def test_a_run_finds_nothing_of_the_one_before(book, folder):
    book.write("code/in/n.txt", "1")
    steps = (
        f"n, mark = Path(__file__).with_name('n.txt'), {folder} / 'mark'\nprint(n.read_text(), mark.exists())"
    )
    imports = "from pathlib import Path\nfrom tempfile import gettempdir"
    book.write("code/in/a.py", f"{imports}\n{steps}\nn.write_text('2')\nmark.touch()\n")
    book.manifest('[a]\nsource = "in/a.py"\ninputs = ["n.txt"]\nexpect = "1 False"\nruns = 2')
    book.chapter('{{ time("a") }}')
    book.run("check").ok()


def test_an_input_does_not_pass_for_an_output_unless_it_is_written(book):
    book.write("code/fig/plot.svg", SVG)
    book.write("code/a.py", "")
    book.manifest('[a]\nsource = "a.py"\ninputs = ["fig"]\noutputs = ["fig/plot.svg"]')
    book.run("accept").fails("did not write `fig/plot.svg`")
    book.write("code/a.py", f"open('fig/plot.svg', 'w').write({SVG!r})")
    book.run("accept").ok()


@pytest.mark.parametrize("exported", ['["sub"]', '[name for name in ["sub"]]'])
def test_a_star_import_brings_the_modules_that_it_loads(book, exported):
    book.write("code/a.py", "from pkg import *\nprint(sub.N)\n")
    book.write("code/pkg/__init__.py", f"__all__ = {exported}\n")
    book.write("code/pkg/sub.py", "N = 7\n")
    book.manifest('[a]\nsource = "a.py"\nexpect = 7')
    book.run("check").ok()


def test_inputs_are_limited_in_all_before_any_is_read(book):
    book.write("code/a.c", c_program(""))
    for number in range(5):
        os.truncate(book.write(f"code/d/{number}", ""), 60 * 2**20)
    book.manifest('[a]\nsource = "a.c"\ninputs = ["d"]')
    book.run("check").fails("examples.toml:3:", "300 MiB, and the limit is 256 MiB")


@pytest.mark.parametrize("pattern", ["d", "d/**", "d/**/f", "**/f"])
def test_inputs_do_not_go_round_links(book, pattern):
    book.write("code/a.py", "import os\nprint(os.listdir('d'))")
    book.write("code/d/f", "")
    for name in "ab":
        (book.root / "code/d" / name).symlink_to(".")
    book.manifest(f"""[a]\nsource = "a.py"\ninputs = ["{pattern}"]\nexpect = "['f']" """)
    book.run("check").ok()
