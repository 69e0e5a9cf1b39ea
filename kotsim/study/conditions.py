"""The `when` of an effect: phrases such as `health <= 2` and `not in_tokyo`."""

import re
from collections.abc import Sequence

from kotsim import limits
from kotsim.study.messages import listed, shown, unknown
from kotsim.study.model import Condition
from kotsim.study.values import Value, word
from kotsim.vocabulary import FIRST_YES_OR_NO, Face, Quantity, Trigger

_QUANTITIES = {word(quantity): quantity for quantity in Quantity}
_PHRASE = re.compile(r"(?P<negated>not\s+)?(?P<name>\w+)(?:\s*(?P<sign><=|>=|==|<|>)\s*(?P<number>\d{1,9}))?")

# The values that a quantity can have under any rules, where that is narrower than 0 to MAX_STOCK.
_POSSIBLE = {
    **dict.fromkeys(map(Quantity, range(Quantity.SMASHES)), (0, limits.MAX_DICE)),
    Quantity.FACES: (0, len(Face)),
    Quantity.HEALTH: (1, limits.MAX_HEALTH + limits.MAX_AMOUNT),
    Quantity.POINTS: (0, limits.MAX_POINTS),
    Quantity.CARDS: (0, limits.MAX_CARDS),
    Quantity.MONSTERS: (1, limits.MAX_PLAYERS),
    Quantity.LOSS: (1, limits.MAX_STOCK),
}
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
        if quantity >= FIRST_YES_OR_NO:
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
    least, most = _possible(quantity)
    if max(low, least) > min(high, most):
        name = word(quantity)
        raise ValueError(f'"{name} {sign} {number}" can never hold: {name} is always from {least} to {most:,}.')
    return Condition(quantity=quantity, low=low, high=high)


def _possible(quantity: Quantity) -> tuple[int, int]:
    return _POSSIBLE.get(quantity, (0, limits.MAX_STOCK))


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
    if condition.quantity >= FIRST_YES_OR_NO:
        return name if condition.low else f"not {name}"
    if condition.low == condition.high:
        return f"{name} == {condition.low}"
    return f"{name} <= {condition.high}" if condition.low == 0 else f"{name} >= {condition.low}"
