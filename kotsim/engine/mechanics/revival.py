"""REVIVE: starting afresh at 0 health, without points or cards (R34)."""

from kotsim.engine.events import note_use, tell
from kotsim.engine.ownership import discard_all
from kotsim.engine.powers import effect_with, has
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import Event
from kotsim.engine.tokyo import set_place
from kotsim.native.jit import kernel
from kotsim.native.machine import members
from kotsim.vocabulary import Action, Place


@kernel
def claim_revivals(game: Game, fallen: int) -> int:
    """Return those who will revive. It is settled first, since one monster's discards can blank another's copy."""
    revived = 0
    for seat in members(fallen):
        if has(game.table.monsters[seat], Action.REVIVE):
            note_use(game, effect_with(game.table, game.table.monsters[seat], Action.REVIVE))
            revived |= 1 << seat
    return revived


@kernel
def revive(game: Game, monster: Monster) -> None:
    tell(game, Event.REVIVE, monster.seat, 0, 0)
    discard_all(game, monster)
    set_place(game.table, monster, Place.OUTSIDE)
    monster.health, monster.points = game.table.rules.health, 0
