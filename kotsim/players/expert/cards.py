"""From a card's effects to what the network and the look-ahead need of it, in plain Python. Its id plays no part."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from math import copysign, prod

from kotsim.limits import MAX_CARDS, MAX_PLAYERS, MAX_STOCK
from kotsim.players.appraisal.odds import chance_of, mean_of, rivals_reached, trigger_rate
from kotsim.players.appraisal.worth import incomes, lifetime, one_use
from kotsim.players.expert.state import FIRST_ROWS, ONE, Split
from kotsim.players.heuristic.setup import usual_rates
from kotsim.study.game import Card, Rules
from kotsim.vocabulary import (
    COUNTS,
    DEEDS,
    DICE_QUANTITIES,
    MECHANICS,
    Action,
    Quantity,
    Target,
    Trigger,
    word,
)
from kotsim.vocabulary.effect import Effect, sequences

_USUAL_TURNS, _WORTH_PER_UNIT = 4.0, 10.0
"""Income is counted over so many own turns, and divided by this, to be about 1."""
_MOST = 3.0
"""Larger inputs are cut to this, since training has seen none."""
_USUAL_FEE, _USUAL_CHARGES = 2, 3
_USUAL_MONSTERS = 4
_PRESENT = 0.5
"""What a trigger or condition counts for, however little its effect seems to be worth."""
_OWNER_TOO = (Target.SELF, Target.ALL)
_READ = {
    Split.HEARTS: (
        [Quantity.HEALTH],
        [Action.HIT, Action.GIVE_POISON, Action.GIVE_SHRINK, Action.LOSE_HEALTH, Action.SET_HEALTH],
    ),
    Split.ENERGY: ([Quantity.ENERGY], [Action.LOSE_ENERGY]),
    Split.POINTS: ([Quantity.POINTS, Quantity.LAST, Quantity.LEADING], [Action.LOSE_POINTS]),
}
"""The quantities that read each, and the actions on the roller whose result depends on it."""
_OUTSIDE_THE_ROLL = (None, Trigger.BUY, Trigger.TURN_START, Trigger.WOUNDED, Trigger.YIELD, Trigger.SWEEP)


@lru_cache(maxsize=4 * MAX_CARDS * MAX_PLAYERS)
def card_inputs(effects: tuple[Effect, ...], is_evolution: bool, rules: Rules, living: int) -> dict[int, int]:
    """Return an owned card's inputs, as fractions of ONE, by their row in a block of the file."""
    inputs: defaultdict[str, float] = defaultdict(float)
    turns, rates = min(lifetime(effects), _USUAL_TURNS), usual_rates(rules, living)
    for effect, times, worth in incomes(effects, rules, rates, living):
        income = worth * turns / _WORTH_PER_UNIT
        is_known = effect in effects and effect.is_basic
        found = (
            _inputs(effect, income, rules, living)
            if is_known
            else _stand_in(effect, times, worth / rates.point, living)
        )
        for name, value in (("income", income), *found):
            inputs[name] += value
        if is_evolution:
            inputs["evolved_income"] += income
            inputs[f"evolved_{word(effect.do)}"] += 1.0 if effect.on is None else min(times * effect.amount, _MOST)
            inputs[f"evolved_on_{word(effect.on or Trigger.BUY)}"] += effect.on is not None
    return {FIRST_ROWS[name]: round(ONE * max(-_MOST, min(value, _MOST))) for name, value in inputs.items() if value}


def _stand_in(effect: Effect, times: float, points: float, living: int) -> Iterator[tuple[str, float]]:
    """The network has inputs for the basic words. Any other action counts as the points that it is worth each turn."""
    if effect.do.about.basic and effect.on is None and effect.die is None:
        yield word(effect.do), times
    elif effect.do.about.basic and effect.do in DEEDS and effect.per is None and times:
        yield from _deed_inputs(effect, times * effect.amount, living)
    else:
        yield f"{word(Action.GAIN_POINTS)}_self", points


def _inputs(effect: Effect, income: float, rules: Rules, living: int) -> Iterator[tuple[str, float]]:
    size, chance = copysign(_PRESENT, income) + income, prod(chance_of(each, rules, living) for each in effect.when)
    for condition in effect.when:
        least = COUNTS[condition.quantity].possible[0] if condition.quantity in COUNTS else 0
        least += condition.quantity == Quantity.HEALTH
        if condition.low <= least and condition.high == MAX_STOCK:
            continue
        yield f"{'high' if condition.low > least else 'low'}_{word(condition.quantity)}", size
    if effect.on is None:
        units = 1.0 if MECHANICS[effect.do].value.scale == "none" else effect.amount
        units *= (1 + _USUAL_FEE) / (1 + effect.fee) if "fee" in MECHANICS[effect.do].keys else 1
        units *= effect.charges / (_USUAL_CHARGES * effect.amount) if effect.charges else 1
        yield word(effect.do), 1.0
        yield f"more_{word(effect.do)}", chance * units - 1
        return
    amount = chance * trigger_rate(effect.on, living) * effect.amount
    if effect.per is not None:
        amount *= mean_of(effect.per, effect.every, rules, living)
        yield f"high_{word(effect.per)}", size
    yield f"on_{word(effect.on)}", size
    yield from _deed_inputs(effect, amount, living)


def _deed_inputs(effect: Effect, amount: float, living: int) -> Iterator[tuple[str, float]]:
    yield f"{word(effect.do)}_self", amount * (effect.target in _OWNER_TOO)
    yield f"{word(effect.do)}_others", amount * rivals_reached(effect.target, living) / (living - 1)


def _quantities(effect: Effect) -> set[Quantity]:
    return {condition.quantity for condition in effect.when} | ({effect.per} if effect.per is not None else set())


def reads_dice(effect: Effect) -> bool:
    return bool(_quantities(effect) & DICE_QUANTITIES) or effect.do == Action.COUNT_AS


def welcomes(effects: tuple[Effect, ...], rules: Rules) -> Iterator[bool]:
    """Say of each effect whether, with those that follow it, it is usually worth its fee."""
    for group in sequences(effects):
        for index in range(len(group)):
            rest, rates = group[index:], usual_rates(rules, _USUAL_MONSTERS)
            fees = sum(each.fee for each in rest) * rates.energy
            yield not group[index].may or sum(one_use(each, rules, rates, _USUAL_MONSTERS) for each in rest) > fees


def splits_of(effect: Effect) -> int:
    """Return the `Split`s that must be added before an effect of the roller's is worked out."""
    if effect.on in _OUTSIDE_THE_ROLL:
        return 0
    return sum(
        split
        for split, (quantities, actions) in _READ.items()
        if _quantities(effect).intersection(quantities) or (effect.target in _OWNER_TOO and effect.do in actions)
    )


def sure_amount(card: Card, action: Action, *targets: Target) -> int:
    """Return how much of an action buying a card is sure to bring."""
    sure = [effect for effect in card.effects if effect.on == Trigger.BUY and not effect.when and effect.per is None]
    return sum(effect.amount for effect in sure if effect.do == action and effect.target in targets)


def most_amount(card: Card, action: Action, *but: Target) -> int:
    """Return how much of an action buying a card may bring, to any targets but some."""
    bought = [effect for effect in chain(*sequences(card.effects)) if effect.on == Trigger.BUY and effect.do == action]
    amounts = [effect.amount if effect.per is None else MAX_STOCK for effect in bought if effect.target not in but]
    return min(sum(amounts), MAX_STOCK)
