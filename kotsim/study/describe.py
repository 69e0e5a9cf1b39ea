"""Plain words for a card's effects, for cards that bring no text of their own."""

import re
from collections.abc import Sequence

from kotsim.study.model import Condition, Effect
from kotsim.study.values import word
from kotsim.study.vocabulary import FIRST_YES_OR_NO, Action, Face, Quantity, Target, Trigger

# In these templates, "[point|points]" agrees with the number that the template is about.
_TRIGGERS = {
    Trigger.BUY: "when you buy this",
    Trigger.TURN_START: "as your turn starts",
    Trigger.DICE: "once your dice are final",
    Trigger.ATTACK: "when you have a smash",
    Trigger.WOUND: "when you wound another monster",
    Trigger.WOUNDED: "when you are wounded",
    Trigger.OTHER_FALLS: "when another monster drops to 0 health",
    Trigger.YIELD: "when you yield Tokyo",
    Trigger.ENTER: "when you enter Tokyo",
    Trigger.BUY_ANOTHER: "when you buy another card",
    Trigger.SWEEP: "when you sweep",
    Trigger.TURN_END: "as your turn ends",
}
_TARGETS = {
    Target.SELF: "you",
    Target.OTHERS: "each other monster",
    Target.ALL: "every monster",
    Target.ATTACKER: "the attacker",
    Target.VICTIM: "that monster",
    Target.NEIGHBOURS: "each of your neighbours",
    Target.OTHERS_IN_TOKYO: "each other monster in Tokyo",
    Target.OTHERS_OUTSIDE: "each other monster outside Tokyo",
    Target.LEADERS: "each rival with the most points",
}
_DEEDS = {
    Action.GAIN_POINTS: ("gain", "{amount} [point|points]"),
    Action.LOSE_POINTS: ("lose", "{amount} [point|points]"),
    Action.GAIN_ENERGY: ("gain", "{amount} energy"),
    Action.LOSE_ENERGY: ("lose", "{amount} energy"),
    Action.HEAL: ("heal", "{amount}"),
    Action.HIT: ("take", "a hit of {amount}"),
    Action.GIVE_POISON: ("take", "{amount} poison [token|tokens]"),
    Action.GIVE_SHRINK: ("take", "{amount} shrink [token|tokens]"),
    Action.TAKE_TOKYO: ("take", "the City, and all others leave Tokyo"),
    Action.EXTRA_TURN: ("get", "another turn after this one"),
}
_MECHANICS = {
    Action.ADD_SMASHES: "you have {amount} more [smash|smashes]",
    Action.BOOST_SMASHES: "you have {amount} more [smash|smashes] when you already have one",
    Action.REPEAT_TURN: "you may take another turn, with {amount} [die|dice] fewer",
    Action.EXTRA_DICE: "you roll {amount} more [die|dice]",
    Action.EXTRA_ROLLS: "you have {amount} more [roll|rolls] each turn",
    Action.DISCOUNT: "you pay {amount} less for every card",
    Action.ENERGY_BONUS: "each of your gains of energy is {amount} larger",
    Action.HEALING_BONUS: "each of your healings is {amount} larger",
    Action.BURN_NEIGHBOURS: "when you have a smash, each of your neighbours loses {amount} more health",
    Action.POISON_ATTACK: "those whom your attack wounds take {amount} poison [token|tokens]",
    Action.SHRINK_ATTACK: "those whom your attack wounds take {amount} shrink [token|tokens]",
    Action.CAMOUFLAGE: "against a hit, throw that many dice [once|{amount} times]; each heart shrinks it by 1",
    Action.EXTRA_HEALTH: "your health cap is {amount} higher",
    Action.ARMOR: "a hit of [just 1|{amount} or less] does nothing to you",
    Action.ATTACK_ALL: "your attack hits all other monsters, wherever they are",
    Action.REVIVE: "at 0 health you start afresh, with full health but no points or cards",
    Action.BATTERY: "this holds {charges} energy and releases {amount} as each of your turns starts",
    Action.DODGE: "yielding Tokyo cancels the attack on you",
    Action.RETHROW_FACE: "you may throw any die that shows {face} again, as often as you like",
    Action.PAID_ROLL: "you may pay {fee} energy for another roll, as often as you like",
    Action.CHARGED_ROLL: "this holds {charges} extra [roll|rolls], to spend when you like",
    Action.SET_DIE_EACH_TURN: "once in each of your turns, you may set a die to {face}",
    Action.SET_DIE_ONCE: "you may discard this to set one of your dice to any face",
    Action.PAID_SET_DIE: "you may pay {fee} energy to set one of your dice to any face, as often as you like",
    Action.PROBE: "you may rethrow one die of each opponent's final roll; a heart ends this card",
    Action.HEAL_OTHERS: "your hearts may heal others, who owe you {fee} energy for each",
    Action.PAID_IMMUNITY: "you may pay {fee} energy to ignore all hits until this turn ends",
    Action.PAID_HEALING: "you may pay {fee} energy to heal {amount}, on any turn and in Tokyo too",
    Action.BUY_FROM_DECK: "while you buy, you see the top card of the deck and may buy it",
    Action.BUY_OUT_OF_TURN: "you may buy a card as soon as it is turned up on another's turn",
    Action.BUY_FROM_OTHERS: "you may buy other monsters' cards, and they get the price",
    Action.SELL_CARDS: "as your turn ends, you may sell your cards at their printed cost",
    Action.COPY_CARD: "this works as a copy of any owned card; aiming it again costs {fee} energy",
}
# A quantity as the clause of a condition, and as the things that `per` counts.
_COUNTS = {
    Quantity.ONES: ("you rolled {} [one|ones]", "[one|ones] that you rolled"),
    Quantity.TWOS: ("you rolled {} [two|twos]", "[two|twos] that you rolled"),
    Quantity.THREES: ("you rolled {} [three|threes]", "[three|threes] that you rolled"),
    Quantity.HEARTS: ("you rolled {} [heart|hearts]", "[heart|hearts] that you rolled"),
    Quantity.ENERGY_DICE: ("you rolled {} energy [die|dice]", "energy [die|dice] that you rolled"),
    Quantity.SMASH_DICE: ("you rolled {} smash [die|dice]", "smash [die|dice] that you rolled"),
    Quantity.SMASHES: ("you have {} [smash|smashes]", "[smash|smashes] that you have"),
    Quantity.FACES: ("your dice show {} [face|different faces]", "different [face|faces] that you rolled"),
    Quantity.HEALTH: ("you have {} health", "health {holder}"),
    Quantity.POINTS: ("you have {} [point|points]", "[point|points] {holder}"),
    Quantity.ENERGY: ("you have {} energy", "energy {holder}"),
    Quantity.CARDS: ("you own {} [card|cards]", "[card|cards] {holder}"),
    Quantity.MONSTERS: ("{} [monster is|monsters are] alive", "[monster|monsters] alive"),
    Quantity.LOSS: ("the wound cost {} health", "health lost"),
}
_NO_AND_YES = {
    Quantity.IN_TOKYO: ("you are outside Tokyo", "you are in Tokyo"),
    Quantity.ATTACKER_IN_TOKYO: ("the attacker is outside Tokyo", "the attacker is in Tokyo"),
    Quantity.LAST: ("you are not alone in last place", "everyone else has more points"),
    Quantity.LEADING: ("you are not alone in the lead", "you have more points than anyone else"),
    Quantity.CAUSED_LOSS: ("you wounded nobody this turn", "you wounded somebody this turn"),
}


def describe_effects(effects: Sequence[Effect]) -> str:
    # Where all happens on purchase, as on a discard card, that goes without saying.
    timed = any(effect.on != Trigger.BUY for effect in effects)
    return " ".join(_sentence(effect, timed) for effect in effects) or "Does nothing."


def _sentence(effect: Effect, timed: bool) -> str:
    clauses = []
    if timed and effect.on is not None:
        clauses.append(_TRIGGERS[effect.on])
    if effect.when:
        clauses.append("if " + " and ".join(map(_condition, effect.when)))
    clauses.append(_mechanic(effect) if effect.on is None else _deed(effect))
    sentence = ", ".join(clauses)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _deed(effect: Effect) -> str:
    verb, what = _DEEDS[effect.do]
    own = effect.target == Target.SELF
    deed = f"{_TARGETS[effect.target]} {verb if own else verb + 's'} {_agree(what, effect.amount)}"
    if effect.per is not None:
        each = "each" if effect.every == 1 else f"each full {effect.every}"
        deed += f" for {each} {_agree(_COUNTS[effect.per][1], effect.every)}"
    return deed.format(amount=effect.amount, holder="that you have" if own else "that it has")


def _mechanic(effect: Effect) -> str:
    if effect.do == Action.REPEAT_TURN and effect.amount == 0:
        return "you may take another turn"
    template = _agree(_MECHANICS[effect.do], effect.charges or effect.amount)
    return template.format(amount=effect.amount, fee=effect.fee, charges=effect.charges, face=_face(effect.face))


def _face(face: Face | None) -> str:
    if face is None:
        return ""
    return "energy" if face == Face.ENERGY else f"a {word(face)}"


def _condition(condition: Condition) -> str:
    if condition.quantity >= FIRST_YES_OR_NO:
        return _NO_AND_YES[condition.quantity][condition.low]
    if condition.low == condition.high:
        number, bound = condition.low, f"exactly {condition.low}" if condition.low else "no"
    elif condition.low == 0:
        number, bound = condition.high, f"at most {condition.high}"
    else:
        number, bound = condition.low, f"at least {condition.low}"
    return _agree(_COUNTS[condition.quantity][0], number).format(bound)


def _agree(template: str, number: int) -> str:
    return re.sub(r"\[(.*?)\|(.*?)\]", r"\1" if number == 1 else r"\2", template)
