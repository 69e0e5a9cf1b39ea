"""T8 and T9: the attack, and the choice that it gives to those in Tokyo."""

from kotsim.engine.conditions import attack_targets
from kotsim.engine.damage import aim_hit, run_batch
from kotsim.engine.decisions import ask_yield, note_use
from kotsim.engine.effects import resolve, trigger
from kotsim.engine.events import tell
from kotsim.engine.powers import anyone_has, effect_with, has
from kotsim.engine.seats import includes, is_alive, neighbours
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Event
from kotsim.engine.tokyo import set_place
from kotsim.engine.triggers import fire
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import clockwise, members
from kotsim.vocabulary import Action, Place, Trigger


@inline_kernel
def attack(game: Game, me: Monster) -> None:
    table = game.table
    trigger(game, me, Trigger.ATTACK)
    if not is_alive(me):
        return
    targets = attack_targets(table, me)
    burn = me.amounts[Action.BURN_NEIGHBOURS]
    burned = neighbours(table, me) if burn else 0  # R24
    for seat in members(targets | burned):
        aim_hit(game, table.monsters[seat], includes(targets, seat) * table.smashes + includes(burned, seat) * burn)
    dodgers = _hold_back_hits(game, targets & table.tokyo) if anyone_has(table, Action.DODGE) else 0
    wounded = run_batch(game, (targets | burned) & ~dodgers, targets, me.seat)
    resolve(game)

    entitled = (wounded & targets | dodgers) & table.tokyo  # R5, R31
    if entitled and is_alive(me):
        _offer_yields(game, me, entitled, dodgers)
    for seat in members(dodgers):
        table.monsters[seat].held_hit = 0


@rare_kernel
def _hold_back_hits(game: Game, seats: int) -> int:
    """R31: return those of some targets in Tokyo who may decide before their hit lands."""
    dodgers = 0
    for seat in members(seats):
        target = game.table.monsters[seat]
        if has(target, Action.DODGE):
            target.held_hit = target.hit
            dodgers |= 1 << seat
    return dodgers


@kernel
def _offer_yields(game: Game, me: Monster, entitled: int, dodgers: int) -> None:
    """T9."""
    table = game.table
    city_first = table.bay if table.city == NONE else table.city
    yielders = 0
    for seat in clockwise(entitled, city_first):
        if ask_yield(game, table.monsters[seat]):
            set_place(table, table.monsters[seat], Place.OUTSIDE)
            yielders |= 1 << seat
    if dodgers:
        _settle_dodgers(game, me, dodgers & yielders, dodgers & entitled & ~yielders)
    for seat in clockwise(yielders, city_first):  # R27
        fire(game, table.monsters[seat], Trigger.YIELD, me.seat, 0)
        resolve(game)


@rare_kernel
def _settle_dodgers(game: Game, me: Monster, gone: int, stayed: int) -> None:
    table = game.table
    for seat in members(gone):
        effect = effect_with(table, table.monsters[seat], Action.DODGE)
        if effect != NONE:  # a copy may have gone blank since the targets were fixed
            note_use(game, effect)
        tell(game, Event.DEFENCE, seat, Action.DODGE, 0)
    for seat in members(stayed):
        table.monsters[seat].hit = table.monsters[seat].held_hit
    run_batch(game, stayed, stayed, me.seat)
    resolve(game)
