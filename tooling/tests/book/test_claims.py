"""Figures, how many samples they take, and the claims made on them."""

import pytest
from book_kit import c_program

from bendbook.model.figures import Figure
from bendbook.model.units import show_figure


@pytest.fixture
def rivals(book):
    """Two programs whose `work` is the time that they report, so that no test depends on a clock."""
    book.counting("fast", 'puts("work=0.1");')
    book.counting("slow", 'puts("work=0.4");')
    keys = 'expect = ""\nruns = 2\nmetrics = { work = "work=(.*)" }\n'
    book.manifest(f'[fast]\nsource = "fast.c"\n{keys}[slow]\nsource = "slow.c"\n{keys}')
    return book


@pytest.mark.parametrize("bound", ["at_least=4.5", "at_most=3"])
def test_a_false_claim_is_measured_again_fails_at_its_line_and_is_not_cached(rivals, bound):
    rivals.chapter(
        f'Prose.\n\nIt is {{{{ speedup("fast", against="slow", metric="work", {bound}) }}}} as fast.'
    )
    for _ in range(2):
        rivals.build().fails("chapters/index.md:5: false claim", "found 4.0×")
        assert rivals.runs() == ["fast"] * 6 + ["slow"] * 6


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
    step, cold, wall, plain = (figure.text for figure in rivals.published().all(".bb-figure"))
    assert step == "95.4 ns" and wall == plain
    seconds = rivals.results()["fast", "cpu"]["cold"]
    assert cold == show_figure(Figure(seconds, seconds, seconds))


def test_a_claim_that_needs_more_cores_is_not_measured_here(rivals):
    rivals.chapter('{{ speedup("fast", against="slow", metric="work", at_least=99, min_cores=9999) }}')
    assert "1 figure not measured here" in rivals.build().ok().said
    assert rivals.page().one(".bb-figure").text == "not measured here"


@pytest.mark.parametrize(
    ("bound", "code"), [("at_least=3.9", 0), ("at_least=4.1", 1), ("at_most=1.1", 0), ("at_most=0.9", 1)]
)
def test_a_claim_fails_only_when_the_whole_range_contradicts_it(book, bound, code):
    results = '{example="w", lane="cpu:1", seconds=[2, 3, 4]}, {example="w", lane="cpu", seconds=[1, 1.5, 2]}'
    book.write("book/measurements/m.toml", f'source = "a paper"\nresults = [{results}]')
    book.chapter(f'{{{{ speedup("w", machine="m", {bound}) }}}}')
    assert book.run("check").code == code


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
