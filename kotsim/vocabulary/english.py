"""Effects in plain words, for cards that bring no text of their own, and a test for texts that were worded so."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from kotsim.messages import listed, tidy
from kotsim.vocabulary import (
    COUNTS,
    DEEDS,
    MECHANICS,
    Action,
    Ban,
    Face,
    Quantity,
    Span,
    Target,
    Trigger,
    Whose,
    YesOrNo,
    word,
)
from kotsim.vocabulary.effect import Condition, Effect, sequences

_OF_ANOTHER = {"you have": "{0} has", "you are": "{0} is", "you own": "{0} owns", "you roll": "{0} rolls"}
_OF_ANOTHER |= {"you pay": "{0} pays", "you win": "{0} wins", "you stay": "{0} stays", "you start": "{0} starts"}
_OF_ANOTHER |= {"your": "{0}'s", "you": "{0}"}
_YOU = re.compile(r"\b(?:" + "|".join(_OF_ANOTHER) + r")\b")
_MONSTERS = [*(each.about.words for each in Target), *(each.about for each in Whose if each.about), "the same monster"]
_MONSTER = re.compile(
    r"\b(?:" + "|".join(sorted((each.lower() for each in _MONSTERS), key=len, reverse=True)) + r"|your|it)\b(?:'s)?"
)
_LONGEST_GENERATED = 10_000
_NO_EFFECTS, _ANOTHER_TURN = "Does nothing.", "you may take another turn"


def describe_effects(effects: Sequence[Effect]) -> str:
    # Where all happens on purchase, as on a discard card, that goes without saying.
    timed = any(group[0].on != Trigger.BUY and group[0].do != Action.REQUIRES for group in sequences(effects))
    return " ".join(_sentence(group, timed) for group in sequences(effects)) or _NO_EFFECTS


def describe_evolution(effects: Sequence[Effect]) -> str:
    return re.sub(r"\bbuy this\b", "play this", describe_effects(effects)).replace("his card", "his evolution")


def describe_grant(effect: Effect) -> str:
    """Word a mechanic for the monster that has it, as a part of a sentence."""
    return _mechanic(effect, Target.SELF.about.words).replace("until your next turn starts", "for a round")


def agree(template: str, number: int) -> str:
    return re.sub(r"\[(.*?)\|(.*?)\]", r"\1" if number == 1 else r"\2", template)


def said_of(text: str, who: str) -> str:
    """Turn words about "you" into words about another monster, which is "it" once it has been named."""
    names = iter([who])
    return _YOU.sub(lambda found: _OF_ANOTHER[found[0]].format(next(names, "it")).replace("it's", "its"), text)


def _sentence(group: list[Effect], timed: bool) -> str:
    head = group[0]
    if head.do == Action.REQUIRES:
        return f"You can buy this only if {_conditions(head)}."
    clauses = [head.once.about.once] if head.once is not None else []
    if timed and head.on is not None:
        clauses.append(head.on.about.own if head.of == Whose.SELF else head.on.about.theirs.format(who=head.of.about))
    parts = [_part(effect, any(each.target == Target.CHOSEN for each in group[:at])) for at, effect in enumerate(group)]
    sentence = ", ".join([*clauses, "; then ".join(parts)])
    if head.on is not None and head.charges:
        sentence += agree(f". After {head.charges} [use|uses], this card is discarded", head.charges)
    if head.chain is not None:
        sentence += f". This card {'can' if head.chain else 'cannot'} set that off again"
    return f"{sentence[0].upper()}{sentence[1:]}."


def _part(effect: Effect, is_chosen: bool) -> str:
    who = "the same monster" if is_chosen and effect.target == Target.CHOSEN else effect.target.about.words
    action = _deed(effect, who) if effect.do in DEEDS else _mechanic(effect, who)
    if effect.may:
        action = f"if you choose to pay {effect.fee} energy, {action}" if effect.fee else f"if you wish, {action}"
    is_standing = effect.on is None and "when" not in effect.do.about.keys and effect.do != Action.WIN
    return f"{'while' if is_standing else 'if'} {_conditions(effect)}, {action}" if effect.when else action


def _deed(effect: Effect, who: str) -> str:
    verb, what = DEEDS[effect.do].verb, DEEDS[effect.do].what
    own = effect.target == Target.SELF
    deed = f"{who} {verb if own else verb + 's'} {agree(what, effect.amount)}"
    if effect.per is not None:
        each = "each" if effect.every == 1 else f"each full {effect.every}"
        deed += f" for {each} {agree(COUNTS[effect.per].counted, effect.every)}"
        deed += f", beyond the first {effect.beyond}" * (effect.beyond > 0)
    holder, its = ("that you have", "your") if own else ("that it has", "its")
    return deed.format(amount=effect.amount, holder=holder, its=its)


def _mechanic(effect: Effect, who: str) -> str:
    template = agree(MECHANICS[effect.do].words, effect.amount if effect.on else effect.charges or effect.amount)
    if effect.do == Action.REPEAT_TURN and effect.amount == 0:
        template = _ANOTHER_TURN
    text = _shortened(template, is_limited=effect.once is not None, is_free=not effect.fee).format(
        **{"amount": effect.amount, "fee": effect.fee, "charges": effect.charges},
        what=listed(ban.about.words for ban in effect.what),
        face=_face(effect.face) or "any face",
        die=f"any of your dice that shows {_face(effect.die)}" if effect.die is not None else "one of your dice",
    )
    own = effect.target == Target.SELF
    text = text if own else said_of(text, who)
    if effect.lasts is None or effect.do == Action.WIN:
        return text
    return f"{text}, {effect.lasts.about.lasts.format(its='your' if own else 'its')}"


def _shortened(template: str, *, is_limited: bool, is_free: bool) -> str:
    if is_limited:
        template = template.replace(", as often as you like", "").replace(", on any turn and in", ", in")
    return template.replace("pay {fee} energy to ", "") if is_free else template


def _face(face: Face | None) -> str:
    if face is None:
        return ""
    return "energy" if face == Face.ENERGY else f"a {word(face)}"


def _conditions(effect: Effect) -> str:
    """The dice are the subject's, whoever owns the card."""
    texts = []
    for each in effect.when:
        is_theirs = effect.of != Whose.SELF and getattr(each.quantity.about, "of_dice", False)
        who = Target.THAT if is_theirs else each.who
        texts.append(_condition(each) if who == Target.SELF else said_of(_condition(each), who.about.words))
    return " and ".join(texts)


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


def is_generated(text: str) -> bool:
    """Say whether a text is, word for word, what `describe_effects` or `describe_evolution` writes for some effects."""
    as_of_a_card = re.sub(r"\bplay this\b", "buy this", tidy(text)).replace("his evolution", "his card")
    sentences = _skeleton(as_of_a_card).split(". ")
    is_whole = text[:1].isupper() and sentences[-1].endswith(".") and len(text) <= _LONGEST_GENERATED
    return is_whole and all(_sentence_pattern().fullmatch(each.removesuffix(".")) for each in sentences)


def _skeleton(text: str) -> str:
    """Make all numbers alike, and all monsters, with the verbs that agree with them."""
    text = re.sub(r"\b(?:(?:exactly|at most|at least) \d+|\d+|no)\b", "#", re.sub(r"\bits\b", "your", text.lower()))
    text = re.sub(r"\bhas\b", "have", re.sub(r"\bis\b", "are", _MONSTER.sub("@", text)))
    return re.sub(r"(?<=@ )([a-z]+)s\b", r"\1", text)


def _any_of(templates: Iterable[str]) -> str:
    """Return a pattern for the skeleton of any of these templates of the vocabulary, however it is filled in."""
    fillings = {"amount": 1, "fee": 1, "charges": 1, "who": "you", "its": "your", "holder": "that you have"}
    slots = {"what": "<what>", "face": "<face>", "die": "<die>"}
    texts = {agree(each, number).format("no", **fillings, **slots) for each in templates if each for number in (1, 2)}
    return f"(?:{'|'.join(sorted(re.escape(_skeleton(each)) for each in texts))})"


@cache
def _sentence_pattern() -> re.Pattern[str]:
    """Return the pattern of all that `_sentence` can write. A test holds the two together on random effects."""
    answers = [each.about for each in Quantity if isinstance(each.about, YesOrNo)]
    condition = _any_of(
        [*(each.clause for each in COUNTS.values()), *(w for each in answers for w in (each.yes, each.no))]
    )
    conditions = f"{condition}(?: and {condition})*"
    deed = _any_of(f"you {each.verb} {each.what}" for each in DEEDS.values())
    deed += f"(?: for each (?:full # )?{_any_of(each.counted for each in COUNTS.values())}(?:, beyond the first #)?)?"
    mechanic = _any_of(
        _shortened(template, is_limited=is_limited, is_free=is_free)
        for template in (_ANOTHER_TURN, *(each.words for each in MECHANICS.values()))
        for is_limited in (False, True)
        for is_free in (False, True)
    )
    face, ban = _any_of(["any face", *map(_face, Face)]), _any_of(each.about.words for each in Ban)
    mechanic = mechanic.replace("<what>", f"{ban}(?:(?:,| or) {ban})*").replace("<face>", face)
    mechanic = mechanic.replace("<die>", f"(?:one of @ dice|any of @ dice that shows {face})")
    mechanic += f"(?:, {_any_of(each.about.lasts for each in Span)})?"
    part = f"(?:(?:if|while) {conditions}, )?(?:if @ wish, |if @ choose to pay # energy, )?(?:{deed}|{mechanic})"
    trigger = _any_of(words for each in Trigger for words in (each.about.own, each.about.theirs))
    return re.compile(
        f"(?:{_any_of(each.about.once for each in Span)}, )?(?:{trigger}, )?(?:{part}(?:; then (?=.)|$))+"
        f"|@ can buy this only if {conditions}|after # uses?, this card are discarded"
        f"|this card can(?:not)? set that off again|{_skeleton(_NO_EFFECTS[:-1])}"
    )
