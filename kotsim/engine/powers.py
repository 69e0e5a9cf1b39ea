"""What a monster's cards add up to. Worked out when cards change hands, so that a turn only tests bits."""

from kotsim.engine.builds import is_extended, uses_extended_rules
from kotsim.engine.conditions import holds
from kotsim.engine.hooks import (
    TRIGGER_HOOKS,
    add_hook,
    add_hooks_if,
    any_of,
    clear_hooks,
    has_hook,
    hook_set,
    is_among,
)
from kotsim.engine.seats import includes
from kotsim.engine.state import Card, Effect, Monster, Table
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_PLAYERS
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import extended_build, members
from kotsim.vocabulary import MECHANICS, Action, Trigger

_ACTIONS = len(Action)
_NOT_STACKING = hook_set(*(action for action, mechanic in MECHANICS.items() if not mechanic.stacks))
_DEFENCES = hook_set(*(action for action, mechanic in MECHANICS.items() if mechanic.defends))


@kernel
def has(monster: Monster, hook: int) -> bool:
    return has_hook(monster.hooks, hook)


@kernel
def anyone_has(table: Table, hook: int) -> bool:
    return has_hook(table.hooks, hook)


@kernel
def is_banned(monster: Monster, ban: int) -> bool:
    return extended_build() and monster.bans >> ban & 1 != 0


@kernel
def head_start(monster: Monster) -> int:
    return monster.head_start * extended_build()


@kernel
def lives_at_zero_health(monster: Monster) -> bool:
    """Say whether a monster lives on at 0 health, with nothing to pay for it."""
    return extended_build() and has(monster, Action.UNDYING) and not has(monster, TRIGGER_HOOKS + Trigger.FALL)


@kernel
def carries(card: Card, hook: int) -> bool:
    return has_hook(card.hooks, hook)


@kernel
def effect_with(table: Table, monster: Monster, hook: int) -> int:
    """Return the first of a monster's effects that has a hook, or NONE."""
    for index in range(monster.power_count):
        if monster.powers[index].hook == hook:
            return monster.powers[index].effect
    return NONE


@kernel
def copies_of(monster: Monster, effect: int) -> int:
    for index in range(monster.power_count):
        if monster.powers[index].effect == effect:
            return monster.powers[index].copies
    return 0


@kernel
def works_as(table: Table, card: int, design: int) -> bool:
    """Say whether an owned card is, or copies, a card of some design."""
    acts_as = table.holdings[card].acts_as
    return acts_as != NONE and table.cards[acts_as].design == design


_DECIDE_FATE = hook_set(Action.UNDYING, Action.WIN)


@rare_kernel
def _add_terms(table: Table, monster: Monster, effect: Effect) -> bool:
    """Note what an effect that is not basic adds besides a power. Return whether it works now."""
    monster.has_conditions |= effect.is_conditional
    table.has_state_based_effects |= effect.is_conditional and not effect.goes_by_turns
    table.has_state_based_effects |= is_among(effect.hook, _DECIDE_FATE)
    monster.may_revive |= effect.revives
    monster.head_start = max(monster.head_start, effect.head_start)
    if effect.is_conditional and not holds(table, monster, effect, table.dice, NONE, 0):
        return False
    monster.bans |= effect.bans * (effect.hook == Action.FORBID)
    monster.amounts[Action.EXTRA_DICE] -= effect.amount * (effect.hook == Action.FEWER_DICE)
    return True


@kernel
def _add_power(table: Table, monster: Monster, effect_index: int) -> None:
    effect = table.effects[effect_index]
    if effect.hook == TRIGGER_HOOKS + Trigger.BUY:
        return
    if is_extended(effect) and not _add_terms(table, monster, effect):
        return
    add_hook(monster.hooks, effect.hook)
    if is_among(effect.hook, _NOT_STACKING):
        monster.amounts[effect.hook] = max(monster.amounts[effect.hook], effect.amount)
    elif effect.hook < TRIGGER_HOOKS:
        monster.amounts[effect.hook] += effect.amount

    # R55: an original and its copy are one effect, tested once, whose amount doubles.
    for index in range(monster.power_count):
        if monster.powers[index].effect == effect_index:
            monster.powers[index].copies += 1
            return
    power = monster.powers[monster.power_count]
    power.effect, power.copies, power.hook = effect_index, 1, effect.hook
    monster.power_count += 1


@kernel
def clear_powers(monster: Monster) -> None:
    clear_hooks(monster.hooks)
    monster.power_count = monster.bans = monster.head_start = 0
    monster.has_conditions = monster.may_revive = False
    for action in range(_ACTIONS):
        monster.amounts[action] = 0


@kernel
def _add_effects_of(table: Table, monster: Monster, card: int) -> None:
    for effect in range(table.cards[card].first_effect, table.cards[card].end_effect):
        _add_power(table, monster, effect)


@kernel
def _add_powers_of(table: Table, monster: Monster, held: int) -> None:
    if carries(table.cards[held], Action.COPY_CARD):
        add_hook(monster.hooks, Action.COPY_CARD)
    acts_as = table.holdings[held].acts_as
    if acts_as != NONE:
        _add_effects_of(table, monster, acts_as)


@kernel
def _settle_powers(table: Table, monster: Monster) -> None:
    monster.max_health = table.rules.health + monster.amounts[Action.EXTRA_HEALTH]
    monster.health = min(monster.health, monster.max_health)  # R38
    clear_hooks(table.hooks)
    table.defended = 0
    for seat in range(MAX_PLAYERS):
        own, lives = table.monsters[seat].hooks, includes(table.living, seat)
        add_hooks_if(table.hooks, lives, own)
        table.defended |= (lives & any_of(own, _DEFENCES)) << seat


@kernel
def add_powers(table: Table, monster: Monster, card: int) -> None:
    """Allow for a monster's newest card."""
    _add_powers_of(table, monster, card)
    _settle_powers(table, monster)


@rare_kernel
def refresh_powers(table: Table, monster: Monster) -> None:
    """Work them out afresh, after a card has gone or changed."""
    clear_powers(monster)
    if uses_extended_rules(table):
        add_hooks_if(monster.hooks, True, table.watched)
        if table.house_rule != NONE:
            _add_effects_of(table, monster, table.house_rule)
    for index in range(monster.card_count):
        _add_powers_of(table, monster, monster.cards[index])
    if uses_extended_rules(table):
        monster.bans |= monster.evolutions.blanks
        for place in members(monster.evolutions.in_play):
            _add_powers_of(table, monster, monster.evolutions.first + place)
        for index in range(table.mark_count):
            if table.marks[index].seat == monster.seat and table.marks[index].card != NONE:
                _add_effects_of(table, monster, table.marks[index].card)
    _settle_powers(table, monster)


@kernel
def has_state_based_effects(table: Table) -> bool:
    """Say whether somebody has had a mechanic with conditions, or one that lets it win or live at 0 health."""
    return uses_extended_rules(table) and table.has_state_based_effects


@kernel
def recheck_conditions(table: Table) -> None:
    if has_state_based_effects(table):
        refresh_conditional(table)


@kernel
def refresh_conditional(table: Table) -> None:
    for seat in members(table.living):
        if table.monsters[seat].has_conditions:
            refresh_powers(table, table.monsters[seat])
