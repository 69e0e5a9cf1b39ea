"""T8 and T9: the attack, and the choice that it gives to those in Tokyo."""

from kotsim.engine.damage import aim_hit, run_batch
from kotsim.engine.decisions import ask_yield
from kotsim.engine.effects import resolve, trigger
from kotsim.engine.hooks import TRIGGER_HOOKS
from kotsim.engine.mechanics.attacks import aim_burning_attack, hold_back_hits, settle_dodgers
from kotsim.engine.mechanics.modifiers import attack_targets
from kotsim.engine.powers import anyone_has
from kotsim.engine.seats import is_alive
from kotsim.engine.state import Game, Monster
from kotsim.engine.tokyo import set_place
from kotsim.engine.triggers import fire
from kotsim.native.jit import inline_kernel
from kotsim.native.machine import clockwise, members
from kotsim.study.vocabulary import Action, Place, Trigger


@inline_kernel
def attack(game: Game, me: Monster) -> None:
    table = game.table
    trigger(game, me, Trigger.ATTACK)
    if not is_alive(me):
        return
    targets = attack_targets(table, me)
    victims = _aim_attack(game, me, targets)
    dodgers = hold_back_hits(game, targets & table.tokyo) if anyone_has(table, Action.DODGE) else 0
    wounded = run_batch(game, victims & ~dodgers, targets, table.active)
    resolve(game)

    entitled = (wounded & targets | dodgers) & table.tokyo  # R5, R31
    if entitled and is_alive(me):
        _offer_yields(game, me, entitled, dodgers)
    for seat in members(dodgers):
        table.monsters[seat].held_hit = 0


@inline_kernel
def _aim_attack(game: Game, me: Monster, targets: int) -> int:
    """Return the victims."""
    if me.amounts[Action.BURN_NEIGHBOURS]:
        return aim_burning_attack(game, me, targets)
    for seat in members(targets):
        aim_hit(game, game.table.monsters[seat], game.table.smashes)
    return targets


@inline_kernel
def _offer_yields(game: Game, me: Monster, entitled: int, dodgers: int) -> None:
    """T9."""
    table = game.table
    city_first = max(table.city, 0)
    yielders = 0
    for seat in clockwise(entitled, city_first):
        if ask_yield(game, table.monsters[seat]):
            set_place(table, table.monsters[seat], Place.OUTSIDE)
            yielders |= 1 << seat
    if dodgers:
        settle_dodgers(game, me, dodgers & yielders, dodgers & entitled & ~yielders)
    if anyone_has(table, TRIGGER_HOOKS + Trigger.YIELD):
        for seat in clockwise(yielders, city_first):  # R27
            fire(game, table.monsters[seat], Trigger.YIELD, me.seat, 0)
            resolve(game)
