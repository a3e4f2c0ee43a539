"""The manifest's keys for statuses, files, inheritance and compilers, and what `output` shows."""

import json
import zipfile

import pytest
from book_kit import c_printing, c_program

from bendbook.text.terminal import on_screen

LIB = "import Base\n\ndef rate() -> U32:\n  3\n"
APP = "import Base\nimport ./lib.bend as Lib\n\ndef main() -> U32:\n  Lib.rate()\n"


def test_every_run_must_end_with_the_declared_status(book):
    book.write("code/a.c", c_program('puts("refused"); return 5;'))
    book.manifest('[a]\nsource = "a.c"\nexit = 5')
    book.chapter('{{ output("a") }}')
    assert book.published().one("pre").text == "refused"
    book.edit("code/a.c", "return 5", "return 0")
    book.run("check").fails("index.md:3:", "exited with status 0, where 5 was expected")


def test_all_of_a_list_in_fails_must_be_said_of_a_replacement_in_an_import(book):
    book.write("code/lib.bend", LIB)
    book.write("code/app.bend", APP)
    book.manifest("""
        [app]
        source = "app.bend"
        expect = "3"
        [broken]
        extends = "app"
        replace = { "lib.bend" = { "  3" = "  3n" } }
        fails = ["expected : U32", "observed : Nat"]
    """)
    book.chapter('{{ output("broken") }}\n\n{{ quote("lib.bend") }}\n\n{{ checksum("app.bend") }}')
    page = book.published()
    assert "lib.bend:4" in page.one(".bb-output").text
    assert [badge.text.partition(" on")[0] for badge in page.one(".bb-quote").select(".bb-badge")] == [
        "used by app"
    ]
    book.edit("code/examples.toml", "observed : Nat", "def rate")
    book.run("check").fails("expected to be rejected with `def rate`")


@pytest.mark.parametrize("saved", [b"one\ntwo\n", b"\xef\xbb\xbfone\r\ntwo\r\n\r\n"])
def test_the_expected_output_can_be_a_file(book, saved):
    book.write("code/p/a.c", c_printing("one\ntwo"))
    book.write("code/p/a.output", saved)
    book.manifest('[a]\nsource = "p/a.c"\nexpect_file = "a.output"')
    book.run("check").ok()
    book.edit("code/p/a.c", "two", "2")
    book.run("accept").fails("mend the program, or code/p/a.output", "+2")


def test_inputs_take_folders_and_patterns(book):
    book.write("code/a.c", c_program('return system("find . -type f | sort");'))
    for name in ("data/x.txt", "data/deep/y.txt", "data/.hidden", "more/1.csv", "more/2.md", "one/z"):
        book.write(f"code/{name}", "text")
    book.manifest('[a]\nsource = "a.c"\ninputs = ["data", "more/*.csv", "one/z"]')
    book.chapter('{{ output("a") }}')
    found = ["./data/deep/y.txt", "./data/x.txt", "./more/1.csv", "./one/z", "./z"]
    assert book.published().one("pre").text.split() == found
    book.write("code/more/3.csv", "")
    book.run("check").fails("+./more/3.csv")


@pytest.mark.needs("clang")
def test_two_compilers_can_be_compared(book):
    own = {"build": ["gcc", "-O0", "{source}", "-o", "{binary}"], "run": ["{binary}"]}
    other = {"language": "c", "compiler": "no-such-cc", "optional": True}
    book.configure(
        toolchains={"slow": own, "absent": other, "again": {"language": "bend", "compiler": "bendlet"}}
    )
    book.write("code/a.c", c_program("puts(WORD);", '#include "a.h"'))
    book.write("code/a.h", '#define WORD "hi"\n')
    book.write("code/b.bend", LIB.replace("rate", "main"))
    book.manifest(
        '[a]\nsource = "a.c"\nexpect = "hi"\nruns = 2\n[b]\nsource = "b.bend"\ntoolchain = "again"\n'
        + "".join(f'[{name}]\nextends = "a"\ntoolchain = "{name}"\n' for name in ("clang", "slow", "absent"))
    )
    book.chapter('{{ speedup("clang", against="a", same=true) }} {{ examples() }}')
    book.published()
    rows = {name: row for (name, _), row in book.results().items()}
    assert {name: row.get("toolchain", "").split(" ")[0] for name, row in rows.items()} == {
        "a": "gcc", "b": "bendlet", "clang": "clang", "slow": "slow", "absent": "",
    }  # fmt: skip
    assert rows["absent"]["reason"] == "this machine has no `no-such-cc`"
    for name in ("clang", "slow"):
        zipfile.ZipFile(book.root / f"site/bendbook/download/{name}.zip").extractall(book.root / "got")
        assert f"with {name}" in book.run("verify", f"got/{name}").ok().said


@pytest.mark.parametrize(
    ("keys", "line", "message"),
    [
        ("exit = 256", 6, "`exit`: expected `int` <= 255"),
        ('exit = 1\nfails = "x"', 6, "has no output and no `exit`"),
        ("fails = []", 6, "length >= 1"),
        ('expect_file = "gone"', 6, "there is no file `code/gone`"),
        ('expect_file = "wide.txt"', 6, "is UTF-16"),
        ('expect = "1"\nexpect_file = "a.c"', 7, "keep one of the two"),
        ('extends = "bsae"', 6, "did you mean `base`"),
        ('extends = "a"', 6, "goes in a circle: a → a"),
        ('extends = "base"', 3, "unknown lane `cup`"),
        ('toolchain = "clnag"', 6, "did you mean `clang`"),
        ('toolchain = "rust"', 6, "does not build files like `a.c`"),
        ('replace = { "gone.h" = { a = "b" } }', 6, "there is no file `code/gone.h`"),
        ('replace = { "b.h" = { int = "long" } }', 6, "does not use `b.h`"),
        ('inputs = ["*.csv"]', 6, "`*.csv` matches no file"),
        ('inputs = ["../*.yml"]', 6, "leads outside"),
        ('outputs = ["../x"]', 6, "not the plain name of a file"),
    ],
)
def test_a_wrong_key_is_refused_at_its_line(book, keys, line, message):
    book.write("code/a.c", c_printing(1))
    book.write("code/b.h", "int x;\n")
    book.write("code/wide.txt", "1".encode("utf-16"))
    book.manifest(f'[base]\nsource = "a.c"\nlanes = ["cup"]\n[a]\nsource = "a.c"\n{keys}')
    book.run("check").fails(f"code/examples.toml:{line}: [a]: ", message)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"languages": ["pyhton"]}, "did you mean `python`"),
        ({"toolchains": {"x": {"suffixes": [".x"]}}}, "needs `run`"),
        ({"toolchains": {"x": {"compiler": "gcc"}}}, "`language` and `compiler` go together"),
    ],
)
def test_a_wrong_toolchain_is_refused(book, options, message):
    book.configure(**options)
    book.run("check").fails("mkdocs.yml:", message)


def test_output_shows_some_lines(book):
    book.write("code/a.c", c_printing("a\nb\nc\nd"))
    book.chapter('{{ output("a.c", lines="1,3-") }}')
    assert book.published().one("pre").text == "a\n...\nc\nd"
    book.chapter('{{ output("a.c", lines="3-5") }}')
    book.run("check").fails('index.md:3: lines="3-5" goes past the end of the output, which has 4 lines')


def test_output_from_a_recording_is_labelled_and_says_when_it_is_stale(book):
    book.write("code/lib.bend", LIB)
    book.write("code/app.bend", APP)
    book.manifest('[app]\nsource = "app.bend"\nexpect = "3"\n[lib]\nsource = "lib.bend"')
    book.run("record", "box").ok()
    book.edit("code/examples.toml", "expect", 'needs = "upstream"\nexpect')
    book.chapter(
        '{{ output("app", machine="box") }}\n\n<!-- bendbook: output("lib", machine="box") -->\n```\nx\n```'
    )
    book.run("check").fails("index.md:5: this fence is not what the compiler says of `lib` on `box`")
    app, lib = book.published().select(".bb-output")
    assert app.one("pre").text == "3" and "Not from this build. Recorded as “box”" in app.words
    assert "bendlet" in lib.one(".bb-unverified").text and "\nx\n" not in book.read("chapters/index.md")
    book.edit("code/app.bend", "Lib.rate()", "3")
    assert book.published().select(".bb-output")[0].one(".bb-mark").text == "stale"
    book.chapter('{{ output("app", machine="bxo") }}')
    book.run("check").fails("index.md:3:", "did you mean `box`")


@pytest.mark.parametrize(
    ("printed", "left"),
    [
        ("\r0%\r50%\r100%\ndone", "100%\ndone"),
        ("loading\rok", "okading"),
        ("loading\r\x1b[Kok\r\n", "ok\n"),
        ("\x1b[32mabc\x1b[0m\rx", "xbc"),
        ("ab\b\bc", "cb"),
        ("1\n2\n\x1b[2A\x1b[2K3\n", "3\n2\n"),
        ("é\r\udcff", "\\xff"),
    ],
)
def test_output_is_left_as_a_terminal_would_leave_it(printed, left):
    assert on_screen(printed.encode(errors="surrogateescape")) == left


def test_a_long_progress_bar_leaves_its_last_state_on_the_page(book):
    book.write("code/a.c", c_program('for (int n = 0; n <= 20000; n++) printf("\\rstep %d", n);'))
    book.chapter('{{ output("a.c") }}')
    assert book.published().one("pre").text == "step 20000"


def test_a_second_source_and_a_foreign_file_get_their_examples_badge(book):
    book.write("code/a.c", c_program('printf("%d", twice(2));', "int twice(int);"))
    book.write("code/util.c", "int twice(int n) { return FACTOR * n; }\n")
    book.write("code/b.bend", 'import Base\nimport "./glue.c"\n\ndef main() -> U32:\n  1\n')
    book.write("code/glue.c", "Term private_to_upstream(Env e);\n")
    book.manifest("""
        [a]
        source = "a.c"
        flags = ["util.c", "-DFACTOR=2"]
        [b]
        source = "b.bend"
        needs = "upstream"
    """)
    book.chapter('{{ quote("util.c") }} {{ quote("glue.c") }}')
    first, second = (badge.text for badge in book.published().select(".bb-badge"))
    assert (first, second) == ("used by a", "quoted, not run")
    assert {row["example"] for row in json.loads(book.read("site/bendbook.json"))["results"]} == {"a", "b"}
