"""A tournament's statistics, on made-up deals whose true rates are known."""

import numpy as np
import pytest

from kotsim.analysis.paired import Moments, holm_verdicts
from kotsim.experiments.tournament.analysis import Scores, ranking


def tournament(luck, players, chance, deals):
    """One number decides all the games of a deal, so they are as correlated as they can be."""
    scores, draws = Scores(list("abc"), players), luck.random(deals)
    lone_wins = [60 * players * (draws < chance(*pair)) for pair in scores.pairings]
    scores.add([(wins, 60 * players - wins) for wins in lone_wins])
    return ranking(scores)


@pytest.mark.parametrize(
    ("players", "chances", "true_rate"),
    [
        (2, {(0, 1): 0.6, (0, 2): 0.7, (1, 2): 0.5}, 0.65),
        (4, {(0, 1): 0.4, (0, 2): 0.5}, (0.4 + 0.5 + 2 * 0.8) / 8),
    ],
)
def test_standings_cover_the_truth_although_pairings_share_their_luck(players, chances, true_rate):
    luck, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        standings = tournament(luck, players, lambda *pair: chances.get(pair, 0.2), 500)["standings"]
        _, _, low, high, *_ = next(row for row in standings if row[0] == "a")
        covered += low <= true_rate <= high
    assert 930 <= covered <= 975


@pytest.mark.parametrize("chance", [0.02, 0.17, 0.9])
def test_a_rate_is_covered_on_both_sides_with_few_deals(chance):
    luck = np.random.default_rng(5)
    estimates = [Moments.of(wins).rate(6, 300) for wins in luck.binomial(6, chance, (2000, 50))]
    # Wilson's own interval for 300 games lies above a chance of 0.02 in 4.1% of samples.
    assert sum(each.low > chance for each in estimates) <= 100
    assert sum(each.high < chance for each in estimates) <= 100


def test_a_cycle_leaves_nobody_safe_and_nobody_ahead():
    result = tournament(np.random.default_rng(2), 3, lambda one, other: 0.6 if (other - one) % 3 == 1 else 0.1, 2000)
    assert [row[-2:] for row in result["standings"]] == [(1, "invaded")] * 3
    assert {row[:2] for row in result["matchups"] if row[-1] == "better"} == {("a", "b"), ("b", "c"), ("c", "a")}
    *_, edge, low, high, _ = next(row for row in result["matchups"] if row[:2] == ("a", "b"))
    assert abs(edge - (0.6 - 0.4 / 2)) < high - low < 0.07


def test_equal_strategies_are_seldom_given_any_verdict():
    luck, alarms = np.random.default_rng(3), {"gaps": 0, "matchups": 0}
    for _ in range(600):
        scores = Scores(list("abcde"), 4)
        scores.add([(wins, 240 - wins) for wins in 60 * luck.binomial(4, 0.25, (20, 200))])
        result = ranking(scores)
        for table in alarms:
            alarms[table] += any(row[-1] != "undecided" for row in result[table])
    assert all(10 <= count <= 42 for count in alarms.values()), alarms


def test_holm_steps_down_and_stops_at_the_first_failure():
    def with_z(*scores):
        return holm_verdicts([Moments(10**4, round(100 * z), 10**4) for z in scores])

    # The bounds for three tests are z = 2.394, 2.241 and 1.960.
    assert with_z(2.0, -2.4, 2.25) == [1, -1, 1]
    assert with_z(2.0, -2.4, 2.23) == [0, -1, 0]
    assert with_z(2.3, 2.3, 2.3) == [0, 0, 0]
