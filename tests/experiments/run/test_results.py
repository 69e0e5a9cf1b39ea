import made_up
import numpy as np
import pytest
from made_up import Game

from kotsim.experiments.run.analysis import analyse_run

# Seats hold a, b, a.
GAMES = [
    Game(winners=(0,), turns=10, purchases=((0, "axe"), (0, "axe"))),
    Game(winners=(1,), turns=20, purchases=((0, "axe"), (1, "axe"))),
    Game(winners=(0, 2), turns=30, purchases=((2, "bow"),), loops_cut=2),
    Game(winners=(), turns=40, purchases=((1, "bow"),)),
]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The four games three times over, which takes two parts."""
    cards = (*made_up.study().cards, made_up.card("gone", copies=0))
    return analyse_run(made_up.run_of(GAMES * 3, tmp_path_factory.mktemp("run"), seating="fixed", cards=cards))


def test_seats_share_wins_and_keep_winnerless_games(results):
    assert results.seats.select("seat", "win_rate", "games").rows() == [
        (0, 1.5 / 4, 12),
        (1, 1 / 4, 12),
        (2, 1 / 8, 12),
    ]


def test_a_strategys_rate_is_for_each_seat_and_its_games_count_once(results):
    rows = results.strategies.select("strategy", "seats", "win_rate", "games").rows()
    assert rows == [("a", 2, 2 / 8, 12), ("b", 1, 1 / 4, 12)]


def test_a_buyer_counts_once_however_often_it_buys(results):
    assert results.cards.select("card", "seen", "bought", "buy_rate", "win_rate", "games").rows() == [
        ("axe", 12, 12, 0.5, 2 / 3, 6),
        ("bow", 12, 6, 0.5, 0.25, 6),
        ("cap", 12, 0, 0.0, None, 0),
    ]


def test_length_endings_and_cut_loops(results):
    assert results.length.select("shortest", "longest", "mean_turns").row(0) == (10, 40, 25)
    shares = dict(results.endings.select("ending", "share").rows())
    assert shares == {"points": 0.75, "knockout": 0, "nobody": 0.25, "turn_limit": 0}
    assert results.tables.rows() == [(3, 12, 6)]


def test_a_stalled_game_falls_in_the_last_bin(tmp_path):
    games = [Game(turns=10 + index % 3) for index in range(999)] + [Game(turns=1000)]
    run = made_up.run(made_up.study(games=1000), tmp_path, lambda shard: made_up.frames(shard, games), part_games=1000)
    bins = analyse_run(run).length_bins
    assert bins.select("from_turns", "to_turns", "share").rows() == [
        (10, 10, 0.333),
        (11, 11, 0.333),
        (12, 1000, 0.334),
    ]


def test_random_games_agree_with_a_plain_loop_at_each_table_size(tmp_path):
    run = made_up.run(made_up.study(players=(2, 6), games=600), tmp_path, part_games=250)
    win = {(row["game"], row["seat"]): row["win"] for row in made_up.table(tmp_path, "seats").to_dicts()}
    purchases = made_up.table(tmp_path, "cards").select("game", "seat", "card").rows()
    for row in analyse_run(run).cards.to_dicts():
        buyers = {}
        for game, seat, card in purchases:
            if card == row["card"] and game // 10**10 == row["players"]:
                buyers.setdefault(game, set()).add(seat)
        held = np.array([len(seats) for seats in buyers.values()])
        won = np.array([sum(win[game, seat] for seat in seats) for game, seats in buyers.items()])
        rate = won.sum() / held.sum()
        error = np.sqrt(((won - rate * held) ** 2).sum()) / held.sum()
        assert (row["win_rate"], row["games"]) == (pytest.approx(rate), len(buyers))
        assert 0.99 < (row["high"] - row["low"]) / (2 * 1.96 * error) < 1.1
