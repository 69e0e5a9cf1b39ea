"""The expansion's one entry. The engine calls it through `expansion.evolve`."""

from kotsim.engine.expansion import Point
from kotsim.engine.power_up import deeds, evolutions, hits, shopping, steps
from kotsim.engine.state import Game, Monster, Pending
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import members, record_at
from kotsim.study.vocabulary import exhaustive

_pending_at = record_at(Pending)
_OF_THE_TABLE = (
    *(Point.DEAL, Point.SHUFFLE, Point.SET_UP, Point.AIM, Point.BEFORE_YIELDS),
    *(Point.WOUNDS, Point.REACTIONS, Point.FOLLOW_UPS),
)
_IS_OF_THE_TABLE = sum(1 << point for point in _OF_THE_TABLE)


@kernel
@exhaustive(_OF_THE_TABLE, rest=[Point.FOLLOW_UPS])
def _for_the_table(game: Game, point: int, a: int, b: int) -> int:
    if point == Point.AIM:
        return hits.aim(game, a, b)
    if point == Point.BEFORE_YIELDS:
        return hits.before_yields(game, a)
    if point == Point.DEAL:
        evolutions.deal(game)
    elif point == Point.SHUFFLE:
        evolutions.deal_unseen(game)
    elif point == Point.SET_UP:
        for seat in members(game.table.living):
            evolutions.draw(game, game.table.monsters[seat])
    elif point == Point.WOUNDS:
        hits.note_wounds(game, a, b)
    elif point == Point.REACTIONS:
        hits.react(game, a, b)
    else:
        hits.follow_up(game)
    return 0


@kernel
@exhaustive({*Point} - {*_OF_THE_TABLE}, rest=[Point.DISCARD])
def _for_a_monster(game: Game, point: int, me: Monster, b: int) -> int:
    if point == Point.START:
        return steps.start(game, me)
    if point == Point.ENTER:
        return steps.before_entering(game, me)
    if point == Point.FALL:
        return evolutions.lives_again(game, me)
    if point == Point.TURN:
        steps.open_turn(game.table, me)
    elif point == Point.BEFORE_ROLLING:
        steps.before_rolling(game, me)
    elif point == Point.DICE:
        steps.finish_dice(game, me)
    elif point == Point.NO_ATTACK:
        hits.without_attack(game, me)
    elif point == Point.OFFER:
        shopping.add_offers(game, me)
    elif point == Point.SHOP_MOVE:
        shopping.carry_out(game, me, b)
    elif point == Point.END:
        steps.end(game, me)
    elif point == Point.HIT:
        hits.before_the_loss(game, me)
    elif point == Point.ELIMINATED:
        evolutions.leave_the_game(game, me)
    elif point == Point.DEED:
        deeds.act_on(game, me, _pending_at(b))
    else:
        evolutions.discard(game, me, b)
    return 0


@entry
def at_point(game: Game, point: int, a: int, b: int) -> int:
    if _IS_OF_THE_TABLE >> point & 1:
        return _for_the_table(game, point, a, b)
    return _for_a_monster(game, point, game.table.monsters[a], b)
