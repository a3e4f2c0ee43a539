"""Books that already use mdBook's or Snippets' include lines."""

import pytest
from book_kit import c_printing

TEXT = "one\ntwo\n# ANCHOR: mid --8<-- ignored\nfour\n# ANCHOR_END: mid\n"
TEXT += "# --8<-- [start:end]\nseven\n# --8<-- [end:end]\nnine\n"


def numbers(page):
    return [int(span["data-linenos"]) for span in page.select(".linenos") if span["data-linenos"].strip()]


@pytest.fixture
def book(book):
    book.configure(includes=["mdbook", "snippets"], site={"markdown_extensions": ["pymdownx.snippets"]})
    book.write("code/a.txt", TEXT)
    return book


FORMS = [
    ("{{#include ../code/a.txt:1:2}}", [1, 2], "{{#include ../code/a.txt:3:4}}"),
    ("{{#include ../code/a.txt:2}}", [2], "{{#include ../code/a.txt:4}}"),
    ("{{ #include ../code/a.txt::2 }}", [1, 2], "{{ #include ../code/a.txt:3:4 }}"),
    ("{{#include ../code/a.txt:8:}}", [8, 9], "{{#include ../code/a.txt:10:}}"),
    ("{{#include ../code/a.txt:mid}}", [4], None),
    ("{{#include ../code/a.txt}}", list(range(1, 10)), None),
    ('--8<-- "code/a.txt:1:2"', [1, 2], '--8<-- "code/a.txt:3:4"'),
    ("--8<-- 'code/a.txt:8'", [9], "--8<-- 'code/a.txt:10'"),
    ('--8<-- "code/a.txt:1:2,9:9"', [1, 2, 9], '--8<-- "code/a.txt:3:4,11:11"'),
    ('--8<-- "code/a.txt:end"', [7], None),
    ("--8<--\ncode/a.txt::1\n; code/gone.txt\ncode/a.txt:9\n--8<--", [1, 9],
     "--8<--\ncode/a.txt:3:3\n; code/gone.txt\ncode/a.txt:11\n--8<--"),
]  # fmt: skip


def test_every_form_is_shown_pinned_and_fixed_in_its_own_spelling(book):
    def chapter(lines):
        return "# Home\n\n" + "".join(f"```text\n{line}\n```\n\n" for line in lines)

    book.write("chapters/index.md", chapter(form for form, _, _ in FORMS))
    book.run("check").fails("index.md:4:", "not accepted")
    assert [numbers(quote) for quote in book.published().select(".bb-quote")] == [
        shown for _, shown, _ in FORMS
    ]
    book.prepend("code/a.txt", "x\ny\n")
    book.run("check").fails("index.md:4:", "moved to 3-4")
    book.run("fix").ok()
    assert book.read("chapters/index.md") == chapter(fixed or form for form, _, fixed in FORMS)
    book.run("check").ok()


def test_an_included_program_is_run_and_the_fences_own_lines_stay(book):
    book.write("code/a.c", c_printing(1))
    book.chapter("""
        - item

            ```c title="Mine" hl_lines="1"
            // before {{ x }}
            {{#include ../code/a.c:7}}
            \\{{#include escaped}}
            ;--8<-- "escaped"
            ```
    """)
    quote = book.published().one("li").one(".bb-quote")
    assert (
        quote.one("pre").text == '// before {{ x }}\n  puts("1");\n{{#include escaped}}\n--8<-- "escaped"\n'
    )
    assert quote.one(".bb-origin").text == "Mine: a.c, line 7" and quote.one(".hll").text.startswith(
        "// before"
    )
    book.write("code/a.c", c_printing(1).replace("return 0", "return 1"))
    book.run("check").fails("index.md:7: `a.c` on cpu exited with status 1")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{#include ../code/a.txt:5:99}}", "past the end"),
        ("{{#include ../code/a.txt:5:2}}", "reversed"),
        ("{{#include ../code/a.txt:nope}}", "no `ANCHOR: nope`"),
        ('--8<-- "code/gone.txt"', "there is no file"),
        ('--8<-- "mkdocs.yml"', "leads outside `code/`"),
        ('--8<-- "code/a.txt:-20"', "past the start"),
        ("{{#include ../code/a.txt:-2}}", "counting from the first line"),
        ('{{#include "../code/a.txt}}', "closing quotation mark"),
        ("{{#playground ../code/a.txt}}", "makes a fence of its own"),
    ],
)
def test_what_those_tools_pass_over_fails_here(book, line, message):
    book.chapter(f"```\n{line}\n```")
    book.run("check").fails("chapters/index.md:4: ", message)


def test_snippets_base_path_is_honoured_and_includes_are_off_by_default(book):
    book.chapter('```\n--8<-- "a.txt:9"\n```\n\n```\n{{#include gone}}\n```')
    book.configure(
        includes=["snippets"],
        site={"markdown_extensions": [{"pymdownx.snippets": {"base_path": ["docs", "code"]}}]},
    )
    page = book.published()
    assert numbers(page) == [9] and "{{#include gone}}" in page.text
    book.configure()
    assert not book.published().select(".bb-quote")


def test_numbers_from_the_end_are_pinned_and_fixed(book):
    book.chapter('```\n--8<-- "code/a.txt:-10:-9,-2"\n```')
    assert numbers(book.published()) == [1, 2, 9]
    book.prepend("code/a.txt", "x\n")
    book.run("check").ok()
    book.write("code/a.txt", book.read("code/a.txt").replace("nine", "y\nnine"))
    book.run("accept").fails("moved to :-11:-10,-2")
    book.run("fix").ok()
    assert '"code/a.txt:-11:-10,-2"' in book.read("chapters/index.md")
    assert numbers(book.published()) == [2, 3, 11]


RUST = "use a;\n// ANCHOR: x\nfn one() {}\n// ANCHOR_END: x\nfn no() {}\n// ANCHOR: x\nfn two() {}\n"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('```rust,ignore\n{{#rustdoc_include "../code/a b.rs":x}}\n```', "fn one() {}\nfn two() {}\n"),
        ('```rust\n{{#include "../code/a b.rs:5"}}\n# hidden\n```', "fn no() {}\n"),
        ("```rust\n{{#include ../code/a b.rs:x}}\n```", "fn one() {}\nfn two() {}\n"),
        ('{{#playground "../code/a b.rs" editable}}', RUST),
        ('{{ quote("a b.rs", anchor="x") }}', "fn one() {}\nfn two() {}\n"),
        (
            "{{#title T}}\n\n- a\n\n    ```rust,no_run\n    # use a;\n    ## b\n    {{ c }}\n    ```",
            "# b\n{{ c }}\n",
        ),
    ],
)
def test_mdbooks_other_forms(book, text, shown):
    book.write("code/a b.rs", RUST)
    book.chapter(f"{text}\n\nThis is prose.\n\n```text\nplain\n```")
    page = book.published()
    assert [block.text for block in page.select("pre")] == [shown, "plain\n"]
    assert page.select("p")[-1].text == "This is prose."
