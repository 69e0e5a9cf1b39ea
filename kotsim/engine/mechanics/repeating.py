"""REPEAT_TURN: an optional extra turn, earned by the dice (R51)."""

from kotsim.engine.conditions import holds
from kotsim.engine.decisions import add_ability, choose, open_options
from kotsim.engine.state import Game, Monster, Table
from kotsim.engine.terms import NONE, Moment
from kotsim.native.jit import rare_kernel
from kotsim.vocabulary import Action


@rare_kernel
def note_earned_repeat(table: Table, me: Monster) -> None:
    """Checked when the dice are final, and again after each purchase."""
    for index in range(me.power_count):
        power = me.powers[index]
        if power.hook == Action.REPEAT_TURN and holds(table, me, table.effects[power.effect], table.dice, NONE, 0):
            table.repeat_effect = power.effect


@rare_kernel
def takes_repeat(game: Game, me: Monster) -> bool:
    open_options(game.table, Moment.REPEATING)
    add_ability(game.table, game.table.repeat_effect)
    return choose(game, me, 0) != NONE
