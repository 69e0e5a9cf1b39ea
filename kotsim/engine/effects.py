"""Resolving the queue of triggered effects: what each action does."""

from kotsim.engine.damage import aim_hit, run_batch
from kotsim.engine.events import emit_event, note_use
from kotsim.engine.gains import change_energy, gain_energy, gain_points, give_tokens, heal, lose_points
from kotsim.engine.hooks import TRIGGER_HOOKS
from kotsim.engine.powers import has
from kotsim.engine.seats import includes
from kotsim.engine.state import Game, Monster, Pending
from kotsim.engine.terms import NONE, Event, Source
from kotsim.engine.tokyo import seize_city
from kotsim.engine.triggers import fire
from kotsim.limits import MAX_STOCK
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import clockwise
from kotsim.study.vocabulary import DEEDS, Action, exhaustive


@kernel
@exhaustive(DEEDS)
def _act_on(game: Game, target: Monster, action: int, amount: int) -> None:
    if action == Action.GAIN_POINTS:
        gain_points(game, target, amount, Source.CARDS)
    elif action == Action.LOSE_POINTS:
        lose_points(game, target, amount)
    elif action == Action.GAIN_ENERGY:
        gain_energy(game, target, amount)
    elif action == Action.LOSE_ENERGY:
        change_energy(game, target, -amount)
    elif action == Action.HEAL:
        heal(game, target, amount)
    elif action == Action.HIT:
        aim_hit(game, target, amount)
    elif action == Action.GIVE_POISON:
        give_tokens(game, target, amount, 0)
    elif action == Action.GIVE_SHRINK:
        give_tokens(game, target, 0, amount)
    elif action == Action.TAKE_TOKYO:
        seize_city(game, target)
    elif action == Action.EXTRA_TURN:
        target.extra_turns = min(target.extra_turns + amount, MAX_STOCK)
        game.table.owed_turns |= 1 << target.seat


@kernel
def _resolve_one(game: Game, pending: Pending) -> None:
    table = game.table
    targets = pending.targets & table.living
    if not targets or not includes(table.living, pending.owner):  # R10
        return
    note_use(game, pending.effect)
    emit_event(game, Event.EFFECT, pending.owner, pending.effect, 0)
    action = table.effects[pending.effect].action
    for seat in clockwise(targets, table.active + 1):
        _act_on(game, table.monsters[seat], action, pending.amounts[seat])
    if action == Action.HIT:
        run_batch(game, targets, 0, pending.owner)  # R47


@rare_kernel
def _resolve_queue(game: Game) -> None:
    done = 0
    while done < game.queue_size:
        _resolve_one(game, game.queue[done])
        done += 1
    game.queue_size = 0


@kernel
def resolve(game: Game) -> None:
    """Resolve all that is queued, and all that this sets off."""
    if game.queue_size:
        _resolve_queue(game)


@kernel
def trigger(game: Game, owner: Monster, when: int) -> None:
    """Fire and resolve a trigger that involves no other monster."""
    if has(owner, TRIGGER_HOOKS + when):
        _fire_and_resolve(game, owner, when)


@rare_kernel
def _fire_and_resolve(game: Game, owner: Monster, when: int) -> None:
    fire(game, owner, when, NONE, 0)
    resolve(game)
