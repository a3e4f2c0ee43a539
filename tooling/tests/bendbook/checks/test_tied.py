"""Fences that a comment ties to the book: inline programs, pasted output and pasted quotes."""

import pytest
from book_kit import c_printing, c_program
from hypothesis import given
from hypothesis import strategies as st

from bendbook.text import transcripts

NINE = "import Base\n\ndef main() -> U32:\n  U32.mul(3, 3)"
LETTERS = "a\nb\nc\nd\ne\nf\n"


def tied(call, text, info="text"):
    return f"<!-- bendbook: {call} -->\n```{info}\n{text}\n```\n\n"


def test_an_inline_example_is_run_shown_and_offered_for_download(book):
    book.chapter(tied('example("nine", expect="9")', NINE, "bend") + '{{ checksum("nine") }}')
    book.build("--strict").ok()
    quote = book.page().one(".bb-quote")
    assert quote.one("pre").text == NINE + "\n" and "verified on cpu:1" in quote.words
    assert "bendbook:" not in book.read("site/index.html")
    assert (book.root / "site/bendbook/download/nine.zip").exists()
    book.edit("chapters/index.md", "3, 3", "3, 4")
    book.run("accept").fails("index.md:3: `nine`", "expected 9, found 12")


def test_diagnostics_give_the_chapters_lines(book):
    book.configure(languages=["python"])
    book.chapter(
        tied('example("a")', NINE.replace("U32.mul(3, 3)", '"nine"'), "bend")
        + tied('example("b")', "int main(void) {\n  return nope;\n}", "c")
        + tied('example("c")', "x = 1\nprint(x / 0)", "python")
    )
    said = book.run("check").fails(
        "chapters/index.md:8: `a`", '8>|   "nine"', "At: chapters/index.md:8:3",
        "chapters/index.md:14: `b`", "chapters/index.md:14:10: error",
        "chapters/index.md:21: `c`", 'File "chapters/index.md", line 21',
    ).said  # fmt: skip
    assert "a.bend" not in said


def test_inline_examples_and_tables_import_and_extend_each_other(book):
    module = "import Base\n\ndef rate() -> U32:\n  3"
    user = "import Base\nimport ./lib.bend as Lib\n\ndef main() -> U32:\n  Lib.rate()"
    book.chapter(
        tied('example("lib")', module, "bend") + tied('example("app", extends="base")', user, "bend")
    )
    book.write("code/other.bend", NINE)
    book.manifest("""
        [base]
        source = "other.bend"
        threads = [1]
        [four]
        extends = "app"
        replace = { "lib.bend" = { "  3" = "  4" } }
    """)
    book.run("accept").ok()
    found = {key: row.get("checksum") for key, row in book.results().items()}
    assert found == {
        ("base", "cpu:1"): "9",
        ("app", "cpu:1"): "3",
        ("four", "cpu:1"): "4",
        ("lib", "check"): None,
    }


def test_editing_prose_above_an_inline_example_runs_nothing(book):
    book.counting("a")
    book.chapter(tied('example("b", expect="1")', book.read("code/a.c"), "c"))
    book.run("check").ok()
    book.runs()
    book.prepend("chapters/index.md", "# More\n\n")
    book.run("check").ok()
    assert book.runs() == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!-- bendbook: output("a.c") -->\n\nText.\n\n```\n1\n```', "no fence follows"),
        ('<!-- bendbook: output("a.c")\n```\n1\n```', "never closed"),
        ('<!-- bendbook: output("a.c") -->\n```\n1', "is never closed"),
        (tied('exmple("x")', "1"), "did you mean `example`"),
        (tied('checksum("a.c")', "1"), "write it in braces"),
        (tied("output", "1"), "call it with parentheses"),
        (tied('output("a.c") ~ output("a.c")', "1"), "one call"),
        ('{{ example("x") }}', "goes in a comment"),
        (tied('example("x", expcet="1")', NINE, "bend"), "did you mean `expect`"),
        (tied('example("x", source="a.c")', NINE, "bend"), "the fence is the source"),
        (tied('example("x", "9")', NINE, "bend"), "give its name, then keys"),
        (tied('example("../x")', NINE, "bend"), "cannot name a file"),
        (tied('example("x")', NINE, ""), "must name its language"),
        (tied('example("x")', NINE, "cobol"), "no toolchain knows the language `cobol`"),
        (tied('example("x")', "print(1)", "python"), "add `python` to the option `languages`"),
        (tied('example("x")', "", "bend"), "is empty"),
        (tied('example("a")', "int x;", "c"), "would hide `a.c`"),
        (tied('example("t")', NINE, "bend"), "also has a table `t`"),
        (tied('output("nope")', "1"), "neither a table"),
        (tied('output("a.c", lines="2")', "1"), "past the end of the output"),
        (tied('output("a.c")', "{{#include out.txt}}"), "a tied fence holds the text itself"),
    ],
)
def test_a_wrong_comment_is_refused_and_accept_leaves_the_chapter(book, text, message):
    book.write("code/a.c", c_printing(1) + "#|1\n")
    book.manifest('[t]\nsource = "a.c"')
    book.chapter(text)
    before = book.read("chapters/index.md")
    book.run("check").fails("chapters/index.md:3: ", message)
    book.run("accept").fails(message)
    assert book.read("chapters/index.md") == before


def test_a_name_can_be_repeated_only_for_the_same_example(book):
    book.chapter(tied('example("x", expect=9)', NINE, "bend") * 2)
    book.run("check").ok()
    book.edit("chapters/index.md", "3, 3", "9, 1")
    book.run("check").fails("index.md:11: another example is named `x`, at chapters/index.md:3")


def test_comments_in_code_and_other_comments_are_left_alone(book):
    shown = tied('output("nope")', "1")
    book.chapter(f'````\n{shown}````\n\n`<!-- bendbook: output("x") -->`\n\n<!-- bendbook: a note -->')
    assert 'output("nope")' in book.published().text


@pytest.mark.parametrize(
    ("pasted", "holds"),
    [
        ("$ ./a\na\nb\nc\nd\ne\nf", True),
        ("$ cc a.c\n\n$ ./a\na  \n...\nf\n", True),
        ("...\nc\n...", True),
        ("a\nb\nc\nd\ne", False),
        ("b\n...", False),
        ("a\n...\nc\nb\n...", False),
        ("$ ./a", False),
    ],
)
def test_pasted_output_must_be_what_was_printed(book, pasted, holds):
    book.write("code/a.c", c_printing(LETTERS))
    book.manifest(f'[a]\nsource = "a.c"\nexpect = """{LETTERS}"""')
    book.chapter(tied('output("a")', pasted, "console"))
    if holds:
        assert book.published().one(".bb-output").one("pre").text == pasted
    else:
        book.build().fails("index.md:3: this fence is not what `a` prints", "+++ now")


def test_a_whole_transcript_needs_no_lock_and_a_partial_one_does(book):
    book.write("code/a.c", c_printing("1\n2"))
    book.chapter(tied('output("a.c")', "1\n2"))
    book.run("check").ok()
    book.chapter(tied('output("a.c")', "1\n..."))
    book.run("check").fails("not accepted yet")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_accept_rewrites_the_fences_and_no_other_byte(book, end):
    def chapter(first, marks, second):
        text = (
            "\ufeff# Hé  \n\n- item\n\n    <!-- bendbook: output( 'a.c' ) -->\n\n    ~~~ text\n    $ ./a \n"
            f"{first}    ~~~\n\n"
            f"> <!-- bendbook: output('b.c') -->\n> {marks}\n{second}> {marks}\n\nThe end"
        )
        return text.replace("\n", end).encode()

    book.write("code/a.c", c_printing("one\n\nthree\nfour\nfive"))
    book.write("code/b.c", c_printing("```\n$ x"))
    book.write("chapters/index.md", chapter("    one \n    two\n    ...\n    old\n", "```", ""))
    book.run("check").fails("index.md:5: this fence", "index.md:15: this fence")
    assert "2 fences rewritten" in book.run("accept").ok().said
    wanted = chapter("    one \n\n    ...\n    five\n", "````", "> ```\n> $ x\n")
    assert (book.root / "chapters/index.md").read_bytes() == wanted
    assert "Nothing new" in book.run("accept").ok().said
    assert book.published().one("blockquote").one("pre").text == "```\n$ x"


@pytest.mark.parametrize("call", ['output("a.c")', 'quote("a.c", lines="1")'])
@pytest.mark.parametrize(
    "later",
    [
        "```python\nx = 1\n```",
        "```\nx = 1\n```",
        "```\nx = 1\n```\n\nMore.\n\n```c\nint y;\n```",
        "````\nx = 1\n````",
        "- item\n\n    ```c\n    int y;\n    ```\n\n```\nx\n```",
        '<!-- bendbook: output("a.c") -->\n```\n42',
    ],
)
def test_accept_refuses_a_fence_that_has_lost_its_closing_marks(book, call, later):
    book.write("code/a.c", c_printing(42))
    book.chapter(f"<!-- bendbook: {call} -->\n```text\n41\n\nA paragraph.\n\n{later}\n\nThe end.")
    before = book.read("chapters/index.md")
    book.run("accept").fails("chapters/index.md:3: ", "may lack its closing marks")
    assert book.read("chapters/index.md") == before


def test_accept_does_not_paste_output_that_varies_or_that_expect_forbids(book):
    book.write("code/a.c", c_program('printf("%d\\n", getpid());'))
    book.write("code/b.c", c_printing(2) + "#|1\n")
    book.write("code/c.c", c_printing("1\n2\n3"))
    book.chapter(tied('output("c.c")', "1") + tied('output("a.c")', "1") + tied('output("b.c")', "1"))
    book.run("accept").fails("index.md:10: `a.c` on cpu prints output that differs", "expected 1, found 2")
    assert book.read("chapters/index.md").count("```text\n1\n```") == 2


def test_a_pasted_diagnostic_and_pasted_stderr_are_checked(book):
    book.write("code/a.c", c_program('puts("out"); fputs("no\\n", stderr); return 2;'))
    book.chapter(
        tied('example("bad", fails="observed : String")', NINE.replace("U32.mul(3, 3)", '"9"'), "bend")
        + tied('output("bad")', "...\n- observed : Nat\n...")
        + tied('output("a")', "$ ./a")
    )
    book.manifest('[a]\nsource = "a.c"\nexit = 2')
    book.run("check").fails("not what the compiler says of `bad`", "not what `a` prints")
    book.run("accept").ok()
    assert "$ ./a\nout\nno\n" in book.read("chapters/index.md") and "Nat" not in book.read(
        "chapters/index.md"
    )
    book.run("check").ok()


def test_a_pasted_time_may_differ_but_the_checked_part_may_not(book):
    book.write("code/a.c", c_program('printf("sum=7 took %d\\n", getpid());'))
    book.manifest("[a]\nsource = 'a.c'\nmetrics = { t = { pattern = 'took (\\d+)', unit = 'ms' } }")
    book.chapter(tied('output("a")', "$ ./a\nsum=7 took 1"))
    assert "only a part of this output is checked" in book.published().words
    book.edit("chapters/index.md", "sum=7", "sum=8")
    book.run("check").fails("this fence is not")


def test_what_cannot_run_here_is_held_against_what_is_expected_and_labelled(book):
    book.write("code/a.bend", NINE)
    book.manifest('[a]\nsource = "a.bend"\nneeds = "upstream"\nexpect = "9"')
    book.chapter(tied('output("a")', "9") + '{{ output("a") }}')
    for box in book.published().select(".bb-output"):
        assert box.words.startswith("Expected output of a not verified here") and box.one("pre").text == "9"
    book.edit("chapters/index.md", "\n9", "\n1000")
    book.run("check").fails("not what `a` is expected to print")


def test_a_pasted_quote_follows_its_text_and_is_never_rewritten_to_shifted_lines(book):
    book.write("code/a.txt", LETTERS)
    book.chapter(tied('quote("a.txt", lines="2-3,5")', "b\nc\n...\ne"))
    assert book.published().one(".bb-origin").text == "a.txt, lines 2–3, 5"
    book.prepend("code/a.txt", "x\n")
    book.run("accept").fails("has moved to 3-4,6")
    book.run("fix").ok()
    assert tied('quote("a.txt", lines="3-4,6")', "b\nc\n...\ne").strip() in book.read("chapters/index.md")
    book.edit("code/a.txt", "c\n", "c!\n")
    book.run("check").fails("this fence is not those lines of `a.txt`")
    book.run("accept").ok()
    assert "\nb\nc!\n...\ne\n" in book.read("chapters/index.md")
    book.run("check").ok()


def test_a_quote_that_had_shifted_before_its_first_acceptance_is_refused(book):
    book.write("code/a.txt", LETTERS)
    book.chapter(tied('quote("a.txt", lines="1-2")', "c\nd"))
    for _ in range(2):
        book.run("accept").fails("its text stands at 3-4")


def test_a_pasted_symbol_may_lack_its_indentation(book):
    book.write("code/a.py", "class A:\n    def f(self):\n        return 1\n")
    book.chapter(tied('quote("a.py", symbol="f")', "def f(self):\n    return 1", "python"))
    book.run("check").ok()
    book.edit("code/a.py", "1", "2")
    book.run("check").fails("index.md:3: this fence is not")
    book.run("accept").ok()
    assert "\ndef f(self):\n    return 2\n" in book.read("chapters/index.md")


LINES = st.lists(st.sampled_from(["a", "b", "c", "", "...", "$ run", " a"]), max_size=8)


@given(LINES, LINES)
def test_a_corrected_transcript_matches_and_keeps_its_commands(pasted, printed):
    commands, output, _ = transcripts.split(["$ make", *pasted], printed)
    right = transcripts.corrected(output, printed)
    assert commands[0] == "$ make" and transcripts.matches(right, printed)
    assert right.count("$ run") <= printed.count("$ run")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Total:\n$ 42.00", "Total:\n$ 57.00"),
        ("Total:\n$ 42.00", "Total:"),
        ("$ 42.00", "$ 57.00"),
        ("$ 42.00\nDone", "Done"),
        ("Usage:\n$ tool --old", "Usage:"),
        ("$ tool --old\nDone", "$ tool --new\nDone"),
        ("$ tool --old\nDone", "Done"),
    ],
)
def test_a_printed_line_that_starts_with_a_dollar_is_output(book, old, new):
    book.write("code/a.c", c_printing(old))
    book.chapter(tied('output("a.c")', f"$ ./a\n{old}", "console"))
    book.run("accept").ok()
    book.write("code/a.c", c_printing(new))
    book.run("check").fails("index.md:3: this fence is not")
    book.run("accept").ok()
    assert f"```console\n$ ./a\n{new}\n```" in book.read("chapters/index.md")


def test_a_command_that_may_be_old_output_is_not_guessed_at(book):
    book.write("code/a.c", c_printing("$ tool --new"))
    book.chapter(tied('output("a.c")', "$ tool --old"))
    book.run("accept").fails("`$ tool --old` could be your command or its old output")
    assert "--new" not in book.read("chapters/index.md")


def test_stderr_that_varies_is_not_pasted_and_dots_can_stand_for_it(book):
    book.write("code/a.c", c_program('fprintf(stderr, "thread %d\\npanicked\\n", getpid()); return 101;'))
    book.manifest('[a]\nsource = "a.c"\nexit = 101')
    book.chapter(tied('output("a")', "$ ./a\nthread 1"))
    for _ in range(2):  # the second time from the cache
        book.run("accept").fails("index.md:3:", "its stderr differs from run to run")
    book.edit("chapters/index.md", "thread 1", "...\npanicked")
    book.run("accept").ok()
    book.run("check", "--fresh").ok()


@pytest.mark.parametrize(
    "typed",
    [
        "$ cc a.c \\\n    -o a\n$ ./a",
        "# first build it\n$ make\n$ ./a",
        "$ cat > in.txt <<EOF\nmy input\nEOF\n$ ./a",
        "$ echo 'one\n> two' |\n> ./a",
    ],
)
def test_a_command_of_several_lines_is_kept_whole(book, typed):
    book.write("code/a.c", c_printing("new"))
    book.chapter(f'<!-- bendbook: output("a.c") -->\n```console\n{typed}\nold\n```')
    book.run("accept").ok()
    assert f"{typed}\nnew\n```" in book.read("chapters/index.md")


def test_output_that_holds_three_dots_is_accepted_at_once(book):
    book.write("code/a.c", c_printing("one\n...\ntwo"))
    book.chapter('<!-- bendbook: output("a.c") -->\n```\n```')
    book.run("accept").ok()
