"""The `simd` lane in a book."""

import json

from book_kit import POW2, POW2_ON_DEVICE, c_printing, rows


def test_it_runs_where_it_is_named_and_the_page_gives_its_instructions_and_its_share(book):
    book.write("code/a.bend", POW2_ON_DEVICE)
    book.manifest('[a]\nsource = "a.bend"\nexpect = "1024"\nlanes = ["cpu:1"]\nruns = 2')
    assert set(book.results()) == {("a", "cpu:1")}
    book.chapter('{{ timings("a", lanes=["cpu:1", "simd:1"]) }}\n\n{{ useful("a", "simd:1", at_least=0.5) }}')
    page = book.published()
    (row,) = (
        row for row in json.loads(book.read("site/bendbook.json"))["results"] if row["lane"] == "simd:1"
    )
    share = f"{row['lockstep']['useful']:.0%}"
    note = f"simd:1 1 thread, {row['device']}, {row['lockstep']['width']} lanes, {share} useful"
    assert rows(page.one("table"))[-1][0] == note and page.one(".bb-figure").text == share
    assert "GPU" not in page.text
    book.run("record", "box").ok()
    book.chapter('{{ useful("a", "simd:1", machine="box", at_most=0.5) }}')
    book.run("check").fails("index.md:3: false claim: expected at most 50% for the share of useful steps")


def test_it_is_unavailable_with_the_reason(book):
    book.write("code/a.bend", POW2)
    book.write("code/b.bend", POW2.replace("U32.show(", "U32.show!("))
    book.chapter('{{ useful("a.bend", at_least=0.9) }}. It {{ availability("b.bend", "simd") }}.')
    assert "not measured here. It did not run here: U32.show!(..) uses the heap" in book.published().words
    assert "holds no `!` call" in book.results()["a.bend", "simd"]["reason"]


def test_only_bend_has_it_and_only_it_has_a_share(book):
    book.write("code/a.c", c_printing(1))
    book.write("code/a.bend", POW2)
    book.chapter('{{ time("a.c", "simd") }}\n{{ useful("a.bend", "cpu") }}')
    book.run("check").fails(":3: `a.c` has no lane `simd`", ":4: only a `simd` lane")
