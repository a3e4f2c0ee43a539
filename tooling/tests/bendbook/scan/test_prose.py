"""Every directive is accounted for: read where Markdown puts it in prose, and never left in a page."""

import random
import re
import textwrap

import markdown
import pytest
from book_kit import MATERIAL, article, c_printing
from bs4 import Comment

from bendbook.hosts.project import open_project
from bendbook.scan.reader import scan

EXTENSIONS = ["admonition", "attr_list", "md_in_html", "footnotes", "def_list", "pymdownx.superfences"]
BLOCKS = [
    *("Text @ more.", "# Heading @", "# Heading\n    @", "Setext @\n---", "---", "    @", "\t@"),
    *("`@` and @", "a ` b @", "``@ ` @`` @", "a <!-- b @", "<!-- @ --> @", "<!--\n\n@\n\n-->", "c --> @"),
    *("```\n@\n```", "~~~\n@\n```\n~~~", "```", "> @", ">     @", "> ```\n> @\n> ```", "> a\n>\n>     @"),
    *("- @\n- `@`", "- a\n\n    @\n\n        @", "1. a\n  @", "!!! note\n    @\n\n        @", "Term\n:   @"),
    *(
        "| a | b |\n|---|---|\n| ` | x |\n| @ | y |\n| ` | @ |",
        "<div>x < y @</div>",
        "<div markdown>\n`@` @\n</div>",
    ),
    *("<pre>@</pre>", "<code>@</code> @", "<div>\n\n    @\n\n</div>", "[@](a.md) **@**"),
]


@pytest.fixture
def book(book):
    book.configure(site={"markdown_extensions": EXTENSIONS})
    book.write("code/a.c", c_printing(42) + "#|42\n")
    return book


def hook(book, text):
    book.write("hook.py", textwrap.dedent(text))
    book.configure(site={"hooks": ["hook.py"]})


def prose_of(element):
    if isinstance(element, Comment):
        return ""
    if isinstance(element, str):
        return element
    return "" if element.name in ("pre", "code") else " ".join(map(prose_of, element.children))


def test_the_directives_read_are_those_that_python_markdown_puts_in_prose(book):
    texts = []
    for seed in range(150):
        rng = random.Random(seed)
        text = "# Title\n\n" + "".join(
            block + rng.choice(["\n\n", "\n\n", "\n"]) for block in rng.choices(BLOCKS, k=6)
        )
        numbers = iter(range(99))
        texts.append(re.sub("@", lambda _, numbers=numbers: f"word{next(numbers)}w", text))
        book.write(f"chapters/c{seed:03}.md", re.sub(r"word\d+w", r'{{ "\g<0>" }}', texts[-1]))
    project = open_project(book.root / "mkdocs.yml")
    chapters = scan(project.settings, sorted(project.chapters)[:-1]).chapters
    for text, chapter in zip(texts, chapters, strict=True):
        html = markdown.markdown(text, extensions=["tables", *EXTENSIONS])
        assert {span.parts[0] for span in chapter.spans} == set(
            re.findall(r"word\d+w", prose_of(article(html)))
        ), text


@pytest.mark.parametrize(
    "text",
    [
        "| a |\n|---|\n| ` |\n| @ |\n| ` |",
        "An opening <!-- and @.\n\nA closing -->.",
        "---\nNote: it prints @.\n\nMore text.\n\n---\n\nRest.",
        "<div>x < y @</div>",
        "The <code> tag, and @.",
    ],
)
def test_a_directive_in_awkward_prose_is_rendered(book, text):
    book.write("chapters/index.md", text.replace("@", '{{ checksum("a.c") }}'))
    assert book.published().one(".bb-figure").text == "42"


def test_a_quote_after_a_less_than_sign_is_shown_and_one_inside_a_tag_is_refused(book):
    book.chapter('<div>x < y {{ quote("a.c") }}</div>\n\n![{{ checksum("a.c") }}](https://example.org/a.png)')
    page = book.published()
    assert page.one(".bb-quote") and page.one("img")["alt"] == "42"
    book.chapter("<div title=\"{{ quote('a.c') }}\">x</div>")
    book.run("check").fails("index.md:3: this directive stands inside an HTML tag")
    book.chapter('## See {{ quote("a.c") }}')
    book.run("check").fails("index.md:3:", "cannot stand in a heading")


def test_a_directive_that_mkdocs_would_take_for_metadata_is_reported(book):
    book.write("chapters/index.md", 'Note: it prints {{ checksum("a.c") }}.\n\nMore.')
    book.run("check").fails("index.md:1:", "metadata")


def test_a_directive_in_included_markdown_is_refused_unless_it_is_escaped(book):
    book.configure(site={"markdown_extensions": ["pymdownx.snippets"]})
    book.write("parts/fine.md", '`{{ checksum("a.c") }}` and \\{{ checksum("a.c") }} and {{ other }}')
    book.write("parts/bad.md", 'It prints {{ checksum("a.c") }}')
    book.chapter('--8<-- "parts/fine.md"')
    book.build("--strict").ok()
    book.chapter('--8<-- "parts/fine.md"\n\n--8<-- "parts/bad.md"')
    assert "index.md:3" not in book.run("check").fails("index.md:5: the included Markdown holds").said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "Code:\n\n    {{#include ../code/a.c}}",
            "index.md:5: an include in code is read only inside a fence",
        ),
        ('--8<-- "code/a.c"', "index.md:3: nothing reads this include line"),
    ],
)
def test_an_include_line_that_nothing_reads_is_refused(book, text, message):
    book.configure(includes=["mdbook", "snippets"])
    book.chapter(text)
    book.run("check").fails(message)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("markdown.partition('Gives')[0]", "index.md:3: this directive was verified, but did not reach"),
        (
            "markdown.replace('Gives', '    Gives')",
            "index.md:3: this directive was verified, but did not reach",
        ),
        ("markdown + '{{ time(1) }}'", "`{{ time(…` is left in the finished page"),
    ],
)
def test_what_a_later_plugin_hides_or_adds_fails_and_the_last_good_site_stays(book, change, message):
    book.chapter('Gives {{ checksum("a.c") }}.')
    book.published()
    hook(book, f"def on_page_markdown(markdown, **_): return {change}")
    book.build().fails(message)
    assert "Gives 42." in book.page().words and not list((book.root / "site").glob(".*"))


def test_a_blogs_index_shows_the_directives_of_its_excerpts(book):
    book.configure(site={"theme": MATERIAL, "plugins": ["blog", {"bendbook": {}}]})
    post = '---\ndate: 2026-01-02\n---\n# Post\n\nIt gives {{ checksum("a.c") }}.\n\n{{ quote("a.c") }}\n'
    book.write("chapters/blog/posts/one.md", post)
    book.write("chapters/blog/index.md", "# Blog\n")
    book.build("--strict").ok()
    for name, root in (("blog/index.html", "../"), ("blog/archive/2026/index.html", "../../../")):
        assert "It gives 42." in book.page(name).words
        assert book.page(name).one(".bb-origin")["href"] == f"{root}bendbook/source/a.c.html"


def test_a_checksum_in_a_heading_is_not_made_typographic(book):
    book.configure(site={"markdown_extensions": ["smarty", "pymdownx.smartsymbols"]})
    value = """a--b ... "c" it's (c) 1/2 1st -> 2.5"""
    book.write("code/a.c", c_printing(value))
    book.chapter('> ## Got {{ checksum("a.c") }}')
    assert book.published().one("h2").text == f"Got {value}"
