"""Rough odds of an average turn, from which the bots appraise any card: how often triggers fire and conditions hold.

The numbers are estimates for the printed rules, and no rule depends on them. To change one is to change how the bots
buy, which raises `BOTS_VERSION`.
"""

from collections.abc import Mapping
from math import comb

from kotsim.study.model import Condition, Rules
from kotsim.vocabulary import FIRST_YES_OR_NO, Face, Quantity, Trigger

_CHASING = 0.55
"""A monster that is paid for a face goes after it with about this share of its rerolls."""
_DUEL_CHASING = 0.4
"""A duel leaves few rerolls to spare for numbers."""
_ALL_FACES = 0.11
"""The chance of six different faces, for a monster that tries when the first roll is promising."""
_MISSING_FACES = {3: 0.3, 2: 0.35, 1: 0.35}
"""The chance that so many faces are missing from a final hand, for a monster that does not try for them all."""
_ENERGY_FALL, _MOST_ENERGY = 0.7, 30
"""Each further energy in hand is this much less likely, up to a stock whose chance is negligible."""
_SMALL_NUMBER = {1: 0.35, 2: 0.35, 3: 0.2, 4: 0.1}
"""The chance of each number of cards owned, or of each size of wound."""


def trigger_rate(trigger: Trigger, living: int) -> float:
    """Return how often a trigger fires from one own turn to the next."""
    duel = living == 2
    return {
        Trigger.ATTACK: 0.85,
        Trigger.WOUND: 0.8 if duel else 0.3 * living,
        Trigger.WOUNDED: 0.8 if duel else 0.3 * living,
        Trigger.OTHER_FALLS: 0.055 * (living - 2),
        Trigger.YIELD: 0.55 if duel else 0.4,
        Trigger.ENTER: 0.3 if duel else 0.45,
        Trigger.BUY_ANOTHER: 0.25,
        Trigger.SWEEP: 0.05,
    }.get(trigger, 1.0)


def chance_of(condition: Condition, rules: Rules, living: int) -> float:
    spread = _spread(condition.quantity, rules, living)
    return sum(chance for value, chance in spread.items() if condition.low <= value <= condition.high)


def mean_of(quantity: Quantity, every: int, rules: Rules, living: int) -> float:
    return sum(value // every * chance for value, chance in _spread(quantity, rules, living).items())


def _spread(quantity: Quantity, rules: Rules, living: int) -> Mapping[int, float]:
    """Return the chance of each value."""
    if quantity >= FIRST_YES_OR_NO:
        yes = _chance_of_yes(quantity, living)
        return {0: 1 - yes, 1: yes}
    chasing = _DUEL_CHASING if living == 2 else 1.0
    if quantity <= Quantity.SMASHES:
        each_roll = rules.faces.count(Face(min(quantity, Face.SMASH))) / len(rules.faces)
        throws = 1 + _CHASING * (chasing if quantity <= Quantity.THREES else 1) * (rules.rolls - 1)
        return _binomial(rules.dice, 1 - (1 - each_roll) ** throws)
    if quantity == Quantity.FACES:
        most = min(rules.dice, len(set(rules.faces)))
        faces = {most - missing: chance for missing, chance in _MISSING_FACES.items()}
        faces[most - 1] -= _ALL_FACES * chasing
        return faces | {most: _ALL_FACES * chasing}
    if quantity == Quantity.HEALTH:
        return _weighted({health: health for health in range(1, rules.health + 1)})
    if quantity == Quantity.POINTS:
        return _weighted(dict.fromkeys(range(rules.points_to_win), 1))
    if quantity == Quantity.ENERGY:
        return _weighted({energy: _ENERGY_FALL**energy for energy in range(_MOST_ENERGY)})
    if quantity == Quantity.MONSTERS:
        return {living: 1.0}
    return _SMALL_NUMBER


def _chance_of_yes(quantity: Quantity, living: int) -> float:
    """The lead and last place are often shared, so a monster holds one alone less than its share of the time."""
    return {
        Quantity.CAUSED_LOSS: 0.8 if living == 2 else 0.4,
        Quantity.ATTACKER_IN_TOKYO: 0.05,
        Quantity.IN_TOKYO: 1 / (living + 1.5) + 0.05,
        Quantity.LAST: 0.6 / living,
        Quantity.LEADING: 0.6 / living,
    }.get(quantity, 1 / living)


def _binomial(dice: int, chance: float) -> dict[int, float]:
    return {hits: comb(dice, hits) * chance**hits * (1 - chance) ** (dice - hits) for hits in range(dice + 1)}


def _weighted(weights: Mapping[int, float]) -> dict[int, float]:
    total = sum(weights.values())
    return {value: weight / total for value, weight in weights.items()}
