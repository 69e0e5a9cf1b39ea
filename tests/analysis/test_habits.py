from collections import Counter, defaultdict

import numpy as np
import playing
import pytest
from scipy import stats

from kotsim.analysis.intervals import ratio
from kotsim.engine.hands import faces_in
from kotsim.engine.terms import Event, Move, Source
from kotsim.experiments.tournament.plan import TOURNAMENT
from kotsim.runner.match import Match
from kotsim.study.load import load_study
from kotsim.vocabulary import Ending, Face, Place

BASES = dict.fromkeys(["dice_points", "smashes", "hearts", "energy", "in_tokyo"], "turns") | {
    "yield_rate": "chances",
    "purchases": "seats",
    "sweeps": "seats",
    "knockout_wins": "wins",
}


def watched(match, index):
    """Count what each seat does in one game, from the events that an observer hears."""
    table, seats = match.game.table, [Counter(seats=1) for _ in range(match.arm.players)]

    def hear(event, seat, a, b):
        if event == Event.TURN:
            seats[seat].update(turns=1, in_tokyo=int(table.monsters[seat].place in (Place.CITY, Place.BAY)))
        elif event == Event.FINAL_DICE:
            faces = Counter(faces_in(table.dice))
            seats[seat].update(smashes=faces[Face.SMASH], hearts=faces[Face.HEART], energy=faces[Face.ENERGY])
        elif event == Event.POINTS and b == Source.DICE:
            seats[seat].update(dice_points=a)
        elif event == Event.YIELD:
            seats[seat].update(chances=1, yield_rate=a)
        elif event == Event.CHOICE:
            move = Move(table.options[a].move)
            seats[seat].update(purchases=int(move.name.startswith("BUY")), sweeps=int(move == Move.SWEEP))

    with playing.observing(match.game, hear):
        match.play(index, index + 1)
    for seat, done in enumerate(seats):
        win = (int(table.winners) >> seat & 1) / max(1, int(table.winners).bit_count())
        done.update(wins=win, knockout_wins=win * (table.ending == Ending.KNOCKOUT))
    return seats


def test_habits_and_their_intervals_agree_with_an_observer(tmp_path):
    study = load_study(None, games=120, players="2", strategies="balanced,random", sets=["rules.health=14"])
    habits = TOURNAMENT.analysis.analyse(TOURNAMENT.store(study, tmp_path, workers=1, part_games=25)).habits
    match, deals = Match(*TOURNAMENT.arms(study)), defaultdict(lambda: [Counter() for _ in range(60)])
    for index in range(120):
        for seat, done in enumerate(watched(match, index)):
            deals[match.strategy_name(index, seat)][index // 2].update(done)
    assert habits.height == 2 * len(BASES)
    for row in habits.filter(habits["value"].is_not_null()).to_dicts():
        keys = row["habit"], BASES[row["habit"]]
        top, bottom = (np.array([deal[key] for deal in deals[row["strategy"]]]) for key in keys)
        value = top.sum() / bottom.sum()
        assert (row["value"], row["games"]) == pytest.approx((value, 120)), row
        margin = stats.t.ppf(0.975, 59) * stats.sem(top - value * bottom) / bottom.mean()
        if margin:
            assert row["low"] == pytest.approx(max(0, value - margin)), row


def sums(top, bottom):
    values = top.sum(), bottom.sum(), top @ top, bottom @ bottom, top @ bottom
    return Counter(
        dict(zip(["top", "bottom", "top_squared", "bottom_squared", "product"], map(int, values), strict=True))
    )


@pytest.mark.parametrize("arms", [1, 4])
def test_a_habit_is_covered_even_if_its_arms_are_copies(arms):
    luck, covered = np.random.default_rng(4), 0
    for _ in range(1000):
        turns = luck.integers(1, 20, 300)
        estimate = ratio([sums(luck.binomial(turns, luck.uniform(0.1, 0.5, 300)), turns)] * arms, 300, 300)
        covered += estimate.low <= 0.3 <= estimate.high
    assert 930 <= covered <= 970


def test_what_never_or_always_happens_keeps_an_interval():
    turns = np.full(100, 7)
    assert ratio([sums(0 * turns, turns)], 100, 100, 1.0) == pytest.approx((0, 0, 0.03, 100))
    assert ratio([sums(turns, turns)], 100, 100, 1.0) == pytest.approx((1, 0.97, 1, 100))
    assert ratio([sums(0 * turns, 0 * turns)], 100, 100).value is None
