"""Plain words for a card's effects, for cards that bring no text of their own."""

import re
from collections.abc import Sequence

from kotsim.study.model import Condition, Effect
from kotsim.study.values import word
from kotsim.study.vocabulary import COUNTS, DEEDS, MECHANICS, Action, Face, Target, Trigger, YesOrNo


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
