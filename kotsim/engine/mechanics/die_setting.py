"""SET_DIE_EACH_TURN, SET_DIE_ONCE and PAID_SET_DIE (T4, R19), offered along with any free rethrows."""

from kotsim.engine.decisions import add_ability, choose, open_options
from kotsim.engine.hands import FACES, die, faces_showing
from kotsim.engine.mechanics.rethrows import add_rethrows, rethrow
from kotsim.engine.ownership import card_to_spend, discard_card
from kotsim.engine.state import Game, Monster, Table
from kotsim.engine.terms import NONE, Moment
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import members
from kotsim.vocabulary import Action

_DIE_SETTERS = 1 << Action.SET_DIE_EACH_TURN | 1 << Action.SET_DIE_ONCE | 1 << Action.PAID_SET_DIE
DICE_CHANGERS = _DIE_SETTERS | 1 << Action.RETHROW_FACE


@rare_kernel
def change_dice(game: Game, me: Monster) -> None:
    table = game.table
    taken = 0
    while True:
        open_options(table, Moment.CHANGING)
        add_rethrows(table, me, table.dice)
        for index in range(me.power_count):
            if _DIE_SETTERS >> me.powers[index].hook & 1:
                _add_settings(table, me, me.powers[index].effect)
        choice = choose(game, me, taken)
        if choice == NONE:
            return
        option = table.options[choice]
        taken += 1
        if option.action == Action.RETHROW_FACE:
            table.dice = rethrow(game, me, table.dice, option.die)
            continue
        table.dice += die(option.face) - die(option.die)
        if option.action == Action.SET_DIE_EACH_TURN:
            table.holdings[card_to_spend(table, me, option.effect)].used_on = table.turn
        elif option.action == Action.SET_DIE_ONCE:
            discard_card(game, me, card_to_spend(table, me, option.effect))


@kernel
def _add_settings(table: Table, me: Monster, effect_index: int) -> None:
    """List each way in which one ability can set a die. A die has only the faces that the rules give it."""
    effect = table.effects[effect_index]
    if effect.fee > me.energy or card_to_spend(table, me, effect_index) == NONE:
        return
    for face in range(FACES):
        if table.rules.face_sides[face] and (effect.face == NONE or effect.face == face):
            for showing in members(faces_showing(table.dice)):
                option = add_ability(table, effect_index)
                option.die, option.face = showing, face
