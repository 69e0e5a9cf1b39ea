"""All 46,656 rolls of six dice, each played as a turn and held to a slow, obvious scorer."""

from itertools import product

import pytest
from playing import new_match

from kotsim.engine.hands import hand_of
from kotsim.tools.replay.callbacks import callback
from kotsim.vocabulary import Face

NUMBERS = {Face.ONE: 1, Face.TWO: 2, Face.THREE: 3}
IDLE = hand_of([*NUMBERS, *NUMBERS])
SIX_SMASHES = hand_of([Face.SMASH] * 6)


def score(roll, triple_score):
    points = 0
    for face, number in NUMBERS.items():
        if roll.count(face) >= 3:
            points += number if triple_score == "face" else 1
            points += roll.count(face) - 3
    return points


@pytest.mark.parametrize("triple_score", ["face", "flat"])
def test_every_roll_scores_heals_charges_and_hits(triple_score):
    sets = "deck=none", "rules.rolls=1", "rules.turn_limit=4", f"rules.triple_score={triple_score}"
    match = new_match("berserker", 2, *sets)
    holder, roller = match.game.table.monsters[:2]
    script = []
    with callback(match.game, lambda _event, _dice: script.pop(0), 2) as match.game.dice_script:
        for roll in product(Face, repeat=6):
            # The first seat enters Tokyo, and from there leaves the roller with 4 health, so that every heart counts.
            script += [IDLE, IDLE, SIX_SMASHES, hand_of(roll)]
            match.play(0, 1)
            played = roller.points, roller.health - 4, roller.energy, 10 - holder.health
            expected = score(roll, triple_score), *map(roll.count, (Face.HEART, Face.ENERGY, Face.SMASH))
            assert played == expected, roll
