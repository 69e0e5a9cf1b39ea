"""T2: rolling the dice, and keeping some between rolls."""

from kotsim.engine.decisions import ask_keep
from kotsim.engine.events import emit_event
from kotsim.engine.hands import size
from kotsim.engine.luck import Stream, roll_dice, turn_key
from kotsim.engine.mechanics.dice import ROLL_ABILITIES, use_roll_abilities
from kotsim.engine.mechanics.modifiers import dice_for, rolls_for
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import Event
from kotsim.native.jit import inline_kernel


@inline_kernel
def roll(game: Game, me: Monster) -> None:
    table = game.table
    dice = dice_for(table, me, table.dice_penalty)
    table.rolls_left = rolls_for(table, me)
    kept, rolls, key = 0, 0, turn_key(game, Stream.ROLLS, me)
    while True:
        thrown = roll_dice(game, key, rolls, dice - size(kept))
        table.dice = kept + thrown
        table.rolls_left -= 1
        rolls += 1
        emit_event(game, Event.ROLL, me.seat, thrown, 0)
        if me.hooks & ROLL_ABILITIES:
            use_roll_abilities(game, me, rolls)
        if table.rolls_left == 0:
            return
        kept = ask_keep(game, me)
        if kept == table.dice:
            table.rolls_left = 0
            return
