"""A card's effects: reading them from a deck, refusing those that make no sense, and writing them back."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import chain
from typing import Annotated, Any

from kotsim import limits
from kotsim.limits import MAX_AMOUNT
from kotsim.study.messages import Where, listed, shown, unknown
from kotsim.study.model import Condition, Effect, sequences
from kotsim.study.values import FACE, OneOf, Several, Table, Value, Whole, read_table, read_value, word
from kotsim.study.vocabulary import (
    COUNTS,
    DEEDS,
    DICE_QUANTITIES,
    MECHANICS,
    NAMED,
    POWER_UP,
    USES,
    Action,
    Ban,
    Face,
    Quantity,
    Span,
    Target,
    Trigger,
    Whose,
)

_QUANTITIES = {word(quantity): quantity for quantity in Quantity}
_NAMED = {word(target): target for target in NAMED}
_PHRASE = re.compile(
    r"(?P<negated>not\s+)?(?:(?P<who>\w+)\.)?(?P<name>\w+)(?:\s*(?P<sign><=|>=|==|<|>)\s*(?P<number>\d{1,9}))?"
)

# The least and the most that a trigger leaves possible, and why.
_SETTLED: dict[tuple[Trigger | None, Quantity], tuple[int, int, str]] = {
    (Trigger.ATTACK, Quantity.SMASHES): (1, limits.MAX_STOCK, "an attack has at least one smash"),
    (Trigger.ENTER, Quantity.IN_TOKYO): (1, 1, "a monster that has entered is in Tokyo"),
    (Trigger.YIELD, Quantity.IN_TOKYO): (0, 0, "a monster that has yielded is outside Tokyo"),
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
        if match["who"] not in (None, *_NAMED):
            raise ValueError(unknown("monster", match["who"], _NAMED))
        quantity, who = _QUANTITIES[name], _NAMED.get(match["who"], Target.SELF)
        if quantity not in COUNTS:
            if match["sign"]:
                raise ValueError(f'{name} is a yes or a no: write "{name}" or "not {name}".')
            answer = 0 if match["negated"] else 1
            return Condition(quantity=quantity, low=answer, high=answer, who=who)
        if match["negated"] or not match["sign"]:
            raise ValueError(f'{name} is a number: compare it, as in "{name} >= 1", without "not".')
        return _comparison(quantity, match["sign"], int(match["number"]), who)


def _comparison(quantity: Quantity, sign: str, number: int, who: Target) -> Condition:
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
    return Condition(quantity=quantity, low=low, high=high, who=who)


def contradiction(conditions: Sequence[Condition], trigger: Trigger | None) -> str | None:
    """Why these conditions can never hold together at a trigger of the owner's, if that is so."""
    for who, quantity in dict.fromkeys((condition.who, condition.quantity) for condition in conditions):
        alike = [each for each in conditions if (each.who, each.quantity) == (who, quantity)]
        low, high = max(each.low for each in alike), min(each.high for each in alike)
        if low > high:
            return f"{listed((shown(phrase(each)) for each in alike), 'and')} can never hold together."
        if who == Target.SELF and (settled := _SETTLED.get((trigger, quantity))):
            least, most, reason = settled
            if low > most or high < least:
                return f"this can never hold: {reason}."
    said = {(each.who, each.quantity) for each in conditions if each.low}
    if any({(who, Quantity.LAST), (who, Quantity.LEADING)} <= said for who, _ in said):
        return '"last" and "leading" can never hold together.'
    return None


def phrase(condition: Condition) -> str:
    """A condition as a file would write it."""
    name = ("" if condition.who == Target.SELF else f"{word(condition.who)}.") + word(condition.quantity)
    if condition.quantity not in COUNTS:
        return name if condition.low else f"not {name}"
    if condition.low == condition.high:
        return f"{name} == {condition.low}"
    return f"{name} <= {condition.high}" if condition.low == 0 else f"{name} >= {condition.low}"


_REQUIRED = ("fee", "charges", "face", "die", "what")
"""Wherever they are among an action's own keys."""
_OF_A_TRIGGER = ("on", "of", "when", "may", "fee", "once", "charges", "chain")
"""The keys of any effect that has one."""
_OF_A_HEAD = ("of", "once", "charges", "chain")
"""An effect that follows another goes by that one's."""
_SHORTHANDS: dict[str, dict[str, Any]] = {"set_die": {"do": word(Action.PAID_SET_DIE), "fee": 0}}
_COUNTABLE = OneOf({word(quantity): quantity for quantity in COUNTS})
_CHANGES_SMASHES = (Action.ADD_SMASHES, Action.BOOST_SMASHES)
_UNCONDITIONAL = (Action.COPY_CARD, Action.COPY_EVOLUTION, Action.SECOND_LIFE)
_OWNER_TOO = (Target.SELF, Target.ALL)


class EffectTable(Table):
    do: Annotated[Action, OneOf.members(Action)]
    on: Annotated[Trigger, OneOf.members(Trigger)] = Trigger.BUY
    of: Annotated[Whose, OneOf.members(Whose)] = Whose.SELF
    when: Annotated[tuple[Condition, ...], Conditions()] = ()
    target: Annotated[Target, OneOf.members(Target)] = Target.SELF
    amount: Any = 1
    """Its range depends on the action."""
    per: Annotated[Quantity | None, _COUNTABLE] = None
    every: Annotated[int, Whole(1, MAX_AMOUNT)] = 1
    beyond: Annotated[int, Whole(0, MAX_AMOUNT)] = 0
    may: bool = False
    fee: Annotated[int, Whole(0, MAX_AMOUNT)] = 0
    charges: Annotated[int, Whole(1, MAX_AMOUNT)] = 0
    once: Annotated[Span | None, OneOf({word(span): span for span in Span if span.about.once})] = None
    lasts: Annotated[Span | None, OneOf.members(Span)] = None
    chain: bool | None = None
    die: Annotated[Face | None, FACE] = None
    face: Annotated[Face | None, FACE] = None
    what: Annotated[tuple[Ban, ...], Several(OneOf.members(Ban), len(Ban))] = ()


def read_effect(table: object, where: Where) -> Effect:
    """What hangs on the effect's place on its card is left to `check_sequences`."""
    if isinstance(table, dict) and (meant := _SHORTHANDS.get(str(table.get("do")))):
        table = meant | table | {"do": meant["do"]}
    written = read_table(EffectTable, table, where)
    is_triggered = written.do in DEEDS or (can_last(written.do) and bool({"on", "lasts"} & written.given().keys()))
    _check_keys(written, keys_of(written.do, is_triggered), where)
    resolved = {
        "amount": read_value(Whole(written.do.about.least_amount, MAX_AMOUNT), written.amount, where / "amount"),
        "on": written.on if is_triggered else None,
        "may": is_triggered and (written.may or written.fee > 0 or written.on == Trigger.BUYING),
        "lasts": (written.lasts or Span.TURN) if is_triggered and written.do in MECHANICS else None,
    }
    effect = Effect(**(dict(written) | resolved))
    if effect.may and "may" in written.given() and not written.may:
        raise (where / "may").refuse("an effect that has a fee, or is used while buying, is always optional.")
    if effect.on != Trigger.THEN:
        _check_sense(effect, where)
    return effect


def can_last(action: Action) -> bool:
    """Say whether a trigger can hand out a mechanic. The fee in such an effect would have two meanings."""
    about = action.about
    return action in MECHANICS and action != Action.REQUIRES and not about.needs_card and "fee" not in about.keys


def keys_of(action: Action, is_triggered: bool) -> tuple[str, ...]:
    """Return those that an effect may give, besides `do`."""
    own = action.about.keys
    if action in DEEDS:
        return tuple(dict.fromkeys([*own, *["beyond"] * ("per" in own), *_OF_A_TRIGGER]))
    own += MECHANICS[action].narrowed_by
    if is_triggered:
        return tuple(dict.fromkeys([*own, "target", "lasts", *_OF_A_TRIGGER]))
    is_limited = action in USES and action != Action.HEAL_OTHERS and action not in POWER_UP
    return tuple(dict.fromkeys([*own, *["when"] * (action not in _UNCONDITIONAL), *["once"] * is_limited]))


def takes(effect: Effect, key: str) -> bool:
    """Whether this key means anything in this effect."""
    if key not in effect.do.about.keys:
        return key in keys_of(effect.do, effect.on is not None) and key in effect.model_dump(exclude_defaults=True)
    return key != "every" or effect.per is not None


def effect_table(effect: Effect) -> dict[str, Any]:
    """An effect as a file would write it. `read_effect` gives it back."""
    table = {key: word(value) if isinstance(value, IntEnum) else value for key, value in effect}
    table |= {"when": [*map(phrase, effect.when)] or None, "what": [*map(word, effect.what)]}
    if effect.do in DEEDS and effect.on == Trigger.BUY:
        table["on"] = None
    if effect.target == Target.SELF:
        table["target"] = None
    given = {key: table[key] for key in EffectTable.model_fields if takes(effect, key) and table[key] is not None}
    return {"do": word(effect.do)} | given


def _check_keys(written: EffectTable, keys: tuple[str, ...], where: Where) -> None:
    action, given = word(written.do), written.given()
    for key in given:
        if key != "do" and key not in keys:
            others = f"It takes {listed(keys, 'and')}." if keys else "It takes no other key."
            more = " With on or lasts, it takes a trigger's keys too." * (can_last(written.do) and "on" not in keys)
            raise (where / key).refuse(f"{action} does not take {shown(key)}. {others}{more}")
        if written.on == Trigger.THEN and key in _OF_A_HEAD:
            raise (where / key).refuse('an effect with on = "then" goes by the one that it follows. Put this there.')
    for key in _REQUIRED:
        if key in written.do.about.keys and key not in given:
            raise (where / key).refuse(f"{action} needs this key.")
    for key in ("every", "beyond"):
        if key in given and "per" not in given:
            raise (where / key).refuse('this needs a quantity to divide, such as per = "energy".')


def check_sequences(effects: Sequence[Effect], where: Where) -> None:
    """Hold each effect that follows another to that one's trigger."""
    for index, effect in enumerate(chain(*sequences(effects))):
        if effects[index].on == Trigger.THEN:
            if effect.on in (None, Trigger.THEN):
                raise (where / index / "on").refuse('"then" must follow an effect that has a trigger.')
            _check_sense(effect, where / index, is_head=False)


def _check_sense(effect: Effect, where: Where, is_head: bool = True) -> None:
    if effect.on is not None and effect.of != Whose.SELF and not effect.on.about.theirs:
        raise (where / "of").refuse(f"{shown(word(effect.on))} happens only to the card's owner.")
    _check_action(effect, where)
    _check_monster(effect, effect.target, where / "target")
    if effect.per is not None:
        _check_quantity(effect, effect.per, where / "per")
    for condition in effect.when:
        _check_monster(effect, condition.who, where / "when")
        _check_quantity(effect, condition.quantity, where / "when")
    if problem := contradiction(effect.when, effect.on if is_head and effect.of == Whose.SELF else None):
        raise (where / "when").refuse(problem)


def _check_action(effect: Effect, where: Where) -> None:
    action = word(effect.do)
    if deed := DEEDS.get(effect.do):
        _check_trigger(effect, action, deed.only_on, where / "do")
        if deed.from_others and effect.target in _OWNER_TOO:
            raise (where / "target").refuse(f'{action} takes from other monsters. Say which, as in target = "others".')
    if effect.do in (Action.WIN, Action.REQUIRES) and effect.on is None and not effect.when:
        raise (where / "when").refuse(f"{action} needs this key.")
    if effect.die is not None and effect.die == effect.face:
        raise (where / "face").refuse("this is the face that the die shows already.")


def _check_monster(effect: Effect, target: Target, where: Where) -> None:
    _check_trigger(effect, word(target), target.about.only_on, where)
    if target == Target.THAT and effect.of == Whose.SELF:
        raise where.refuse('"that" is the monster whose trigger it is, so it needs of = "others" or "all".')


def _check_quantity(effect: Effect, quantity: Quantity, where: Where) -> None:
    if effect.on is None and effect.do in _CHANGES_SMASHES and quantity in (Quantity.SMASHES, Quantity.FACES):
        raise where.refuse(f"{word(effect.do)} changes {word(quantity)}, so it cannot depend on it. Try smash_dice.")
    if not (effect.on is None and quantity in DICE_QUANTITIES):
        _check_trigger(effect, word(quantity), quantity.about.only_on, where)


def _check_trigger(effect: Effect, name: str, triggers: tuple[Trigger, ...], where: Where) -> None:
    if triggers and effect.on not in triggers:
        allowed = listed(shown(word(trigger)) for trigger in triggers)
        actual = f"{word(effect.do)} has no trigger" if effect.on is None else f"this effect is on {word(effect.on)}"
        raise where.refuse(f"{shown(name)} exists only with on = {allowed}, and {actual}.")


def read_effects(tables: object, most: int, whose: str, where: Where) -> tuple[Effect, ...]:
    if not isinstance(tables, list):
        raise where.refuse(not_a_list(tables))
    if len(tables) > most:
        raise where.refuse(f"{whose} can have at most {most} effects, not {len(tables)}.")
    return tuple(read_effect(table, where / index) for index, table in enumerate(tables))


def not_a_list(value: object) -> str:
    return f'must be a list such as [{{ do = "gain_points", amount = 3 }}], not {shown(value)}.'


def refuse_power_up(effects: Sequence[Effect], where: Where) -> None:
    for index, effect in enumerate(effects):
        if effect.do in POWER_UP:
            raise (where / index / "do").refuse(f"only an evolution can have {word(effect.do)}.")
