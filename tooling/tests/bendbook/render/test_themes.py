"""Quotes, tables and charts under each theme and host, on screen and on paper, in a real Chromium."""

import io
import re

import pytest
from book_kit import c_program, mdbook
from PIL import Image
from pypdf import PdfReader

pytestmark = pytest.mark.needs("chromium")

MACRO = "#define TWICE(x) \\\n    ((x) + \\\n    (x))\n\nint kept = 1;\n"
LONG = "/* " + "a long line " * 20 + "ENDOFLINE */\n"
METRICS = [f"stage{number}" for number in range(8)]
PAPER = """
{{ quote("wide.c") }}

{{ timings("wide") }}

{{ chart("wide", title="A chart on paper") }}

It takes {{ metric("wide", "stage1", at=1) }},
and the paper says {{ time("theirs", "cpu", machine="paper") }}.
"""


SET_SCHEME = """([material, mdbook, mkdocs]) => {
  document.body.dataset.mdColorScheme = material;
  document.documentElement.className = mdbook;
  document.documentElement.dataset.bsTheme = mkdocs;
}"""


def built(book, host):
    """The folder of its site."""
    if host == "mdbook":
        book.become_an_mdbook('book_dir = "data"')
    else:
        book.configure(
            {"theme": {"name": host, "font": False, "highlightjs": False, "palette": {"scheme": "slate"}}},
            book_dir="data",
        )
    book.run("accept").ok()
    (mdbook(book) if host == "mdbook" else book.build()).ok()
    return book.root / ("book" if host == "mdbook" else "site")


HOSTS = ["material", pytest.param("mdbook", marks=pytest.mark.needs("mdbook"))]


@pytest.mark.parametrize("host", [*HOSTS, "mkdocs"])
def test_paper_has_every_value_and_source_dark_on_white(book, publish, tab, host):
    printing = "".join(f'printf(" {name}=0.00001234s");' for name in METRICS)
    book.write("code/wide.c", LONG + c_program(f'printf("4.18938e+06"); {printing}'))
    metrics = ", ".join(f"{name} = ' {name}=(\\S+)s'" for name in METRICS)
    book.manifest(
        f'[wide]\nsource = "wide.c"\nruns = 3\nsweep = {{ n = [1, 2] }}\n'
        f'args = ["{{n}}"]\nmetrics = {{ {metrics} }}'
    )
    book.write(
        "data/measurements/paper.toml",
        'source = "A Made-Up Paper"\nmachine = "m"\nresults = [{ example = "theirs", '
        'lane = "cpu", seconds = 2.5 }]',
    )
    book.chapter(PAPER)
    root = publish(built(book, host))
    tab.goto(root)
    cells = tab.locator(".bb-table tbody td").all_inner_texts()
    wanted = [
        *(word for cell in cells for word in cell.split()),
        "ENDOFLINE",
        "AMade-UpPaper",
        "Achartonpaper",
        "Measuredon",
    ]
    assert wanted.count("4.18938e+06") == 2 and len(cells) > 20
    for scheme in (("default", "light", "light"), ("slate", "navy", "dark")):  # as each host names it
        tab.evaluate(SET_SCHEME, scheme)
        for paper, width in (("A4", 595), ("Letter", 612)):
            pages, ends = PdfReader(io.BytesIO(tab.pdf(format=paper))).pages, []

            def note_place(text, outer, inner, *_, ends=ends):
                ends += [inner[4] * outer[0] + outer[4]] if text.strip() else []

            text = re.sub(r"\s", "", "".join(page.extract_text(visitor_text=note_place) for page in pages))
            assert not [
                word
                for word in set(wanted)
                if text.count(word.replace("µ", "μ")) + text.count(word) < wanted.count(word)
            ]
            assert max(ends) < width and "Coldrun" not in text
        tab.emulate_media(media="print")
        for part in (".bb-quote code", ".bb-chart svg", ".bb-table"):
            shades = sorted(Image.open(io.BytesIO(tab.locator(part).screenshot())).convert("L").tobytes())
            assert shades[0] < 90 and shades[len(shades) // 3] > 240, (scheme, part)
        tab.emulate_media(media="null")


@pytest.mark.parametrize("host", HOSTS)
def test_the_copy_button_gives_the_sources_bytes(book, publish, tab, host):
    book.write("code/macro.h", MACRO)
    book.write("code/old.h", MACRO.replace("kept = 1", "gone = 2"))
    book.chapter('{{ quote("macro.h", highlight="2") }}\n\n{{ quote("macro.h", diff="old.h", lines="1-5") }}')
    tab.goto(publish(built(book, host)))
    for quote in tab.locator(".bb-quote").all():
        tab.evaluate("navigator.clipboard.writeText('')")
        quote.locator("pre").hover()
        quote.locator("[data-clipboard-target], .clip-button").click()
        assert tab.evaluate("navigator.clipboard.readText()").removesuffix("\n") + "\n" == MACRO
    selected = "(code) => (getSelection().selectAllChildren(code), getSelection().toString())"
    assert tab.locator(".bb-quote code").first.evaluate(selected).rstrip("\n") + "\n" == MACRO


@pytest.mark.parametrize("theme", ["material", "mkdocs", "readthedocs"])
def test_a_highlighted_line_keeps_its_place_its_number_and_its_colours(book, publish, tab, theme):
    book.write("code/a.h", "    int first;\n    int second;\n    int third;\n")
    book.chapter('{{ quote("a.h", highlight="2") }}')
    tab.goto(publish(built(book, theme)))
    first, second, third = (word.bounding_box() for word in tab.locator(".bb-quote code .kt").all())
    assert second["x"] == pytest.approx(first["x"], abs=0.5) == third["x"]
    assert second["y"] - first["y"] == pytest.approx(third["y"] - second["y"], abs=1.5)

    def style(selector, name, part=None):
        return tab.locator(selector).first.evaluate(
            "(it, [name, part]) => getComputedStyle(it, part)[name]", [name, part]
        )

    assert style(".hll .linenos", "content", "::before") == '"2 "'
    assert style(".hll", "backgroundColor") != "rgba(0, 0, 0, 0)"
    assert style(".bb-quote .kt", "color") != style(".bb-quote code", "color")
