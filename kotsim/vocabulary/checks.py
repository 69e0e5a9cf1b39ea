"""Which effects make sense, and on what. Each check refuses with a message for the card's designer."""

from collections.abc import Mapping, Sequence
from itertools import chain

from kotsim import limits
from kotsim.messages import Where, listed, shown
from kotsim.vocabulary import (
    DEEDS,
    DICE_MECHANICS,
    DICE_QUANTITIES,
    MECHANICS,
    USES,
    Action,
    Holder,
    Quantity,
    Target,
    Trigger,
    Whose,
    Window,
    word,
)
from kotsim.vocabulary.effect import Condition, Effect, sequences

_REQUIRED = ("fee", "charges", "face", "die", "what")
"""These keys must be given wherever they are among an action's own."""
_OF_A_TRIGGER = ("on", "of", "when", "may", "fee", "once", "charges", "chain")
"""The keys of any effect that has one."""
_OF_A_HEAD = ("of", "once", "charges", "chain")
"""An effect that follows another goes by that one's."""
_OWNER_TOO = (Target.SELF, Target.ALL)
_HOLDERS = {Holder.CARD: "a card", Holder.EVOLUTION: "an evolution", Holder.HOUSE_RULE: "a house rule"}
# The least and the most that a trigger leaves possible, and why.
_SETTLED: dict[tuple[Trigger | None, Quantity], tuple[int, int, str]] = {
    (Trigger.ATTACK, Quantity.SMASHES): (1, limits.MAX_STOCK, "an attack has at least one smash"),
    (Trigger.ENTER, Quantity.IN_TOKYO): (1, 1, "a monster that has entered is in Tokyo"),
    (Trigger.YIELD, Quantity.IN_TOKYO): (0, 0, "a monster that has yielded is outside Tokyo"),
}


def can_last(action: Action) -> bool:
    """Say whether a trigger can hand out a mechanic. The fee in such an effect would have two meanings."""
    about = action.about
    return action in MECHANICS and action != Action.REQUIRES and not about.needs_card and "fee" not in about.keys


def keys_of(action: Action, is_triggered: bool) -> tuple[str, ...]:
    """Return the keys that an effect may give, besides `do`."""
    own = action.about.keys
    if action in DEEDS:
        return tuple(dict.fromkeys([*own, *["beyond"] * ("per" in own), *_OF_A_TRIGGER]))
    own += MECHANICS[action].narrowed_by
    if is_triggered:
        return tuple(dict.fromkeys([*own, "target", "lasts", *_OF_A_TRIGGER]))
    takes_when, takes_once = MECHANICS[action].conditions != "refused", action in USES and USES[action].can_be_limited
    return tuple(dict.fromkeys([*own, *["when"] * takes_when, *["once"] * takes_once]))


def takes(effect: Effect, key: str) -> bool:
    """Say whether this key means anything in this effect."""
    if key not in effect.do.about.keys:
        return key in keys_of(effect.do, effect.on is not None) and key in effect.model_dump(exclude_defaults=True)
    return key != "every" or effect.per is not None


def check_keys(do: Action, given: Mapping[str, object], is_triggered: bool, where: Where) -> None:
    """Refuse a written effect that has a key that it cannot take, or lacks one that it needs."""
    action, keys = word(do), keys_of(do, is_triggered)
    for key in given:
        if key != "do" and key not in keys:
            others = f"It takes {listed(keys, 'and')}." if keys else "It takes no other key."
            more = " With on or lasts, it takes a trigger's keys too." * (can_last(do) and "on" not in keys)
            raise (where / key).refuse(f"{action} does not take {shown(key)}. {others}{more}")
        if given.get("on") == Trigger.THEN and key in _OF_A_HEAD:
            raise (where / key).refuse('an effect with on = "then" goes by the one that it follows. Put this there.')
    for key in _REQUIRED:
        if key in do.about.keys and key not in given:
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
            check_sense(effect, where / index, is_head=False)


def check_sense(effect: Effect, where: Where, is_head: bool = True) -> None:
    """Refuse an effect whose words do not fit each other."""
    if effect.on is not None and effect.of != Whose.SELF and not effect.on.about.theirs:
        raise (where / "of").refuse(f"{shown(word(effect.on))} happens only to the card's owner.")
    _check_action(effect, where)
    _check_monster(effect, effect.target, where / "target")
    if effect.per is not None:
        _check_quantity(effect, effect.per, where / "per")
    for condition in effect.when:
        _check_monster(effect, condition.who, where / "when")
        _check_quantity(effect, condition.quantity, where / "when")
    if problem := _contradiction(effect.when, effect.on if is_head and effect.of == Whose.SELF else None):
        raise (where / "when").refuse(problem)


def _check_action(effect: Effect, where: Where) -> None:
    action = word(effect.do)
    if deed := DEEDS.get(effect.do):
        _check_trigger(effect, action, deed.only_on, where / "do")
        if deed.from_others and effect.target in _OWNER_TOO:
            raise (where / "target").refuse(f'{action} takes from other monsters. Say which, as in target = "others".')
    if effect.on is None and MECHANICS[effect.do].conditions == "required" and not effect.when:
        raise (where / "when").refuse(f"{action} needs this key.")
    if effect.die is not None and effect.die == effect.face:
        raise (where / "face").refuse("this is the face that the die shows already.")


def _check_monster(effect: Effect, target: Target, where: Where) -> None:
    _check_trigger(effect, word(target), target.about.only_on, where)
    if target == Target.THAT and effect.of == Whose.SELF:
        raise where.refuse('"that" is the monster whose trigger it is, so it needs of = "others" or "all".')


def _check_quantity(effect: Effect, quantity: Quantity, where: Where) -> None:
    if effect.on is None and quantity in MECHANICS[effect.do].changes:
        raise where.refuse(f"{word(effect.do)} changes {word(quantity)}, so it cannot depend on it. Try smash_dice.")
    if not (effect.on is None and quantity in DICE_QUANTITIES):
        _check_trigger(effect, word(quantity), quantity.about.only_on, where)


def _check_trigger(effect: Effect, name: str, triggers: tuple[Trigger, ...], where: Where) -> None:
    if triggers and effect.on not in triggers:
        allowed = listed(shown(word(trigger)) for trigger in triggers)
        actual = f"{word(effect.do)} has no trigger" if effect.on is None else f"this effect is on {word(effect.on)}"
        raise where.refuse(f"{shown(name)} exists only with on = {allowed}, and {actual}.")


def _contradiction(conditions: Sequence[Condition], trigger: Trigger | None) -> str | None:
    """Say why these conditions can never hold together at a trigger of the owner's, if that is so."""
    for who, quantity in dict.fromkeys((condition.who, condition.quantity) for condition in conditions):
        alike = [each for each in conditions if (each.who, each.quantity) == (who, quantity)]
        low, high = max(each.low for each in alike), min(each.high for each in alike)
        if low > high:
            return f"{listed((shown(each.phrase) for each in alike), 'and')} can never hold together."
        if who == Target.SELF and (settled := _SETTLED.get((trigger, quantity))):
            least, most, reason = settled
            if low > most or high < least:
                return f"this can never hold: {reason}."
    said = {(each.who, each.quantity) for each in conditions if each.low}
    if any({(who, Quantity.LAST), (who, Quantity.LEADING)} <= said for who, _ in said):
        return '"last" and "leading" can never hold together.'
    return None


def check_card(effects: Sequence[Effect], is_kept: bool, where: Where) -> None:
    """Refuse effects that are sound by themselves, but cannot be on one card of this kind."""
    _check_holder(effects, Holder.CARD, where)
    for index, effect in enumerate(effects):
        is_owned = effect.on not in (Trigger.BUY, Trigger.THEN) and effect.do != Action.REQUIRES
        if not is_kept and (is_owned or effect.needs_card):
            problem = f'{_why_owned(effect)}, but a discard card is gone once it is bought. Use kind = "keep".'
            raise (where / index).refuse(problem)
        _check_company(effects, index, where / index)
        if is_owned and Condition(quantity=Quantity.CARDS, low=0, high=0) in effect.when:
            raise (where / index / "when").refuse("this can never hold: the owner has at least this card.")


def _why_owned(effect: Effect) -> str:
    if effect.on is None:
        return f"{word(effect.do)} lasts while its card is owned"
    return f"{word(effect.do)} needs its card to be owned" if effect.needs_card else f'on = "{word(effect.on)}" waits'


def check_evolution(effects: Sequence[Effect], is_permanent: bool, windows: tuple[Window, ...], where: Where) -> None:
    """Refuse effects that cannot be on one evolution of this kind, or in these windows."""
    _check_holder(effects, Holder.EVOLUTION, where / "effects")
    for index, effect in enumerate(chain(*sequences(effects))):
        here, window = where / "effects" / index, window_of(effect)
        is_passing = effect.on == Trigger.BUY and not effect.needs_card
        if not (is_permanent or is_passing or effect.do in (Action.REQUIRES, Action.SECOND_LIFE)):
            raise here.refuse(
                'this needs its evolution to stay in play, but a temporary one is gone. Use kind = "permanent".'
            )
        if window is not None and (effect.on, windows) != (Trigger.BUY, (window,)):
            raise here.refuse(
                f'{word(effect.do)} happens as its evolution is played, and needs windows = ["{word(window)}"].'
            )
        _check_company(effects, index, here)
    if not windows and all(effect.do != Action.SECOND_LIFE for effect in effects):
        raise (where / "windows").refuse("without a window, this evolution could never be played.")


def window_of(effect: Effect) -> Window | None:
    """Return the only window in which an evolution with this effect can be played, if there is just one."""
    return DEEDS[effect.do].window if effect.do in DEEDS else None


def check_house_rule(effects: Sequence[Effect], where: Where) -> None:
    """Refuse effects that need a purchase or a card."""
    check_sequences(effects, where)
    _check_holder(effects, Holder.HOUSE_RULE, where)
    for index, effect in enumerate(effects):
        if effect.on == Trigger.BUY or effect.do == Action.REQUIRES:
            raise (where / index).refuse('nobody buys a house rule. Give it a trigger, such as on = "turn_start".')
        if effect.needs_card:
            raise (where / index).refuse(f"this {word(effect.do)} needs a card, and a house rule has none.")


def _check_holder(effects: Sequence[Effect], holder: Holder, where: Where) -> None:
    for index, effect in enumerate(effects):
        if holder not in (allowed := effect.do.about.holders):
            holders = listed(_HOLDERS[each] for each in allowed)
            raise (where / index / "do").refuse(f"only {holders} can have {word(effect.do)}.")


def _check_company(effects: Sequence[Effect], index: int, where: Where) -> None:
    """Refuse an effect that cannot share a card with the others."""
    effect, earlier = effects[index], effects[:index]
    if effect.do.about.stands_alone and len(effects) > 1:
        raise where.refuse(f"{word(effect.do)} must be its card's only effect.")
    if effect.charges and any(other.charges for other in earlier):
        raise where.refuse("a card has one counter, so only one of its effects can have charges.")
    is_single = effect.on is None and effect.is_basic and effect.do not in DICE_MECHANICS
    is_shared = effect.do == Action.SET_DIE_EACH_TURN and effect not in earlier  # Its faces share the one use.
    if is_single and not is_shared and any(other.do == effect.do and other.is_basic for other in earlier):
        raise where.refuse(f"{word(effect.do)} is on this card already, and can be there only once.")


def feeds_itself(effect: Effect, is_shared: bool) -> bool:
    """Say whether an effect causes its own trigger. Of a card that several may own, the copies answer each other."""
    on_owner, on_others = effect.target in (Target.SELF, Target.ALL, Target.ACTIVE), effect.target != Target.SELF
    is_heard = (on_owner and effect.of != Whose.OTHERS) or (on_others and (is_shared or effect.of != Whose.SELF))
    if effect.do in (Action.HIT, Action.LOSE_HEALTH):
        causes = on_others and effect.on in (Trigger.WOUND, Trigger.STRIKE, Trigger.PIERCE)
        return causes or (is_heard and effect.on in (Trigger.WOUNDED, Trigger.HIT))
    return is_heard and (effect.do, effect.on) == (Action.HEAL, Trigger.HEALED)
