"""RETHROW_FACE: throwing a die that shows some face again, for free (R17)."""

from kotsim.engine.decisions import add_ability, choose, open_options
from kotsim.engine.hands import count, die
from kotsim.engine.luck import throw_dice
from kotsim.engine.powers import has
from kotsim.engine.state import Game, Monster, Table
from kotsim.engine.terms import NONE
from kotsim.native.jit import kernel
from kotsim.vocabulary import Action


@kernel
def add_rethrows(table: Table, monster: Monster, hand: int) -> None:
    for index in range(monster.power_count):
        power = monster.powers[index]
        face = table.effects[power.effect].face
        if power.hook == Action.RETHROW_FACE and count(hand, face):
            add_ability(table, power.effect).die = face


@kernel
def rethrow(game: Game, monster: Monster, hand: int, face: int) -> int:
    """Return a hand after one of its dice is thrown again."""
    return hand - die(face) + throw_dice(game, monster, 1)


@kernel
def after_rethrows(game: Game, monster: Monster, thrown: int, moment: int) -> int:
    """Return dice that a monster threw for a card, after any that it chooses to throw again."""
    table = game.table
    taken = 0
    while has(monster, Action.RETHROW_FACE):
        table.thrown = thrown
        open_options(table, moment)
        add_rethrows(table, monster, thrown)
        choice = choose(game, monster, taken)
        if choice == NONE:
            break
        thrown = rethrow(game, monster, thrown, table.options[choice].die)
        taken += 1
    return thrown
