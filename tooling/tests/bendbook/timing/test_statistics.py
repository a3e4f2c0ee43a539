"""The estimator, the stopping rule and the rulings, on a fake clock."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulation import FORMULAS, NOISES, false_work, simulate
from trials import in_rounds

from bendbook.model.figures import Bounds, Figure
from bendbook.model.measurements import Sample, Times
from bendbook.model.problems import BookError
from bendbook.model.units import parse_quantity
from bendbook.run.contention import Account, Usage, lost_seconds
from bendbook.timing.arithmetic import combine, speedup
from bendbook.timing.display import show_figure
from bendbook.timing.figures import Ruling, figure_of, is_disturbed, net_figure, rule

SECONDS = st.floats(1e-4, 1e3)
ROUNDS = st.lists(st.tuples(SECONDS, SECONDS, st.sampled_from([0, 0, 0.01, 0.5])), min_size=1, max_size=12)


def timed(seconds, shares_lost=None, sitting="s", **more):
    lost = [a * share for a, share in zip(seconds, shares_lost or [0] * len(seconds), strict=True)]
    rounds = tuple(range(1, len(seconds) + 1))
    return Times(seconds=tuple(seconds), sitting=sitting, rounds=rounds, lost=tuple(lost), **more)


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("noise", NOISES)
def test_the_interval_covers_the_truth_nine_times_in_ten(noise, formula):
    assert simulate(noise, 60, formula).covered >= 0.9


@pytest.mark.parametrize("noise", ["drift", "long programs"])
def test_it_does_so_when_it_is_looked_at_until_a_claim_is_decided(noise):
    assert simulate(noise, 60, claim=1).covered >= 0.9


@pytest.mark.parametrize("noise", NOISES)
def test_a_claim_false_by_a_fifth_never_holds_and_one_true_by_as_much_never_fails(noise):
    assert simulate(noise, 30, claim=1.2).share(Ruling.HOLDS) == 0
    true = simulate(noise, 30, claim=1 / 1.2)
    assert true.share(Ruling.FAILS) == 0 and true.share(Ruling.HOLDS) > 0.6


def test_no_work_is_seldom_shown_as_work():
    assert max(false_work("long programs", 300)) <= 0.02


@pytest.mark.parametrize(
    ("fake_clock", "runs"),
    [
        ([5.0, 5.5, 6.0], 3),
        ([0.01] * 40, 5),
        ([0.01, 0.02] * 20, 30),
        ([0.1, 0.3] * 9, 10),
        ([Sample(0.3, lost=0.2)] * 9 + [0.4] * 9, 14),
        ([Sample(4, lost=3)] * 9, 4),
    ],
)
def test_the_cold_run_is_apart_and_noisy_or_disturbed_runs_are_repeated(fake_clock, runs):
    (figure,) = in_rounds({"a": iter([9.0, *fake_clock]).__next__}).values()
    assert len(figure.observations) == runs and figure.range[1] < 9


def test_disturbed_runs_are_left_out_while_enough_others_remain():
    quiet = figure_of(timed([1, 1, 4, 4, 4, 1], [0, 0, 0.7, 0.7, 0.7, 0]))
    busy = figure_of(timed([1, 4, 4], [0, 0.7, 0.7]))
    assert (quiet.value, quiet.range[1], quiet.busy) == (1, 1, False)
    assert (busy.value, busy.busy) == (4, True)


@pytest.mark.parametrize(
    ("idle", "usage", "rivals", "disturbed"),
    [
        pytest.param(1, Usage(1, 1, 1, 0, 3), 0, False, id="alone"),
        pytest.param(0, Usage(1, 1, 1, 0.002, 9), 1, False, id="a rival on the spare core"),
        pytest.param(0, Usage(1, 2, 0.25, 0.75, 900), 0, False, id="more threads than cores"),
        pytest.param(0, Usage(1, 0.3, 0.3, 0.7, 90), 6, True, id="one thread among rivals"),
        pytest.param(0, Usage(1, 1.3, 0.01, 0, 200), 1, True, id="two workers and a rival"),
        pytest.param(0, Usage(1, 0.001, 0.001, 0.004, 0), 6, False, id="asleep among rivals"),
    ],
)
def test_a_run_is_disturbed_only_if_it_waited_and_others_ran(idle, usage, rivals, disturbed):
    lost = lost_seconds(Account(0, 2, 0, 0, 0), Account(1, 2, idle, 0, 0), usage, rivals)
    assert is_disturbed(usage.seconds, lost) == disturbed


@given(ROUNDS, st.floats(0.01, 100), st.booleans(), st.booleans(), st.sampled_from(["s", ""]))
def test_a_claim_holds_only_if_its_figure_meets_the_bound_as_printed(rounds, bound, upper, final, sitting):
    first, second, lost = zip(*rounds, strict=True)
    ratio = speedup(figure_of(timed(first, lost, sitting)), figure_of(timed(second, lost, sitting)))
    bounds = Bounds(at_most=bound) if upper else Bounds(at_least=bound)
    ruling, printed = (
        rule(ratio, bounds, final=final),
        float(show_figure(ratio, None, bounds)[:-1].replace(",", "")),
    )
    assert ratio.low <= ratio.value <= ratio.high
    assert ruling is not Ruling.HOLDS or bounds.admit(printed, printed)
    assert ruling is not Ruling.FAILS or not bounds.admit(printed, printed)
    assert not final or (ruling is Ruling.FAILS) != bounds.admit(ratio.value, ratio.value)


@given(ROUNDS)
def test_a_slowness_that_both_sides_share_leaves_their_ratio_alone(rounds):
    slowness = [seconds for seconds, _, _ in rounds]
    ratio = speedup(figure_of(timed([3 * s for s in slowness])), figure_of(timed(slowness)))
    assert ratio.value == pytest.approx(3) and (len(rounds) == 1 or ratio.high == pytest.approx(3))


def test_a_net_time_is_the_difference_in_each_round():
    assert net_figure(timed([1.5, 9.5, 4.5], entry=(1, 9, 4))).range == (0.5, 0.5)
    assert show_figure(net_figure(timed([1.5, 9, 4], entry=(1, 9.1, 3.9)))) == "below resolution"


def test_digits_follow_the_spread_and_the_bounds():
    assert show_figure(Figure(1.2345, 1.23, 1.24)) == "1.23 s"
    assert show_figure(Figure(1.2345, 1.0, 1.5)) == "1.2 s"
    assert show_figure(Figure(0.09996, 0.0999, 0.1)) == "100 ms"
    assert show_figure(Figure(3.87, 3.22, 3.89)) == "3.87 s"
    assert show_figure(Figure(123.4, 100, 150, "", "×")) == "120×"
    assert show_figure(Figure(1.249, 1.249, 1.249, "", "×"), None, Bounds(at_least=1.24)) == "1.25×"


def test_three_differences_that_happen_to_be_positive_are_not_work():
    assert not net_figure(timed([0.051, 0.054, 0.052], entry=(0.05, 0.05, 0.05))).resolved


def test_much_work_is_seen_in_a_few_noisy_rounds():
    assert net_figure(timed([0.7, 1, 1.4], entry=(0.005, 0.006, 0.005))).value == pytest.approx(0.994)


def test_an_uncertain_ratio_gets_more_rounds_where_they_are_cheap():
    def rounds(seconds):
        wild = itertools.cycle([seconds, 2 * seconds, seconds / 2]).__next__
        return in_rounds({"a": wild, "b": lambda: seconds})["a"].rounds

    assert rounds(0.1) > 15 and rounds(4) == 3


@given(ROUNDS, st.sampled_from("+-*/"), st.floats(0.01, 100))
def test_a_result_lies_in_its_interval_and_scales_with_its_terms(rounds, sign, factor):
    first, second, lost = zip(*rounds, strict=True)
    left, right = figure_of(timed(first, lost)), figure_of(timed(second, lost))
    result = combine(sign, left, right)
    assert result.low <= result.value <= result.high
    scaled = combine("*", result, Figure.of(factor))
    assert scaled.value == pytest.approx(factor * result.value) and scaled.unit == result.unit
    assert combine("-", left, left).value == 0


@pytest.mark.parametrize(
    ("typed", "amount", "base"),
    [
        ("1,500 ms", 1.5, "s"),
        ("2GiB/s", 2**31, "B/s"),
        ("12 GFLOPS", 12e9, "FLOP/s"),
        ("3 ns per op", 3e-9, "s/ops"),
        ("2 million rows/s", 2e6, "rows/s"),
        ("−5 µs", -5e-6, "s"),
        ("25 %", 0.25, ""),
        ("1.5x", 1.5, ""),
    ],
)
def test_a_quantity_is_read_as_people_type_it(typed, amount, base):
    number, unit = parse_quantity(typed)
    assert (unit.to_base(number), unit.base) == (amount, base)


@pytest.mark.parametrize("typed", ["1,5 ms", "ms", "", "5 ms/", "nan", "1..2 s"])
def test_what_is_no_quantity_is_refused(typed):
    with pytest.raises(BookError, match="is not a number with a unit"):
        parse_quantity(typed)
