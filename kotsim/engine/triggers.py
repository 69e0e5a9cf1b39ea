"""Queueing the effects that a trigger sets off. `effects.py` resolves them.

All of one owner's effects for a trigger are judged before any resolves, and what they set off queues behind them.
"""

from kotsim.engine.conditions import amount_for, holds, targets_of
from kotsim.engine.events import cut_loop
from kotsim.engine.hooks import TRIGGER_HOOKS
from kotsim.engine.powers import has
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_CHAIN
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import members
from kotsim.study.vocabulary import Trigger


@kernel
def _queue(game: Game, owner: Monster, effect_index: int, copies: int, other: int, loss: int) -> None:
    table = game.table
    effect = table.effects[effect_index]
    if not holds(table, owner, effect, table.dice, other, loss):
        return
    if game.queue_size == MAX_CHAIN:
        cut_loop(game)
        return
    pending = game.queue[game.queue_size]
    pending.owner, pending.effect, pending.targets = owner.seat, effect_index, 0
    for seat in members(targets_of(table, owner, effect, other)):
        pending.amounts[seat] = amount_for(table, table.monsters[seat], effect, copies, loss)
        pending.targets |= (pending.amounts[seat] > 0) << seat
    game.queue_size += pending.targets != 0


@rare_kernel
def _queue_powers(game: Game, owner: Monster, hook: int, other: int, loss: int) -> None:
    for index in range(owner.power_count):
        power = owner.powers[index]
        if power.hook == hook:
            _queue(game, owner, power.effect, power.copies, other, loss)


@kernel
def fire(game: Game, owner: Monster, trigger: int, other: int, loss: int) -> None:
    """Queue a monster's effects for a trigger. `other` is its attacker or victim, and `loss` the wound."""
    if has(owner, TRIGGER_HOOKS + trigger):
        _queue_powers(game, owner, TRIGGER_HOOKS + trigger, other, loss)


@kernel
def fire_purchase(game: Game, buyer: Monster, card: int) -> None:
    """Queue what a card does when it is bought."""
    table = game.table
    for effect in range(table.cards[card].first_effect, table.cards[card].end_effect):
        if table.effects[effect].hook == TRIGGER_HOOKS + Trigger.BUY:
            _queue(game, buyer, effect, 1, NONE, 0)
