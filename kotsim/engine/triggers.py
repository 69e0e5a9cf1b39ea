"""Queueing the effects that a trigger sets off. `effects.py` resolves them.

All of one owner's effects for a trigger are judged before any resolves, and what they set off queues behind them.
An effect that interrupts a batch of hits, or follows another, is judged only as it resolves.
"""

from kotsim.engine.builds import uses_extended_rules
from kotsim.engine.conditions import amount_for, holds, targets_of
from kotsim.engine.events import cut_loop
from kotsim.engine.hooks import TRIGGER_HOOKS, has_hook, hook_set, is_among
from kotsim.engine.powers import has
from kotsim.engine.seats import includes, others
from kotsim.engine.state import Game, Monster, Occasion, Pending, Table
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_CHAIN
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import clockwise, members
from kotsim.vocabulary import INTERRUPTS, Action, Target, Trigger, Whose

_INTERRUPTS, _WITH_VICTIM = hook_set(*INTERRUPTS), hook_set(*Target.VICTIM.about.only_on)


@kernel
def show_occasion(table: Table, occasion: Occasion) -> None:
    shown = table.occasion
    shown.subject, shown.other, shown.loss = occasion.subject, occasion.other, occasion.loss
    shown.copies, shown.chosen, shown.is_no_attack = occasion.copies, occasion.chosen, occasion.is_no_attack


@kernel
def hide_occasion(table: Table) -> None:
    """Strategies test conditions too, and must not find what an earlier game left here."""
    table.occasion.subject, table.occasion.is_no_attack = NONE, False


@kernel
def victim_of(trigger: int, subject: int, other: int) -> int:
    """Return the seat that is hit, at a trigger that has one."""
    return other if is_among(TRIGGER_HOOKS + trigger, _WITH_VICTIM) else subject


@kernel
def judge(table: Table, pending: Pending) -> None:
    """Work out an effect's targets and amounts. If its conditions fail, it has none."""
    owner, effect, occasion = table.monsters[pending.owner], table.effects[pending.effect], pending.occasion
    if uses_extended_rules(table):
        show_occasion(table, occasion)
    pending.targets = 0
    if holds(table, owner, effect, table.dice, occasion.other, occasion.loss):
        is_chosen = effect.target == Target.CHOSEN and occasion.chosen != NONE
        copies = 1 if effect.action == Action.SET_HEALTH else occasion.copies
        for seat in members(1 << occasion.chosen if is_chosen else targets_of(table, owner, effect, occasion.other)):
            pending.amounts[seat] = amount_for(table, table.monsters[seat], effect, copies, occasion.loss)
            pending.targets |= (pending.amounts[seat] > 0) << seat
    if uses_extended_rules(table):
        hide_occasion(table)


@kernel
def _comes_from(game: Game, card: int) -> bool:
    """Say whether an effect of some design has led to what is resolving."""
    place = game.resolving
    while place != NONE and game.queue[place].card != card:
        place = game.queue[place].cause
    return place != NONE


@kernel
def queue(game: Game, owner: Monster, effect_index: int, copies: int, subject: int, other: int, size: int) -> Pending:
    """Return the effect's record, which counts only if it has targets or is to be judged later."""
    table, effect = game.table, game.table.effects[effect_index]
    pending, occasion = game.queue[game.queue_size], game.queue[game.queue_size].occasion
    pending.owner, pending.effect, pending.card, pending.cause = owner.seat, effect_index, effect.card, game.resolving
    pending.is_paid = pending.is_agreed = False
    occasion.subject, occasion.other, occasion.loss, occasion.copies = subject, other, size, copies
    occasion.chosen, is_due, is_judged_later = NONE, True, False
    if uses_extended_rules(table):
        occasion.is_no_attack = not includes(game.attacked, max(victim_of(effect.trigger, subject, other), 0))
        is_due = effect.chains or not _comes_from(game, effect.card)
        is_judged_later = is_among(TRIGGER_HOOKS + effect.trigger, _INTERRUPTS)
    if is_due and not is_judged_later:
        judge(table, pending)
        is_due = pending.targets != 0
    if is_due and game.queue_size == MAX_CHAIN:
        cut_loop(game)
    else:
        game.queue_size += is_due
    return pending


@rare_kernel
def _queue_powers(game: Game, subject: Monster, trigger: int, other: int, size: int) -> None:
    """The subject's own effects come first."""
    table = game.table
    for index in range(subject.power_count):
        power = subject.powers[index]
        if power.hook == TRIGGER_HOOKS + trigger:
            queue(game, subject, power.effect, power.copies, subject.seat, other, size)
    is_watched = uses_extended_rules(table) and has_hook(table.watched, TRIGGER_HOOKS + trigger)
    for seat in clockwise(others(table, subject) * is_watched, subject.seat):
        owner = table.monsters[seat]
        for index in range(owner.power_count):
            power, effect = owner.powers[index], table.effects[owner.powers[index].effect]
            if effect.trigger == trigger and effect.whose != Whose.SELF and not effect.follows:
                queue(game, owner, power.effect, power.copies, subject.seat, other, size)


@kernel
def fire(game: Game, subject: Monster, trigger: int, other: int, size: int) -> None:
    """Queue the effects for a monster's trigger. `other` is its attacker or victim, and `size` that of the wound."""
    if has(subject, TRIGGER_HOOKS + trigger):
        _queue_powers(game, subject, trigger, other, size)


@kernel
def fire_purchase(game: Game, buyer: Monster, card: int) -> None:
    """Queue what a card does when it is bought."""
    table = game.table
    for effect in range(table.cards[card].first_effect, table.cards[card].end_effect):
        if table.effects[effect].hook == TRIGGER_HOOKS + Trigger.BUY:
            queue(game, buyer, effect, 1, buyer.seat, NONE, 0)
