"""A book that is timed on one machine, and only checked elsewhere."""

import json
import re
import shutil
import zipfile

import pytest
from book_kit import c_printing, rows


@pytest.fixture
def desk(book):
    book.configure(machine="desk")
    for name, micros in (("a", 2000), ("b", 30000), ("c", 1000)):
        book.counting(name, f'usleep({micros}); puts("1");')
    book.manifest("".join(f'[{name}]\nsource = "{name}.c"\nexpect = 1\nruns = 3\n' for name in "abc"))
    book.chapter('{{ time("b") - time("a") }} {{ size("a", "binary") }}\n\n{{ timings("a", "b") }}')
    book.write("chapters/c.md", '{{ time("c") }}')
    book.run("check").fails("run `bendbook record desk`")
    book.run("record").ok()
    book.runs()
    return book


def lines_of(book):
    found = book.read("book/measurements/desk.json").split("\n")
    return {
        row["example"]: line.rstrip(",")
        for line in found
        if '"example"' in line and (row := json.loads(line.rstrip(",")))["lane"] == "cpu"
    }


def calm(book):
    """Beside other tests the machine is busy, and `record` takes such times again."""
    book.write(
        "book/measurements/desk.json",
        re.sub(r'"lost": \[[^]]*\]', '"lost": [0, 0, 0]', book.read("book/measurements/desk.json")),
    )


@pytest.mark.needs("git")
def test_two_clones_publish_the_same_figures_and_time_nothing(desk):
    desk.commit()
    pages = []
    for clone in map(desk.clone, ("one", "two")):
        clone.build("--strict").ok()
        assert clone.runs() == ["a", "b", "c"]
        pages.append([clone.read(f"site/{name}") for name in ("index.html", "c/index.html")])
    assert pages[0] == pages[1] and re.match(r"Home [\d.]+ ms", clone.page().words)
    assert rows(clone.page().one("table"))[2][1][0].isdigit()
    clone.edit("code/examples.toml", "expect = 1", "expect = 2")
    clone.build().fails("expected 2, found 1")


def test_a_stale_or_missing_row_fails_and_only_that_is_timed_again(desk):
    calm(desk)
    before = lines_of(desk)
    assert "is up to date" in desk.run("record").ok().said and desk.runs() == []
    desk.prepend("code/c.c", "// edited\n")
    desk.run("check").fails(
        "chapters/c.md:1: the recording `desk` is out of date: "
        "`c` on cpu is stale; run `bendbook record desk`"
    )
    shutil.rmtree(desk.root / ".cache")
    desk.runs()
    desk.run("record").ok()
    after, runs = lines_of(desk), desk.runs()
    assert (runs.count("a"), runs.count("b")) == (1, 1) and runs.count("c") > 3
    assert [before[name] == after[name] for name in "abc"] == [True, True, False]
    desk.run("check").ok()
    desk.write("chapters/c.md", '{{ speedup("c", against="b") }}')
    desk.run("check").fails("was not timed together")
    desk.write("code/d.c", c_printing(1))
    desk.write("chapters/c.md", '{{ time("d.c") }}')
    desk.run("check").fails("`d.c` on cpu has no row")


def test_a_directive_may_ask_for_this_machine(desk):
    desk.write("chapters/c.md", '{{ time("c", machine="here") }}')
    shutil.rmtree(desk.root / ".cache")
    results = desk.results()
    assert (results["c", "cpu"]["status"], results["a", "cpu"]["status"]) == ("measured", "verified")
    desk.write("chapters/c.md", '{{ time("c", machine="here") - time("a") }}')
    desk.run("check").fails("terms from two machines")


def test_recording_a_chapter_leaves_the_other_rows_even_if_stale(desk):
    before = lines_of(desk)
    for name in "ac":
        desk.prepend(f"code/{name}.c", "// edited\n")
    desk.run("record", "desk", "c.md").ok()
    assert set(desk.runs()) == {"c"}
    assert [before[name] == lines_of(desk)[name] for name in "abc"] == [True, True, False]


def test_a_reader_sets_their_times_beside_the_books(desk, tmp_path):
    desk.build().ok()
    zipfile.ZipFile(desk.root / "site/bendbook/download/b.zip").extractall(tmp_path / "reader")
    assert "here:" not in desk.run("verify", tmp_path / "reader/b").ok().said
    assert re.search(
        r"here: [\d.]+ ms \(.*\n  book: [\d.]+ ms \(",
        desk.run("verify", tmp_path / "reader/b", "--time").ok().said,
    )


def test_a_row_goes_stale_with_its_floor(desk):
    desk.edit("code/examples.toml", 'source = "b.c"', 'source = "b.c"\nfloor = "a"')
    desk.chapter('{{ time("b", net=true) }}')
    desk.run("record").ok()
    for change in (
        lambda: desk.edit("code/examples.toml", 'floor = "a"', 'floor = "c"'),
        lambda: desk.prepend("code/c.c", "\n"),
    ):
        calm(desk)
        change()
        desk.run("record", "c.md").ok()
        desk.run("check").fails("`b` on cpu is stale")
        desk.run("record").ok()
        desk.run("check").ok()


def test_wrong_names_and_rows_that_cannot_be_mended_here_are_said(desk):
    desk.prepend("code/c.c", "\n")
    desk.run("record", "c").ok()
    assert set(desk.runs()) == {"c"} and len(list(desk.root.glob("book/measurements/*"))) == 1
    desk.run("record", "Desk").fails("did you mean `desk`")
    desk.configure(machine="dsek")
    desk.run("check").fails("mkdocs.yml:", "did you mean `desk`?", "; 1 problem")
    desk.configure(machine="desk", skip_lanes=["cpu"])
    desk.prepend("code/c.c", "\n")
    desk.run("record", "desk.json").fails("`c` on cpu stays stale: the option `skip_lanes`")


def test_a_table_keeps_its_order_and_baseline_whichever_rows_were_recorded_first(book):
    book.configure(machine="desk")
    book.write("code/a.c", c_printing(1))
    table = '[a]\nsource = "a.c"\nexpect = 1\nruns = 1\nargs = ["{n}"]\n'
    book.chapter('{{ timings("a") }}')
    for points in ("[2]", "[10, 2]"):
        book.manifest(f"{table}sweep = {{ n = {points} }}")
        book.run("record").ok()
    first, second = rows(book.published().one("table"))[2:]
    assert (first[0], second[0]) == ("n=10", "n=2") and "baseline" in first
