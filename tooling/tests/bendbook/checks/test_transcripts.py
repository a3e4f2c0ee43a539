"""Transcripts: commands that really run, and whose output `accept` fills in."""

import json

import pytest
from book_kit import POW2, alive, c_program, mdbook, pids_in
from hypothesis import given
from hypothesis import strategies as st

from bendbook.text.sessions import steps_of


def fence(name, text, keys="", language="console"):
    return f'<!-- bendbook: example("{name}"{keys and ", "}{keys}) -->\n```{language}\n{text}\n```\n\n'


def accepted(book, text, keys="", language="console"):
    book.chapter(fence("t", text, keys, language))
    book.run("accept").ok()
    book.run("check").ok()
    return "\n".join(book.read("chapters/index.md").split("\n")[4:-2])


def test_commands_share_a_shell_and_accept_fills_in_what_a_terminal_shows(book):
    book.write("code/a.c", c_program('puts("out"); fputs("err\\n", stderr); puts("more"); return 3;'))
    typed = [
        ("# Build it.\n$ cc a.c \\\n    -o a", ""),
        ("$ ./a", "out\nerr\nmore\n[3]\n"),
        ("\n$ echo $?; PS1='% '; mkdir d; cd d; word=kept", "3\n"),
        ("$ cat > f <<EOF\n$word\nEOF\n$ for n in 1 2; do\n>   cat f\n> done", "kept\nkept\n"),
        ("$ nonsense", "bash: nonsense: command not found\n[127]\n"),
        ("$ read line < /dev/tty || echo none", "...\nnone\n"),
        ("$ printf 'a\\rb'; exit 4", "b\n[4]\n"),
    ]
    start = "\n".join(f"{command}\n..." if "..." in output else command for command, output in typed)
    whole = "".join(f"{command}\n{output}" for command, output in typed).rstrip()
    found = accepted(book, start.replace("...", "...\nnone"), 'inputs=["a.c"]')
    assert found == whole
    assert "its commands ran, with bash" in book.published().one(".bb-badge").words


def test_a_wrong_line_fails_at_its_command_and_new_output_runs_nothing(book):
    book.chapter(fence("t", f"$ echo ran >> {book.counter}\n$ echo new\nold"))
    book.run("check").fails("index.md:6: `echo new` does not print what stands below it", "| -old", "| +new")
    book.run("accept").ok()
    book.runs()
    book.run("check").ok()
    assert book.runs() == []


def test_three_dots_do_not_stand_for_a_failure(book):
    book.chapter(fence("t", "$ ls missing\n..."))
    book.run("check").fails("| +[2]")


def test_bend_is_the_books_compiler_and_the_badge_says_which(book):
    book.write("code/pow2.bend", POW2)
    assert accepted(book, "$ bend pow2.bend -o pow2\n$ ./pow2", 'inputs=["pow2.bend"]').endswith("\n1024")
    assert " and bendlet " in book.published().one(".bb-badge").words


def test_the_commands_of_a_tied_output_are_not_vouched_for(book):
    book.write("code/a.c", c_program('puts("1");'))
    book.chapter('<!-- bendbook: output("a.c") -->\n```console\n$ nonsense\n1\n```')
    assert "the commands in it are only shown" in book.published().one(".bb-badge").words


def test_a_python_session_is_as_at_the_prompt(book):
    typed = (
        ">>> def half(n):\n...     return 1 / n\n...\n>>> half(2)\n{}>>> "
        "list(range(99))\n...\n>>> # a note\n>>> half(0)\n{}"
    )
    trace = (
        'Traceback (most recent call last):\n  File "<stdin>", line 1, '
        'in <module>\n  File "<stdin>", line 2, in half\n'
    )
    found = accepted(book, typed.format("", "").rstrip(), language="pycon")
    assert found == typed.format("0.5\n", trace + "ZeroDivisionError: division by zero")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sleep 100", "index.md:6: `sleep 100` in `t` was stopped at the time limit"),
        ("exit", "index.md:6: `exit` in `t` ends the run, so what follows it never runs"),
        ("sleep 100 & echo $! >> PIDS", "index.md:6: `sleep 100 &"),
        ("echo '$ rm -rf x'", "would be read as a command"),
        ("echo at $RANDOM$RANDOM", r"""give it `filters = { 'at [0-9.]+': "at …" }`"""),
    ],
)
def test_a_command_that_misbehaves_is_a_clear_problem_and_nothing_keeps_running(
    book, tmp_path, command, message
):
    pids = tmp_path / "pids"
    book.chapter(
        fence("t", f"$ echo $$ >> {pids}\n$ {command.replace('PIDS', str(pids))}\n$ true", "timeout=2")
    )
    before = book.read("chapters/index.md")
    book.run("accept").fails(message)
    assert book.read("chapters/index.md") == before and not any(map(alive, pids_in(pids)))


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("% ls", "", "index.md:5: a transcript starts with a command, after `$ `"),
        ("$ echo it's", "", "index.md:5: this command never ends"),
        ("$ cat <<EOF\ntext\nEFO", "", "index.md:5: this command never ends"),
        ("$ echo $N", 'env={"N": "{threads}"}', "a transcript runs once"),
        ("$ ls", 'expect="a"', "a transcript holds its own commands and output, so it has no `expect`"),
        ("$ ls", 'workdir="gone"', "there is no folder `gone`"),
    ],
)
def test_what_is_no_transcript_is_refused(book, text, keys, message):
    book.chapter(fence("t", text, keys))
    book.run("check").fails(message)


def test_fences_that_continue_each_other_share_one_shell(book):
    first = fence("a", f"$ echo ran >> {book.counter}; n=1")
    book.chapter(
        first
        + fence("b", "$ echo $((n += 1))\n2", 'continues="a"')
        + fence("c", "$ echo $n\n2", 'continues="b"')
    )
    book.run("check").ok()
    assert book.runs() == ["ran"]


def test_a_file_keeps_its_line_ends_when_it_is_rewritten(book):
    book.write("code/s.txt", b"\xef\xbb\xbf$ echo a\r\nold\r\n$ echo b")
    book.manifest('s = { source = "s.txt", toolchain = "console" }')
    book.run("accept").ok()
    assert (book.root / "code/s.txt").read_bytes() == b"\xef\xbb\xbf$ echo a\r\na\r\n$ echo b\r\nb\r\n"


def test_an_included_file_of_output_can_be_tied_to_its_program(book):
    book.configure(includes=["mdbook"])
    book.write("code/a.c", c_program('puts("5");'))
    book.write("code/output.txt", "$ ./a\n4\n")
    book.chapter('<!-- bendbook: output("a.c") -->\n```console\n{{#include ../code/output.txt}}\n```')
    book.run("check").fails("index.md:3: this fence is not what `a.c` prints")
    assert book.published().one("pre").text == "$ ./a\n5" and book.read("code/output.txt") == "$ ./a\n5\n"


@pytest.mark.needs("cargo", "mdbook")
def test_a_book_laid_out_as_the_rust_book_is_checked_by_one_table(book):
    listings = {
        "hello": ("main.rs", 'fn main() { println!("{}", 6 * 7); }', "cargo run"),
        "panics": ("main.rs", "fn main() { let n = std::env::args().count(); [1][n]; }", "cargo run"),
        "tests": ("lib.rs", "#[test]\nfn one() {}\n#[test]\nfn two() { assert_eq!(1, 2); }", "cargo test"),
    }
    text = ""
    for name, (file, code, command) in listings.items():
        book.write(
            f"listings/{name}/Cargo.toml",
            f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n',
        )
        book.write(f"listings/{name}/src/{file}", code + "\n")
        book.write(f"listings/{name}/target/CACHEDIR.TAG", "")
        book.write(
            f"listings/{name}/output.txt",
            f"$ {command}\n   Compiling {name} v0.1.0 (file:///projects/{name})\n",
        )
        for language, path in (("rust", f"src/{file}"), ("console", "output.txt")):
            text += f"```{language}\n{{{{#include ../listings/{name}/{path}}}}}\n```\n\n"
    book.chapter(text)
    book.become_an_mdbook('code_dir = "listings"')
    book.write(
        "listings/examples.toml",
        '[outputs]\nsource = "**/output.txt"\ntoolchain = "console"\nworkdir = "."\n',
    )
    book.run("accept").ok()
    hello, panics, tests = (book.read(f"listings/{name}/output.txt") for name in listings)
    assert "(file:///projects/hello)\n    Finished" in hello and hello.endswith("\n42\n")
    assert "thread 'main' panicked" in panics and "test two ... FAILED" in tests and tests.endswith("[101]\n")
    book.run("check", "--fresh").ok()
    mdbook(book).ok()
    assert all(row["cached"] for row in json.loads(book.read("book/bendbook.json"))["results"])
    assert "used by hello/output.txt" in book.read("book/index.html")
    book.edit("listings/hello/src/main.rs", "7", "8")
    mdbook(book).fails("listings/hello/output.txt:1: `cargo run` does not print", "| +48")


@given(
    st.lists(
        st.sampled_from(
            ["$ a", "$ b \\", "> c", "out", "", "# d", "$ if e; then", "fi", "$ f <<G", "G", "$ '"]
        )
    )
)
def test_each_line_after_the_first_command_belongs_to_one_step(lines):
    steps = steps_of(lines, "console")
    rows = [row for step in steps for row in range(step.row, step.output.stop)]
    assert rows == list(range(steps[0].row if steps else len(lines), len(lines)))
    assert not any(lines[row].startswith("$ ") for step in steps for row in step.output)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("for i in 1 2\ndo\n  echo $i\ndone", "1\n2"),
        ("if true\nthen echo done\nfi", "done"),
        ("echo 'a\n\nb'", "a\n\nb"),
        ("cat <<'END-OF IT'\nit's\nEND-OF IT", "it's"),
        ("echo a | # a note\n  cat", "a"),
        ("echo $((1 << 2)) '<<A'  # see C:\\\n4 <<A\n$ echo b", "b"),
        ("set -x\n$ echo a", "+ echo a\na"),
    ],
)
def test_a_command_is_read_as_far_as_a_shell_would(book, command, output):
    assert accepted(book, f"$ {command}\nold") == f"$ {command}\n{output}"


@pytest.mark.parametrize("line", ["(venv) $ echo two", "$echo two", "  $ echo two", "# a closing note"])
def test_a_line_that_may_be_the_authors_is_not_rewritten(book, line):
    book.chapter(fence("t", f"$ echo one\none\n{line}"))
    book.run("accept").fails("may be a command or a note of yours")
    assert line in book.read("chapters/index.md")
