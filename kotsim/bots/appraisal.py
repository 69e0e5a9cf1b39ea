"""What a card's lasting effects yield in an average own turn, judged from the effects alone, in plain Python."""

from dataclasses import dataclass
from math import inf, prod

from kotsim.bots.chances import chance_of, mean_of, trigger_rate
from kotsim.bots.side_effects import TURN_POINTS
from kotsim.study.model import Card, Effect, Rules
from kotsim.vocabulary import Action, Target, Trigger


@dataclass(frozen=True)
class Rates:
    """A strategy's worths in the middle of a game."""

    point: float
    smash: float
    """Of one health taken from one rival."""
    heart: float
    energy: float

    @property
    def mixed(self) -> float:
        """Of a better hand, which it spends on whatever it wants most."""
        return (self.point + self.heart + self.energy) / 3


@dataclass(frozen=True)
class Yield:
    """What one unit of a mechanic brings in an own turn, in one currency of `Rates`."""

    currency: str
    duel: float
    crowd: float
    """With four monsters."""
    lasts: float = inf
    """Own turns, for each charge if it has any."""


_YIELDS = {
    Action.ADD_SMASHES: Yield("smash", 0.9, 1.4),
    Action.BOOST_SMASHES: Yield("smash", 0.8, 1.0),
    Action.REPEAT_TURN: Yield("mixed", 3.0, 3.0),
    Action.EXTRA_DICE: Yield("mixed", 1.3, 1.3),
    Action.EXTRA_ROLLS: Yield("mixed", 0.8, 0.8),
    Action.DISCOUNT: Yield("energy", 0.3, 0.4),
    Action.ENERGY_BONUS: Yield("energy", 0.6, 0.6),
    Action.HEALING_BONUS: Yield("heart", 0.35, 0.45),
    Action.BURN_NEIGHBOURS: Yield("smash", 0.8, 1.3),
    Action.POISON_ATTACK: Yield("smash", 1.2, 1.6),
    Action.SHRINK_ATTACK: Yield("smash", 1.2, 1.6),
    Action.CAMOUFLAGE: Yield("heart", 0.35, 0.45),
    Action.EXTRA_HEALTH: Yield("heart", 0.05, 0.08),
    Action.ARMOR: Yield("heart", 0.25, 0.5),
    Action.ATTACK_ALL: Yield("smash", 0.1, 2.0),
    Action.REVIVE: Yield("heart", 1.0, 0.8),
    Action.DODGE: Yield("heart", 0.6, 0.7),
    Action.RETHROW_FACE: Yield("mixed", 0.5, 0.5),
    Action.PAID_ROLL: Yield("mixed", 0.5, 0.5),
    Action.CHARGED_ROLL: Yield("mixed", 1.0, 1.0, lasts=1.0),
    Action.SET_DIE_EACH_TURN: Yield("mixed", 0.3, 0.3),
    Action.SET_DIE_ONCE: Yield("mixed", 1.5, 1.5, lasts=2.0),
    Action.PAID_SET_DIE: Yield("mixed", 0.7, 0.7),
    Action.PROBE: Yield("mixed", 0.7, 0.7, lasts=4.0),
    Action.HEAL_OTHERS: Yield("energy", 0.1, 0.5),
    Action.PAID_IMMUNITY: Yield("heart", 1.0, 0.9),
    Action.PAID_HEALING: Yield("heart", 0.4, 0.4),
    Action.BUY_FROM_DECK: Yield("energy", 0.2, 0.25),
    Action.BUY_OUT_OF_TURN: Yield("energy", 0.1, 0.2),
    Action.BUY_FROM_OTHERS: Yield("energy", 0.2, 0.3),
    Action.SELL_CARDS: Yield("energy", 0.4, 0.4),
    Action.COPY_CARD: Yield("energy", 0.1, 0.1),
}
_USUAL_FEE = 2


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
        return chance * _mechanic_worth(effect, rates, living)
    times = 1.0 if effect.per is None else mean_of(effect.per, effect.every, rules, living)
    return trigger_rate(effect.on, living) * chance * times * effect.amount * _action_worth(effect, rates, living)


def _mechanic_worth(effect: Effect, rates: Rates, living: int) -> float:
    each = _YIELDS[effect.do]
    crowded = 1.5 * (living - 2) / (living - 1)  # 0 in a duel and 1 with four, levelling off
    units = 1.0 if effect.do == Action.REPEAT_TURN else effect.amount
    if effect.do in (Action.PAID_ROLL, Action.PAID_SET_DIE, Action.PAID_IMMUNITY, Action.PAID_HEALING):
        units *= (1 + _USUAL_FEE) / (1 + effect.fee)
    elif effect.do == Action.HEAL_OTHERS:
        units *= min(effect.fee / _USUAL_FEE, 1.5)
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
        Action.GIVE_POISON: -1.5 * rates.heart,
        Action.GIVE_SHRINK: -1.5 * rates.heart,
        Action.TAKE_TOKYO: rates.point,
        Action.EXTRA_TURN: TURN_POINTS * rates.point,
    }[effect.do]
    rivals = living - 1
    hurts = effect.do in (Action.HIT, Action.HEAL, Action.GIVE_POISON, Action.GIVE_SHRINK)
    on_rival = -own * (rates.smash / max(rates.heart, 1e-9) if hurts else 1 / rivals)
    reached = {
        Target.SELF: 0,
        Target.OTHERS: rivals,
        Target.ALL: rivals,
        Target.NEIGHBOURS: min(2, rivals),
        Target.OTHERS_IN_TOKYO: rivals / living,
        Target.OTHERS_OUTSIDE: rivals * rivals / living,
    }.get(effect.target, 1)
    return own * (effect.target in (Target.SELF, Target.ALL)) + on_rival * reached
