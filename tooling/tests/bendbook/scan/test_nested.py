"""Markdown that mdBook or Snippets includes, and what that includes in turn."""

import subprocess

import pytest
from book_kit import article

TOML = '[book]\nsrc = "chapters"\n[preprocessor.bendbook]\ncommand = "bendbook mdbook"\nbefore = ["links"]\n'
MARKS = {
    "mdbook": "one\n# ANCHOR: mid\ntwo\n# ANCHOR_END: mid\n",
    "snippets": "one\n# --8<-- [start:mid]\ntwo\n# --8<-- [end:mid]\n",
}


class Nest:
    """Line 3 of the chapter includes `parts/a.md`, which includes `parts/b.md`."""

    def __init__(self, book, dialect):
        self.book, self.dialect = book, dialect
        book.configure(includes=["snippets"], site={"markdown_extensions": ["pymdownx.snippets"]})
        if dialect == "mdbook":
            (book.root / "mkdocs.yml").unlink()
            book.write("book.toml", TOML)
            book.write("chapters/SUMMARY.md", "[Home](index.md)\n")
        book.write("code/a.txt", MARKS[dialect])
        book.chapter(self.line("parts/a.md"))
        book.write("parts/a.md", f"First.\n\n{self.line('parts/b.md')}\n")

    def line(self, target):
        return f"{{{{#include ../{target}}}}}" if self.dialect == "mdbook" else f'--8<-- "{target}"'

    def fence(self, target):
        return f"```text\n{self.line(target)}\n```\n"

    def check(self, innermost):
        self.book.write("parts/b.md", innermost)
        return self.book.run("check")

    def page(self):
        if self.dialect == "snippets":
            return self.book.published()
        subprocess.run(["mdbook", "build"], cwd=self.book.root, check=True, capture_output=True)
        return article(self.book.read("book/index.html")).one("main")


@pytest.fixture(params=[pytest.param("mdbook", marks=pytest.mark.needs("mdbook")), "snippets"])
def nest(book, request):
    return Nest(book, request.param)


def test_valid_includes_are_left_to_the_host(nest):
    nest.book.write("empty.md", "")
    shown = '`{{ quote("x") }}` \\{{ quote("x") }} {{ other }}\n\n'
    hidden = f"<!--\n{nest.line('gone.md')}\n-->\n\n{nest.line('empty.md')}\n\n"
    nest.check(shown + hidden + nest.fence("code/a.txt:mid")).ok()
    assert nest.page().one("pre").text.strip() == "two"
    nest.book.run("render", "out").ok()
    expected = "two" if nest.dialect == "mdbook" else nest.line("parts/a.md")
    assert expected in nest.book.read("out/index.md")


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("code/a.txt:lost", "no `ANCHOR: lost`"),
        ("code/gone.txt", "cannot be read"),
        ("code/a.txt:7:9", "past the end"),
        ("parts/a.md", "includes itself"),
    ],
)
def test_a_broken_include_is_refused_at_any_depth(nest, target, message):
    nest.check(nest.fence(target)).fails("chapters/index.md:3: parts/b.md:2: ", message)


def test_an_anchor_that_the_host_would_not_find_is_refused(nest):
    nest.book.write("code/a.txt", MARKS["snippets" if nest.dialect == "mdbook" else "mdbook"])
    nest.check(nest.fence("code/a.txt:mid")).fails("parts/b.md:2: ", "another tool's notation")


@pytest.mark.parametrize(
    "text", ['{{ checksum("a") }}', '{{ qoute("a") }}', '<!-- bendbook: output("a") -->\n```\n41\n```']
)
def test_a_directive_or_a_tie_is_refused_at_any_depth(nest, text):
    nest.check(f"Text.\n\n{text}").fails("chapters/index.md:3: ", "parts/b.md:3", "only in chapters")


def test_line_numbers_are_pinned_at_any_depth(nest):
    nest.check(nest.fence("code/a.txt:1:1")).fails("parts/b.md:2: ", "not accepted")
    nest.book.run("accept").ok()
    assert nest.page().one("pre").text.strip() == "one"
    nest.book.prepend("code/a.txt", "zero\n")
    nest.book.run("check").fails("parts/b.md:2: ", "moved to 2")
    nest.book.run("fix").fails("parts/b.md:2: ", "make them 2")
    nest.check(nest.fence("code/a.txt:2:2")).ok()


def test_only_mdbook_has_a_limit_to_the_depth(nest):
    for depth in range(3, 12):
        nest.book.write(f"parts/{depth}.md", nest.line(f"parts/{depth + 1}.md"))
    nest.book.write("parts/12.md", "Deep.")
    nest.check(nest.line("parts/5.md")).ok()
    assert "Deep." in nest.page().text
    assert nest.check(nest.line("parts/4.md")).code == (1 if nest.dialect == "mdbook" else 0)


def test_snippets_lists_and_appended_files_are_looked_into_without_the_option(book):
    book.configure(site={"markdown_extensions": [{"pymdownx.snippets": {"auto_append": ["end.md"]}}]})
    book.write("part.md", '--8<-- "gone.md"\n\n<!-- bendbook: output("a") -->\n```\n```')
    book.write("end.md", '{{ checksum("a") }}')
    book.chapter("--8<--\ngone.md\npart.md\n--8<--")
    ran = book.run("check").fails("index.md:5: ", "part.md:3", "index.md:1: ", "end.md:1")
    assert "2 problems" in ran.said
