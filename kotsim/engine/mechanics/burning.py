"""BURN_NEIGHBOURS: an attack also hits the attacker's neighbours, wherever they stand (R24)."""

from kotsim.engine.damage import aim_hit
from kotsim.engine.seats import includes, neighbours
from kotsim.engine.state import Game, Monster
from kotsim.native.jit import rare_kernel
from kotsim.native.machine import members
from kotsim.vocabulary import Action


@rare_kernel
def aim_burning_attack(game: Game, me: Monster, targets: int) -> int:
    """Aim one hit at each target and each neighbour, and return all those victims."""
    table = game.table
    burn, burned = me.amounts[Action.BURN_NEIGHBOURS], neighbours(table, me)
    for seat in members(targets | burned):
        aim_hit(game, table.monsters[seat], includes(targets, seat) * table.smashes + includes(burned, seat) * burn)
    return targets | burned
