"""`random`, `berserker` and `careful` play as they are defined, and win as often as an exact calculation says."""

from collections import Counter, defaultdict
from math import comb, sqrt

import pytest
from playing import assert_drawn_from, deciding, new_match, play, watch

from kotsim.engine.hands import faces_in
from kotsim.engine.terms import NONE, Decision, Event
from kotsim.runner.games import play_task
from kotsim.runner.plan import Task
from kotsim.vocabulary import Face, Place

RICH = "rules.start_energy=30"


@pytest.mark.parametrize(
    ("strategies", "exact"),
    [
        ("berserker,berserker", 0.175409),
        ("careful,careful", 0.515326),
        ("careful,berserker", 0.633722),
        ("berserker,careful", 0.149621),
    ],
)
def test_the_first_seat_wins_at_the_exact_rate(strategies, exact):
    games = 500_000
    arm = new_match(strategies, 2, "deck=none", "seating=fixed").arm
    wins = play_task(Task(arm, 0, games))["seats"].filter(seat=0)["win"]
    assert wins.mean() == pytest.approx(exact, abs=4 * sqrt(exact * (1 - exact) / games))


def careful_faces(dice, me):
    hearts = [Face.HEART] if me.place == Place.OUTSIDE and me.health <= 5 else []
    threes = [Face.THREE] if dice.count(Face.THREE) >= 2 else []
    return [Face.SMASH, *hearts, *threes]


@pytest.mark.parametrize(
    ("strategy", "faces_kept", "yields"),
    [
        ("berserker", lambda dice, me: [Face.SMASH], lambda me: False),
        ("careful", careful_faces, lambda me: me.health <= 5),
    ],
)
def test_a_fixed_yardstick_keeps_and_yields_by_its_rule_and_never_buys(strategy, faces_kept, yields):
    match = new_match(f"{strategy},random", 5, RICH, "seating=fixed")
    table, asked = match.game.table, Counter()

    def check(event, seat, answer, _):
        if event in (Event.KEEP, Event.YIELD, Event.CHOICE) and match.strategy_name(0, seat) == strategy:
            me, dice = table.monsters[seat], faces_in(table.dice)
            asked[event] += 1
            if event == Event.KEEP:
                assert faces_in(answer) == [face for face in dice if face in faces_kept(dice, me)]
            elif event == Event.YIELD:
                assert answer == yields(me)

    watch(match, 150, check)
    assert min(asked[Event.KEEP], asked[Event.YIELD]) > 100
    assert asked[Event.CHOICE] == 0


def test_random_tosses_a_coin_for_each_die_and_each_yield():
    match = new_match("random", 4, "deck=none")
    table = match.game.table
    kept_in_all, kept_of_a_pair, yields = Counter(), Counter(), Counter()

    def note(event, _seat, answer, _):
        if event == Event.KEEP:
            dice, kept = faces_in(table.dice), faces_in(answer)
            kept_in_all[len(kept)] += 1
            kept_of_a_pair.update((face, kept.count(face)) for face in Face if dice.count(face) == 2)
        elif event == Event.YIELD:
            yields[answer] += 1

    watch(match, 300, note)
    assert_drawn_from(kept_in_all, {dice: comb(6, dice) / 64 for dice in range(7)})
    assert_drawn_from(kept_of_a_pair, {(face, dice): comb(2, dice) / 4 / 6 for face in Face for dice in range(3)})
    assert_drawn_from(yields, {0: 0.5, 1: 0.5})


@pytest.mark.parametrize("decision", [Decision.SHOP, Decision.USE])
def test_random_takes_each_option_as_often_as_it_passes(decision):
    match = new_match("random", 4, RICH)
    table, answers = match.game.table, defaultdict(Counter)

    def note(*addresses):
        answer = match.bots[0].decisions[decision](*addresses)
        answers[table.option_count][answer] += 1
        return answer

    with deciding(match, decision, note):
        play(match, 1500)
    for options in range(1, 5):
        assert_drawn_from(answers[options], dict.fromkeys(range(NONE, options), 1 / (options + 1)))
