"""Books that mdBook builds, with `bendbook mdbook` as a preprocessor."""

import contextlib
import functools
import http.server
import json
import subprocess
import threading
import time

import pytest
from book_kit import POW2, article, c_printing, mdbook, wait_for
from serving import free_port

pytestmark = pytest.mark.needs("mdbook")

TOML = '[book]\nsrc = "chapters"\n[preprocessor.bendbook]\ncommand = "bendbook mdbook"\nbefore = ["links"]\n'
CHAPTER = """\
# Powers of {{ checksum("pow2") }}

```bend
{{#include ../../code/pow2.bend:3:10}}
```

- It prints {{ checksum("pow2") }} in {{ time("pow2") }},[^a]
  {{ speedup("pow2", "cpu:1", "cpu", at_most=99) }}:

  <!-- bendbook: output("pow2") -->
  ```console
  $ bend pow2.bend
  1024
  ```

{{ quote("pow2.bend", symbol="main", highlight=13) }}

{{ timings("pow2") }}

{{ chart("pow2") }}

{{ image("dot.c", alt="A dot") }}

[^a]: Or {{ checksum("pow2") }}.
"""


def page(book, name="index.html"):
    return article(book.read(f"book/{name}")).one("main")


@pytest.fixture
def book(book):
    book.write("book.toml", TOML + 'bend = "bendlet"\n')
    book.write("chapters/SUMMARY.md", "[Home](index.md)\n\n# Part\n\n- [Draft]()\n")
    (book.root / "mkdocs.yml").unlink()
    return book


@pytest.fixture
def whole(book):
    book.write("chapters/SUMMARY.md", "[Home](index.md)\n\n- [A](part/README.md)\n  - [Draft]()\n")
    book.write("chapters/part/README.md", CHAPTER)
    book.chapter('{{ quote("dot.c") }}')
    book.write("code/pow2.bend", POW2)
    book.write("code/dot.c", c_printing("P2 2 2 255 0 99 99 255"))
    book.manifest('[pow2]\nsource = "pow2.bend"\nruns = 3')
    book.run("accept").ok()
    return book


def test_one_book_has_one_report_under_both_hosts_and_fails_alike(whole):
    def report(name):
        """Less the times themselves, which a busy machine takes again."""
        found = json.loads(whole.read(name))
        keys = ("example", "lane", "status", "checksum", "toolchain", "machine", "file", "line")
        return [
            [row.get(key) for key in keys]
            for part in ("results", "ratios", "problems")
            for row in found[part]
        ]

    whole.configure(
        includes=["mdbook"], site={"markdown_extensions": ["footnotes"], "exclude_docs": "SUMMARY.md"}
    )
    whole.write("chapters/part/README.md", CHAPTER.replace("\n  ", "\n    "))
    mdbook(whole).ok()
    whole.build("--strict").ok()
    assert (
        report("book/bendbook.json") == report("site/bendbook.json")
        and len(report("site/bendbook.json")) == 4
    )
    published = whole.read("book/part/index.html")

    whole.prepend("code/pow2.bend", "# new\n")
    for ran in (mdbook(whole), whole.build()):
        ran.fails("chapters/part/README.md:4: ", "moved to 4-11")
    whole.run("fix", "-f", "book.toml").ok()
    whole.edit("code/dot.c", "99 99", "98 99")
    for ran in (mdbook(whole), whole.build()):
        ran.fails("chapters/index.md:3: `dot.c` on cpu: expected P2 2 2 255 0 99 99 255, found")
    assert whole.read("book/part/index.html") == published


def test_pages_hold_everything_and_their_links_lead_to_files(whole):
    assert "WARN" not in mdbook(whole).ok().said
    assert whole.read("chapters/part/README.md") == CHAPTER
    for name, folder in (("part/index.html", "part"), ("print.html", "")):
        main = page(whole, name)
        assert "{{" not in main.text and "Or 1024." in main.words and "Powers of 1024" in main.words
        assert main.one(".bb-timings").one("table") and main.one(".bb-chart").one("svg")
        assert "$ bend pow2.bend\n1024" in main.select("ul")[0].one("pre").text
        targets = [
            element.get(key, "")
            for tag, key in (("a", "href"), ("img", "src"))
            for element in main.select(tag)
        ]
        own = [target.partition("#")[0] for target in targets if "bendbook/" in target]
        assert len(own) >= 5 and all((whole.root / "book" / folder / target).is_file() for target in own)


def test_quoted_text_stays_text(book):
    hostile = "{{#include gone}} {{ #include gone }} \\{{#x}}\n\n</pre><b>*a*\n```\n"
    value = '*a*|`b` -- "c" <i> {{#include x}}'
    book.write("code/a.txt", hostile)
    book.write("code/a.c", c_printing(value))
    book.chapter(
        '{{ quote("a.txt") }}\n\n```\n{{#include ../code/a.txt}}\n```\n\n'
        '| a |\n|---|\n| {{ checksum("a.c") }} |'
    )
    book.run("accept").ok()
    assert "ERROR" not in mdbook(book).ok().said
    assert [block.text for block in page(book).select("pre")] == [hostile, hostile]
    assert page(book).one("td").text == value


@pytest.mark.needs("rustc")
def test_rust_fences_keep_their_playground_hidden_lines_and_tests(book):
    book.write("book.toml", TOML + 'languages = ["rust"]\n')
    book.write("code/a.rs", "fn main() {\n    // ANCHOR: x\n    assert_eq!(1, 1);\n    // ANCHOR_END: x\n}\n")
    book.chapter("```rust\n{{#rustdoc_include ../code/a.rs:x}}\n```\n\n{{#playground ../code/a.rs no_run}}")
    book.run("accept").ok()
    mdbook(book).ok()
    first, second = page(book).select(".playground")
    assert first.select(".boring")[0].text == "fn main() {\n" and "no_run" in second.one("code")["class"]
    assert page(book).select(".bb-verified")[1].text.startswith("verified on cpu with rustc")
    mdbook(book, "test").ok()


def test_what_belongs_to_mdbook_or_to_other_preprocessors_is_left_to_them(book):
    book.write("notes.md", "Some *notes*.\n")
    book.write("code/v.txt", "1.0\n2.0\n")
    book.chapter(
        "{{#title T}}\n\n{{#include ../notes.md}}\n\n"
        "`{{#include ../code/v.txt:2}}` {{ other }} {{#quiz a}} {{"
    )
    book.run("accept").ok()
    mdbook(book).ok()
    assert page(book).words == "Home Some notes. 2.0 {{ other }} {{#quiz a}} {{" and page(book).one("em")
    book.prepend("code/v.txt", "0.9\n")
    mdbook(book).fails("index.md:7: ", "moved to 3")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{#include gone.md}}", "cannot be read"),
        ("{{#include ../part.md}}", "checked only in chapters"),
        ('{{ qoute("a") }}', "did you mean `quote`"),
    ],
)
def test_what_mdbook_passes_over_fails(book, text, message):
    book.write("part.md", '{{ output("a") }}')
    book.chapter(text)
    mdbook(book).fails("chapters/index.md:3: ", message)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        (TOML.replace('before = ["links"]\n', ""), 'book.toml:3: add `before = ["links"]`'),
        (TOML + 'code_dri = "x"', "book.toml:6: unknown option `code_dri`"),
        (TOML + 'book-dir = "book/x"', "book.toml:6: mdBook would delete `book/x/`"),
    ],
)
def test_a_wrong_table_is_refused(book, toml, message):
    book.write("book.toml", toml)
    mdbook(book).fails(message)


def test_recordings_are_kept_out_of_the_folder_that_mdbook_empties(book):
    book.write("code/a.c", c_printing(1) + "#|1\n")
    book.chapter('{{ output("a.c") }}')
    book.run("record", "box").ok()
    mdbook(book).ok()
    book.write("book/measurements/old.json", book.read("book-data/measurements/box.json"))
    mdbook(book).fails("mdBook would delete `book/`")
    assert (book.root / "book/measurements/old.json").exists()


@pytest.mark.parametrize("name", ["book/templates/inline.html", "book/measurements/cited.toml"])
@pytest.mark.parametrize(
    "args", [(), ("build", "-d", "book"), ("serve", "-d", "book", "-n", "127.0.0.1", "-p", "0")]
)
def test_mdbook_never_empties_the_folder_of_templates_or_citations(book, name, args):
    if args:
        book.write("book.toml", TOML + '[build]\nbuild-dir = "out"\n')
    book.write(name, "mine")
    mdbook(book, *args).fails("book.toml:3: mdBook would delete `book/`")
    assert book.read(name) == "mine"


@pytest.mark.parametrize("folder", [".", "chapters/part", "code", "code/part", "book-data", "link"])
def test_mdbook_never_empties_a_folder_of_the_authors(book, folder):
    own = [book.write(name, "x") for name in ("chapters/part/a", "code/part/a", "book-data/templates/a.html")]
    (book.root / "link").symlink_to("code")
    mdbook(book, "build", "-d", folder).fails("mdBook would delete")
    assert all(path.exists() for path in own)


def test_templates_are_found_wherever_mdbook_builds_and_its_pages_are_not_taken_for_them(book):
    book.write("chapters/SUMMARY.md", "[Home](index.md)\n[T](templates/README.md)\n")
    book.write("chapters/templates/README.md", "# T\n")
    book.write("chapters/measurements/data.json", "{}")
    book.write("book-data/templates/inline.html", "Mine")
    book.write("code/a.c", c_printing(1) + "#|1\n")
    book.chapter('{{ checksum("a.c") }}')
    for folder in ("book", "book", "out"):
        mdbook(book, "build", "-d", folder).ok()
        assert "Mine" in book.read(f"{folder}/index.html")


def test_mdbooks_variables_override_the_file(book, monkeypatch):
    book.write("book.toml", TOML + 'code_dir = "code"\n')
    book.write("other/a.txt", "from the other folder\n")
    book.chapter('{{ quote("a.txt") }}')
    monkeypatch.setenv("MDBOOK_PREPROCESSOR__BENDBOOK__CODE_DIR", "other")
    mdbook(book).ok()
    assert "from the other folder" in page(book).text


def test_run_by_hand_it_says_what_it_is_for(book):
    book.run("mdbook").fails("mdBook runs this")


@pytest.mark.needs("chromium")
def test_in_a_browser_our_code_keeps_its_colours_in_light_and_dark(whole, tab):
    mdbook(whole).ok()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=whole.root / "book")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        colours = set()
        for scheme in ("light", "dark"):
            tab.emulate_media(color_scheme=scheme)
            tab.goto(f"http://127.0.0.1:{server.server_port}/part/index.html")
            keyword = tab.locator(".bb-quote code .k").first
            colours |= {
                each.evaluate("e => getComputedStyle(e).color") for each in (keyword, tab.locator("main"))
            }
            assert tab.locator("main img").evaluate("image => image.naturalWidth") == 2
        server.shutdown()
    assert len(colours) == 4


def test_a_build_that_would_delete_included_markdown_is_refused(book):
    book.write("parts/note.md", "A note.\n")
    book.chapter("{{#include ../parts/note.md}}")
    mdbook(book, "build", "-d", "parts").fails("mdBook would delete files of `parts/note.md`")
    assert book.read("parts/note.md") == "A note.\n"


@pytest.mark.parametrize("watched", [True, False])
def test_mdbooks_preview_sees_edits_to_programs_or_says_that_it_cannot(book, watched):
    book.write(
        "book.toml", TOML + ('[build]\nextra-watch-dirs = ["code", "bendbook.lock"]' if watched else "")
    )
    book.write(".gitignore", ".cache/\nchapters/bendbook\nchapters/bendbook.json\n")
    book.write("code/a.c", c_printing("first"))
    book.chapter('{{ quote("a.c") }}')
    book.run("accept").ok()
    page = book.root / "book/index.html"

    def shows(words):
        with contextlib.suppress(OSError):
            return words in article(page.read_text()).words

    process = subprocess.Popen(["mdbook", "serve", "-n", "127.0.0.1", "-p", str(free_port())], cwd=book.root)
    try:
        wait_for(lambda: shows("verified" if watched else "add extra-watch-dirs"))
        if watched:
            time.sleep(2)  # it notes the files' times only after its first build
            book.edit("code/a.c", "first", "second")
            wait_for(lambda: shows("expected first, found second"))
    finally:
        process.kill()
        process.wait()
