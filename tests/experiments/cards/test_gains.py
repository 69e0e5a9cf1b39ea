"""Gains and roles: on made-up offers whose true gain is known, and on planted cards."""

from pathlib import Path

import made_up
import numpy as np
import polars as pl
import pytest
from command_line import figures, kotsim, refusal

from kotsim.experiments.cards.gains import gains_in
from kotsim.experiments.cards.moments import fit_rules, when, with_buys

pytestmark = pytest.mark.usefixtures("in_empty_folder")

PLANTED = """
players = 3
measure = ["blank", "heap", "finisher", "dear"]
branchings = 900
trunk_games = 14000
cards.blank = { cost = 3, kind = "discard", copies = 2, effects = [] }
cards.dear = { cost = 60, kind = "discard", copies = 2, effects = [{ do = "gain_points", amount = 20 }] }
cards.heap = { cost = 2, kind = "discard", copies = 2, effects = [{ do = "gain_points", amount = 5 }] }

[cards.finisher]
cost = 1
kind = "discard"
copies = 2
effects = [{ do = "gain_points", amount = 5 }, { do = "hit", amount = 5 }]
"""


def offers(seed, effect, chosen=False, games=1500):
    """Each game has two offers that share their luck. Points run from 0 to 19, and health from 1 to 10."""
    luck = np.random.default_rng(seed)
    sizes = {"points": (0, 20), "health": (1, 11), "energy": (3, 9), "in_tokyo": (0, 2), "monsters": (2, 5)}
    sizes |= {"rival_points": (0, 20), "rival_health": (1, 11)}
    facts = {fact: luck.integers(*ends, 2 * games) for fact, ends in sizes.items()}
    noise = luck.choice([-0.3, 0.3], games).repeat(2)
    rows = {"game": np.arange(games).repeat(2), "card": "a", "chosen": chosen, "weight": 1}
    return pl.DataFrame(rows | facts | {"effect": effect(facts) + noise})


def judged(rows):
    rows = with_buys(rows, fit_rules(rows))
    return dict(gains_in(rows))["a"], when(rows).words


def finisher(facts):
    return np.where((facts["points"] >= 16) & (facts["health"] >= 4), 0.5, -0.2)


@pytest.mark.parametrize("chosen", [False, True])
def test_the_moment_is_found_and_its_interval_covers_the_true_gain(chosen):
    true = 0.2 * 0.7 * 0.5
    found = [judged(offers(seed, finisher, chosen, games=600)) for seed in range(25)]
    assert sum(gain.estimate().low <= true <= gain.estimate().high for gain, _ in found) >= 21
    expected = "with 16 points or more, and 4 health or more"
    assert [words for _, words in found].count(expected) >= 23


def test_noise_alone_gives_no_gain():
    """Scored on the offers that it was fitted to, the best of thousands of rules would always seem to gain."""
    gains = [judged(offers(seed, lambda facts: 0 * facts["points"], games=400))[0] for seed in range(25)]
    assert sum(gain.estimate().low > 0 for gain in gains) <= 2 and abs(np.mean([gain.value for gain in gains])) < 0.003


def test_offers_of_one_game_are_one_observation():
    gain, words = judged(offers(1, lambda facts: 0.2 + 0 * facts["points"], chosen=True))
    assert gain.error == pytest.approx(0.3 / np.sqrt(1500), rel=0.02) and words == "almost always"


@pytest.mark.parametrize("strategy", ["expert", "balanced", "careful"])
def test_planted_cards_get_their_roles(strategy):
    """`careful` never buys, so for it every moment has to be learnt."""
    Path("planted.toml").write_text(PLANTED)
    summary = figures(f"cards planted.toml --strategies {strategy} --workers 1 --out out")
    blank, dear, finisher, heap = summary["cards"]
    assert [card["role"] for card in (blank, dear, heap)] == ["dead", "dead", "dominant"]
    assert heap["worth_buying"] > 0.8 and blank["worth_buying"] < 0.1 and dear["gain"] is None
    assert finisher["high"] < 0
    if strategy != "balanced":  # It also buys at poor moments, too seldom for so few games to show which.
        assert finisher["gain_low"] > 0 and "points or more" in finisher["when"]
    assert summary["findings"][0]["text"].startswith("Heap is dominant")
    assert summary["findings"][0]["command"].startswith("kotsim rebalance")
    assert summary["findings"][0]["command"].endswith("--card heap")


def test_offers_count_each_time_that_the_seat_is_asked_and_can_pay():
    """`careful` never buys, so a free card in a market that holds the whole deck is offered in each of its turns."""
    sets = "--set deck=none --set rules.turn_limit=12 --set rules.health=99 --set rules.points_to_win=99"
    Path("one.toml").write_text('cards.free = { cost = 0, kind = "discard", effects = [] }')
    kotsim(f"cards one.toml {sets} --players 2 --strategies careful --branchings 2000 --no-report --out out")
    rows = made_up.table("out", "offers")
    assert rows["weight"].sum() / rows["game"].n_unique() == pytest.approx(6, rel=0.04) and not rows["chosen"].any()


def test_a_study_can_move_both_lines_without_new_games():
    command = "cards --card gas_refinery --strategies balanced --branchings 600 --workers 1 --out out"
    assert figures(f"{command} --set dominant_above=2% --set dead_below=0")["cards"][0]["role"] == "dominant"
    stored = made_up.snapshot(Path("out/offers"))
    assert figures(f"{command} --set dominant_above=0.9 --set dead_below=80%")["cards"][0]["role"] == "dead"
    assert made_up.snapshot(Path("out/offers")) == stored
    assert "must be less than dominant_above" in refusal(*command.split(), "--set", "dead_below=0.5")
