"""Resolving the queue of triggered effects, and taking stock between the steps of a turn."""

from kotsim.engine.damage import land_batch, revive_or_eliminate, run_batch
from kotsim.engine.deeds import act, goes_ahead, move_on
from kotsim.engine.events import note_use
from kotsim.engine.hooks import TRIGGER_HOOKS, with_cards
from kotsim.engine.powers import effect_with, has, recheck_conditions
from kotsim.engine.seats import is_intricate, takes_stock
from kotsim.engine.state import Game, Monster, Pending
from kotsim.engine.terms import NONE
from kotsim.engine.tokyo import close_bay_if_due
from kotsim.engine.triggers import fire
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import members
from kotsim.study.vocabulary import Action, Trigger


@rare_kernel
def _take_stock(game: Game) -> None:
    """Test the mechanics' conditions, and see to those who may no longer live at 0 health, and to those who win."""
    table = game.table
    if table.winners:
        return
    recheck_conditions(table)
    for seat in members(table.living):
        if table.monsters[seat].health == 0 and not has(table.monsters[seat], Action.UNDYING):
            revive_or_eliminate(game, 1 << seat)
            close_bay_if_due(game)
    for seat in members(table.living):
        if has(table.monsters[seat], Action.WIN):
            note_use(game, effect_with(table, table.monsters[seat], Action.WIN))
            table.winners |= 1 << seat


@kernel
def _resolve_one(game: Game, pending: Pending) -> None:
    table = game.table
    while pending.effect != NONE and not (is_intricate(table) and table.winners):
        has_happened = goes_ahead(game, pending)
        if has_happened:
            act(game, pending)
            if table.effects[pending.effect].action == Action.HIT:
                run_batch(game, pending.targets, 0, pending.owner)  # R47
            elif is_intricate(table) and table.effects[pending.effect].action == Action.LOSE_HEALTH:
                land_batch(game, pending.targets, 0, pending.owner)
            if takes_stock(table):
                _take_stock(game)
        move_on(table, pending, has_happened)


@rare_kernel
def _resolve_queue(game: Game) -> None:
    if takes_stock(game.table):
        _take_stock(game)
    game.resolving = 0
    while game.resolving < game.queue_size:
        _resolve_one(game, game.queue[game.resolving])
        game.resolving += 1
    game.queue_size, game.resolving = 0, NONE


@kernel
def resolve(game: Game) -> None:
    """Resolve all that is queued, and all that this sets off. Where the table takes stock, do so even if nothing is."""
    if with_cards() and game.queue_size | takes_stock(game.table):
        _resolve_queue(game)


@kernel
def trigger(game: Game, subject: Monster, when: int) -> None:
    """Fire and resolve a basic trigger that involves no other monster."""
    is_waiting = is_intricate(game.table) and game.queue_size > 0  # such as what a healing has set off
    if has(subject, TRIGGER_HOOKS + when) | takes_stock(game.table) | is_waiting:
        _fire_and_resolve(game, subject, when)


@kernel
def reach(game: Game, subject: Monster, when: int) -> None:
    """Likewise for a trigger that only an intricate table has."""
    if is_intricate(game.table):
        trigger(game, subject, when)


@rare_kernel
def _fire_and_resolve(game: Game, subject: Monster, when: int) -> None:
    if takes_stock(game.table):
        _take_stock(game)
    if when == Trigger.AFTER_TURN or not (is_intricate(game.table) and game.table.power_up.is_cut_short):
        fire(game, subject, when, NONE, 0)
    if game.queue_size:
        _resolve_queue(game)
