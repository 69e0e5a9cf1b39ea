"""The statistics of a curve, on made-up branchings."""

import numpy as np
import pytest

from kotsim.experiments.cards.curves import Sums, branchings_to_settle, fair_price, gain, variance_saved, verdict


def sums(with_, without):
    wins, gains = 60 * np.asarray(without, int), 60 * (np.asarray(with_, int) - np.asarray(without, int))
    terms = gains, gains * gains, wins, wins * wins, gains * wins
    return Sums(len(gains), *(int(term.sum()) for term in terms))


def exact(effect, branchings=1_000_000, differing=0.2):
    up, down = (round(branchings * (differing + sign * effect) / 2) for sign in (1, -1))
    return Sums(branchings, 60 * (up - down), 3600 * (up + down))


@pytest.mark.parametrize(
    ("curve", "price"),
    [
        ({0: 0.1, 3: 0.03, 4: -0.01, 9: -0.02}, 3.75),
        ({-4: 0.02, -2: -0.02, 3: -0.1}, -3),
        ({1: 0.05, 2: 0.0, 3: -0.05}, 2),
    ],
)
def test_the_fair_price_is_where_the_nearest_points_cross(curve, price):
    fair = fair_price({at: exact(effect) for at, effect in curve.items()})
    assert fair.value == pytest.approx(price) and fair.low < price < fair.high < fair.low + 0.2


def test_a_noisy_point_far_away_moves_nothing():
    fair = fair_price({2: exact(0.02), 3: exact(-0.02), 8: exact(0.04, branchings=50)})
    assert fair.value == pytest.approx(2.5, abs=0.01) and fair.high < 2.6


def test_beyond_the_prices_tried_there_is_only_a_bound():
    assert fair_price({0: exact(-0.05), 5: exact(-0.1)}) == (None, None, 0, "below")
    assert fair_price({0: exact(0), 5: exact(0)}) == (None, None, None, None)


def test_intervals_cover_the_truth_on_a_bent_curve():
    luck, truth = np.random.default_rng(1), {0: 0.09, 2: 0.04, 3: 0.01, 4: -0.015, 7: -0.05}
    effects = prices = 0
    for _ in range(500):
        draws, noise = luck.random(3000), luck.random((len(truth), 3000))
        arms = np.where(noise < 0.4, luck.random(noise.shape), draws)
        curve = {at: sums(arm < 0.3 + truth[at], draws < 0.3) for at, arm in zip(truth, arms, strict=True)}
        effects += gain(curve[2]).low <= truth[2] <= gain(curve[2]).high
        prices += (fair_price(curve).low or -99) <= 3.4 <= (fair_price(curve).high or 99)
    assert 0.925 <= effects / 500 <= 0.975 and 0.93 <= prices / 500 <= 0.995


def test_verdicts_allow_for_the_number_of_cards():
    assert [verdict(exact(effect), 0.02, 64) for effect in (0.03, -0.03, 0.01, 0.0205)] == [
        *("underpriced", "overpriced", "fair", "undecided")
    ]
    near = exact(0.03, branchings=12_000)  # 2.45 standard errors past the margin
    assert (verdict(near, 0.02, 1), verdict(near, 0.02, 64)) == ("underpriced", "undecided")
    more = branchings_to_settle(near, 0.02, 64)
    assert verdict(exact(0.03, 12_000 + more * 11 // 10), 0.02, 64) == "underpriced"
    assert verdict(exact(0.03, 12_000 + more * 8 // 10), 0.02, 64) == "undecided"


def test_variance_saved_is_the_arms_correlation():
    assert variance_saved([sums([1, 1, 0, 0], [1, 1, 0, 0])]) == 1
    assert variance_saved([sums([1, 1, 0, 0], [1, 0, 1, 0])]) == 0
    assert variance_saved([sums([1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 0, 0, 0])]) == pytest.approx(0.5)
