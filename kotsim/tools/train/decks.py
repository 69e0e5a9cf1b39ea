"""Decks to train on: a study's, with other prices and with made-up cards, so that effects are learnt and not cards."""

from collections.abc import Sequence
from typing import Any, TypeVar

from numpy.random import Generator

from kotsim.limits import MAX_AMOUNT, MAX_CARDS, MAX_STOCK
from kotsim.study.game import Card, Rules, every_copy
from kotsim.vocabulary import COUNTS, DEEDS, MECHANICS, Action, Face, Quantity, Target, Trigger, basic
from kotsim.vocabulary.effect import Condition, Effect

T = TypeVar("T")

_AS_IT_IS = 0.3
"""The share of decks that are the study's own."""
_MADE_UP = 14
_PRICE_CHANGES = (-3, -2, -2, -1, -1, -1, 0, 0, 0, 0, 0, 0, 1, 1, 2)
_PRICES = (0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7, 8)
_USUAL_DEEDS = (Action.GAIN_POINTS, Action.GAIN_ENERGY, Action.HEAL, Action.HIT)
_GIFTS = (Action.GAIN_POINTS, Action.GAIN_ENERGY, Action.HEAL, Action.TAKE_TOKYO, Action.EXTRA_TURN)
_DRAWBACKS = 0.15
"""The share of effects that help rivals or harm their owner."""
_ONLY_WHEN_BOUGHT = (Action.TAKE_TOKYO, Action.EXTRA_TURN)
_NEEDS_RARE_DICE = (Action.REPEAT_TURN,)
"""Or a turn might never end."""
_BOUNDS = {
    Quantity.HEALTH: (3, 5, 8),
    Quantity.POINTS: (5, 10, 15),
    Quantity.ENERGY: (1, 3, 5),
    Quantity.FACES: (4, 5, 6),
}
"""What a condition compares these with. Any other count is compared with a small number."""


def training_deck(cards: tuple[Card, ...], rules: Rules, luck: Generator) -> tuple[Card, ...]:
    dealt = len(every_copy(cards, rules))
    if not any(card.copies for card in cards) or luck.random() < _AS_IT_IS:
        return cards
    repriced = [
        card.model_copy(update={"cost": max(0, min(card.cost + _one_of(_PRICE_CHANGES, luck), MAX_AMOUNT))})
        for card in cards
    ]
    return *repriced, *(made_up_card(f"made up {number}", luck) for number in range(min(_MADE_UP, MAX_CARDS - dealt)))


def _one_of(items: Sequence[T], luck: Generator) -> T:
    return items[int(luck.random() * len(items))]


def made_up_card(name: str, luck: Generator) -> Card:
    kinds = _one_of(
        ((_mechanic,), (_trigger,), (_trigger,), (_mechanic, _trigger), (_purchase,), (_purchase,) * 2), luck
    )
    effects = tuple(kind(luck) for kind in kinds)
    kind: Any = "discard" if _purchase in kinds else "keep"
    return Card(id=name, name=name, cost=_one_of(_PRICES, luck), kind=kind, effects=effects)


def _mechanic(luck: Generator) -> Effect:
    action = _one_of([each for each in basic(MECHANICS) if each != Action.COPY_CARD], luck)
    values: dict[str, Any] = {
        "amount": _one_of((1, 1, 1, 2), luck) if action != Action.EXTRA_DICE else 1,
        "fee": _one_of((1, 2, 2, 3), luck),
        "charges": _one_of((2, 3, 4, 6), luck),
        "face": _one_of(list(Face), luck),
        "when": (_condition(Trigger.DICE, luck),) * (luck.random() < 1 / 2),
    }
    if action in _NEEDS_RARE_DICE:
        values["when"] = (Condition(quantity=Quantity(_one_of(list(Face), luck)), low=3, high=MAX_STOCK),)
    return Effect(do=action, **{key: values[key] for key in MECHANICS[action].keys})


def _purchase(luck: Generator) -> Effect:
    return _deed(Trigger.BUY, _one_of((1, 2, 2, 3, 4, 5), luck), luck)


def _trigger(luck: Generator) -> Effect:
    lasting = [each for each in basic(Trigger) if each != Trigger.BUY]
    on = _one_of([*lasting, Trigger.DICE, Trigger.DICE, Trigger.TURN_END], luck)
    effect = _deed(on, _one_of((1, 1, 1, 2), luck), luck)
    is_conditional = on == Trigger.DICE or luck.random() < 1 / 2
    return effect.model_copy(update={"when": (_condition(on, luck),) * is_conditional})


def _deed(on: Trigger, amount: int, luck: Generator) -> Effect:
    actions = [
        each for each in (*basic(DEEDS), *_USUAL_DEEDS * 2) if on == Trigger.BUY or each not in _ONLY_WHEN_BOUGHT
    ]
    action = _one_of([each for each in actions if (on, each) != (Trigger.WOUND, Action.HIT)], luck)
    if action in _ONLY_WHEN_BOUGHT:
        return Effect(on=on, do=action)
    rivals = [each for each in basic(Target) if each != Target.SELF and on in (each.about.only_on or [on])]
    is_own = (action in _GIFTS) != (luck.random() < _DRAWBACKS)
    amount = 1 if action in (Action.GIVE_POISON, Action.GIVE_SHRINK) else amount
    return Effect(on=on, do=action, amount=amount, target=Target.SELF if is_own else _one_of(rivals, luck))


def _condition(on: Trigger, luck: Generator) -> Condition:
    quantity = _one_of([each for each in basic(Quantity) if on in (each.about.only_on or [on])], luck)
    if quantity not in COUNTS:
        answer = _one_of((0, 1), luck)
        return Condition(quantity=quantity, low=answer, high=answer)
    bound = _one_of(_BOUNDS.get(quantity, (2, 3)), luck)
    low, high = _one_of(((bound, MAX_STOCK), (bound, MAX_STOCK), (0, bound - 1)), luck)
    return Condition(quantity=quantity, low=low, high=high)
