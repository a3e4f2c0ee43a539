"""A check cannot quietly stop checking, and nothing is lost."""

import json
import os
import subprocess
import sys

import pytest
from book_kit import POW2, c_printing, c_program, finish

from bendbook.model.metrics import without_metric
from bendbook.model.settings import Options
from bendbook.toolchains.registry import Toolchains

SHELL = {"sh": {"suffixes": [".sh"], "run": ["sh", "{source}"]}}


@pytest.fixture
def book(book):
    book.configure(toolchains=SHELL)
    return book


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.c", "int main(void) {\n\ty = 2; /* used twice */\n}\n"),
        ("used twice.c", "int main(void) { return y; }\n"),
        ("a.bend", "import Base\n\ndef f(x: U32) -> U32:\n  # used twice\n  (x + y : U32)\n"),
    ],
)
def test_fails_does_not_match_source_that_the_diagnostic_echoes(book, name, source):
    book.write(f"code/{name}", source)
    book.manifest(f'[a]\nsource = "{name}"\nfails = "used twice"')
    book.run("check").fails("said otherwise")


def test_fails_matches_the_compilers_words_though_a_comment_repeats_them(book):
    book.write("code/a.c", "int main(void) {\n  return y; /* undeclared */\n}\n")
    book.manifest('[a]\nsource = "a.c"\nfails = "undeclared"')
    book.run("check").ok()


@pytest.mark.parametrize("trailer", ["", "#|1\n"])
def test_a_misspelt_main_does_not_turn_an_example_into_a_module(book, trailer):
    book.write("code/a.c", c_printing(1) + trailer)
    book.chapter('{{ output("a.c") }}')
    book.run("accept").ok()
    book.edit("code/a.c", "main", "mian")
    book.run("check").fails("index.md:3: `a.c` is expected to print 1, but has no `main`")
    assert book.run("accept", "a.c").code == book.run("check").code == bool(trailer)


@pytest.mark.parametrize(
    ("source", "keys"),
    [
        ("echo 43\n#|@\n# vim: ft=sh\n", ""),
        ("echo 43\n #|@\n", ""),
        ("#|@\necho 43\n", ""),
        ("echo 43\n#|@\n", 'expect = "43"'),
    ],
)
def test_a_quoted_line_of_stated_output_must_be_printed(book, source, keys):
    book.manifest(f'[a]\nsource = "a.sh"\n{keys}')
    book.chapter('{{ quote("a.sh") }}')
    book.write("code/a.sh", "#| echo: false\n" + source.replace("@", "43"))
    book.run("accept").ok()
    book.write("code/a.sh", source.replace("@", "42"))
    for command in ("accept", "check"):
        book.run(command).fails("index.md:3: line ", "says `#|42`, which `a` does not print")


@pytest.mark.parametrize(
    ("output", "pattern", "left"),
    [
        ("42\ntook=0.25s\n", r"took=(\S+)s", "42\n\n"),
        ("42 Time:  3 secs", r"[Tt]ime:\s+(\d+) (?:ms|secs?)", "42 "),
        ("t=1 a\nt=2 b", r"t=(\d+)", " a\n b"),
        ("sum=99 took 0.25s", r"^sum=.* took ([\d.]+)s", "sum=99 took s"),
        ("prime in 3 ms", r"\w+ in (\d+) ms", "prime in  ms"),
        ("0.25\n42", r"([\d.]+)", "\n42"),
        ("x=0.5\nx=prime", r"x=(.*)", "\nx=prime"),
        ("sum=7 loop=0.1s", r"loop=([\d.]+)s", "sum=7 "),
        ("7 TIME = 3", r"(?i)time[:=\s]+(?P<t>(?:\d|\.)+)", "7 "),
        ("7 (0.5 s.)", r"\(([^ )]+) s\.\)", "7 "),
        ("[1] a [2] b", r"\[(\d+)\]", " a  b"),
        ("t=1 t=2", r"(?<=t=)(\d+)", "t= t="),
        ("#.# in 3 ms", r"\S+ in (\d+) ms", "#.# in  ms"),
        ("9 in 3 ms", r"[1-9] in (\d+) ms", "9 in  ms"),
        ("GATT in 3 ms", r"[ACGT]+ in (\d+) ms", "GATT in  ms"),
        ("took 3: -", r"took (\d+): .", "took : -"),
        ("step 1 took 3\nstep 2 took 4", r"step \d took (\d+)", "step 1 took \nstep 2 took "),
        ("took=3 sum=55", r"\w+=(\d+)", "took= sum=55"),
    ],
)
def test_a_metric_takes_its_number_and_its_label_and_nothing_else(output, pattern, left):
    assert without_metric(output, pattern) == left


def test_a_result_inside_a_metrics_match_is_checked(book):
    book.write("code/a.sh", 'echo "sum=55 took 0.$$s"')
    book.manifest(
        "[a]\nsource = 'a.sh'\nmetrics = { t = { pattern = '^sum=.* took ([\\d.]+)s', unit = 's' } }"
    )
    book.run("accept").ok()
    book.edit("code/a.sh", "55", "99")
    book.run("check").fails("expected sum=55 took s, found sum=99 took s")


def test_shown_stderr_is_marked_until_it_is_accepted_and_then_must_stay(book):
    book.write("code/a.sh", 'echo "$0: old option" >&2; echo 1\n#|1')
    book.chapter('{{ output("a.sh") }}')
    book.build("--strict").ok()
    assert "On stderr not checked a.sh: old option" in book.page().words
    assert "On stderr a.sh: old option" in book.published().words
    for words in ("echo new >&2", ":"):
        book.write("code/a.sh", f"{words}; echo 1\n#|1")
        book.run("check").fails("index.md:3: the stderr of `a.sh` has changed")
        book.run("accept").ok()
        book.run("check").ok()


def test_stderr_that_varies_is_never_pinned_but_its_key_is_checked(book):
    book.write("code/a.sh", 'echo "process $$" >&2; echo 1')
    book.manifest('[a]\nsource = "a.sh"\nstderr = "process"')
    book.chapter('{{ output("a") }}')
    assert "not checked" in book.published().words
    book.run("check", "--fresh").ok()
    book.edit("code/a.sh", "process", "thread")
    book.run("check").fails("index.md:3:", "did not print `process` on stderr")


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        (
            "a.c",
            "int f(int n) {\n#if A\n if (n) {\n#else\n if (!n) {\n#endif\n }\n return '}';\n}\nint g;\n",
            9,
        ),
        ("a.cu", "__global__ void\nf(int *out) {\n  *out = static_cast<int>(1.5);\n}\n\nint g;\n", 4),
        (
            "a.c",
            "int f(void) {\n  EACH(i, 3) {\n    use(struct a);\n  }\n  return 0;\n}\nint g(void) {}\n",
            6,
        ),
        (
            "a.bend",
            "def f(a: U32) -> U32:\n    x = U32.inc(a)\n  U32.inc(x)\n\n# g\ndef g() -> U32:\n  1\n",
            3,
        ),
        ("a.bend", "def f(a: U32) -> U32:\n\tx = U32.inc(a)\n  U32.inc(x)\n", 3),
    ],
)
def test_a_symbol_is_shown_whole_where_the_grammar_fails(name, text, lines):
    assert Toolchains(Options()).definitions_in(name, text)["f"] == [range(1, lines + 1)]


def test_a_symbol_with_no_end_is_refused(book):
    book.write("code/a.h", "int f(int n) {\n  if (n) {\n    return 1;\n}\n")
    book.chapter('{{ quote("a.h", symbol="f") }}')
    book.run("check").fails("index.md:3:", "`f`")


def test_an_anchor_keeps_a_line_of_code_that_ends_in_a_mark(book):
    lines = ["// ANCHOR: all", "x *= 2; // ANCHOR: in", "/* ANCHOR_END: in */", "} // ANCHOR_END: all", "y;"]
    book.write("code/a.h", "\n".join(lines))
    book.chapter('{{ quote("a.h", anchor="all") }}')
    assert book.published().one("pre").text == f"{lines[1]}\n{lines[3]}\n"


def test_the_preview_does_not_call_the_wrong_lines_verified(book, serve):
    book.write("code/a.c", c_printing(1))
    book.chapter('{{ quote("a.c", lines="6-7") }} {{ checksum("a.c") }}')
    book.run("accept").ok()
    book.prepend("code/a.c", "\n\n")
    badge = serve().shows("has moved", without="measuring").one(".bb-badge")
    assert "wrong lines" in badge.text and "bb-failed" in badge["class"]


def test_drift_that_is_only_line_ends_says_so(book):
    book.write("code/a.sh", "printf 'a\\nb\\n'")
    book.manifest('[a]\nsource = "a.sh"')
    book.run("accept").ok()
    book.edit("code/a.sh", "a\\n", "a\\r\\n")
    book.run("check").fails("differ only in their line ends")


@pytest.fixture
def recorded(book):
    book.write("code/a.sh", "echo 1\n#|1")
    book.chapter('{{ time("a.sh", machine="box") }}')
    book.run("record", "box").ok()
    return book


def test_recording_does_not_overwrite_another_machines_rows_unless_told_to(recorded):
    stored = json.loads(recorded.read("book/measurements/box.json"))
    stored["machine"]["processor"] = "GPU server"
    recorded.write("book/measurements/box.json", json.dumps(stored))
    recorded.run("record", "box").fails(
        "box.json:1: holds 1 result of another machine (GPU server", "--replace"
    )
    assert json.loads(recorded.read("book/measurements/box.json")) == stored
    recorded.run("record", "box", "--replace").ok()
    assert "GPU server" not in recorded.read("book/measurements/box.json")


def test_recording_keeps_times_that_no_page_asks_for_today(recorded):
    before = json.loads(recorded.read("book/measurements/box.json"))["results"]
    recorded.chapter('{{ quote("a.sh") }}')
    assert "is up to date" in recorded.run("record", "box").ok().said
    assert json.loads(recorded.read("book/measurements/box.json"))["results"] == before


def test_a_recording_turns_stale_with_the_variables_in_env(recorded, monkeypatch):
    recorded.configure(toolchains=SHELL, env=["SIZE"])
    monkeypatch.setenv("SIZE", "secret-9")
    assert "may be stale" in recorded.published().words
    recorded.run("record", "box").ok()
    assert "stale" not in recorded.published().words and "secret" not in recorded.read(
        "book/measurements/box.json"
    )
    monkeypatch.setenv("SIZE", "1")
    assert "1 recorded result stale" in recorded.run("check").ok().said


@pytest.mark.parametrize("ending", ["a full disk", "a kill"])
def test_the_last_good_site_outlasts_a_build_that_ends_while_mkdocs_writes(book, ending):
    book.chapter("First.")
    book.published()
    before = {path: path.read_bytes() for path in (book.root / "site").rglob("*") if path.is_file()}
    book.chapter("Second." + " More than fits." * 200)
    book.configure(site={"hooks": ["hook.py"]})
    if ending == "a kill":
        book.write("hook.py", "import os\ndef on_post_page(*_, **__): os.kill(os.getpid(), 9)")
        assert book.build().code == -9
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    book.write("hook.py", f"import resource\ndef on_page_context(*_, **__): {limit}")
    book.build().fails("File too large", "the last good site is still in place")
    assert {path: path.read_bytes() for path in (book.root / "site").rglob("*") if path.is_file()} == before
    book.configure()
    assert "Second." in book.published().words and not list((book.root / "site").glob(".*"))


@pytest.mark.parametrize(
    "command",
    [["bendlet", "--help"], ["bendlet", "code/a.bend", "--check-only"], ["bendbook", "check", "--json"]],
)
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_no_internal_error(book, command, unbuffered):
    book.write("code/a.bend", POW2)
    book.write("code/a.c", c_program(""))
    reader, writer = os.pipe()
    os.close(reader)
    env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    args = [sys.executable, "-m", *command]
    process = subprocess.Popen(args, cwd=book.root, stdout=writer, stderr=subprocess.PIPE, text=True, env=env)
    os.close(writer)
    assert finish(process).stderr == ""
