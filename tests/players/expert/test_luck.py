"""Subtracting luck must narrow an interval and move no mean."""

import warnings

import made_up
import numpy as np
import polars as pl
import pytest
from playing import UNLIKELY, new_match
from scipy import stats

from kotsim import measure_cards, run_study, solve_duel
from kotsim.limits import WHOLE_WIN
from kotsim.runner.games import play_columns, win_shares

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def assert_all_zero(scores):
    """Each is a mean over its standard error. None may stand out, and nor may all together."""
    assert np.abs(scores).max() < stats.norm.isf(UNLIKELY / len(scores))
    assert stats.chi2.sf(np.square(scores).sum(), len(scores)) > UNLIKELY


@pytest.mark.parametrize(
    ("strategies", "players", "sets", "least_saved"),
    [
        ("expert", 2, ["deck=none"], 0.9),
        ("expert", 2, [], 0.7),
        ("expert", 4, [], 0.5),
        ("expert", 4, ["rules.start_energy=12"], 0.3),
        ("expert", 3, ["deck=gallery", "rules.start_energy=6"], 0.2),
        ("expert,random,balanced", 3, ["rules.rolls=6", "rules.dice=4"], 0.05),
        ("expert", 2, ["rules.rolls=1", 'rules.faces=["1", "3", "3", "smash", "energy", "heart", "smash"]'], 0.3),
    ],
)
def test_each_seats_luck_is_zero_on_average_and_explains_its_wins(strategies, players, sets, least_saved):
    games = 4000
    played = play_columns(new_match(strategies, players, *sets), 0, games)
    luck, wins = played["luck"].reshape(games, players) / WHOLE_WIN, win_shares(played["winners"], players)
    assert_all_zero(luck.mean(axis=0) / stats.sem(luck))
    assert (wins - luck).var() < (1 - least_saved) * wins.var()


@pytest.mark.slow
def test_the_luck_after_buying_each_card_is_zero_on_average():
    settings = {"rules.start_energy": 4}
    study = measure_cards(branchings=250, players=4, settings=settings, workers=1, out="out")
    rows = made_up.table("out", "branches").join(
        study["cards"].select("card", price="cost").cast({"price": pl.Int16}), on=["card", "price"]
    )
    for luck in (pl.col("luck_with"), pl.col("luck_without"), pl.col("luck_with") - pl.col("luck_without")):
        scores = rows.group_by("card").agg(score=luck.mean() / luck.std() * pl.len().sqrt())["score"]
        assert len(scores) == 64
        assert_all_zero(scores.to_numpy())
    assert study["tables"]["luck_saved"].item() > 0.4


@pytest.mark.slow
def test_intervals_cover_a_duels_exact_values_at_their_stated_rate():
    """The solver follows both players through every position, and knows nothing of luck."""
    settings = {"deck": "none", "rules.start_points": 12, "rules.health": 6}
    options = {"players": 2, "games": 100, "settings": settings, "workers": 1, "overwrite": True, "out": "out"}
    with warnings.catch_warnings(action="ignore"):
        exact = solve_duel(["expert", "expert"], settings=settings)["first_seat_wins"]
        runs = [run_study(strategies=["expert"], seed=seed, **options)["seats"].head(1) for seed in range(120)]
    first = pl.concat(runs)
    covered = first.filter(pl.col("low") <= exact, pl.col("high") >= exact).height
    assert stats.binomtest(covered, 120, 0.95).pvalue > 0.01
    assert (first["high"] - first["low"]).mean() < 1.96 * 2 * np.sqrt(exact * (1 - exact) / 100) / 2
