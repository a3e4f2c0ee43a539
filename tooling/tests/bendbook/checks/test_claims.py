"""Figures, how many samples they take, and the claims made on them."""

import json
import os
import re
import subprocess
import sys

import pytest
from book_kit import POW2, c_printing, c_program, rows

from bendbook.model.figures import Figure
from bendbook.timing.display import show_figure
from bendbook.toolchains.machine import this_machine

WORK = 'metrics = { work = { pattern = "work=(.*)", unit = "s" } }\n'


@pytest.fixture
def rivals(book):
    """Two programs whose `work` is the time that they report, so that no test depends on a clock."""
    book.counting("fast", 'puts("work=0.1");')
    book.counting("slow", 'puts("work=0.4");')
    keys = f'expect = ""\nruns = 2\n{WORK}'
    book.manifest(f'[fast]\nsource = "fast.c"\n{keys}[slow]\nsource = "slow.c"\n{keys}')
    return book


@pytest.mark.parametrize("bound", ["at_least=4.5", "at_most=3"])
def test_a_false_claim_is_measured_again_fails_at_its_line_and_is_not_cached(rivals, bound):
    rivals.chapter(
        f'Prose.\n\nIt is {{{{ speedup("fast", against="slow", metric="work", {bound}) }}}} as fast.'
    )
    for _ in range(2):
        rivals.build().fails("chapters/index.md:5: false claim", "found 4.0×")
        assert rivals.runs() == ["fast"] * 7 + ["slow"] * 7


def test_a_true_claim_passes_and_is_counted(rivals):
    rivals.chapter(
        'It is {{ speedup("fast", against="slow", metric="work", at_least=3, at_most=5) }} as fast.'
    )
    assert "1 claim checked" in rivals.build().ok().said
    assert "It is 4.0× as fast." in rivals.page().words


def test_the_time_of_one_step_the_cold_run_and_the_wall_time_can_be_named(rivals):
    rivals.chapter("""
        {{ time("fast", metric="work", per=2 ** 20) }} {{ time("fast", metric="cold") }}
        {{ time("fast", metric="wall") }} {{ time("fast") }}
    """)
    step, cold, wall, plain = (figure.text for figure in rivals.published().select(".bb-figure"))
    assert step == "95.4 ns" and wall == plain
    seconds = json.loads(rivals.read("site/bendbook.json"))["results"][0]["cold"]
    assert cold == show_figure(Figure(seconds, seconds, seconds))


def test_a_claim_that_needs_more_cores_is_not_measured_here(rivals):
    rivals.chapter('{{ speedup("fast", against="slow", metric="work", at_least=99, min_cores=9999) }}')
    assert "1 figure not measured here" in rivals.build().ok().said
    assert rivals.page().one(".bb-figure").text == "not measured here"
    rivals.chapter('{{ speedup("fast", against="slow", at_least=99, min_cores=9999, text="far ahead") }}')
    assert rivals.published().one(".bb-figure").text == "far ahead (not measured here)"


def ratios(book, *args):
    return json.loads(book.run("check", "--json", *args).stdout)["ratios"]


def reporting(book, name, works, keys=""):
    """A program that reports the next of `works` at each run, as a fake clock would."""
    body = f"""double works[] = {{{", ".join(map(str, works))}}};
      FILE *seen = fopen("../home/.cache", "a"); /* all that stays from run to run */
      printf("work=%g\\n", works[ftell(seen) % {len(works)}]); fputc('x', seen); fclose(seen);"""
    book.counting(name, body)
    return f'[{name}]\nsource = "{name}.c"\nexpect = ""\n{WORK}{keys}\n'


@pytest.mark.parametrize(
    ("bound", "verdict"),
    [
        ("at_least=1", "holds"),
        ("at_least=1.9", "unsettled"),
        ("at_least=2.1", "fails"),
        ("at_most=4", "holds"),
        ("at_most=2.1", "unsettled"),
        ("at_most=1.9", "fails"),
    ],
)
def test_a_cited_figure_must_itself_meet_its_bound(book, bound, verdict):
    results = '{example="w", lane="cpu:1", seconds=[2, 3, 4]}, {example="w", lane="cpu", seconds=[1, 1.5, 2]}'
    book.write("book/measurements/m.toml", f'source = "a paper"\nresults = [{results}]')
    book.chapter(f'{{{{ speedup("w", machine="m", {bound}) }}}}')
    place = {"file": "chapters/index.md", "line": 3}
    assert ratios(book) == [place | {"value": 2, "low": 1, "high": 4, "verdict": verdict}]
    assert book.run("render", "out").code == (verdict == "fails")
    if verdict != "fails":
        assert ("2.0× (1.00–4.00×, not confirmed)" in book.read("out/index.md")) == (verdict == "unsettled")


def test_an_unsettled_claim_is_marked_and_counted_and_fails_only_where_required(book):
    book.manifest(reporting(book, "a", [1], "runs = 4") + reporting(book, "b", [9, 1, 3, 2, 2], "runs = 4"))
    claim = '{{ speedup("a", against="b", metric="work", at_least=1.5) }}'
    book.chapter(f"It is {claim}.\n\n## Also {claim}")
    book.write("book/templates/inline.html", "{{ view.text }}")
    assert "2 claims checked; 2 unsettled" in book.build("--strict").ok().said
    assert len(re.findall(r"2\.0× \([\d.]+–[\d.]+×, not confirmed\)", book.page().words)) == 2
    book.configure(require=["claims"])
    book.run("check").fails("chapters/index.md:3: unsettled claim", "95% interval")


def test_one_outlier_does_not_carry_a_false_claim(book):
    book.manifest(reporting(book, "new", [1]) + reporting(book, "old", [1, 1, 20] + [1] * 99))
    book.chapter('{{ speedup("new", against="old", metric="work", at_least=5) }}')
    (ratio,) = ratios(book)
    assert ratio["value"] == pytest.approx(1) and ratio["verdict"] != "holds"


def test_what_is_compared_takes_turns_so_that_a_drift_cancels(book):
    """Each run of either program reports a little more than the one before."""
    heat = f'log = fopen("{book.counter}", "a"); printf("work=%ld\\n", 40 + ftell(log));'
    for name in "ab":
        book.counting(name, heat)
    keys = f'expect = ""\nruns = 8\n{WORK}'
    book.manifest(f'[a]\nsource = "a.c"\n{keys}[b]\nsource = "b.c"\n{keys}')
    book.chapter(
        '{{ timings("a", "b", against="b", metric="work") }} {{ speedup("a", against="b", metric="work") }}'
    )
    (ratio,) = ratios(book)
    assert ratio["value"] == pytest.approx(1, abs=0.05) and ratio["verdict"] is None
    order = "".join(book.counter.read_text().split())
    rounds = [order[start : start + 2] for start in range(4, len(order), 2)]
    assert sorted(rounds) == ["ab"] * 4 + ["ba"] * 4


def test_an_edit_to_one_side_times_both_again_and_dropping_a_side_times_nothing(rivals):
    rivals.chapter('{{ speedup("fast", against="slow", metric="work") }}')
    rivals.run("check").ok()
    rivals.runs()
    rivals.prepend("code/fast.c", "// edited\n")
    fast, slow = rivals.results().values()
    assert rivals.runs() == ["fast"] * 4 + ["slow"] * 3 and fast["sitting"] == slow["sitting"]
    rivals.chapter('{{ time("slow") }}')
    assert rivals.results()["slow", "cpu"]["cached"] or slow["busy"]


def test_all_cores_and_that_many_threads_are_timed_once(book):
    cores = this_machine().cores
    book.write("code/a.sh", f"echo a >> {book.counter}\n#|\n")
    book.configure(toolchains={"sh": {"suffixes": [".sh"], "run": ["sh", "{source}", "{threads}"]}})
    book.manifest(f'[a]\nsource = "a.sh"\nthreads = [{cores}, "all"]\nruns = 3')
    book.chapter(f'{{{{ time("a") }}}} {{{{ time("a", "cpu:{cores}") }}}}')
    named, every = book.results().values()
    assert named["seconds"] == every["seconds"] and book.runs() == ["a"] * 5


def test_a_floor_runs_in_the_rounds_of_each_example_and_recordings_keep_them(book):
    tables = ""
    for name in ("a", "b", "idle"):
        book.counting(name, "usleep(30000);" * (name != "idle"))
        tables += f'[{name}]\nsource = "{name}.c"\nexpect = ""\nruns = 3\nfloor = "idle"\n'
    book.manifest(tables)
    book.chapter('{{ time("a", net=true, machine="box") }} {{ time("b", net=true, machine="box") }}')
    book.run("record", "box").ok()
    assert book.runs() == ["a"] * 5 + ["b"] * 5 + ["idle"] * 9
    a, b, idle = json.loads(book.read("book/measurements/box.json"))["results"]
    assert a["rounds"] == b["rounds"] == [1, 2, 3] and a["entry"] == idle["seconds"] != b["entry"]
    book.chapter('{{ speedup("a", against="b", machine="box") }}')
    assert "not timed together" in book.published().words
    book.run("record", "box").ok()
    assert "not timed together" not in book.published().words


def test_a_recorded_ratio_comes_from_its_rounds_and_must_meet_its_bound(book):
    book.manifest(
        reporting(book, "a", [1, 1, 2, 4], "runs = 3") + reporting(book, "b", [2, 2, 4, 8], "runs = 3")
    )
    book.chapter('{{ speedup("a", against="b", metric="work", machine="box", at_least=1.2) }}')
    book.run("record", "box").ok()
    stored = json.loads(book.read("book/measurements/box.json"))
    for row in stored["results"]:
        row["lost"] = [0, 0, 0]
    book.write("book/measurements/box.json", json.dumps(stored))
    assert [(r["value"], r["low"], r["high"], r["verdict"]) for r in ratios(book)] == [(2, 2, 2, "holds")]
    for row in stored["results"]:
        row["lost"] = [1, 1, 1]
    book.write("book/measurements/box.json", json.dumps(stored))
    assert "busy machine" in book.published().words
    book.edit("chapters/index.md", "1.2", "2.01")
    book.run("check").fails("chapters/index.md:3: false claim")
    stored["results"][0]["rounds"] = [1]
    book.write("book/measurements/box.json", json.dumps(stored))
    book.run("check").fails("box.json:1: is damaged", "differ in length")


@pytest.mark.skipif(sys.platform != "linux", reason="it keeps its load to one core")
def test_a_figure_from_a_loaded_machine_says_so_fails_no_claim_and_is_measured_again(book):
    spin = "for (volatile long step = 0; clock() < CLOCKS_PER_SEC / 20; step++);"
    book.write("code/a.c", c_program(spin, "#include <time.h>"))
    book.manifest("".join(f'[{n}]\nsource = "a.c"\nargs = ["{n}"]\nexpect = ""\nruns = 3\n' for n in "ab"))
    book.chapter('{{ timings("a") }}\n\n{{ chart("a") }}\n\n{{ speedup("a", against="b", at_least=50) }}')
    one_core = {
        "preexec_fn": lambda: os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    }  # spare other tests
    hogs = [subprocess.Popen([sys.executable, "-c", "while 1: pass"], **one_core) for _ in range(3)]
    try:
        assert "1 unsettled" in book.spawn("mkdocs", "build", "--strict", **one_core).ok().said
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    page = book.page()
    assert "busy machine" in page.one("table").words and "busy machine" in page.one(".bb-chart").words
    assert page.words.endswith("not confirmed) busy machine")
    again = book.spawn("bendbook", "check", "--json", **one_core)
    assert not any(row["cached"] for row in json.loads(again.stdout)["results"])


def test_different_answers_are_said_and_same_makes_them_a_failure(book):
    for name, value in (("a", 1), ("b", 2), ("c", 1)):
        book.write(f"code/{name}.c", c_printing(value) + f"#|{value}\n")
    book.chapter('{{ speedup("a.c", against="c.c", same=true) }}\n\n{{ speedup("a.c", against="b.c") }}')
    same, different = book.published().select("p")
    assert "different answers" not in same.words and "different answers" in different.words
    book.chapter('{{ timings("a.c", "b.c", against="b.c") }}')
    assert "different answers" in rows(book.published().one("table"))[2][2]
    assert all(
        "print different results" in text
        for text in (book.page().words, different.one(".bb-figure")["title"])
    )
    book.chapter('{{ speedup("a.c", against="b.c", same=true) }}')
    book.run("check").fails("chapters/index.md:3: different answers: `a.c` gave 1 and `b.c` gave 2")


def test_every_example_has_its_cpu_time_and_its_own_peak_memory(book):
    touch = (
        "long n = atol(argv[1]) << 20; volatile char *p = malloc(n); while (n--) p[n] = 1; usleep(100000);"
    )
    book.write("code/a.c", c_program(touch))
    book.manifest('[a]\nsource = "a.c"\nexpect = ""\nruns = 2\nsweep = { mib = [0, 40] }\nargs = ["{mib}"]')
    book.chapter('{{ timings("a", metric="memory") }} {{ chart("a", metric="memory") }}')
    table = rows(book.published().one("table"))
    idle, large = json.loads(book.read("site/bendbook.json"))["results"]
    assert max(idle["memory"]) < 5 * 2**20 and 40 * 2**20 < min(large["memory"]) < 45 * 2**20
    assert max(idle["user"]) < min(idle["seconds"]) / 2
    assert table[0][2] == "Peak memory range" and re.match(r"4\d\.?\d? MiB", table[3][2])
    assert "MiB" in book.page().one("svg").words


def test_a_metric_has_a_unit_and_an_examples_own_replaces_a_built_in_one(book):
    book.write("code/a.c", c_printing("ok nap=44 heap=2048"))
    nap, heap = """{ pattern = 'nap=(\\d+)', unit = "ms" }""", """{ pattern = 'heap=(\\d+)', unit = "KiB" }"""
    book.manifest(f'[a]\nsource = "a.c"\nruns = 1\nmetrics = {{ user = {nap}, heap = {heap} }}')
    book.chapter('{{ time("a", metric="user") }} {{ time("a", metric="heap") }}')
    assert [figure.text for figure in book.published().select(".bb-figure")] == ["44.0 ms", "2.00 MiB"]
    book.chapter('{{ speedup("a", metric="heap", over_metric="user") }}')
    book.run("check").fails("chapters/index.md:3: this compares a size with a time")
    book.edit("code/examples.toml", '"ms"', '"m$"')
    book.run("check").fails("code/examples.toml:4:", "`m$` is no unit", "`ms`")


def test_a_table_of_cold_runs_shows_the_cold_runs(rivals):
    rivals.chapter('{{ timings("fast", metric="cold") }} {{ time("fast", metric="cold") }}')
    page = rivals.published()
    heading, _, row = rows(page.one("table"))
    assert heading[1] == "Cold run range" and row[1].startswith(page.one(".bb-figure").text)


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ('speedup("a", over="cpu")', "compares a time with itself"),
        ('time("a", net=true)', "needs a `floor`"),
        ('time("a", "gpu")', "has no lane `gpu`"),
        ('time("a", metric="kernel")', "has no metric `kernel`"),
        ('time("a", at=3)', "it has no sweep"),
    ],
)
def test_a_figure_that_cannot_exist_is_an_error(book, directive, message):
    book.write("code/a.c", c_program(""))
    book.manifest('[a]\nsource = "a.c"\nexpect = ""\nruns = 1')
    book.chapter(f"{{{{ {directive} }}}}")
    book.run("check").fails("chapters/index.md:3:", message)


@pytest.mark.parametrize(
    ("call", "why"),
    [
        ('"draw", "gpu", "cpu:10", net=true', "there is no entry cost for cpu:10"),
        ('"draw", "gpu", "cpu:10", min_cores=99', "it needs 99 cores"),
        ('"idle", "gpu", against="draw", net=true', "below resolution"),
    ],
)
def test_a_claim_on_cited_figures_that_can_never_be_checked_is_an_error(book, call, why):
    times = [("draw", "cpu:10", 0.7), ("draw", "gpu", 0.12), ("idle", "gpu", 0.085)]
    results = ", ".join(f'{{example="{name}", lane="{lane}", seconds={s}}}' for name, lane, s in times)
    book.write("book/measurements/m.toml", f'source = "s"\ncores = 10\nfloor = "idle"\nresults = [{results}]')
    book.chapter(f'{{{{ speedup({call}, machine="m", at_least=1000) }}}}')
    book.run("check").fails("index.md:3: this claim can never be checked on `m`", why)


@pytest.mark.parametrize(
    "claim",
    [
        'speedup("a", "cpu:9999", at_least=2)',
        'speedup("a", "cpu:9999", same=true)',
        'speedup("a", "cpu", min_cores=9999, at_least=2)',
        'useful("a", "simd:9999", at_least=0.5)',
    ],
)
def test_requiring_claims_fails_one_that_was_never_measured(book, claim):
    book.write("code/a.bend", POW2)
    book.manifest('[a]\nsource = "a.bend"\nexpect = 1024\nruns = 1')
    book.chapter(f"{{{{ {claim} }}}}")
    book.run("check").ok()
    book.configure(require=["claims"])
    book.run("check").fails("index.md:3: this claim was not measured, and `require` lists claims")


@pytest.mark.parametrize("directive", ["timings", "chart"])
def test_a_lane_that_none_of_the_examples_has_is_an_error(rivals, directive):
    rivals.chapter(f'{{{{ {directive}("fast", "slow", lanes=["cpu", "gpu"]) }}}}')
    rivals.run("check").fails("index.md:3: there is no lane `gpu` for `fast` or `slow`")
