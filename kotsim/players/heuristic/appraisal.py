"""What a card's lasting effects are worth in an average own turn, judged from the effects alone, in plain Python.

The odds here are estimates for the printed rules, and no rule depends on them. To change one is to change how the
bot buys, which raises its version.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import comb, inf, prod

from kotsim.limits import MAX_CARDS, MAX_PLAYERS
from kotsim.players.heuristic.card_worth import TOKEN_HEALTH
from kotsim.players.heuristic.state import TINY_WORTH
from kotsim.solver.rounding import power, sum_in_order
from kotsim.study.model import Condition, Effect, Rules
from kotsim.study.vocabulary import (
    COUNTS,
    DEEDS,
    FACES_COUNTED,
    MECHANICS,
    Action,
    Face,
    Quantity,
    Target,
    Trigger,
    exhaustive,
)

_NUMBERS = (Quantity.ONES, Quantity.TWOS, Quantity.THREES)
_TURN_DICE = 4.5
"""A turn is worth this many good dice."""
_IDLE_DIE = 0.3
"""Of a good die's worth, what is lost on each die that is held only to meet a card's condition."""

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


@dataclass(frozen=True)
class Rates:
    """A strategy's worths in the first half of a game, when most cards are bought."""

    point: float
    smash: float
    """Of one health taken from one rival."""
    heart: float
    energy: float

    @property
    def mixed(self) -> float:
        """Of a better hand, which it spends on whatever it wants most."""
        return (self.point + self.heart + self.energy) / 3

    @property
    def turn(self) -> float:
        return _TURN_DICE * self.mixed


_CROWDING = 0.6
"""Each further face that a condition asks for competes for the same dice."""
_BY_LUCK = 0.15
"""A prize that is not worth chasing still comes this often, as a share of the times that it would if chased."""
_USUAL_FEE, _MOST_FEES = 2, 1.5
"""A `MechanicValue` is for this fee. Rivals cannot pay more than so many times as much."""
_FOUR_PLAYER_CROWDING = 1.5
"""Scales (living - 2) / (living - 1), which is 0 in a duel and levels off, to be 1 with four monsters."""


@lru_cache(maxsize=4 * MAX_CARDS * MAX_PLAYERS)
def income(effects: tuple[Effect, ...], rules: Rules, rates: Rates, living: int) -> float:
    """Return the worth of a card's lasting effects for each own turn."""
    return sum_in_order(effect_income(effect, rules, rates, living) for effect in effects if effect.on != Trigger.BUY)


def lifetime(effects: Sequence[Effect]) -> float:
    """Return the own turns for which a card lasts."""
    return min((_lifetime(effect) for effect in effects), default=inf)


def _lifetime(effect: Effect) -> float:
    if effect.do == Action.BATTERY:
        return effect.charges / effect.amount
    return MECHANICS[effect.do].value.lasts * max(1, effect.charges) if effect.do in MECHANICS else inf


def effect_income(effect: Effect, rules: Rules, rates: Rates, living: int) -> float:
    if effect.do == Action.BATTERY:
        return min(effect.amount, effect.charges) * rates.energy
    chance = prod(chance_of(condition, rules, living) for condition in effect.when)
    if effect.on is None:
        worth = _mechanic_worth(effect, rates, living)
    else:
        times = 1.0 if effect.per is None else mean_of(effect.per, effect.every, rules, living)
        worth = times * effect.amount * _action_worth(effect, rates, living)
        chance *= trigger_rate(effect.on, living)
    chance *= power(_CROWDING, max(0, sum(each.quantity in FACES_COUNTED for each in effect.when) - 1))
    idle = sum(each.low for each in effect.when if each.quantity in (*_NUMBERS, Quantity.FACES))
    return chance * max(worth - idle * _IDLE_DIE * rates.mixed, _BY_LUCK * worth) if worth > 0 else chance * worth


def _mechanic_worth(effect: Effect, rates: Rates, living: int) -> float:
    each = MECHANICS[effect.do].value
    crowded = _FOUR_PLAYER_CROWDING * (living - 2) / (living - 1)
    units = 1.0 if each.scale == "none" else effect.amount
    if each.scale == "fee paid":
        units *= (1 + _USUAL_FEE) / (1 + effect.fee)
    elif each.scale == "fee earned":
        units *= min(effect.fee / _USUAL_FEE, _MOST_FEES)
    worth: float = getattr(rates, each.currency)
    return max(0.0, each.duel + crowded * (each.crowd - each.duel)) * units * worth


@exhaustive(DEEDS)
def _action_worth(effect: Effect, rates: Rates, living: int) -> float:
    """Return the worth to a card's owner of one unit of a triggered action."""
    own = {
        Action.GAIN_POINTS: rates.point,
        Action.LOSE_POINTS: -rates.point,
        Action.GAIN_ENERGY: rates.energy,
        Action.LOSE_ENERGY: -rates.energy,
        Action.HEAL: rates.heart,
        Action.HIT: -rates.heart,
        Action.GIVE_POISON: -TOKEN_HEALTH * rates.heart,
        Action.GIVE_SHRINK: -TOKEN_HEALTH * rates.heart,
        Action.TAKE_TOKYO: rates.point,
        Action.EXTRA_TURN: rates.turn,
    }[effect.do]
    rivals = living - 1
    hurts = effect.do in (Action.HIT, Action.HEAL, Action.GIVE_POISON, Action.GIVE_SHRINK)
    on_rival = -own * (rates.smash / max(rates.heart, TINY_WORTH) if hurts else 1 / rivals)
    return own * (effect.target in (Target.SELF, Target.ALL)) + on_rival * rivals_reached(effect.target, living)


@exhaustive(Target)
def rivals_reached(target: Target, living: int) -> float:
    rivals = living - 1
    return {
        Target.SELF: 0,
        Target.OTHERS: rivals,
        Target.ALL: rivals,
        Target.NEIGHBOURS: min(2, rivals),
        Target.OTHERS_IN_TOKYO: rivals / living,
        Target.OTHERS_OUTSIDE: rivals * rivals / living,
        Target.ATTACKER: 1,
        Target.VICTIM: 1,
        Target.LEADERS: 1,
    }[target]


@exhaustive(Trigger)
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
        **dict.fromkeys((Trigger.BUY, Trigger.TURN_START, Trigger.DICE, Trigger.TURN_END), 1.0),
    }[trigger]


def chance_of(condition: Condition, rules: Rules, living: int) -> float:
    spread = _spread(condition.quantity, rules, living)
    return sum_in_order(chance for value, chance in spread.items() if condition.low <= value <= condition.high)


def mean_of(quantity: Quantity, every: int, rules: Rules, living: int) -> float:
    return sum_in_order(value // every * chance for value, chance in _spread(quantity, rules, living).items())


@exhaustive(COUNTS, rest=[*FACES_COUNTED, Quantity.CARDS, Quantity.LOSS])
def _spread(quantity: Quantity, rules: Rules, living: int) -> Mapping[int, float]:
    """Return the chance of each value."""
    if quantity not in COUNTS:
        yes = _chance_of_yes(quantity, living)
        return {0: 1 - yes, 1: yes}
    chasing = _DUEL_CHASING if living == 2 else 1.0
    if quantity in FACES_COUNTED or quantity == Quantity.SMASHES:
        each_roll = rules.faces.count(FACES_COUNTED.get(quantity, Face.SMASH)) / len(rules.faces)
        throws = 1 + _CHASING * (chasing if quantity in _NUMBERS else 1) * (rules.rolls - 1)
        return _binomial(rules.dice, 1 - power(1 - each_roll, throws))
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
        return _weighted({energy: power(_ENERGY_FALL, energy) for energy in range(_MOST_ENERGY)})
    if quantity == Quantity.MONSTERS:
        return {living: 1.0}
    return _SMALL_NUMBER


@exhaustive({*Quantity} - {*COUNTS})
def _chance_of_yes(quantity: Quantity, living: int) -> float:
    """The lead and last place are often shared, so a monster holds one alone less than its share of the time."""
    return {
        Quantity.CAUSED_LOSS: 0.8 if living == 2 else 0.4,
        Quantity.ATTACKER_IN_TOKYO: 0.05,
        Quantity.IN_TOKYO: 1 / (living + 1.5) + 0.05,
        Quantity.LAST: 0.6 / living,
        Quantity.LEADING: 0.6 / living,
    }[quantity]


def _binomial(dice: int, chance: float) -> dict[int, float]:
    return {hits: comb(dice, hits) * power(chance, hits) * power(1 - chance, dice - hits) for hits in range(dice + 1)}


def _weighted(weights: Mapping[int, float]) -> dict[int, float]:
    total = sum_in_order(weights.values())
    return {value: weight / total for value, weight in weights.items()}
