"""Where Power Up! joins the turn. Without a roster, `evolve` does nothing and gives 0, so a reader can skip each call.

The expansion's code is in `power_up/`. It is an entry of its own, which only a game with a roster compiles.
"""

from enum import IntEnum

from kotsim.engine.seats import is_intricate
from kotsim.engine.state import Game, Table
from kotsim.native.jit import inline_kernel
from kotsim.native.machine import call


class Point(IntEnum):
    """Each comes with up to two numbers. The first is the seat concerned, unless this says otherwise."""

    DEAL = 0
    SHUFFLE = 1  # of all that nobody knows, in a position that was set by hand
    SET_UP = 2
    TURN = 3
    START = 4  # gives whether the turn is over
    BEFORE_ROLLING = 5
    DICE = 6  # in place of T4
    AIM = 7  # the victims and the targets; gives the victims
    NO_ATTACK = 8  # in place of T8
    BEFORE_YIELDS = 9  # those who may yield; gives those who are to be asked
    ENTER = 10  # gives whether somebody took the active monster's place
    OFFER = 11  # the shop's options are listed
    SHOP_MOVE = 12  # and the option taken, which it carries out
    END = 13
    HIT = 14  # between D3 and D4
    WOUNDS = 15  # after D6: the wounded and the fallen
    FALL = 16  # D8; gives whether it is saved
    ELIMINATED = 17
    REACTIONS = 18  # after D9: the wounded and the fallen
    FOLLOW_UPS = 19  # D11
    DEED = 20  # its target, and the address of its `Pending`
    DISCARD = 21  # and an evolution in play


@inline_kernel
def has_expansion(table: Table) -> bool:
    return is_intricate(table) and table.roster.count > 0


@inline_kernel
def evolve(game: Game, point: int, a: int, b: int) -> int:
    return call(game.expansion, game, point, a, b) if has_expansion(game.table) else 0
