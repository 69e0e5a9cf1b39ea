"""A card's effects: reading them from a deck, and writing them back."""

import re
from enum import IntEnum
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from kotsim import limits
from kotsim.limits import MAX_AMOUNT
from kotsim.messages import Where, shown, unknown
from kotsim.study.values import FACE, OneOf, Several, Table, Value, Whole, list_of, read_table, read_value
from kotsim.vocabulary import (
    COUNTS,
    DEEDS,
    MECHANICS,
    NAMED,
    Action,
    Ban,
    Face,
    Quantity,
    Span,
    Target,
    Trigger,
    Whose,
    word,
)
from kotsim.vocabulary.checks import can_last, check_keys, check_sense, takes
from kotsim.vocabulary.effect import Condition, Effect

_QUANTITIES = {word(quantity): quantity for quantity in Quantity}
_NAMED = {word(target): target for target in NAMED}
_CONDITION = 'a condition such as "health <= 2" or "not in_tokyo"'
_PHRASE = re.compile(
    r"(?P<negated>not\s+)?(?:(?P<who>\w+)\.)?(?P<name>\w+)(?:\s*(?P<sign><=|>=|==|<|>)\s*(?P<number>\d{1,9}))?"
)


def _read_condition(text: object) -> Condition:
    match = _PHRASE.fullmatch(text.strip()) if isinstance(text, str) else None
    if match is None:
        raise ValueError(
            f"must be {_CONDITION}, not {shown(text)}."
            " The comparisons are <, <=, ==, >= and >, with a whole number on the right."
        )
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


_CONDITIONS = Value(
    Annotated[
        list_of(Annotated[Any, AfterValidator(_read_condition)], limits.MAX_CONDITIONS),
        BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    ],
    f"{_CONDITION}, or a list of up to {limits.MAX_CONDITIONS}",
)
_AMOUNTS = {least: Whole(least, MAX_AMOUNT) for least in {action.about.least_amount for action in Action}}
"""By the least amount that an action takes."""
_SHORTHANDS: dict[str, dict[str, Any]] = {"set_die": {"do": word(Action.PAID_SET_DIE), "fee": 0}}
_COUNTABLE = OneOf({word(quantity): quantity for quantity in COUNTS})


class EffectTable(Table):
    do: Annotated[Action, OneOf.members(Action)]
    on: Annotated[Trigger, OneOf.members(Trigger)] = Trigger.BUY
    of: Annotated[Whose, OneOf.members(Whose)] = Whose.SELF
    when: Annotated[tuple[Condition, ...], _CONDITIONS] = ()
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
    """Read one effect. The checks that need the rest of its card are left to the caller."""
    if isinstance(table, dict) and (meant := _SHORTHANDS.get(str(table.get("do")))):
        table = meant | table | {"do": meant["do"]}
    written = read_table(EffectTable, table, where)
    is_triggered = written.do in DEEDS or (can_last(written.do) and bool({"on", "lasts"} & written.given().keys()))
    check_keys(written.do, written.given(), is_triggered, where)
    resolved = {
        "amount": read_value(_AMOUNTS[written.do.about.least_amount], written.amount, where / "amount"),
        "on": written.on if is_triggered else None,
        "may": is_triggered and (written.may or written.fee > 0 or written.on == Trigger.BUYING),
        "lasts": (written.lasts or Span.TURN) if is_triggered and written.do in MECHANICS else None,
    }
    effect = Effect(**(dict(written) | resolved))
    if effect.may and "may" in written.given() and not written.may:
        raise (where / "may").refuse("an effect that has a fee, or is used while buying, is always optional.")
    if effect.on != Trigger.THEN:
        check_sense(effect, where)
    return effect


def effect_table(effect: Effect) -> dict[str, Any]:
    """An effect as a file would write it. `read_effect` gives it back."""
    table = {key: word(value) if isinstance(value, IntEnum) else value for key, value in effect}
    table |= {"when": [each.phrase for each in effect.when] or None, "what": [*map(word, effect.what)]}
    if effect.do in DEEDS and effect.on == Trigger.BUY:
        table["on"] = None
    if effect.target == Target.SELF:
        table["target"] = None
    given = {key: table[key] for key in EffectTable.model_fields if takes(effect, key) and table[key] is not None}
    return {"do": word(effect.do)} | given


def read_effects(tables: object, most: int, whose: str, where: Where) -> tuple[Effect, ...]:
    if not isinstance(tables, list):
        raise where.refuse(not_a_list(tables))
    if len(tables) > most:
        raise where.refuse(f"{whose} can have at most {most} effects, not {len(tables)}.")
    return tuple(read_effect(table, where / index) for index, table in enumerate(tables))


def not_a_list(value: object) -> str:
    return f'must be a list such as [{{ do = "gain_points", amount = 3 }}], not {shown(value)}.'
