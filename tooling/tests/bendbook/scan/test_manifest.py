"""The keys of `examples.toml`, and authors' own toolchains."""

import json
import sys

import pytest
from book_kit import POW2, c_printing, c_program, rows


def test_replace_makes_another_size_and_a_path_means_the_plain_table(book):
    book.write("code/pow2.bend", POW2)
    book.manifest("""
        [big]
        source = "pow2.bend"
        [small]
        source = "./pow2.bend"
        replace = { "10n" = "2n" }
        threads = [1]
    """)
    book.chapter('{{ checksum("pow2.bend") }} and {{ checksum("small") }}')
    assert "1024 and 4" in book.published().words
    book.edit("code/examples.toml", 'replace = { "10n" = "2n" }', "")
    book.run("check").fails("index.md:3:", "use a table's name: `big`, `small`")


def test_args_stdin_inputs_and_flags_reach_the_program(book):
    body = (
        'printf("%s %s %c %c %d", argv[1], argv[2], getchar(), fgetc(fopen("data/in.txt", "r")), N + two());'
    )
    book.write("code/a.c", c_program(body, "int two(void);"))
    book.write("code/two.c", "int two(void) { return 2; }\n")
    book.write("code/data/in.txt", "x")
    book.manifest("""
        [a]
        source = "a.c"
        args = ["$(id); *", 5]
        stdin = "s"
        inputs = ["data/in.txt"]
        flags = ["-DN=1", "two.c"]
        expect = "$(id); * 5 s x 3"
    """)
    book.run("check").ok()
    book.write("code/data/in.txt", "y")
    book.run("check").fails("found $(id); * 5 s y 3")


def test_every_run_gets_its_inputs_afresh(book):
    book.write(
        "code/a.c", c_program('putchar(fgetc(fopen("in.txt", "r"))); fputs("z", fopen("in.txt", "w"));')
    )
    book.write("code/data/in.txt", "x")
    book.manifest('[a]\nsource = "a.c"\ninputs = ["data/in.txt"]\nexpect = "x"')
    book.chapter('{{ time("a") }}')
    book.run("check").ok()
    assert book.read("code/data/in.txt") == "x"


def test_a_sweep_has_a_value_and_metrics_for_each_point(book):
    body = 'printf("sum=%d kernel=0.00%ds pid=%d\\n", 2 * atoi(argv[1]), atoi(argv[1]), getpid());'
    book.write("code/a.c", c_program(body))
    book.manifest(r"""
        [a]
        source = "a.c"
        sweep = { block = [1, 4] }
        args = ["{block}"]
        checksum = 'sum=(\S+)'
        metrics = { kernel = 'kernel=([\d.]+)s' }
        expect = { "block=1" = "2" }
        runs = 3
    """)
    book.chapter("""
        {{ timings("a", metric="kernel") }}

        {{ checksum("a", at=4) }}, {{ time("a", at={"block": 4}, metric="kernel") }},
        {{ speedup("a", at=1, over_at=4, metric="kernel", at_least=4, at_most=4) }}
    """)
    page = book.published()
    assert [[row[0], *row[3:]] for row in rows(page.one("table"))[2:]] == [
        ["block=1", "1.00 ms", "baseline", "2"],
        ["block=4", "4.00 ms", "0.25×", "8"],
    ]
    assert "8, 4.00 ms, 4.0×" in page.words
    assert '"a[block=4]"' in book.read("bendbook.lock") and "block=1" not in book.read("bendbook.lock")
    book.chapter('{{ checksum("a") }}\n{{ time("a", at=3) }}\n{{ time("a", at=1, metric="kernal") }}')
    book.run("check").fails(":3: `a` has a sweep", ":4: `a` has no point 3", ":5:", "did you mean `kernel`?")


def test_metrics_are_left_out_of_the_default_checksum(book):
    book.write("code/a.c", c_program('printf("42\\ntook=0.000%ds\\n", getpid());'))
    book.manifest("[a]\nsource = 'a.c'\nmetrics = { took = 'took=(\\S+)s' }\nexpect = '42'")
    book.chapter('{{ timings("a") }}')
    book.run("check").ok()


def test_tolerance_is_relative_and_spares_only_numbers(book):
    book.write("code/a.c", c_printing("mean 1000.0"))
    book.manifest('[a]\nsource = "a.c"\ntolerance = 1e-3')
    book.run("accept").ok()
    for text, code in [("mean 1000.9", 0), ("mean 1001.1", 1), ("mode 1000.0", 1), ("mean nan", 1)]:
        book.write("code/a.c", c_printing(text))
        assert book.run("check").code == code


def test_a_skipped_example_is_not_run_and_says_so(book):
    book.write("code/a.c", "not C at all")
    book.manifest('[a]\nsource = "a.c"\nskip = "needs a window"')
    book.chapter('{{ quote("a.c") }} {{ checksum("a") }} {{ time("a") }}')
    words = book.published().words
    assert "not verified: needs a window" in words and "not verified here not measured here" in words
    assert book.results()["a", "cpu"]["status"] == "skipped"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("runs = 0", "`runs`: expected `int` >= 1"),
        ('timeout = "long"', "`timeout`: expected `float`, got `str`"),
        ('replace = { "absent" = "x" }', "exactly once in `a.c`, not 0 times"),
        ('replace = { "include" = "x" }', "not 4 times"),
        ('lanes = ["gpus"]', "unknown lane `gpus`; did you mean `gpu`?"),
        ('lanes = ["gpu"]', "`a.c` has no lane `gpu`"),
        ("threads = [2]", "has no thread counts"),
        ('checksum = "("', "is not a regular expression"),
        ('metrics = { t = "t" }', "exactly one group"),
        ("sweep = { n = [1, 2] }", "`{n}` is swept but appears in none"),
        ('inputs = ["gone.txt"]', "there is no file `code/gone.txt`"),
        ('inputs = ["../mkdocs.yml"]', "leads outside `code/`"),
        ('floor = "gone"', "floor: `gone` is neither a table"),
        ('expect = { "n=1" = "1" }', "is no point of the sweep"),
        ('expect = "1" "2"', "not valid TOML"),
    ],
)
def test_a_bad_value_names_its_line(book, keys, message):
    book.write("code/a.c", c_printing(1))
    book.manifest(f'[a]\nsource = "a.c"\n{keys}\n')
    book.run("check").fails("code/examples.toml:3: ", message)


@pytest.mark.parametrize(
    ("keys", "message"),
    [("checksum = 'sum=(.*)'", "`checksum` pattern"), ("metrics = { t = 't=(.*)' }", "metric `t`")],
)
def test_a_pattern_that_matches_nothing_fails(book, keys, message):
    book.write("code/a.c", c_printing(1))
    book.manifest(f'[a]\nsource = "a.c"\n{keys}')
    book.run("accept").fails(message)


def test_an_authors_own_toolchain(book):
    recipe = {
        "suffixes": [".py"],
        "build": [sys.executable, "-m", "py_compile", "{source}"],
        "run": [sys.executable, "{source}", "{threads}"],
        "version": [sys.executable, "--version"],
    }
    book.configure(toolchains={"python": recipe})
    book.write("code/a b.py", "import sys, lib\nprint(lib.N, int(sys.argv[1]) > 0)\n")
    book.write("code/lib.py", "N = 5\n")
    book.write("code/bad.py", "def (:\n")
    book.manifest(
        '[a]\nsource = "a b.py"\ninputs = ["lib.py"]\n[bad]\nsource = "bad.py"\nfails = "SyntaxError"'
    )
    book.chapter('{{ quote("a b.py") }} {{ output("a") }}')
    page = book.published()
    assert "verified on cpu:1 and cpu with Python 3." in page.words and "5 True" in page.words
    assert page.select(".kn")[0].text == "import"
    assert json.loads(book.read("site/bendbook.json"))["results"][2]["status"] == "verified"


def test_a_missing_toolchain_fails_unless_it_is_optional(book):
    book.write("code/a.zz", "1\n")
    book.chapter('{{ quote("a.zz") }}')
    recipe = {"suffixes": ["zz"], "run": ["no-such-tool", "{source}"]}
    book.configure(toolchains={"zz": recipe})
    book.run("check").fails("index.md:3:", "needs `no-such-tool`")
    book.configure(toolchains={"zz": recipe | {"optional": True}})
    assert book.results()["a.zz", "cpu"]["status"] == "unavailable"
    book.configure(toolchains={"zz": recipe | {"biuld": []}})
    book.run("check").fails("mkdocs.yml:", "did you mean `build`?")
