"""`balanced` over many seeded games: its strength, its range, and its legality under any rules and weights."""

from math import sqrt

import numpy as np
import pytest
from playing import new_match, play, watch

from kotsim.engine.hands import faces_in
from kotsim.engine.terms import Event
from kotsim.runner.games import play_columns, play_task
from kotsim.runner.plan import Task
from kotsim.study.weights import Weights
from kotsim.vocabulary import Face


@pytest.mark.parametrize(("players", "least"), [(2, 0.65), (4, 0.45)])
def test_it_beats_careful(players, least):
    games = 24_000
    arm = new_match("balanced" + ",careful" * (players - 1), players).arm
    wins = play_task(Task(arm, 0, games))["seats"].filter(strategy="balanced")["win"]
    assert len(wins) == games
    assert wins.mean() - 1.96 * wins.std() / sqrt(games) >= least


def card_counts(games, *sets):
    match = new_match("balanced", 4, *sets)
    play(match, games)
    return list(zip(match.cards, match.game.counts, strict=False))


def test_every_card_is_bought():
    counts = card_counts(100_000)
    assert {card.id for card, count in counts if count.bought} == {card.id for card, _ in counts}


def test_every_ability_is_used_by_those_who_hold_it():
    """The cards are free here. At their printed prices, some are bought too seldom to show whether they are used."""
    optional = {"background_dweller", "energy_drink", "freeze_time", "healing_ray", "herd_culler", "jets", "wings"}
    optional |= {"made_in_a_lab", "metamorph", "mimic", "opportunist", "parasitic_tentacles", "plot_twist"}
    optional |= {"psychic_probe", "rapid_healing", "smoke_cloud", "stretchy"}
    counts = card_counts(20_000, *(f"cards.{card}.cost=0" for card in sorted(optional)))
    assert optional - {card.id for card, count in counts if count.used > count.bought / 10} == set()


def assert_plays_legally(match):
    """`Match.play` raises at an illegal choice."""
    assert (play_columns(match, 0, 200)["turns"] > 0).sum() == 200


@pytest.mark.parametrize("players", [2, 6])
@pytest.mark.parametrize(
    "rule",
    [
        *("dice=1", "dice=12", "rolls=1", "rolls=20", "market_size=0", "market_size=8", "sweep_cost=0"),
        *("health=1", "points_to_win=1", 'faces=["smash"]', 'faces=["3","3","energy"]', 'faces=["heart","energy"]'),
    ],
)
def test_it_plays_legally_under_odd_rules(rule, players):
    assert_plays_legally(new_match("balanced", players, f"rules.{rule}", "rules.start_energy=9", "rules.turn_limit=99"))


@pytest.mark.parametrize("seed", range(12))
def test_it_plays_legally_with_weights_at_their_bounds(tmp_path, seed):
    """The first two have all weights low and all high, and the rest a mixture."""
    luck, path = np.random.default_rng(seed), tmp_path / "extreme.toml"
    bounds = {
        name: (each["minimum"], each["maximum"]) for name, each in Weights.model_json_schema()["properties"].items()
    }
    path.write_text(
        "".join(f"{name} = {ends[seed if seed < 2 else luck.integers(2)]}\n" for name, ends in bounds.items())
    )
    assert_plays_legally(new_match(str(path), 2 + seed % 5, "rules.start_energy=9", "rules.turn_limit=99"))


def test_a_game_does_not_depend_on_the_games_before_it():
    forwards, backwards = (new_match("balanced", 4, "rules.start_energy=12") for _ in range(2))

    def rows(match, order):
        return {at: [column.tolist() for column in play_columns(match, at, at + 1).values()] for at in order}

    assert rows(forwards, range(1500)) == rows(backwards, reversed(range(1500)))


@pytest.mark.parametrize("setting", ["deck=none", "rules.market_size=0"])
def test_it_keeps_no_energy_where_there_is_nothing_to_buy(setting):
    match, kept = new_match("balanced", 3, setting), []

    def note(event, _seat, hand, _b):
        if event == Event.KEEP and hand != match.game.table.dice:  # all are kept when they win
            kept.extend(faces_in(hand))

    watch(match, 30, note)
    assert Face.SMASH in kept and Face.ENERGY not in kept
