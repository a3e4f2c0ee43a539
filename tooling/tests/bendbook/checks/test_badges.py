"""A badge says no more than the checks."""

import pytest
from book_kit import c_printing, c_program

REJECTED = 'fails = "undeclared"\nreplace = { "return 0" = "return y" }'
REPLACED = 'expect = "2"\nreplace = { \'"1"\' = \'"2"\' }'


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ([REPLACED] * 3, "verified with replacements in all its 3 examples"),
        ([REJECTED], "with replacements, rejected by gcc"),
        ([REJECTED, REPLACED, REPLACED], "rejected as expected with replacements in 1 and verified with"),
        (
            ['expect = "1"', 'expect = "1"', 'fails = "x"\nflags = ["-Dputs=x+"]'],
            "rejected as expected in 1 of",
        ),
    ],
)
def test_merged_badges_keep_rejections_and_replacements(book, tables, words):
    book.write("code/a.c", c_printing(1))
    book.manifest("".join(f'[t{n}]\nsource = "a.c"\n{keys}\n' for n, keys in enumerate(tables)))
    book.chapter('{{ quote("a.c") }}')
    book.run("render", "out").ok()
    assert words in book.read("out/index.md")


def test_a_table_of_checks_does_not_call_a_rejected_program_verified(book):
    book.write("code/a.c", c_printing(1))
    book.manifest(f'[a]\nsource = "a.c"\n{REJECTED}')
    book.chapter('{{ checks("a") }}')
    book.run("render", "out").ok()
    assert "| a | check | rejected |" in book.read("out/index.md")


def badges_of(book, *names):
    book.chapter("\n\n".join(f'{{{{ quote("{name}") }}}}' for name in names))
    return [badge.text for badge in book.published().select(".bb-badge")]


def test_only_what_a_compiler_or_interpreter_read_is_used(book):
    book.configure(languages=["python"], toolchains={"sh": {"suffixes": [".sh"], "run": ["sh", "{source}"]}})
    for name in ("read.h", "skipped.h", "read.py", "lazy.py", "in/read.sh", "in/other.sh", "in/data.txt"):
        book.write(f"code/{name}", "\n")
    book.write("code/in/broken.py", "def f(:\n")
    book.write("code/a.c", c_program("", '#include "read.h"\n#if 0\n#include "skipped.h"\n#endif'))
    book.write("code/b.py", "import read\nopen('in/broken.py').read()\ndef never():\n    import lazy\n")
    book.write("code/c.sh", ". in/read.sh; cat in/data.txt")
    book.manifest(
        '[a]\nsource = "a.c"\n[b]\nsource = "b.py"\ninputs = ["in"]\n[c]\nextends = "b"\nsource = "c.sh"'
    )
    unread = ["skipped.h", "lazy.py", "in/broken.py", "in/other.sh", "in/data.txt"]
    found = badges_of(book, "read.h", "read.py", "in/read.sh", *unread)
    assert found == ["used by a", "used by b", "used by c", *["quoted, not run"] * len(unread)]


def test_a_module_with_an_entry_point_is_run_on_its_own(book):
    book.configure(languages=["python"])
    book.write("code/lib.py", 'if __name__ == "__main__":\n    missing()\n')
    book.write("code/a.py", "import lib\n")
    book.chapter('{{ quote("a.py") }} {{ quote("lib.py") }}')
    book.run("accept").fails("`lib.py` on cpu exited with status 1", "NameError")


def test_a_used_file_says_when_it_was_replaced_or_rejected(book):
    book.write("code/n.h", "#define N 1\n")
    book.write("code/a.c", c_program("return N;", '#include "n.h"'))
    book.manifest('[a]\nsource = "a.c"\nreplace = { "n.h" = { "1" = "lost" } }\nfails = "lost"')
    assert badges_of(book, "n.h") == ["used by a, with replacements, rejected as expected"]


def test_unwatched_no_file_is_said_to_be_used(book, monkeypatch):
    monkeypatch.setenv("BENDBOOK_WATCH", "0")
    book.write("code/n.h", "\n")
    book.write("code/a.c", c_program("", '#include "n.h"'))
    book.manifest('[a]\nsource = "a.c"')
    assert badges_of(book, "n.h") == ["imported by a; this machine cannot see what was read"]


def test_a_badge_shows_no_placeholder_and_no_long_replacement(book):
    book.write("code/a.c", c_printing("one"))
    book.write("code/b.c", c_printing("one"))
    book.manifest(f"""
        a = {{ source = "a.c", sweep = {{ n = [1, 2] }}, replace = {{ one = "{{n}}" }} }}
        b = {{ source = "b.c", replace = {{ one = "{"long " * 30}" }} }}
    """)
    book.chapter('{{ quote("a.c") }}\n\n{{ quote("b.c") }}')
    swept, long = (badge.words for badge in book.published().select(".bb-badge"))
    assert swept.endswith("run with each n of its sweep in “one”") and long.endswith(
        "run with 1 change to the text"
    )
