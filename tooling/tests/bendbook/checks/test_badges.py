"""A badge says no more than the checks."""

import pytest
from book_kit import c_printing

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
