"""POISON_ATTACK and SHRINK_ATTACK: tokens for those whom an attack wounds (R25)."""

from kotsim.engine.gains import give_tokens
from kotsim.engine.state import Game
from kotsim.native.jit import kernel
from kotsim.native.machine import members
from kotsim.vocabulary import Action

TOKEN_ATTACKS = 1 << Action.POISON_ATTACK | 1 << Action.SHRINK_ATTACK


@kernel
def give_attack_tokens(game: Game, seats: int) -> None:
    table = game.table
    amounts = table.monsters[table.active].amounts
    for seat in members(seats):
        give_tokens(game, table.monsters[seat], amounts[Action.POISON_ATTACK], amounts[Action.SHRINK_ATTACK])
