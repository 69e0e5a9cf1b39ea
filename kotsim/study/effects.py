"""A card's effects: reading them from a deck, and plain words for cards that bring no text of their own."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from kotsim import limits
from kotsim.limits import MAX_AMOUNT
from kotsim.study.messages import Where, listed, shown, unknown
from kotsim.study.model import Condition, Effect
from kotsim.study.values import FACE, OneOf, Table, Value, Whole, read_table, read_value, word
from kotsim.study.vocabulary import (
    COUNTS,
    DEEDS,
    DICE_MECHANICS,
    DICE_QUANTITIES,
    MECHANICS,
    Action,
    Face,
    Quantity,
    Target,
    Trigger,
    YesOrNo,
)

_QUANTITIES = {word(quantity): quantity for quantity in Quantity}
_PHRASE = re.compile(r"(?P<negated>not\s+)?(?P<name>\w+)(?:\s*(?P<sign><=|>=|==|<|>)\s*(?P<number>\d{1,9}))?")

# The least and the most that a trigger leaves possible, and why.
_SETTLED: dict[tuple[Trigger | None, Quantity], tuple[int, int, str]] = {
    (Trigger.ATTACK, Quantity.SMASHES): (1, limits.MAX_STOCK, "an attack has at least one smash"),
    (Trigger.ENTER, Quantity.IN_TOKYO): (1, 1, "a monster that has entered is in Tokyo"),
    (Trigger.YIELD, Quantity.IN_TOKYO): (0, 0, "a monster that has yielded is outside Tokyo"),
    **{
        (trigger, Quantity.CARDS): (1, limits.MAX_CARDS, "the owner has at least this card")
        for trigger in (*Trigger, None)
        if trigger != Trigger.BUY
    },
}


class Conditions(Value):
    @property
    def allowed(self) -> str:
        return f'a condition such as "health <= 2" or "not in_tokyo", or a list of up to {limits.MAX_CONDITIONS}'

    def read(self, value: object) -> tuple[Condition, ...]:
        phrases = [value] if isinstance(value, str) else value
        if not isinstance(phrases, list) or len(phrases) > limits.MAX_CONDITIONS:
            raise self.wrong(value)
        return tuple(map(self._read_one, phrases))

    def _read_one(self, text: object) -> Condition:
        match = _PHRASE.fullmatch(text.strip()) if isinstance(text, str) else None
        if match is None:
            raise self.wrong(text, " The comparisons are <, <=, ==, >= and >, with a whole number on the right.")
        name = match["name"]
        if name not in _QUANTITIES:
            raise ValueError(unknown("quantity", name, _QUANTITIES))
        quantity = _QUANTITIES[name]
        if quantity not in COUNTS:
            if match["sign"]:
                raise ValueError(f'{name} is a yes or a no: write "{name}" or "not {name}".')
            answer = 0 if match["negated"] else 1
            return Condition(quantity=quantity, low=answer, high=answer)
        if match["negated"] or not match["sign"]:
            raise ValueError(f'{name} is a number: compare it, as in "{name} >= 1", without "not".')
        return _comparison(quantity, match["sign"], int(match["number"]))


def _comparison(quantity: Quantity, sign: str, number: int) -> Condition:
    if number > limits.MAX_STOCK:
        raise ValueError(f"a condition compares with a number from 0 to {limits.MAX_STOCK:,}, not {number}.")
    low, high = {
        "<": (0, number - 1),
        "<=": (0, number),
        "==": (number, number),
        ">=": (number, limits.MAX_STOCK),
        ">": (number + 1, limits.MAX_STOCK),
    }[sign]
    least, most = COUNTS[quantity].possible
    if max(low, least) > min(high, most):
        name = word(quantity)
        raise ValueError(f'"{name} {sign} {number}" can never hold: {name} is always from {least} to {most:,}.')
    return Condition(quantity=quantity, low=low, high=high)


def contradiction(conditions: Sequence[Condition], trigger: Trigger | None) -> str | None:
    """Why these conditions can never hold together at this trigger, if that is so."""
    for quantity in dict.fromkeys(condition.quantity for condition in conditions):
        alike = [condition for condition in conditions if condition.quantity == quantity]
        low, high = max(each.low for each in alike), min(each.high for each in alike)
        if low > high:
            return f"{listed((shown(phrase(each)) for each in alike), 'and')} can never hold together."
        if settled := _SETTLED.get((trigger, quantity)):
            least, most, reason = settled
            if low > most or high < least:
                return f"this can never hold: {reason}."
    if {Quantity.LAST, Quantity.LEADING} <= {condition.quantity for condition in conditions if condition.low}:
        return '"last" and "leading" can never hold together.'
    return None


def phrase(condition: Condition) -> str:
    """A condition as a file would write it."""
    name = word(condition.quantity)
    if condition.quantity not in COUNTS:
        return name if condition.low else f"not {name}"
    if condition.low == condition.high:
        return f"{name} == {condition.low}"
    return f"{name} <= {condition.high}" if condition.low == 0 else f"{name} >= {condition.low}"


_REQUIRED = ("fee", "charges", "face")
_COUNTABLE = OneOf({word(quantity): quantity for quantity in COUNTS})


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
    amounts = Whole(written.do.about.least_amount, MAX_AMOUNT)
    resolved = {
        "amount": read_value(amounts, written.amount, where / "amount"),
        "on": written.on if written.do in DEEDS else None,
    }
    effect = Effect(**(dict(written) | resolved))
    _check_sense(effect, where)
    return effect


def takes(effect: Effect, key: str) -> bool:
    """Whether this key means anything in this effect."""
    return key in effect.do.about.keys and (key != "every" or effect.per is not None)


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
    action, keys, given = word(written.do), written.do.about.keys, written.given()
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
    _check_trigger(effect, word(effect.target), effect.target.about.only_on, where / "target")
    if effect.per is not None:
        _check_quantity(effect, effect.per, where / "per")
    for condition in effect.when:
        _check_quantity(effect, condition.quantity, where / "when")
    if problem := contradiction(effect.when, effect.on):
        raise (where / "when").refuse(problem)


def _check_quantity(effect: Effect, quantity: Quantity, where: Where) -> None:
    if effect.do in (Action.ADD_SMASHES, Action.BOOST_SMASHES) and quantity in (Quantity.SMASHES, Quantity.FACES):
        raise where.refuse(f"{word(effect.do)} changes {word(quantity)}, so it cannot depend on it. Try smash_dice.")
    if not (effect.do in DICE_MECHANICS and quantity in DICE_QUANTITIES):
        _check_trigger(effect, word(quantity), quantity.about.only_on, where)


def _check_trigger(effect: Effect, name: str, triggers: tuple[Trigger, ...], where: Where) -> None:
    if triggers and effect.on not in triggers:
        allowed = listed(shown(word(trigger)) for trigger in triggers)
        actual = f"{word(effect.do)} has no trigger" if effect.on is None else f"this effect is on {word(effect.on)}"
        raise where.refuse(f"{shown(name)} exists only with on = {allowed}, and {actual}.")


def describe_effects(effects: Sequence[Effect]) -> str:
    # Where all happens on purchase, as on a discard card, that goes without saying.
    timed = any(effect.on != Trigger.BUY for effect in effects)
    return " ".join(_sentence(effect, timed) for effect in effects) or "Does nothing."


def _sentence(effect: Effect, timed: bool) -> str:
    clauses = []
    if timed and effect.on is not None:
        clauses.append(effect.on.about)
    if effect.when:
        clauses.append("if " + " and ".join(map(_condition, effect.when)))
    clauses.append(_mechanic(effect) if effect.on is None else _deed(effect))
    sentence = ", ".join(clauses)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _deed(effect: Effect) -> str:
    verb, what = DEEDS[effect.do].verb, DEEDS[effect.do].what
    own = effect.target == Target.SELF
    deed = f"{effect.target.about.words} {verb if own else verb + 's'} {agree(what, effect.amount)}"
    if effect.per is not None:
        each = "each" if effect.every == 1 else f"each full {effect.every}"
        deed += f" for {each} {agree(COUNTS[effect.per].counted, effect.every)}"
    return deed.format(amount=effect.amount, holder="that you have" if own else "that it has")


def _mechanic(effect: Effect) -> str:
    if effect.do == Action.REPEAT_TURN and effect.amount == 0:
        return "you may take another turn"
    template = agree(MECHANICS[effect.do].words, effect.charges or effect.amount)
    return template.format(amount=effect.amount, fee=effect.fee, charges=effect.charges, face=_face(effect.face))


def _face(face: Face | None) -> str:
    if face is None:
        return ""
    return "energy" if face == Face.ENERGY else f"a {word(face)}"


def _condition(condition: Condition) -> str:
    about = condition.quantity.about
    if isinstance(about, YesOrNo):
        return about.yes if condition.low else about.no
    if condition.low == condition.high:
        number, bound = condition.low, f"exactly {condition.low}" if condition.low else "no"
    elif condition.low == 0:
        number, bound = condition.high, f"at most {condition.high}"
    else:
        number, bound = condition.low, f"at least {condition.low}"
    return agree(about.clause, number).format(bound)


def agree(template: str, number: int) -> str:
    return re.sub(r"\[(.*?)\|(.*?)\]", r"\1" if number == 1 else r"\2", template)
