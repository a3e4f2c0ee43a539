"""What reaches the page."""

import json
import re
from xml.etree import ElementTree

import pytest
from book_kit import POW2, c_printing, c_program, rows

from bendbook.model.settings import Options
from bendbook.toolchains.registry import Toolchains

HOSTILE = '</code></pre><script>alert(1)</script> ``` `x` {{ quote("gone") }} {# c #} *a* &amp; --8<-- "x"'
EXTENSIONS = [
    "admonition",
    "attr_list",
    "md_in_html",
    "pymdownx.snippets",
    {"pymdownx.tabbed": {"alternate_style": True}},
]


def numbers(element):
    return [int(span["data-linenos"]) for span in element.select(".linenos")]


def test_braces_in_code_and_ids_on_headings_are_left_alone(book):
    book.configure(site={"markdown_extensions": EXTENSIONS})
    book.chapter("""
        ## Title {#my-id}

        `{{ a }}` and ``{{ ` b }}`` and \\{{ c }} and {{ "{{" }} d {% e %}
        <!-- {{ f }} --> <code>{{ g }}</code>

        ````text
        ```
        {{ h }}
        ````

        - item

            ~~~
            {{ i }}
            ~~~

        > ```
        > {{ j }}
        > ```

        Text.

            {{ k }}
    """)
    page = book.published()
    assert page.one("h2")["id"] == "my-id"
    for text in ("{{ a }}", "{{ ` b }}", "{{ c }}", "{{ d {% e %}", *(f"{{{{ {x} }}}}" for x in "ghijk")):
        assert text in page.text


def test_quoted_text_and_output_stay_text(book):
    book.configure(site={"markdown_extensions": EXTENSIONS})
    book.write("code/a.txt", f"\n\n\t{HOSTILE}\n```\n")
    book.write("code/a.c", c_program(f"puts({json.dumps(HOSTILE)}); fputs({json.dumps(HOSTILE)}, stderr);"))
    book.write("code/b.c", c_printing("<b>*x*</b> `y` {{ z }}"))
    book.chapter(
        '{{ quote("a.txt") }}\n{{ output("a.c") }}\n\n'
        '## Got {{ checksum("b.c") }}\n\nIs {{ checksum("b.c") }}.'
    )
    page = book.published()
    assert [pre.text for pre in page.select("pre")] == [f"\n\n\t{HOSTILE}\n```\n", HOSTILE, HOSTILE]
    assert numbers(page) == [1, 2, 3, 4]
    assert page.one("h2").text == "Got <b>*x*</b> `y` {{ z }}" and "Is <b>*x*</b> `y` {{ z }}." in page.words
    assert not page.select("script") and not page.select("b") and not page.select("em")
    assert "<script>alert" not in book.read("site/index.html") + book.read("site/bendbook/source/a.c.html")


def test_directives_keep_their_place_in_lists_admonitions_and_tabs(book):
    book.configure(site={"markdown_extensions": EXTENSIONS})
    book.write("code/a.txt", "one\n\n  three\n")
    book.chapter("""
        1. item

            {{ quote("a.txt") }}

            - inner

                {{ quote("a.txt") }}

        !!! note
            before
            {{ quote("a.txt") }}
            after

        === "Tab"

            {{ quote("a.txt") }}

        <div markdown>
        {{ quote("a.txt") }}
        </div>
    """)
    quotes = book.published().select(".bb-quote")
    parents = [quote.parent.get("class", quote.parent.name) for quote in quotes]
    assert parents == ["li", "li", "admonition note", "tabbed-block", "div"]
    assert all(quote.one("pre").text == "one\n\n  three\n" for quote in quotes)
    assert [p.text for p in quotes[2].parent.select("p")] == ["Note", "before", "after"]


def test_ranges_show_real_numbers_a_gap_highlights_and_a_link(book):
    book.write("code/sub dir/é.bend", POW2)
    book.write("chapters/part/deep.md", '{{ quote("sub dir/é.bend", lines="4-5,9-10", highlight="9") }}')
    book.published()
    quote = book.page("part/deep/index.html").one(".bb-quote")
    assert numbers(quote) == [4, 5, 9, 10] and len(quote.select(".bb-gap")) == 1
    assert quote.one(".hll").text.strip() == "left right = pow2(below) pow2(below)"
    assert quote.one(".highlight")["data-copy"].split("\n") == [
        POW2.split("\n")[n - 1] for n in (4, 5, 9, 10)
    ]
    link = quote.one(".bb-origin")
    assert link.text == "sub dir/é.bend, lines 4–5, 9–10"
    assert link["href"] == "../../bendbook/source/sub%20dir/%C3%A9.bend.html#L4-L5,L9-L10"
    assert book.page("bendbook/source/sub dir/é.bend.html").one("pre").text == POW2


def test_a_quote_from_the_middle_of_a_comment_is_highlighted_as_one(book):
    book.write("code/a.h", "/* one\n   int two\n*/\n")
    book.chapter('{{ quote("a.h", lines=2) }}\n\n```bend\ndef f() -> U32: g!(1n)\n```')
    page = book.published()
    assert page.one(".cm").text == "   int two"
    assert page.one(".k").text == "def" and page.one(".kp").text == "!"


C_SYMBOLS = """\
#include <stdio.h>
static int twice(int x);

/* Far above. */

/* Doubles
   a number. */
// And more.
static int
twice(int x) {
  return 2 * x;
}
int early; // trailing
typedef struct { int x; } Pair;
#define SIZE 3
struct node {
  int x;
};
// A kernel.
__global__ void fill(float *out) { out[0] = 1; }
char *name(void) { fill<<<1, 2>>>(0); return 0; }
"""
BEND_SYMBOLS = """\
import Base
# A type.
type Tree is Data:
  Leaf{}

# Two lines
# of comment.
@unsafe
def Tree.size(t: Tree) -> U32:
  match t:
    case Leaf{}: 1
# About one.
law one: U32

def one(): 1
"""


@pytest.mark.parametrize(
    ("source", "symbol", "expected"),
    [
        ("a.cuh", "twice", range(6, 13)),
        ("a.cuh", "Pair", [14]),
        ("a.cuh", "SIZE", [15]),
        ("a.cuh", "node", range(16, 19)),
        ("a.cuh", "fill", [19, 20]),
        ("a.cuh", "name", [21]),
        ("a.bend", "Tree", range(2, 5)),
        ("a.bend", "Tree.size", range(6, 12)),
        ("a.bend", "one", [12, 13, 15]),
    ],
)
def test_a_symbol_is_its_definition_with_the_comment_above(source, symbol, expected):
    found = Toolchains(Options()).definitions_in(
        source, BEND_SYMBOLS if source.endswith(".bend") else C_SYMBOLS
    )[symbol]
    assert [number for part in found for number in part] == list(expected)


def test_symbols_and_anchors_follow_their_text_without_a_lock(book):
    book.write(
        "code/a.h", "// ANCHOR: all\nint a;\n// ANCHOR: b\nint b;\n// ANCHOR_END: b\n// ANCHOR_END: all\n"
    )
    book.chapter('{{ quote("a.h", anchor="all") }}\n{{ quote("a.h", symbol="b") }}')
    book.prepend("code/a.h", "\n")
    book.build().ok()
    assert [numbers(quote) for quote in book.page().select(".bb-quote")] == [[3, 5], [4, 5]]
    book.chapter('{{ quote("a.h", anchor="al") }}\n{{ quote("a.h", symbol="c") }}')
    book.edit("code/a.h", "ANCHOR_END: b", "")
    book.run("check").fails("did you mean `all`?", ":4: `a.h` does not define `c`")


CITED = """
source = "A <Paper>"
machine = "Their box"
floor = "floor"
results = [
  { example = "x", lane = "cpu:1", seconds = [7, 8, 9] },
  { example = "x", lane = "cpu:2", seconds = 4 },
  { example = "x", lane = "cpu:4", seconds = 2 },
  { example = "x", lane = "gpu", seconds = 1 },
  { example = "floor", lane = "gpu", seconds = 0.75 },
]
"""


def bar_widths(chart):
    return [float(re.search(r"h([\d.]+)", bar["d"])[1]) for bar in chart.select(".mark-rect.role-mark path")]


def dots(chart):
    marks = chart.select(".mark-symbol.role-mark path")
    return [tuple(map(float, re.findall(r"[\d.]+", mark["transform"]))) for mark in marks]


def test_a_chart_draws_its_figures_to_scale_and_says_them_in_words(book):
    book.write("book/measurements/paper.toml", CITED)
    book.chapter("""
        {{ chart("x", machine="paper", kind="bars") }}
        {{ chart("x", machine="paper") }}
        {{ chart("x", machine="paper", lanes=["gpu"], net=true) }}
    """)
    page = book.published()
    bars, lines, stacked = page.select("svg")
    widths = bar_widths(bars)
    assert [round(width / widths[-1]) for width in widths] == [8, 4, 2, 1]
    assert bars.one("desc").text.startswith("cpu:1 (1 thread): 8 s (range 7–9 s); cpu:2 (2 threads): 4 s")
    heights = [y for _, y in dots(lines)]
    assert (heights[1] - heights[0]) == pytest.approx(2 * (heights[2] - heights[1]), abs=0.3)
    whole, entry = bar_widths(stacked)
    assert entry == pytest.approx(0.75 * whole, abs=0.3)
    assert "Cited, not measured by this book: A <Paper>." in page.words


def test_a_line_chart_gives_its_values_on_a_true_axis(book):
    cited = CITED.replace('"cpu:4"', '"cpu:14"')
    book.write("book/measurements/paper.toml", cited)
    book.chapter('{{ chart("x", machine="paper") }}')
    chart = book.published().one("svg")
    one, two, fourteen = (x for x, _ in dots(chart))
    assert fourteen - two == pytest.approx(12 * (two - one), abs=1.5)
    assert {"s", "8", "1", "14", "gpu"} <= {text.words for text in chart.select("text")}


def test_a_header_of_many_examples_has_one_badge(book):
    book.write("code/shared.h", "#define ANSWER 1\n")
    for name in "abc":
        book.write(f"code/{name}.c", c_program('printf("%d\\n", ANSWER);', '#include "shared.h"'))
    book.chapter('{{ quote("shared.h") }}\n\n' + "\n\n".join(f'{{{{ output("{n}.c") }}}}' for n in "abc"))
    assert "used by 3 examples" in book.published().one(".bb-quote").one(".bb-badge").words


def test_a_table_unfolds_to_its_samples_and_cold_run(book):
    book.write("code/a.c", c_program('puts("1"); fputs("a warning", stderr);'))
    book.manifest('[a]\nsource = "a.c"\nruns = 3')
    book.chapter('{{ timings("a") }}\n\n{{ checks("a") }}\n\n{{ examples() }}\n\n{{ machines() }}')
    page = book.published()
    result, details = book.results()["a", "cpu"], page.select("details")[0].words
    assert all(f"{sample:.6g}" in details for sample in [*result["seconds"], result["cold"]])
    assert "a warning" not in details and result["machine"] in details and result["stderr"] == "a warning"
    _, checks, examples, machines = map(rows, page.select("table"))
    assert checks[2] == ["cpu", "verified", "1"] and examples[1][:2] == ["a a.c", "1"]
    assert result["machine"] in machines[1][1]


def test_an_author_can_override_a_template(book):
    book.write("code/a.txt", "<one>\n")
    book.chapter('{{ quote("a.txt") }}')
    book.write(
        "book/templates/quote.html", '<aside>{{ view.text }}</aside>{% include "bendbook/quote.html" %}'
    )
    page = book.published()
    assert page.one("aside").text == "<one>" and page.one(".bb-quote")
    book.write("book/templates/quote.html", "\n{{ view.nothing }}")
    book.build().fails("book/templates/quote.html:2: this template fails")
    book.write("book/templates/quote.html", "\n\n{% if %}")
    book.build().fails("book/templates/quote.html:3: this template fails")
    assert book.page().one("aside")


def test_search_indexes_quoted_code_and_the_page_stays_highlighted(book):
    book.configure(site={"plugins": ["search", "bendbook"]})
    book.write("code/a.h", "int needle;\n")
    book.chapter('{{ quote("a.h") }}')
    assert book.published().one(".kt").text == "int"
    assert "int needle;" in book.read("site/search/search_index.json")


def test_other_hooks_may_alter_a_page_but_not_slip_a_directive_past_the_check(book):
    hook = "from mkdocs.plugins import event_priority\n"
    hook += "@event_priority(200)\ndef on_page_markdown(markdown, **_):\n"
    book.configure(site={"hooks": ["hook.py"]})
    book.write("code/a.txt", "one\n")
    book.chapter('{{ quote("a.txt") }}')
    book.write("hook.py", hook + "    return markdown + 'Footer'\n")
    assert book.published().words.endswith("one Footer")
    book.write("hook.py", hook + "    return markdown + '{{ quote(\"b.txt\") }}'\n")
    book.build().fails("so it is not verified")


def test_render_writes_plain_markdown_that_means_the_same(book):
    import markdown
    from book_kit import article

    book.write("book/measurements/paper.toml", CITED)
    book.write("code/a.txt", f"{HOSTILE}\n\n````\n")
    book.write("code/b.c", c_printing("a|*b*"))
    book.write("chapters/picture.png", b"\x89PNG")
    book.chapter("""
        - item

            {{ quote("a.txt") }}
            after {{ checksum("b.c") }}

        Text {{ timings("b.c") }}
        {{ chart("x", machine="paper") }}
        {{ output("b.c") }} {{ examples() }} {{ machines() }}
    """)
    book.run("render", "out").fails("not accepted")
    assert not (book.root / "out").exists()
    book.run("accept").ok()
    book.run("render", "out").ok()
    page = article(
        markdown.markdown(book.read("out/index.md"), extensions=["tables", "pymdownx.superfences"])
    )
    assert page.one("li").one("pre").text == f"{HOSTILE}\n\n````\n" and "after a|*b*" in page.one("li").words
    assert rows(page.select("table")[0])[1][-1] == "a|*b*" and len(page.select("table")) == 3
    assert ElementTree.parse(book.root / "out" / page.one("img")["src"]).getroot().tag.endswith("svg")
    assert (book.root / "out/picture.png").read_bytes() == b"\x89PNG"
    for folder in ("chapters", ".", "code/out"):
        book.run("render", folder).fails("overlaps the book's own")
