"""The gate's decision rule and its paired intervals, on made-up figures whose truth is known."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from kotsim.analysis.intervals import NO_ESTIMATE, Estimate, difference_of
from kotsim.study.bounds import Key
from kotsim.study.model import Bound
from kotsim.tools.ci.decision import NEVER_OFFERED, NO_CHANGE, Measured, decide
from kotsim.tools.ci.pairing import GroupSums, paired_change

GAIN = Key("card_gain", 4, "axe")


def points(low, high, games=1000):
    return Estimate((low + high) / 200, low / 100, high / 100, games)


def mirrored(estimate):
    value, low, high = (None if each is None else 0.0 - each for each in estimate[:3])
    return Estimate(value, high, low, estimate.games)


def outcome(measured, **limits):
    return decide(GAIN, Bound(figure="card_gain", **limits), measured, 0.02).outcome


# The limit is 3 points, and the margin 2.
TABLE = [
    (points(6, 8), points(1, 2), points(-7, -4), "pass"),
    (points(0, 2), points(2, 4), points(1, 3), "undecided"),
    (points(2, 2.9), points(3.1, 4), points(0.5, 1), "fail"),
    (points(6, 8), points(9, 13), points(1.7, 6.2), "fail"),
    (points(6, 8), points(7, 11), points(0.5, 4), "undecided"),
    (points(6, 8), points(5, 9), points(-3, 3), "undecided"),
    (points(6, 8), points(7, 9), points(0.2, 1.8), "old fault"),
    (points(6, 8), points(2, 5), points(-5, -2), "old fault"),
    (points(2, 4), points(8, 10), points(5, 7), "fail"),
    (points(2.9, 5), points(3.1, 5), points(-0.5, 0.5), "undecided"),
    (points(2, 4), points(2, 4), points(-0.5, 0.5), "pass"),
    (points(2, 4), points(2.9, 5), points(0.5, 1.5), "undecided"),
    (points(2, 4), points(2, 4), points(-3, 3), "undecided"),
    (points(2, 4), points(2, 4), NO_CHANGE, "pass"),
    (points(6, 8), points(6, 8), NO_CHANGE, "old fault"),
    (NO_ESTIMATE, NO_ESTIMATE, NO_CHANGE, "pass"),
    (NO_ESTIMATE, points(6, 8), NO_ESTIMATE, "fail"),
    (NO_ESTIMATE, points(2, 4), NO_ESTIMATE, "undecided"),
    (points(6, 8), NO_ESTIMATE, NO_ESTIMATE, "undecided"),
    (NEVER_OFFERED, points(28, 32), points(28, 32), "fail"),
    (points(-60, 90, games=4), points(28, 32), points(-60, 90), "fail"),
    (points(6, 8), NEVER_OFFERED, points(-8, -6), "pass"),
]


@pytest.mark.parametrize(("before", "after", "change", "right"), TABLE)
def test_the_table_of_outcomes_holds_for_an_upper_limit_and_a_lower(before, after, change, right):
    assert outcome(Measured(before, after, change), max=0.03) == right
    assert outcome(Measured(*map(mirrored, (before, after, change))), min=-0.03) == right


@pytest.mark.parametrize(("before", "after"), [(points(-9, -8), points(4, 5)), (points(8, 9), points(-5, -4))])
def test_crossing_a_bound_from_one_side_to_the_other_fails(before, after):
    assert outcome(Measured(before, after, difference_of(after, before)), min=-0.03, max=0.03) == "fail"


def sums(*tops):
    found = GroupSums()
    found.add(np.arange(len(tops[0])), tops, np.ones(len(tops[0])))
    return found


def rate(wins):
    reach = stats.norm.ppf(0.975) * wins.std() / len(wins) ** 0.5
    return Estimate(wins.mean(), wins.mean() - reach, wins.mean() + reach, len(wins))


@pytest.mark.parametrize(
    ("old", "new", "never", "mostly"),
    [
        (0.40, 0.40, "fail", "old fault"),
        (0.31, 0.31, "fail", None),
        (0.30, 0.30, "fail", "pass"),
        (0.25, 0.25, "fail", "pass"),
        (0.28, 0.33, "pass", "fail"),
        (0.30, 0.34, "pass", "fail"),
        (0.40, 0.44, "old fault", "fail"),
    ],
)
def test_error_rates_against_a_limit_of_30_percent(old, new, never, mostly):
    """A third of the deals go another way after the change, and the rest share their luck."""
    luck, outcomes, covered = np.random.default_rng(1), Counter(), 0
    for _ in range(100):
        draws, others, is_other = luck.random((3, 8000))
        before, after = 1.0 * (draws < old), 1.0 * (np.where(is_other < 1 / 3, others, draws) < new)
        low, high = paired_change(sums(before), sums(after), 1.0, 1)
        covered += low <= new - old <= high
        change = Estimate(after.mean() - before.mean(), low, high, len(draws))
        outcomes[outcome(Measured(rate(before), rate(after), change), max=0.3)] += 1
    assert not outcomes[never] and covered >= 89
    assert mostly is None or outcomes[mostly] >= 80


def test_the_paired_interval_is_students_for_the_differences():
    luck = np.random.default_rng(2)
    before = luck.normal(30, 8, 499)
    after = before + luck.normal(1, 2, 499)
    exact = stats.ttest_rel(after, before).confidence_interval(1 - 0.05 / 3)
    assert paired_change(sums(before), sums(after), 0.0, 3) == pytest.approx(tuple(exact))


@pytest.mark.parametrize(
    ("old", "new"),
    [((0.4, 0.3, 0.3), (0.3, 0.3, 0.4)), ((1 / 3,) * 3, (1 / 3,) * 3), ((1 / 3,) * 3, (0.4, 0.35, 0.25))],
)
def test_the_change_in_the_seat_gap_is_covered_whichever_seat_is_best(old, new):
    def gaps(draws, rates):
        wins = np.eye(3)[np.searchsorted(np.cumsum(rates), draws)].T
        return sums(*(one - other for one, other in permutations(wins, 2)))

    luck, truth = np.random.default_rng(3), np.ptp(new) - np.ptp(old)
    ends = [paired_change(gaps(draws, old), gaps(1 - draws, new), 1.0, 1) for draws in luck.random((60, 4000))]
    assert sum(low <= truth <= high for low, high in ends) >= 55 and max(high - low for low, high in ends) < 0.2
