"""The estimator, the stopping rule and the rulings, on a fake clock."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulation import NOISES, TRUTH, simulate
from trials import in_rounds

from bendbook.model.figures import Figure, Ratio
from bendbook.model.jobs import Bounds
from bendbook.model.measurements import Sample, Times
from bendbook.run.contention import Account, Usage, lost_seconds
from bendbook.timing.figures import Ruling, figure_of, is_disturbed, net_figure, ratio_of, rule
from bendbook.timing.units import show_figure, show_ratio

SECONDS = st.floats(1e-4, 1e3)
ROUNDS = st.lists(st.tuples(SECONDS, SECONDS, st.sampled_from([0, 0, 0.01, 0.5])), min_size=1, max_size=12)


def timed(seconds, shares_lost=None, sitting="s", **more):
    lost = [a * share for a, share in zip(seconds, shares_lost or [0] * len(seconds), strict=True)]
    rounds = tuple(range(1, len(seconds) + 1))
    return Times(seconds=tuple(seconds), sitting=sitting, rounds=rounds, lost=tuple(lost), **more)


@pytest.mark.parametrize("noise", NOISES)
def test_the_interval_covers_the_truth_nine_times_in_ten(noise):
    assert simulate(noise, 200).covered >= 0.9


@pytest.mark.parametrize("noise", ["drift", "long programs"])
def test_it_does_so_when_it_is_looked_at_until_a_claim_is_decided(noise):
    assert simulate(noise, 100, at_least=TRUTH).covered >= 0.9


@pytest.mark.parametrize("noise", NOISES)
def test_a_claim_false_by_a_fifth_never_holds_and_one_true_by_as_much_never_fails(noise):
    assert simulate(noise, 60, at_least=TRUTH * 1.2).share(Ruling.HOLDS) == 0
    true = simulate(noise, 60, at_least=TRUTH / 1.2)
    assert true.share(Ruling.FAILS) == 0 and true.share(Ruling.HOLDS) > 0.7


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
    assert len(figure.observations) == runs and figure.high < 9


def test_disturbed_runs_are_left_out_while_enough_others_remain():
    quiet = figure_of(timed([1, 1, 4, 4, 4, 1], [0, 0, 0.7, 0.7, 0.7, 0]))
    busy = figure_of(timed([1, 4, 4], [0, 0.7, 0.7]))
    assert (quiet.value, quiet.high, quiet.busy) == (1, 1, False)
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
    ratio = ratio_of(figure_of(timed(first, lost, sitting)), figure_of(timed(second, lost, sitting)))
    bounds = Bounds(at_most=bound) if upper else Bounds(at_least=bound)
    ruling, printed = rule(ratio, bounds, final=final), float(show_ratio(ratio, bounds)[:-1].replace(",", ""))
    assert ratio.low <= ratio.value <= ratio.high
    assert ruling is not Ruling.HOLDS or bounds.admit(printed, printed)
    assert ruling is not Ruling.FAILS or not bounds.admit(printed, printed)
    assert not final or (ruling is Ruling.FAILS) != bounds.admit(ratio.value, ratio.value)


@given(ROUNDS)
def test_a_slowness_that_both_sides_share_leaves_their_ratio_alone(rounds):
    slowness = [seconds for seconds, _, _ in rounds]
    ratio = ratio_of(figure_of(timed([3 * s for s in slowness])), figure_of(timed(slowness)))
    assert ratio.value == pytest.approx(3) and (len(rounds) == 1 or ratio.high == pytest.approx(3))


def test_a_net_time_is_the_difference_in_each_round():
    assert net_figure(timed([1.5, 9.5, 4.5], entry=(1, 9, 4))).low == 0.5
    assert show_figure(net_figure(timed([1.5, 9, 4], entry=(1, 9.1, 3.9)))) == "below resolution"


def test_digits_follow_the_spread_and_the_bounds():
    assert show_figure(Figure(1.2345, 1.23, 1.24)) == "1.23 s"
    assert show_figure(Figure(1.2345, 1.0, 1.5)) == "1.2 s"
    assert show_figure(Figure(0.09996, 0.0999, 0.1)) == "100 ms"
    assert show_figure(Figure(3.87, 3.22, 3.89)) == "3.87 s"
    assert show_ratio(Ratio(123.4, 100, 150)) == "120×"
    assert show_ratio(Ratio(1.249, 1.249, 1.249), Bounds(at_least=1.24)) == "1.25×"
