"""What an author can choose of a chart or a table, and the numbers that go with each."""

import csv
import re
import shutil
from pathlib import Path

import pytest
from book_kit import c_program, rows

MANIFEST = r"""
[m]
source = "m.c"
sweep = { k = [1, 5], n = [2, 4, 8] }
args = ["{n}", "{k}"]
expect = ""
runs = 2
metrics = { each = { pattern = 'each=(\S+)', unit = "ns" }, rate = { pattern = 'rate=(\S+)', unit = "GB/s" } }
["=other"]
extends = "m"
sweep = { n = [2, 4, 8] }
args = ["{n}", 10]
"""


@pytest.fixture
def book(book):
    book.write(
        "code/m.c",
        c_program('int t = atoi(argv[1]) * atoi(argv[2]); printf("each=%g rate=%d\\n", 1.5 * t, t);'),
    )
    book.manifest(MANIFEST)
    return book


def drawn(book, arguments):
    book.chapter(f"{{{{ chart({arguments}) }}}}")
    book.build("--strict").ok()
    return book.page().one(".bb-chart")


def lines_of(chart):
    paths = (path["d"] for path in chart.select(".mark-line.role-mark path"))
    return [[tuple(map(float, point.split(","))) for point in re.findall(r"[\d.]+,[\d.]+", d)] for d in paths]


def texts(chart, selector="svg"):
    return [text.words for text in chart.select(f"{selector} text")]


def sheet(book, element):
    return list(csv.DictReader(book.read(f"site/{element.one('a[download]')['href']}").splitlines()))


def test_a_sweep_of_two_variables_has_a_line_for_each_value_and_ticks_in_its_own_unit(book):
    chart = drawn(book, '"m", metric="each"')
    assert [len(line) for line in lines_of(chart)] == [3, 3]
    assert texts(chart, ".role-legend") == ["k=1", "k=5"]
    assert {"n", "ns", "0", "20", "60"} <= set(texts(chart, ".role-axis"))
    assert [len(line) for line in lines_of(drawn(book, '"m", metric="each", x="k"'))] == [2, 2, 2]


def test_the_author_chooses_scale_series_words_and_more(book):
    book.write(
        "code/look.json",
        '\ufeff{"height": 321, "encoding": {"y": {"title": "Mine"}}, "mark": {"strokeWidth": 7}}',
    )
    labels = '{"m": "<b>Ours</b>", "n": "length", "k=5": "five"}'
    chart = drawn(
        book,
        f'"m", "=other", metric="each", series="example", scale="log", '
        f'title="A <i>", labels={labels}, spec="look.json"',
    )
    assert chart.one(".bb-title").text == "A <i>" and not chart.select("b, i")
    assert {"<b>Ours</b>", "=other", "five", "length", "Mine"} <= set(texts(chart))
    for (_, two), (_, four), (_, eight) in lines_of(chart):
        assert two - four == pytest.approx(four - eight, abs=0.01)
    assert (
        len(chart.select('.mark-line path[stroke-width="7"]')) == 3
        and float(chart.one("svg")["height"]) > 321
    )


def test_per_and_against_change_what_is_drawn_and_its_numbers(book):
    chart = drawn(book, '"m", metric="each", per="n", at={"k": 5}')
    assert {row["value"] for row in sheet(book, chart)} == {"7.5e-09"} and "ns per n" in texts(chart)
    chart = drawn(book, '"m", "=other", metric="each", against="=other"')
    found = {(row["example"], row["k"], row["value"]) for row in sheet(book, chart)}
    assert found == {("m", "1", "10.0"), ("m", "5", "2.0"), ("'=other", "", "1.0")}
    chart = drawn(book, '"m", metric="each", against={"k": 5}')
    assert {(row["k"], row["value"]) for row in sheet(book, chart)} == {("1", "5.0"), ("5", "1.0")}
    assert "higher is better" in drawn(book, '"m", metric="rate", kind="bars"').one(".bb-title").text


def test_a_table_has_the_columns_that_its_author_lists(book):
    labels = '{"each": "Time", "m": "Ours", "k=1": "thin"}'
    book.chapter(f'{{{{ timings("m", at={{"k": 1}}, columns=["rate", "each"], per="n", labels={labels}) }}}}')
    table = book.published().one(".bb-timings")
    heading, group, first, *_ = rows(table.one("table"))
    assert heading[2:] == ["rate range", "Time range"] and group[0].startswith("Ours")
    assert first == ["thin, n=2", "cpu", "2.00 GB/s", "1.50 ns"]
    assert [(row["quantity"], row["value"], row["unit"]) for row in sheet(book, table)[:2]] == [
        ("rate", "2000000000.0", "B/s"),
        ("each per n", "1.5e-09", "s"),
    ]
    book.run("render", "out").ok()
    assert (
        book.root / "out" / re.search(r"\[Numbers as CSV\]\((.*?)\)", book.read("out/index.md"))[1]
    ).exists()


@pytest.mark.parametrize(
    ("call", "spec", "message"),
    [
        ('chart("m", x="size")', "", "nothing here sweeps `size`"),
        (
            'chart("m", labels={"mm": "x"})',
            "",
            "`labels` has `mm`, which is not shown here; did you mean `m`?",
        ),
        ('chart("m", metric="each", unit="MB")', "", "the units do not fit"),
        ('timings("m", columns=["rat"])', "", "there is no column `rat`; did you mean `rate`?"),
        ('chart("m", "=other", labels={"m": "=other"})', "", "gives two examples the name"),
        ('chart("m", spec="s.json")', '{"heigth": 1}', "did you mean `height`?"),
        ('chart("m", spec="gone.json")', "", "there is no file `gone.json`"),
        ('chart("m", spec="s.json")', '{\n"height": }', "code/s.json:2: not valid JSON"),
        ('chart("m", spec="s.json")', '{"data": {"values": []}}', "can have no `data`"),
        ('chart("m", spec="s.json")', '{"mark": "pie"}', "Vega-Lite cannot draw this chart"),
    ],
)
def test_a_wrong_choice_is_an_error(book, call, spec, message):
    book.write("code/s.json", spec)
    book.chapter(f"{{{{ {call} }}}}")
    book.run("render", "out").fails("chapters/index.md:3: ", message)
    book.run("check").fails("chapters/index.md:3: ", message)


@pytest.mark.needs("chromium")
def test_an_article_builds_and_fits_a_phone(book, tab):
    book.root = shutil.copytree(Path(__file__).with_name("article"), book.root.with_name("article"))
    page = book.published()
    assert [len(line) for line in lines_of(page.one(".bb-chart"))] == [5] * 7
    assert all("GB/s" in row[2] for row in rows(page.one("table"))[1:] if len(row) > 1)
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto((book.root / "site/index.html").as_uri())
    chart = tab.locator(".bb-chart svg").bounding_box()
    for text in tab.locator(".bb-chart text").all():
        box = text.bounding_box()
        assert box["height"] >= 9 or not text.text_content()
        assert chart["x"] <= box["x"] and box["x"] + box["width"] <= chart["x"] + chart["width"] <= 360
