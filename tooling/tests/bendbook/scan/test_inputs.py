"""Files as people save them, and output as programs print it."""

import json
import os
import unicodedata

import pytest
from book_kit import POW2, c_printing, c_program
from hypothesis import given
from hypothesis import strategies as st
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Error, Keyword, Name, Number

from bendbook.model.checksums import value_of
from bendbook.store.files import decode
from bendbook.text.plain import split_lines

SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "both": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no final newline": lambda text: text.rstrip("\n"),
}
FILES = ["mkdocs.yml", "chapters/index.md", "code/pow2.bend", "code/examples.toml", "bendbook.lock"]


def quoted(page):
    return [block["data-copy"] for block in page.select(".highlight")]


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_way_files_are_saved_changes_no_page_and_no_pin(book, form):
    book.write("code/pow2.bend", POW2)
    book.manifest('[pow2]\nsource = "pow2.bend"\nthreads = [1]\n')
    text = '{{ quote("pow2.bend", lines="1-4,13") }}\n\n```\n{{ x }}\n```\n\n{{ checksum("pow2") }}\n'
    book.write("chapters/index.md", "---\ntitle: T\n---\n" + text)
    clean = book.published().text
    for name in FILES:
        book.write(name, SAVED_AS[form](book.read(name)))
    book.build("--strict").ok()
    assert book.page().text == clean
    assert book.results()["pow2", "cpu:1"]["cached"] or form == "no final newline"


def test_spaces_at_the_ends_of_lines_change_no_pin(book):
    book.write("code/a.txt", "one \ntwo\nthree\n")
    book.chapter('{{ quote("a.txt", lines="1-2") }}')
    book.run("accept").ok()
    book.write("code/a.txt", "one\ntwo\t\nthree\n")
    book.run("check").ok()


@pytest.mark.parametrize("encoding", ["ascii", "latin-1"])
def test_a_terminal_that_lacks_a_character_is_no_crash(book, encoding):
    book.write("code/a.c", c_program('puts("√");'))
    book.chapter('{{ output("a.c") }}')
    env = os.environ | {"PYTHONIOENCODING": encoding, "GITHUB_ACTIONS": "true"}
    book.spawn("mkdocs", "build", env=env).fails("::error", "gave √")
    assert "a.c: new" in book.spawn("bendbook", "accept", env=env).ok().said


def test_ranges_as_people_type_them(book):
    book.write("code/a.txt", "".join(f"{n}\n" for n in range(1, 11)))
    ranges = ['"3-9"', '"3:9"', '"3 - 9"', '"3–9"', '" 3-9 "', "7", '"7"']
    book.chapter("\n\n".join(f'{{{{ quote("a.txt", lines={typed}) }}}}' for typed in ranges))
    assert [text.split() for text in quoted(book.published())] == [list("3456789")] * 5 + [["7"]] * 2


def test_line_numbers_agree_with_an_editors(book):
    book.write("code/a.txt", "one\f\n\ttwo\u2028still two\x0b\x85\nthree")
    book.chapter('\f\u2028\n{{ quote("a.txt", lines="3") }}\n\n{{ quote("a.txt", lines="2") }}')
    assert [text.rstrip("\n") for text in quoted(book.published())] == [
        "three",
        "\ttwo\u2028still two\x0b\x85",
    ]
    book.edit("chapters/index.md", '"3"', '"4"')
    book.run("check").fails("chapters/index.md:4:", "has 3 lines")


def test_accents_and_spaces_in_paths(book):
    book.write(unicodedata.normalize("NFD", "code/mon café/é.c"), c_printing("ok"))
    book.write("chapters/à propos.md", '{{ quote("mon café/é.c") }}\n\n{{ output("./mon café/é.c") }}\n')
    book.published()
    assert book.page("à propos/index.html").one(".bb-output").one("pre").text == "ok"


@pytest.mark.parametrize("name", ["chapters/index.md", "code/a.c", "code/examples.toml"])
@pytest.mark.parametrize(("encoding", "message"), [("utf-16", ":1: is UTF-16"), ("latin-1", "is not UTF-8")])
def test_another_encoding_is_named(book, name, encoding, message):
    book.write("code/a.c", c_printing(1))
    book.manifest('[a]\nsource = "a.c"\nexpect = 1\n')
    book.chapter('{{ quote("a.c") }}')
    book.write(name, (book.read(name) + "# é\n").encode(encoding))
    book.run("check").fails(name, message)


def test_curly_quotation_marks_are_named(book):
    book.chapter("{{ quote(“a.txt”) }}")
    book.run("check").fails("chapters/index.md:3:", "quotation marks")


def test_colour_and_bytes_that_are_not_text_are_shown_sensibly_and_still_count(book):
    book.write("code/a.c", c_program(r'fwrite("\033[31mred\033[0m \xff\0!", 1, 16, stdout);'))
    book.chapter('{{ output("a.c") }}')
    assert book.published().one("pre").text == r"red \xff\x00!"
    assert json.loads(book.read("site/bendbook.json"))["results"][0]["checksum"].startswith("sha256:")
    book.edit("code/a.c", "31m", "32m")
    book.run("check").fails("invisible bytes")


def test_a_source_past_the_size_limit_is_refused(book):
    book.write("code/big.c", "/" * (4 * 2**20 + 1))
    book.chapter('{{ quote("big.c") }}')
    book.run("check").fails("chapters/index.md:3:", "larger than the limit of 4 MiB")


@pytest.mark.parametrize("depth", [400, 100_000])
def test_deep_nesting_in_a_directive_or_the_manifest_is_refused(book, depth):
    book.chapter("{{ quote(" + "(" * depth + "1" + ")" * depth + ") }}")
    book.manifest("[a]\nargs = " + "[" * depth * 5 + "]" * depth * 5)
    book.run("check").fails("chapters/index.md:3:", "code/examples.toml")


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0\ufeff"), min_size=1), min_size=1)
)
def test_line_ends_never_change_the_lines(lines):
    for end in ("\n", "\r\n"):
        assert split_lines(decode((end.join(lines) + end).encode(), "a")) == lines


@given(st.binary(max_size=80), st.binary(max_size=80))
def test_outputs_have_the_same_checksum_only_if_they_differ_in_trailing_space(one, other):
    assert value_of(one + b" \n") == value_of(one)
    assert (value_of(one).checksum == value_of(other).checksum) == (one.rstrip() == other.rstrip())


def test_the_lexer_knows_bend():
    tokens = {text: kind for kind, text in get_lexer_for_filename("a.bend").get_tokens(POW2)}
    assert tokens["def"] in Keyword and tokens["pow2"] in Name and tokens["10n"] in Number
    assert tokens["# Two to the power of depth."] in Comment and Error not in tokens.values()


@given(st.text("def pow2!(+x: U32) -> 1n+\"\\'{}#\n", max_size=60))
def test_the_lexer_loses_no_character(text):
    lexer = get_lexer_for_filename("a.bend")
    assert "".join(piece for _, _, piece in lexer.get_tokens_unprocessed(text)) == text
