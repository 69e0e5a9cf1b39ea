"""The packed arithmetic and the tables that keeping relies on, against slow and obvious versions."""

from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest

from kotsim.engine import hands
from kotsim.engine.hands import hand_of
from kotsim.players.heuristic.setup import reroll_odds
from kotsim.players.heuristic.state import MIXED
from kotsim.vocabulary import Face

FAIR = tuple(Face)


@pytest.fixture
def packed(monkeypatch):
    """The kernels' own source, run as plain Python."""
    for name, value in list(vars(hands).items()):
        monkeypatch.setattr(hands, name, getattr(value, "py_func", value))
    return lambda one, other, dice: (hands.common(one, other), hands.shortfall(one, other), hands.first_dice(one, dice))


def test_packed_hands_agree_with_counters(packed):
    luck = np.random.default_rng(0)
    for _ in range(3000):
        one, other = (Counter(luck.integers(luck.integers(1, 7), size=luck.integers(16)).tolist()) for _ in range(2))
        dice = int(luck.integers(16))
        expected = hand_of((one & other).elements()), (one - other).total(), hand_of(sorted(one.elements())[:dice])
        assert packed(hand_of(one.elements()), hand_of(other.elements()), dice) == expected


@cache
def chance_of_getting(wanted, dice, rolls):
    """Try every throw, setting aside the dice that are wanted."""
    if not wanted or not rolls:
        return float(not wanted)
    rests = [tuple((Counter(wanted) - Counter(throw)).elements()) for throw in product(FAIR, repeat=dice)]
    return np.mean([chance_of_getting(rest, dice - len(wanted) + len(rest), rolls - 1) for rest in rests])


@pytest.mark.parametrize("rolls", [1, 2, 3])
def test_the_chances_of_goals_are_exact(rolls):
    chance = reroll_odds(FAIR, False)[rolls].chance
    for lacking, dice in product(range(5), range(5)):
        alike = chance_of_getting((Face.SMASH,) * lacking, dice, rolls)
        assert chance[Face.SMASH][lacking][dice] == pytest.approx(alike, abs=1e-6)
        assert chance[MIXED][lacking][dice] == pytest.approx(chance_of_getting(FAIR[:lacking], dice, rolls), abs=1e-6)


@pytest.mark.parametrize("flat", [False, True])
def test_the_points_of_the_last_roll_are_exact(flat):
    def score(hand):
        return sum((1 if flat else face + 1) + hand.count(face) - 3 for face in range(3) if hand.count(face) >= 3)

    points = reroll_odds(FAIR, flat)[1].points
    for face, kept, free in product(range(3), range(5), range(5)):
        mean = np.mean([score((face,) * kept + throw) for throw in product(FAIR, repeat=free)])
        assert points[face][kept][free] == pytest.approx(mean, abs=1e-5)
