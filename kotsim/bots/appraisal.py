"""What a card's lasting effects yield in an average own turn, judged from the effects alone, in plain Python."""

from dataclasses import dataclass
from math import inf, prod

from kotsim.bots.chances import chance_of, mean_of, trigger_rate
from kotsim.bots.mind import TINY_WORTH
from kotsim.bots.side_effects import TOKEN_HEALTH
from kotsim.study.model import Card, Effect, Rules
from kotsim.vocabulary import Action, Quantity, Target, Trigger

_TURN_DICE = 4.5
"""A turn is worth this many good dice."""
_IDLE_DIE = 0.3
"""Of a good die's worth, what is lost on each die that is held only to meet a card's condition."""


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


@dataclass(frozen=True)
class Yield:
    """What one unit of a mechanic brings in an own turn, in one currency of `Rates`."""

    currency: str
    duel: float
    crowd: float
    """With four monsters."""
    lasts: float = inf
    """Own turns, for each charge if it has any."""


# Fitted to the printed cards' fair prices, as `kotsim cards --players 2,4` measures them.
_YIELDS = {
    Action.ADD_SMASHES: Yield("smash", 1.2, 1.74),
    Action.BOOST_SMASHES: Yield("smash", 1.2, 1.39),
    Action.REPEAT_TURN: Yield("mixed", 3.0, 3.59),
    Action.EXTRA_DICE: Yield("mixed", 0.78, 0.97),
    Action.EXTRA_ROLLS: Yield("mixed", 0.73, 0.71),
    Action.DISCOUNT: Yield("energy", 0.42, 0.44),
    Action.ENERGY_BONUS: Yield("energy", 0.61, 0.65),
    Action.HEALING_BONUS: Yield("heart", 0.41, 0.25),
    Action.BURN_NEIGHBOURS: Yield("smash", 1.24, 1.9),
    Action.POISON_ATTACK: Yield("smash", 1.13, 1.53),
    Action.SHRINK_ATTACK: Yield("smash", 2.23, 2.47),
    Action.CAMOUFLAGE: Yield("heart", 0.44, 0.34),
    Action.EXTRA_HEALTH: Yield("heart", 0.12, 0.14),
    Action.ARMOR: Yield("heart", 0.17, 0.39),
    Action.ATTACK_ALL: Yield("smash", 0.0, 2.16),
    Action.REVIVE: Yield("heart", 0.42, 0.3),
    Action.DODGE: Yield("heart", 0.91, 0.34),
    Action.RETHROW_FACE: Yield("mixed", 0.69, 0.44),
    Action.PAID_ROLL: Yield("mixed", 0.29, 0.21),
    Action.CHARGED_ROLL: Yield("mixed", 0.65, 0.77, lasts=1.0),
    Action.SET_DIE_EACH_TURN: Yield("mixed", 0.04, 0.12),
    Action.SET_DIE_ONCE: Yield("mixed", 0.73, 0.94, lasts=2.0),
    Action.PAID_SET_DIE: Yield("mixed", 0.4, 0.34),
    Action.PROBE: Yield("mixed", 0.84, 0.76, lasts=4.0),
    Action.HEAL_OTHERS: Yield("energy", 0.09, 0.13),
    Action.PAID_IMMUNITY: Yield("heart", 0.78, 0.36),
    Action.PAID_HEALING: Yield("heart", 0.17, 0.11),
    Action.BUY_FROM_DECK: Yield("energy", 0.17, 0.09),
    Action.BUY_OUT_OF_TURN: Yield("energy", 0.1, 0.1),
    Action.BUY_FROM_OTHERS: Yield("energy", 0.25, 0.17),
    Action.SELL_CARDS: Yield("energy", 0.4, 0.4),
    Action.COPY_CARD: Yield("energy", 0.1, 0.1),
}
_CROWDING = 0.6
"""Each further face that a condition asks for competes for the same dice."""
_BY_LUCK = 0.15
"""A prize that is not worth chasing still comes this often, as a share of the times that it would if chased."""
_USUAL_FEE, _MOST_FEES = 2, 1.5
"""The yields are for this fee. Rivals cannot pay more than so many times as much."""
_FOUR_PLAYER_CROWDING = 1.5
"""Scales (living - 2) / (living - 1), which is 0 in a duel and levels off, to be 1 with four monsters."""


def income(card: Card, rules: Rules, rates: Rates, living: int) -> float:
    """Return the worth of a card's lasting effects for each own turn."""
    return sum(_income(effect, rules, rates, living) for effect in card.effects if effect.on != Trigger.BUY)


def lifetime(card: Card) -> float:
    """Return the own turns for which a card lasts."""
    return min((_lifetime(effect) for effect in card.effects), default=inf)


def _lifetime(effect: Effect) -> float:
    if effect.do == Action.BATTERY:
        return effect.charges / effect.amount
    return _YIELDS[effect.do].lasts * max(1, effect.charges) if effect.do in _YIELDS else inf


def _income(effect: Effect, rules: Rules, rates: Rates, living: int) -> float:
    if effect.do == Action.BATTERY:
        return min(effect.amount, effect.charges) * rates.energy
    chance = prod(chance_of(condition, rules, living) for condition in effect.when)
    if effect.on is None:
        worth = _mechanic_worth(effect, rates, living)
    else:
        times = 1.0 if effect.per is None else mean_of(effect.per, effect.every, rules, living)
        worth = times * effect.amount * _action_worth(effect, rates, living)
        chance *= trigger_rate(effect.on, living)
    chance *= _CROWDING ** max(0, sum(each.quantity <= Quantity.SMASH_DICE for each in effect.when) - 1)
    idle = sum(each.low for each in effect.when if each.quantity <= Quantity.THREES or each.quantity == Quantity.FACES)
    return chance * max(worth - idle * _IDLE_DIE * rates.mixed, _BY_LUCK * worth) if worth > 0 else chance * worth


def _mechanic_worth(effect: Effect, rates: Rates, living: int) -> float:
    each = _YIELDS[effect.do]
    crowded = _FOUR_PLAYER_CROWDING * (living - 2) / (living - 1)
    units = 1.0 if effect.do == Action.REPEAT_TURN else effect.amount
    if effect.do in (Action.PAID_ROLL, Action.PAID_SET_DIE, Action.PAID_IMMUNITY, Action.PAID_HEALING):
        units *= (1 + _USUAL_FEE) / (1 + effect.fee)
    elif effect.do == Action.HEAL_OTHERS:
        units *= min(effect.fee / _USUAL_FEE, _MOST_FEES)
    worth: float = getattr(rates, each.currency)
    return max(0.0, each.duel + crowded * (each.crowd - each.duel)) * units * worth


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
    reached = {
        Target.SELF: 0,
        Target.OTHERS: rivals,
        Target.ALL: rivals,
        Target.NEIGHBOURS: min(2, rivals),
        Target.OTHERS_IN_TOKYO: rivals / living,
        Target.OTHERS_OUTSIDE: rivals * rivals / living,
    }.get(effect.target, 1)
    return own * (effect.target in (Target.SELF, Target.ALL)) + on_rival * reached
