"""The expansion's one entry. The engine calls it through the hooks in `expansion.py`."""

from kotsim.engine.expansion import Timing
from kotsim.engine.power_up import deeds, evolutions, hits, shopping, steps
from kotsim.engine.state import Game, Monster, Pending
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import members, record_at
from kotsim.vocabulary import exhaustive

_pending_at = record_at(Pending)
_OF_THE_TABLE = (
    *(Timing.DEAL, Timing.SHUFFLE, Timing.SET_UP, Timing.AIM, Timing.BEFORE_YIELDS),
    *(Timing.WOUNDS, Timing.REACTIONS, Timing.FOLLOW_UPS),
)
_IS_OF_THE_TABLE = sum(1 << timing for timing in _OF_THE_TABLE)


@kernel
@exhaustive(_OF_THE_TABLE, rest=[Timing.FOLLOW_UPS])
def _for_the_table(game: Game, timing: int, seats: int, among_those: int) -> int:
    if timing == Timing.AIM:
        return hits.aim(game, seats, among_those)
    if timing == Timing.BEFORE_YIELDS:
        return hits.before_yields(game, seats)
    if timing == Timing.DEAL:
        evolutions.deal(game)
    elif timing == Timing.SHUFFLE:
        evolutions.deal_unseen(game)
    elif timing == Timing.SET_UP:
        for seat in members(game.table.living):
            evolutions.draw(game, game.table.monsters[seat])
    elif timing == Timing.WOUNDS:
        hits.note_wounds(game, seats, among_those)
    elif timing == Timing.REACTIONS:
        hits.react(game, seats, among_those)
    else:
        hits.follow_up(game)
    return 0


@kernel
@exhaustive({*Timing} - {*_OF_THE_TABLE}, rest=[Timing.DISCARD])
def _for_a_monster(game: Game, timing: int, me: Monster, thing: int) -> int:
    if timing == Timing.START:
        return steps.start(game, me)
    if timing == Timing.ENTER:
        return steps.before_entering(game, me)
    if timing == Timing.FALL:
        return evolutions.lives_again(game, me)
    if timing == Timing.TURN:
        steps.open_turn(game.table, me)
    elif timing == Timing.BEFORE_ROLLING:
        steps.before_rolling(game, me)
    elif timing == Timing.DICE:
        steps.finish_dice(game, me)
    elif timing == Timing.NO_ATTACK:
        hits.without_attack(game, me)
    elif timing == Timing.OFFER:
        shopping.add_offers(game, me)
    elif timing == Timing.SHOP_MOVE:
        shopping.carry_out(game, me, thing)
    elif timing == Timing.END:
        steps.end(game, me)
    elif timing == Timing.HIT:
        hits.before_the_loss(game, me)
    elif timing == Timing.ELIMINATED:
        evolutions.leave_the_game(game, me)
    elif timing == Timing.DEED:
        deeds.act_on(game, me, _pending_at(thing))
    else:
        evolutions.discard(game, me, thing)
    return 0


@entry
def at_timing(game: Game, timing: int, who: int, detail: int) -> int:
    """`who` is a seat, or for the whole table a set of seats."""
    if _IS_OF_THE_TABLE >> timing & 1:
        return _for_the_table(game, timing, who, detail)
    return _for_a_monster(game, timing, game.table.monsters[who], detail)
