"""Telling an observer, such as the narrator of a replay, what happens."""

from kotsim.engine.state import Game
from kotsim.engine.terms import NONE, Event
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import call, may_be_watched


@kernel
def tell(game: Game, event: int, seat: int, a: int, b: int) -> None:
    if may_be_watched() and game.observer:
        call(game.observer, event, seat, a, b)


@rare_kernel
def cut_loop(game: Game) -> None:
    """Note that one of the limits on endless combinations of cards was reached."""
    game.hidden.loops_cut += 1
    tell(game, Event.LOOP_CUT, NONE, 0, 0)
