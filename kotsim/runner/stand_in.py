"""A stand-in takes a seat, changes one decision of one turn, and notes what it sees. The strategy decides the rest."""

from collections.abc import Iterable
from typing import Annotated

from kotsim.engine.hands import FACES, common, count, faces_in, only
from kotsim.engine.seats import in_tokyo
from kotsim.engine.state import Game, Monster, Player, Table
from kotsim.engine.terms import NONE, Decision, Moment
from kotsim.limits import MAX_ROLLS
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import address_of, call, clockwise
from kotsim.native.records import Flag, Int16, Int32, Int64, Record
from kotsim.runner.queue import copy_player
from kotsim.study.dice import letter

OWN_CHOICE = -2
"""In place of an answer: the strategy does as it likes."""
_DECISIONS = len(Decision)
ALL_DICE = 0xFFFFFF
"""As a keep: whatever shows."""


class StandIn(Record):
    own: Player
    turn: Int32
    # What it does in that turn.
    kept: Int32  # of the first roll that it sees
    face: Int32  # it decides only of this one, or of the next that shows; of all, if NONE
    yields: Int32
    move: Int32  # the first in the shop: a `Move`, or NONE to pass
    slot: Int32
    # What it has seen.
    has_acted: Flag
    has_shopped: Flag
    own_answer: Int32  # where it was asked for
    points: Int16
    health: Int16  # once the attack at hand has landed
    waiting: Int16  # the monsters outside Tokyo that play between the active one and itself
    keep_count: Int32  # in any turn
    rolls: Annotated[list[Int32], MAX_ROLLS]
    keeps: Annotated[list[Int32], MAX_ROLLS]


class Decisions(Record):
    """The addresses of `STAND_INS`."""

    addresses: Annotated[list[Int64], len(Decision)]


@kernel
def lend_seat(game: Game, seat: int, stand_in: StandIn, decisions: Decisions, turn: int) -> None:
    """It changes nothing until the caller gives it an answer."""
    player = game.players[seat]
    copy_player(stand_in.own, player)
    player.bot_state = address_of(stand_in)
    for decision in range(_DECISIONS):
        player.decisions[decision] = decisions.addresses[decision]
    stand_in.kept = stand_in.yields = stand_in.move = OWN_CHOICE
    stand_in.turn, stand_in.face, stand_in.keep_count = turn, NONE, 0
    stand_in.has_acted = stand_in.has_shopped = False


@kernel
def _own(table: Table, me: Monster, stand_in: StandIn, decision: int) -> int:
    return call(stand_in.own.decisions[decision], table, me, stand_in.own.bot_state)


@kernel
def _act(table: Table, me: Monster, stand_in: StandIn, own_answer: int) -> None:
    stand_in.has_acted, stand_in.own_answer = True, own_answer
    stand_in.points, stand_in.health, stand_in.waiting = me.points, me.health - me.held_hit, 0
    for seat in clockwise(table.living & ~(1 << table.active), table.active):
        if seat == me.seat:
            break
        stand_in.waiting += not in_tokyo(table.monsters[seat]) and me.seat != table.active


@kernel
def _changed_keep(table: Table, me: Monster, stand_in: StandIn) -> int:
    kept = common(table.dice, stand_in.kept) if stand_in.kept != ALL_DICE else table.dice
    if stand_in.face == NONE:
        stand_in.has_acted = True
        return kept
    while table.dice and not count(table.dice, stand_in.face):
        stand_in.face = (stand_in.face + 1) % FACES
    own = _own(table, me, stand_in, Decision.KEEP)
    _act(table, me, stand_in, own)
    return own - only(own, stand_in.face) + only(kept, stand_in.face)


@entry
def _keep(table: Table, me: Monster, stand_in: StandIn) -> int:
    is_due = stand_in.kept != OWN_CHOICE and table.turn == stand_in.turn and not stand_in.keep_count
    kept = _changed_keep(table, me, stand_in) if is_due else _own(table, me, stand_in, Decision.KEEP)
    if stand_in.keep_count < MAX_ROLLS:
        stand_in.rolls[stand_in.keep_count], stand_in.keeps[stand_in.keep_count] = table.dice, kept
        stand_in.keep_count += 1
    return kept


@entry
def _yields(table: Table, me: Monster, stand_in: StandIn) -> int:
    own = _own(table, me, stand_in, Decision.YIELDS)
    if stand_in.yields == OWN_CHOICE or table.turn != stand_in.turn:
        return own
    _act(table, me, stand_in, own)
    return stand_in.yields


@entry
def _shop(table: Table, me: Monster, stand_in: StandIn) -> int:
    is_due = stand_in.move != OWN_CHOICE and table.turn == stand_in.turn and table.moment == Moment.BUYING
    if is_due and not stand_in.has_shopped:
        stand_in.has_shopped, stand_in.has_acted = True, stand_in.move == NONE
        if stand_in.move == NONE:
            return NONE
        for index in range(table.option_count):
            if table.options[index].move == stand_in.move and table.options[index].slot == stand_in.slot:
                stand_in.has_acted = True
                return index
    return _own(table, me, stand_in, Decision.SHOP)


@entry
def _use(table: Table, me: Monster, stand_in: StandIn) -> int:
    return _own(table, me, stand_in, Decision.USE)


STAND_INS = (_keep, _yields, _shop, _use)
"""In the order of `Decision`."""


def write_decisions(decisions: Decisions) -> None:
    decisions.addresses[:] = [each.address for each in STAND_INS]


def in_letters(hands: Iterable[int]) -> dict[int, str]:
    return {hand: " ".join(map(letter, faces_in(hand))) for hand in {*hands}}
