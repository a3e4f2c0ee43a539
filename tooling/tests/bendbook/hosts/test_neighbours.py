"""Beside other plugins, and on the way to Zensical."""

import pytest
from book_kit import article, c_printing


@pytest.fixture
def book(book):
    book.write("code/a.c", c_printing("{{ 42 }}"))
    return book


def with_macros(book, order=1):
    book.configure(site={"plugins": ["bendbook", "macros"][::order], "extra": {"release": "1.2"}})
    book.write("main.py", "def define_env(env):\n    env.macro(lambda: 'mine', 'timing')\n")


@pytest.mark.parametrize("order", [1, -1])
def test_the_macros_plugin_keeps_its_own_braces(book, order):
    with_macros(book, order)
    book.chapter("""
        {{ release }} {{ release | upper }} {{ timing() }} {{ now().time() and "x" }} {{ checksum("a.c") }}
        {% for n in [1, 2] %}{{ n }}{% endfor %} {% raw %}{{ quote("shown") }}{% endraw %}

        {{ quote("a.c") }}
    """)
    page = book.published()
    assert page.select("p")[0].words == '1.2 1.2 mine x {{ 42 }} 12 {{ quote("shown") }}'
    assert 'puts("{{ 42 }}")' in page.one(".bb-quote").text


@pytest.mark.parametrize(
    "text",
    [
        '{{ qoute("a.c") }}',
        '{{ Quote("a.c") }}',
        '{{ quote "a.c" }}',
        '{{ quote("a.c") }',
        "{{ output(name) }}",
    ],
)
def test_beside_macros_a_near_miss_is_still_an_error(book, text):
    with_macros(book)
    book.chapter(text)
    book.run("check").fails("chapters/index.md:3: ")


def test_each_language_of_static_i18n_is_verified_once_and_links_to_the_same_files(book):
    languages = [{"locale": "en", "name": "English", "default": True}, {"locale": "fr", "name": "Français"}]
    book.configure(site={"plugins": ["search", "bendbook", {"i18n": {"languages": languages}}]})
    book.chapter('{{ quote("a.c") }}')
    book.write("chapters/index.fr.md", '# Accueil\n\nVoici {{ checksum("a.c") }}.\n\n{{ quote("a.c") }}')
    book.write("chapters/only.md", '# Only\n\n{{ quote("a.c") }}')
    book.run("accept").ok()
    assert book.build("--strict").ok().said.count("1 example") == 1
    assert "Voici {{ 42 }}." in book.page("fr/index.html").words
    for folder in ("", "fr/", "only/", "fr/only/"):
        for link in book.page(f"{folder}index.html").one(".bb-quote").select("a"):
            assert (book.root / "site" / folder / link["href"]).is_file()
    book.edit("chapters/index.fr.md", 'quote("a.c")', 'quote("b.c")')
    book.build().fails("chapters/index.fr.md:5: ")
    assert "Voici" in book.page("fr/index.html").words


def test_zensical_builds_what_render_writes(book):
    book.chapter("""
        It prints {{ checksum("a.c") }}.

        {{ quote("a.c", lines="7") }}

        <!-- bendbook: output("a.c") -->
        ```
        ```

        {{ timings("a.c") }}

        {{ chart("a.c") }}
    """)
    book.write("zensical.toml", '[project]\nsite_name = "Test"\ndocs_dir = "rendered"\n')
    book.run("accept").ok()
    book.run("render", "rendered").ok()
    book.spawn("zensical", "build", "--clean", "-f", "zensical.toml").ok()
    page = article(book.read("site/index.html"))
    assert "It prints {{ 42 }}." in page.words and page.one("table")
    assert [block.text.strip() for block in page.select("pre")] == ['puts("{{ 42 }}");', "{{ 42 }}"]
    (download,) = (link for link in page.select("a") if link.text == "download")
    for target in (download["href"], page.one("img")["src"]):
        assert (book.root / "site" / target).is_file()


def with_formatters(book, *extensions):
    fences = {"pymdownx.superfences": {"custom_fences": [{"name": "mermaid", "class": "mermaid"}]}}
    plugins = [{"bendbook": {"includes": ["snippets", "mdbook"]}}, "markdown-exec"]
    book.configure(site={"plugins": plugins, "markdown_extensions": [fences, *extensions]})
    book.write("code/a.py", "print(6 * 7)\n")
    book.write("code/a.mmd", "graph TD\n")


def test_a_formatter_keeps_its_fences_and_their_lines_are_pinned(book):
    with_formatters(book, "pymdownx.snippets")
    book.chapter("""
        ```python exec="on" result="text"

        --8<-- "code/a.py:1:1"
        ```

        <!-- bendbook: quote("a.mmd") -->
        ```mermaid
        graph TD
        ```

        ```python
        --8<-- "code/a.py"
        ```
    """)
    page = book.published()
    assert [block.text.strip() for block in page.select("pre")] == ["42", "graph TD", "print(6 * 7)"]
    assert page.one(".mermaid") and page.one(".bb-quote")
    book.run("render", "out").ok()
    assert 'exec="on" result="text"\n\n--8<--' in book.read("out/index.md")
    book.prepend("code/a.py", "import os\n")
    book.write("code/a.mmd", "graph LR\n")
    book.build().fails("index.md:5: ", "moved to 2", "index.md:8: ")


@pytest.mark.parametrize("line", ['--8<-- "code/a.mmd"', "{{#include ../code/a.mmd}}"])
def test_an_include_that_would_reach_a_formatter_unexpanded_is_refused(book, line):
    with_formatters(book)
    book.chapter(f"```mermaid\n{line}\n```")
    book.run("check").fails("index.md:4: ", "`pymdownx.snippets` extension")


def test_an_extension_that_needs_mkdocs_own_processors_still_works(book):
    preview = {"material.extensions.preview": {"targets": {"include": ["*"]}}}
    book.configure(site={"markdown_extensions": [preview, "admonition"]})
    book.chapter('[Home](index.md)\n\n!!! note\n    {{ quote("a.c") }}')
    page = book.published()
    assert page.one(".admonition .bb-quote") and page.one("[data-preview]")


def test_properdocs_builds_a_book_and_fails_a_wrong_one(book):
    book.write("code/a.c", c_printing(7))
    book.chapter('It prints {{ checksum("a.c") }}.')
    (book.root / "mkdocs.yml").rename(book.root / "properdocs.yml")
    book.run("accept").ok()
    book.spawn("properdocs", "build", "--strict").ok()
    assert "It prints 7." in book.page().words
    book.write("code/a.c", c_printing(8))
    book.spawn("properdocs", "build").fails("expected 7, found 8")
    book.run("init", book.root).fails("already exists")
