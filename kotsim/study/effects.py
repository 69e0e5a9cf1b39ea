"""One effect of a card: the keys that each action takes, and the combinations that make sense."""

from typing import Annotated, Any

from kotsim.limits import MAX_AMOUNT
from kotsim.study.conditions import Conditions, contradiction, phrase
from kotsim.study.messages import Where, listed, shown
from kotsim.study.model import Condition, Effect
from kotsim.study.tables import Table, read_table, read_value
from kotsim.study.values import FACE, OneOf, Whole, word
from kotsim.vocabulary import (
    FIRST_MECHANIC,
    FIRST_YES_OR_NO,
    LAST_DICE_QUANTITY,
    Action,
    Face,
    Quantity,
    Target,
    Trigger,
)


def _span(first: Action, last: Action) -> list[Action]:
    return [action for action in Action if first <= action <= last]


DICE_MECHANICS = _span(Action.ADD_SMASHES, Action.REPEAT_TURN)

KEYS: dict[Action, tuple[str, ...]] = {
    **dict.fromkeys(Action, ()),
    **dict.fromkeys(_span(Action.GAIN_POINTS, Action.GIVE_SHRINK), ("on", "when", "target", "amount", "per", "every")),
    **dict.fromkeys(_span(Action.TAKE_TOKYO, Action.EXTRA_TURN), ("on", "when")),
    **dict.fromkeys(DICE_MECHANICS, ("when", "amount")),
    **dict.fromkeys(_span(Action.EXTRA_DICE, Action.ARMOR), ("amount",)),
    Action.BATTERY: ("amount", "charges"),
    Action.RETHROW_FACE: ("face",),
    Action.PAID_ROLL: ("fee",),
    Action.CHARGED_ROLL: ("charges",),
    Action.SET_DIE_EACH_TURN: ("face",),
    Action.PAID_SET_DIE: ("fee",),
    Action.HEAL_OTHERS: ("fee",),
    Action.PAID_IMMUNITY: ("fee",),
    Action.PAID_HEALING: ("fee", "amount"),
    Action.COPY_CARD: ("fee",),
}
"""The keys that each action takes, besides `do`."""

_REQUIRED = ("fee", "charges", "face")
_DICE_TRIGGERS = (Trigger.DICE, Trigger.ATTACK, Trigger.TURN_END)
# Targets and quantities that exist only at some triggers.
_TARGET_TRIGGERS = {Target.ATTACKER: (Trigger.WOUNDED, Trigger.YIELD), Target.VICTIM: (Trigger.WOUND,)}
_QUANTITY_TRIGGERS = {
    **{quantity: _DICE_TRIGGERS for quantity in Quantity if quantity <= LAST_DICE_QUANTITY},
    Quantity.LOSS: (Trigger.WOUND, Trigger.WOUNDED),
    Quantity.ATTACKER_IN_TOKYO: (Trigger.WOUNDED, Trigger.YIELD),
    Quantity.CAUSED_LOSS: (Trigger.TURN_END,),
}
_COUNTABLE = OneOf({word(quantity): quantity for quantity in Quantity if quantity < FIRST_YES_OR_NO})


class EffectTable(Table):
    do: Annotated[Action, OneOf.members(Action)]
    on: Annotated[Trigger, OneOf.members(Trigger)] = Trigger.BUY
    when: Annotated[tuple[Condition, ...], Conditions()] = ()
    target: Annotated[Target, OneOf.members(Target)] = Target.SELF
    amount: Any = 1
    """Its range depends on the action."""
    per: Annotated[Quantity | None, _COUNTABLE] = None
    every: Annotated[int, Whole(1, MAX_AMOUNT)] = 1
    fee: Annotated[int, Whole(0, MAX_AMOUNT)] = 0
    charges: Annotated[int, Whole(1, MAX_AMOUNT)] = 0
    face: Annotated[Face | None, FACE] = None


def read_effect(table: object, where: Where) -> Effect:
    written = read_table(EffectTable, table, where)
    _check_keys(written, where)
    amounts = Whole(0 if written.do == Action.REPEAT_TURN else 1, MAX_AMOUNT)
    resolved = {
        "amount": read_value(amounts, written.amount, where / "amount"),
        "on": written.on if written.do < FIRST_MECHANIC else None,
    }
    effect = Effect(**(dict(written) | resolved))
    _check_sense(effect, where)
    return effect


def takes(effect: Effect, key: str) -> bool:
    """Whether this key means anything in this effect."""
    return key in KEYS[effect.do] and (key != "every" or effect.per is not None)


def effect_table(effect: Effect) -> dict[str, Any]:
    """An effect as a file would write it. `read_effect` gives it back."""
    table = {
        "on": word(effect.on) if effect.on else None,
        "when": [phrase(condition) for condition in effect.when] or None,
        "target": word(effect.target) if effect.target else None,
        "amount": effect.amount,
        "per": None if effect.per is None else word(effect.per),
        "every": effect.every,
        "fee": effect.fee,
        "charges": effect.charges,
        "face": None if effect.face is None else word(effect.face),
    }
    return {"do": word(effect.do)} | {key: table[key] for key in table if takes(effect, key) and table[key] is not None}


def _check_keys(written: EffectTable, where: Where) -> None:
    action, keys, given = word(written.do), KEYS[written.do], written.given()
    for key in given:
        if key != "do" and key not in keys:
            others = f"It takes {listed(keys, 'and')}." if keys else "It takes no other key."
            raise (where / key).refuse(f"{action} does not take {shown(key)}. {others}")
    for key in _REQUIRED:
        if key in keys and key not in given:
            raise (where / key).refuse(f"{action} needs this key.")
    if "every" in given and "per" not in given:
        raise (where / "every").refuse('this needs a quantity to divide, such as per = "energy".')


def _check_sense(effect: Effect, where: Where) -> None:
    _check_trigger(effect, word(effect.target), _TARGET_TRIGGERS.get(effect.target), where / "target")
    if effect.per is not None:
        _check_quantity(effect, effect.per, where / "per")
    for condition in effect.when:
        _check_quantity(effect, condition.quantity, where / "when")
    if problem := contradiction(effect.when, effect.on):
        raise (where / "when").refuse(problem)


def _check_quantity(effect: Effect, quantity: Quantity, where: Where) -> None:
    if effect.do in (Action.ADD_SMASHES, Action.BOOST_SMASHES) and quantity in (Quantity.SMASHES, Quantity.FACES):
        raise where.refuse(f"{word(effect.do)} changes {word(quantity)}, so it cannot depend on it. Try smash_dice.")
    if not (effect.do in DICE_MECHANICS and quantity <= LAST_DICE_QUANTITY):
        _check_trigger(effect, word(quantity), _QUANTITY_TRIGGERS.get(quantity), where)


def _check_trigger(effect: Effect, name: str, triggers: tuple[Trigger, ...] | None, where: Where) -> None:
    if triggers is not None and effect.on not in triggers:
        allowed = listed(shown(word(trigger)) for trigger in triggers)
        actual = f"{word(effect.do)} has no trigger" if effect.on is None else f"this effect is on {word(effect.on)}"
        raise where.refuse(f"{shown(name)} exists only with on = {allowed}, and {actual}.")
