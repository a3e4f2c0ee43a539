"""Results recorded on another copy of a book, and figures cited from publications."""

import json
import shutil
from pathlib import Path

import pytest
from book_kit import Book, c_printing, c_program, rows

CITED = """\
source = "A. Paper <2020>"
url = "https://example.org/paper"
machine = "Big Iron"
toolchain = "theirs 1.0"
cores = 10
floor = "nothing"
results = [
  { example = "work", lane = "cpu:1", seconds = [5.103, 5.116] },
  { example = "work", lane = "gpu", seconds = 0.127 },
  { example = "nothing", lane = "gpu", seconds = 0.085 },
]
"""


@pytest.fixture
def recorded(book, tmp_path):
    """A copy of the book, with nothing of the first but what Git would carry."""
    book.write("code/a.c", c_printing(7))
    book.write("code/b.c", c_program('usleep(20000); puts("7");'))
    book.manifest('[a]\nsource = "a.c"\nexpect = 7\nruns = 3\n[b]\nsource = "b.c"\nexpect = 7\nruns = 3')
    book.chapter('{{ timings("a", "b", machine="box") }}')
    book.run("check").fails("chapters/index.md:3:", "run `bendbook record box` there")
    assert 'machine="box"' in book.run("record", "box").ok().said
    other = Book(tmp_path / "other")
    shutil.copytree(book.root, other.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".cache"))
    return other


def recorded_rows(book):
    report = json.loads(book.run("check", "--json").stdout)
    return {row["example"]: row for row in report["results"] if "origin" in row}


def test_recorded_results_appear_labelled_in_another_copy(recorded):
    stored = json.loads(recorded.read("book/measurements/box.json"))
    page = recorded.published()
    assert page.select(".bb-note")[-1].text.startswith(
        f"Recorded as “box” on {stored['machine']['processor']}"
    )
    row = recorded_rows(recorded)["a"]
    assert (row["status"], row["checksum"], row["seconds"]) == (
        "recorded",
        "7",
        stored["results"][0]["seconds"],
    )
    assert recorded.results()["a", "cpu"]["status"] == "verified"
    assert str(recorded.root.parent) not in recorded.read("book/measurements/box.json")


def test_they_turn_stale_with_their_source_and_a_claim_on_them_fails(recorded):
    claim = '{{ speedup("a", against="b", machine="box", at_least=0.001) }}'
    recorded.chapter('{{ timings("a", "b", machine="box") }}\n\n' + claim)
    recorded.run("check").ok()
    recorded.write("code/a.c", recorded.read("code/a.c").replace("\n", "\r\n"))
    recorded.run("check").ok()
    recorded.prepend("code/a.c", "// edited\n")
    recorded.run("check").fails("chapters/index.md:5: this claim rests on `box`, which is stale")
    recorded.edit("chapters/index.md", "at_least", "stale_ok=true, at_least")
    table = rows(recorded.published().one("table"))
    assert (table[2][0], table[4][0]) == ("cpu stale", "cpu")
    recorded.run("record", "box").ok()
    assert "stale" not in recorded_rows(recorded)["a"]


def test_a_recorded_checksum_that_differs_fails_the_build(recorded):
    recorded.edit("book/measurements/box.json", '"checksum": "7"', '"checksum": "8"')
    recorded.build().fails(
        "chapters/index.md:3: `a` on cpu in book/measurements/box.json: expected 7, found 8"
    )


def test_a_failed_recording_keeps_the_rows_that_were_there(recorded):
    before = json.loads(recorded.read("book/measurements/box.json"))["results"]
    recorded.write("code/a.c", c_program("abort();"))
    recorded.run("record", "box").fails("crashed")
    assert json.loads(recorded.read("book/measurements/box.json"))["results"][0] == before[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 99', "format 99"),
        ('  "machine"', '<<<<<<< HEAD\n  "machine"', "merge"),
        ('"results": [', '"results": [[', "is damaged"),
    ],
)
def test_a_recording_that_cannot_be_read_is_named_and_not_overwritten(recorded, old, new, message):
    recorded.edit("book/measurements/box.json", old, new)
    before = recorded.read("book/measurements/box.json")
    recorded.run("check").fails("book/measurements/box.json:", message)
    recorded.run("record", "box").fails("book/measurements/box.json:", message)
    assert recorded.read("book/measurements/box.json") == before


def test_cited_figures_are_shown_as_cited_with_their_own_digits(book):
    book.write("book/measurements/paper.toml", CITED)
    book.chapter("""
        {{ timings("work", machine="paper", net=true) }}

        Net, {{ time("work", "gpu", machine="paper", net=true) }};
        {{ speedup("work", "gpu", machine="paper", at_least=40) }}.
    """)
    page = book.published()
    assert rows(page.one("table"))[3][:4] == ["gpu", "127 ms", "85 ms", "42 ms"]
    assert page.select(".bb-note")[-1].words.startswith(
        "Cited, not measured by this book: A. Paper <2020>. Run on Big Iron"
    )
    assert "Net, 42 ms cited; 40.2× cited." in page.words
    assert {row["status"] for row in recorded_rows(book).values()} == {"cited"}
    book.edit("chapters/index.md", "at_least=40", "at_least=41")
    book.run("check").fails("chapters/index.md:6: false claim", "at least 41×", "found 40.2×")
    book.chapter('{{ speedup("work", "gpu", "cpu:1", machine="paper", net=true, over_metric="wall") }}')
    assert book.published().one(".bb-figure").text == "122×"
    book.run("record", "paper").fails("holds cited figures")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('source = "A. Paper <2020>"', "", "paper.toml:1: cited figures must name where they were published"),
        ("cores", "coers", "paper.toml:5: unknown key `coers`"),
        ("https://example.org/paper", "javascript:alert(1)", "paper.toml:2:"),
        (
            'lane = "gpu", seconds = 0.085',
            'lane = "gpo", seconds = 0.085',
            "paper.toml:10: unknown lane `gpo`",
        ),
        ("0.127", "-1", "paper.toml:9:"),
    ],
)
def test_a_bad_citation_names_its_line(book, old, new, message):
    book.write("book/measurements/paper.toml", CITED.replace(old, new))
    book.run("check").fails(message)


def test_a_book_stored_by_c8f4b0b_opens_whole(book):
    """These files are never regenerated: they stand for what authors have committed."""
    shutil.copytree(Path(__file__).with_name("c8f4b0b"), book.root, dirs_exist_ok=True)
    lock = book.read("bendbook.lock")
    assert "1 claim checked" in book.run("check").ok().said
    kept = recorded_rows(book)
    assert kept["greet"]["status"] == "recorded" and "stale" not in kept["greet"]
    assert kept["work"]["status"] == "cited"
    book.run("accept").ok()
    assert book.read("bendbook.lock") == lock
    book.prepend("code/greet.c", "\n")
    book.run("check").fails("bendbook fix")


def test_recording_all_also_times_what_no_page_times(book):
    for name in ("a", "b"):
        book.write(f"code/{name}.c", c_program('puts("7");'))
    book.manifest('[a]\nsource = "a.c"\nexpect = 7\n[b]\nsource = "b.c"\nexpect = 7')
    book.chapter('{{ timings("a") }}')
    book.run("record", "some").ok()
    book.run("record", "whole", "--all").ok()
    book.chapter('{{ time("b", machine="whole") }}')
    assert " ms" in book.published().words
    book.chapter('{{ time("b", machine="some") }}')
    ran = book.build()
    assert ran.code == 1 or " ms" not in book.page().words


def test_a_book_stored_by_b3a0aac_needs_no_new_acceptance(book):
    """It has a pin with a twin, stderr, a written file, and a recording with rounds."""
    shutil.copytree(Path(__file__).with_name("b3a0aac"), book.root, dirs_exist_ok=True)
    assert "1 claim checked; 0 problems" in book.build("--strict").ok().said
    assert "stale" not in recorded_rows(book)["sums"] and "On stderr a warning" in book.page().words
    book.edit("code/sums.c", "a warning", "another")
    book.edit("code/sums.c", '"%d\\n"', '"%d!"')
    book.prepend("code/sums.c", "\n")
    book.run("check").fails("moved to 12", "the stderr of `sums` has changed", "`sum.txt` changed")
