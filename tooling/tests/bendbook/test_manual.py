"""The manual's examples build, and its reference leaves nothing out."""

import re

import pytest
from book_kit import REPOSITORY

from bendbook.directives.registry import DIRECTIVES
from bendbook.hosts import cli
from bendbook.model.examples import Table
from bendbook.model.settings import Options, Recipe

# A path in backticks, alone on its line, names the file that the next fence holds.
FILE = re.compile(r"^`([\w/.-]+)`:\n\n(`{3,})\w*\n(.*?\n)\2$", re.M | re.S)
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if FILE.search(page.read_text())], ids=lambda p: p.stem
)
def test_a_pages_files_build_in_the_starter_book(book, page):
    book.become_the_starter()
    for name, _, text in FILE.findall(page.read_text()):
        book.write(name, text)
    book.run("accept").ok()
    assert "; 0 problems" in book.build("--strict").ok().said


def test_the_reference_names_every_directive_key_option_and_flag():
    wanted = {
        "directives": [
            word for name, record in DIRECTIVES.items() for word in (name, *record.__struct_fields__)
        ],
        "manifest": Table.__struct_fields__,
        "configuration": Options.__struct_fields__ + Recipe.__struct_fields__,
        "commands": [
            word
            for name, command in cli.main.commands.items()
            for word in (name, *(flag for option in command.params for flag in option.opts if flag[0] == "-"))
        ],
    }
    for page, words in wanted.items():
        spans = re.findall(r"`([^`\n]+)`", (REPOSITORY / f"docs/{page}.md").read_text())
        assert not set(words) - set(re.findall(r"[\w-]+", " ".join(spans))), page


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
