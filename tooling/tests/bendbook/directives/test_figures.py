"""Any number is a figure: it can be computed with, shown in a unit, and bounded."""

import json

import pytest
from book_kit import POW2, article, c_printing, c_program, mdbook

# Each run reports the next of these, as a fake clock would, so that no test depends on a real one.
REPORTING = """
  double jitter[] = {0, 0, 0, -1, 1, 0, 0, 0};
  FILE *seen = fopen("../home/.cache", "a");
  double by = jitter[ftell(seen) % 8]; fputc('x', seen); fclose(seen);
  printf("took=%g kernel=%g copies=%g rate=%g flops=12 cycles=3000 answer=1000\\n",
         atof(argv[1]) + by * atof(argv[2]), 0.4, 99.6, 41.8);"""
MANIFEST = r"""
[fast]
source = "report.c"
args = [86, 4]
expect = "1000"
checksum = 'answer=(\d+)'
runs = 7
[fast.metrics]
took = { pattern = 'took=(\S+)', unit = "ms" }
kernel = { pattern = 'kernel=(\S+)', unit = "ms" }
copies = { pattern = 'copies=(\S+)', unit = "ms" }
rate = { pattern = 'rate=(\S+)', unit = "GB/s" }
flops = { pattern = 'flops=(\S+)', unit = "GFLOPS" }
cycles = { pattern = 'cycles=(\S+)', unit = "cycles" }
[slow]
extends = "fast"
args = [134, 4]
[twin]
extends = "fast"
args = [88, 4]
[halve]
source = "halve.c"
runs = 3
expect = ""
"""
HALVE = c_program(
    "return half(argc);", "__attribute__((noinline)) unsigned half(unsigned n) { return n / 2; }"
)
FAST, SLOW, COPIES, KERNEL = (
    f'metric("{name}", "{what}")'
    for name, what in [("fast", "took"), ("slow", "took"), ("fast", "copies"), ("fast", "kernel")]
)
# A call that lacks its bound and its closing bracket; a true bound; a false one; and what the page says.
SENTENCES = [
    (f"figure({SLOW} - {FAST}", 'at_least="40 ms"', 'at_least="50 ms"', "48.0 ms"),
    (
        'figure(speedup("fast", against="slow", metric="took") / 5, unit="%"',
        'at_least="25%"',
        'at_least="40%"',
        "31%",
    ),
    (f"figure({COPIES} + {KERNEL}", 'at_most="0.2 s"', 'at_most="99 ms"', "100 ms"),
    (f'figure({COPIES} / ({COPIES} + {KERNEL}), unit="%"', "at_least=0.99", 'at_least="99.7%"', "99.6%"),
    (
        'time("fast", metric="took", text="under 100 ms"',
        'at_most="100 ms"',
        'at_most="80 ms"',
        "under 100 ms",
    ),
    ('time("fast", metric="took", show="range"', 'at_most="100ms"', 'at_least="100ms"', "82–90 ms"),
    (
        'speedup("fast", against="twin", metric="took", text="about the same"',
        "at_least=0.8, at_most=1.25",
        "at_least=1.1",
        "about the same",
    ),
    ('metric("fast", "rate"', 'at_least="40 GB/s"', 'at_least="40 GiB/s"', "41.8 GB/s"),
    ('metric("fast", "flops"', 'at_least="10 GFLOPS"', 'at_least="1 TFLOPS"', "12.0 GFLOPS"),
    ('figure(metric("fast", "cycles") / checksum("fast")', "at_most=4", 'at_most="2 cycles"', "3.00 cycles"),
    (f'figure(size("rows.txt") / {FAST}', 'at_least="90 kB/s"', 'at_least="1 MB/s"', "97 kB/s"),
    ('lines("rows.txt"', "at_least=4174", "at_most=4173", "4,174"),
    ('size("rows.txt", unit="bytes"', 'at_most="9 kB"', 'at_most="8 KiB"', "8,348 bytes"),
    ('lines("pow2.bend", "c", text="hundreds"', "at_least=200", "at_most=100", "hundreds"),
    ('size("halve", "binary", text="small"', 'at_most="1 MiB"', 'at_most="100 B"', "small"),
    ('time("halve", metric="compile", text="quickly"', 'at_most="1000 h"', 'at_most="10 µs"', "quickly"),
]
NO_DIVISION = 'emitted("halve", "asm", symbol="half"', 'lacks="div"', 'contains="div"'


@pytest.fixture
def reporter(book):
    book.write("code/report.c", c_program(REPORTING))
    book.write("code/halve.c", HALVE)
    book.write("code/pow2.bend", POW2 + "#|1024\n")
    book.write("code/rows.txt", "x\n" * 4174)
    book.manifest(MANIFEST)
    return book


def shown(book, *calls):
    book.chapter("\n\n".join(f"{{{{ {call} }}}}" for call in calls))
    book.run("render", "out").ok()
    return [article(line).words for line in book.read("out/index.md").strip().split("\n\n")[1:]]


def under_mkdocs(book):
    return book.build("--strict"), "site/index.html"


def under_render(book):
    return book.run("render", "out"), "out/index.md"


def under_mdbook(book):
    if not (book.root / "book.toml").exists():
        book.become_an_mdbook()
    return mdbook(book), "book/index.html"


@pytest.mark.parametrize(
    "host", [under_mkdocs, under_render, pytest.param(under_mdbook, marks=pytest.mark.needs("mdbook"))]
)
def test_each_sentence_is_published_and_its_false_twin_fails(reporter, host):
    calls = [*SENTENCES, NO_DIVISION]
    reporter.chapter("\n\n".join(f"Is {{{{ {call[0]}, {call[1]}) }}}}" for call in calls))
    ran, page = host(reporter)
    assert f"{len(calls)} claims checked" in ran.ok().said
    words = article(reporter.read(page)).words
    assert [text for *_, text in SENTENCES if f"Is {text}" not in words] == []
    assert "Assembly of half in halve" in words and "what is shown has no “div”" in words
    # Beside other tests a compile is disturbed, and such a claim is then unsettled.
    twins = [call for call in calls if "compile" not in call[0]]
    reporter.chapter("\n\n".join(f"Is {{{{ {call[0]}, {call[2]}) }}}}" for call in twins))
    host(reporter)[0].fails(*(f"index.md:{3 + 2 * row}: false claim" for row in range(len(twins))))


def test_the_time_to_compile_is_recorded_and_a_false_claim_on_it_fails(reporter):
    reporter.chapter(
        '{{ time("halve", metric="compile", machine="box", at_most="10 µs") }} {{ checks("halve") }}'
    )
    reporter.run("record", "box").ok()
    reporter.run("check").fails(
        "index.md:3: false claim: expected at most 10 µs for the compile time of `halve`"
    )
    rows = json.loads(reporter.read("book/measurements/box.json"))["results"]
    assert [len(row.get("seconds", [])) for row in rows if row["example"] == "halve"] == [0, 3]


def test_the_report_has_each_figure_in_base_units(reporter):
    shown(
        reporter,
        f"{SLOW} - {FAST}",
        'metric("fast", "rate", at_least="1 GB/s")',
        'speedup("fast", against="slow", metric="rate")',
    )
    report = json.loads(reporter.read("out/bendbook.json"))
    place = {"file": "chapters/index.md"}
    assert report["figures"] == [
        place | {"line": 3, "value": 0.048, "low": 0.048, "high": 0.048, "unit": "s", "verdict": None},
        place
        | {"line": 5, "value": 41.8e9, "low": 41.8e9, "high": 41.8e9, "unit": "B/s", "verdict": "holds"},
        place | {"line": 7, "value": 1, "low": 1, "high": 1, "unit": "", "verdict": None},
    ]
    assert [ratio["line"] for ratio in report["ratios"]] == [7]
    assert len({row["sitting"] for row in report["results"] if "sitting" in row}) == 1


def test_checksums_and_counts_keep_their_digits(reporter):
    calls = [
        '2 * checksum("fast")',
        '-checksum("fast") / 8',
        'lines("rows.txt") / checksum("fast")',
        'size("rows.txt")',
    ]
    assert shown(reporter, *calls) == ["2,000", "−125", "4.17", "8.15 KiB"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (f'{FAST} + size("rows.txt")', "the units do not fit: a size cannot be added to a time"),
        (f"{FAST} - 1", "the units do not fit: a plain number cannot be taken from a time"),
        (f'figure({FAST}, unit="MB")', "this is a time, so it cannot be shown in `MB`"),
        (f'figure({FAST}, at_most="3 kB")', "this is a time, and `at_most` is in `kB`"),
        (f"figure({FAST}, at_most=100)", '`at_most` needs its unit, as in `at_most="100 ms"`'),
        (f'figure({FAST} / {SLOW}, unit="%", at_most=25)', 'as in `at_most="25%"`'),
        (f'figure(1 / {FAST}, unit="Mrows/s")', "`Mrows` looks like a unit with a prefix"),
        (f"{FAST} / ({COPIES} - {COPIES})", "this divides by zero"),
        (f'{FAST} - time("fast", machine="box")', "terms from two machines, this one and `box`"),
        (f'figure({FAST}, text="quick")', "`text` needs `at_least` or `at_most`"),
        ('2 * speedup("fast", against="slow", at_least=9)', "`at_least` is for the whole expression"),
        ('lines("rows.txt", at_most="2k")', "false claim"),
        ('lines("rows.txt", at_least="2 dozen")', "`at_least` is in `dozen`"),
        ('time("fast", unit="ms/element")', "cannot be shown in `ms/element`"),
        ("figure(5)", "must rest on something that is measured"),
        ('time("fast", per="n")', "`fast` does not sweep `n`"),
        ('size("gone.txt")', "there is no file `code/gone.txt`"),
        ('size("halve", "ptx")', "makes no `ptx`"),
        ('emitted("halve", "asm", symbol="halve", lacks="div")', "has no function `halve`"),
        ('2 * checksum("halve")', "which is no number"),
    ],
)
def test_a_figure_that_makes_no_sense_is_an_error(reporter, call, message):
    reporter.chapter(f"{{{{ {call} }}}}")
    reporter.run("check").fails("chapters/index.md:3: ", message)


@pytest.mark.parametrize(
    ("printed", "pattern", "expected"),
    [
        ("dozed for 12 ms", r"for (\d+) ms", "12.0 ms"),
        ("took 950µs", r"took (\S+)", "0.950 ms"),
        ("t=0.002 min=3", r"t=(\S+)", "2.00 ms"),
        ("0.002 elapsed", r"(\S+) elapsed", "2.00 ms"),
        ("3 MB per second", r"(\d+)", "3.00 MB/s"),
        ("0.5 (ms)", r"(\S+)", "0.500 ms"),
        ("1,234 cycles", r"(\S+)", "1,230 cycles"),
        ("at 1500 MB/s", r"at (\d+)", "1.50 GB/s"),
        ("12 ns/op", r"(\d+)", "12.0 ns/op"),
    ],
)
def test_a_metric_takes_the_unit_that_is_printed_after_it(book, printed, pattern, expected):
    book.write("code/a.c", c_printing(printed))
    book.manifest(f"[a]\nsource = 'a.c'\nruns = 1\nmetrics = {{ m = '{pattern}' }}")
    book.run("accept").ok()
    assert shown(book, 'metric("a", "m")')[0].startswith(expected)


def test_a_time_with_no_unit_cannot_be_longer_than_its_run(book):
    book.write("code/a.c", c_printing("nap=4200"))
    book.manifest("[a]\nsource = 'a.c'\nmetrics = { nap = 'nap=(\\d+)' }")
    book.run("check").fails("reports 4200 s as its metric `nap`", 'unit = "ms"')


@pytest.mark.parametrize(
    ("unit", "expected"),
    [('"GB/s"', "32×"), ('"B/cycle"', "32×"), ('"misses"', "0.031×"), ('"points", better = "higher"', "32×")],
)
def test_a_speedup_over_one_always_means_better(book, unit, expected):
    book.write("code/a.c", c_program('printf("m=%s\\n", argv[1]);'))
    metrics = f"metrics = {{ m = {{ pattern = 'm=(.*)', unit = {unit} }} }}"
    book.manifest(
        f"[a]\nsource = 'a.c'\nruns = 2\nexpect = ''\nargs = ['{{n}}']\nsweep = "
        f"{{ n = [1, 32] }}\n{metrics}\n[b]\nextends = 'a'"
    )
    calls = ['speedup("a", at=32, over_at=1, metric="m")', 'speedup("a", against="b", at=32, metric="m")']
    assert shown(book, *calls, 'speedup("a", at=32, over_at=1, metric="m", per="n")') == [
        expected,
        "1.0×",
        "1.0×",
    ]


def test_cited_figures_keep_their_digits_so_that_a_row_adds_up(book):
    rows = (
        '{example="w", lane="gpu", seconds=[0.108, 0.118, 0.127]}, {example="f", lane="gpu", seconds=0.0865}'
    )
    book.write("book/measurements/m.toml", f'source = "a paper"\nfloor = "f"\nresults = [{rows}]')
    book.chapter(
        '{{ time("w", "gpu", machine="m") }} {{ time("f", "gpu", '
        'machine="m") }} {{ time("w", "gpu", machine="m", net=true) }}'
    )
    wall, entry, work = book.published().select(".bb-figure")
    assert [wall.text, entry.text, work.text] == ["118 ms", "86.5 ms", "31.5 ms"]
    assert wall["title"].startswith("Wall time of w on gpu.") and work["title"].startswith(
        "Work of w on gpu."
    )


def test_a_figure_whose_interval_says_nothing_is_marked(reporter):
    reporter.edit("code/examples.toml", "args = [134, 4]", "args = [134, 130]\nruns = 4")
    ratio, difference = shown(reporter, 'speedup("fast", against="slow", metric="took")', f"{SLOW} - {FAST}")
    assert "uncertain" in ratio and "within noise" in difference
    reporter.chapter(f"{{{{ {FAST} / ({SLOW} - {FAST}) }}}}")
    reporter.run("check").fails("index.md:3: this divides by a figure that may be zero")


@pytest.mark.parametrize(
    ("source", "text", "symbol"),
    [
        pytest.param(
            "a.cpp",
            "namespace m { unsigned part(unsigned a, unsigned b) { return a / b; } }\nint main() {}",
            "m::part",
            marks=pytest.mark.needs("c++"),
        ),
        *(
            pytest.param(
                name,
                "#[inline(never)]\nfn part(a: usize, b: usize) -> usize { a / b }\n"
                "fn main() { use std::hint::black_box as b; b(part(b(7), b(2))); }",
                "part",
                marks=pytest.mark.needs("cargo"),
            )
            for name in ("a.rs", "p/src/main.rs")
        ),
        pytest.param(
            "a.cu",
            "__global__ void part(unsigned *n) { n[0] /= n[1]; }\nint main() {}",
            "part",
            marks=pytest.mark.needs("nvcc"),
        ),
    ],
)
def test_a_function_is_found_in_what_each_compiler_emits(book, source, text, symbol):
    book.configure(languages=["cpp", "rust"])
    book.write("code/p/Cargo.toml", '[package]\nname = "p"\nversion = "0.1.0"\n')
    book.write(f"code/{source}", f"{text}\n#|\n")
    product = "ptx" if source.endswith(".cu") else "asm"
    book.chapter(
        f'{{{{ emitted("{source}", "{product}", symbol="{symbol}", contains="div", lacks="main:") }}}}'
    )
    book.build("--strict").ok()
    assert "part" in book.page().one("pre").text and str(book.root) not in book.read("site/index.html")


def test_a_cited_metric_has_a_unit_and_a_row_stands_once(reporter):
    rows = [
        f'{{example="fast", lane="{lane}", seconds=1, metrics={{rate={rate}}}}}'
        for lane, rate in (("cpu", 20), ("gpu", 500))
    ]
    reporter.write("book/measurements/m.toml", f'source = "a paper"\nresults = [{", ".join(rows)}]\n')
    call = 'speedup("fast", "gpu", "cpu", metric="rate", machine="m")'
    reporter.chapter(f"{{{{ {call} }}}}")
    reporter.run("check").fails('add `units = { rate = "GB/s" }`')
    reporter.prepend("book/measurements/m.toml", 'units = { rate = "GB/s" }\n')
    assert shown(reporter, call) == ["25× (cited)"]
    reporter.edit("book/measurements/m.toml", '"gpu"', '"cpu"')
    reporter.run("check").fails("m.toml:3: `fast` on cpu has a row already")


def test_a_number_beside_a_share_and_a_unit_that_contradicts_the_output_are_errors(book):
    book.write("code/a.c", c_printing("hits=90% took=400 us"))
    book.manifest("[a]\nsource = 'a.c'\nruns = 1\nmetrics = { hits = 'hits=(\\d+)' }")
    book.chapter('{{ 100 - metric("a", "hits") }}')
    book.run("check").fails("100% is 1 in an expression, so write 1 for 100%")
    book.edit("code/examples.toml", "{ hits", "{ took = { pattern = 'took=(\\d+)', unit = 'ms' }, hits")
    book.run("check").fails("prints its metric `took` in us, and its `unit` says ms")


def test_a_claim_on_assembly_is_about_instructions_and_a_bend_definition_has_its_name(reporter):
    reporter.chapter(
        '{{ emitted("halve", "asm", symbol="half", lacks="half") }} {{ emitted("pow2.bend", '
        '"c", symbol="pow2") }}'
    )
    assert "def_pow2" in reporter.published().select("pre")[1].text
