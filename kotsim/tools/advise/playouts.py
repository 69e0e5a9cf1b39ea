"""The compiled loop of `advise`: play a position out many times, each with new luck and the unseen cards shuffled.

The active monster's seat is lent to the decisions here, which make the move on trial. Its strategy decides the rest.
"""

from typing import Annotated

from kotsim.engine.deal import copy_position
from kotsim.engine.decisions import ask_keep
from kotsim.engine.expansion import Point, evolve
from kotsim.engine.luck import game_key, set_luck
from kotsim.engine.mechanics.modifiers import dice_for
from kotsim.engine.piles import NOT_IN_PILE, shuffle_deck, turn_up
from kotsim.engine.rolling import roll_on
from kotsim.engine.seats import is_alive
from kotsim.engine.state import Game, Monster, Player, Table
from kotsim.engine.terms import NONE, Decision, Moment, Step
from kotsim.limits import MAX_PLAYERS
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import call
from kotsim.native.records import Flag, Int16, Int32, Int64, Record
from kotsim.runner.queue import Lineup, Queue, admit, copy_player, game_in, has_room, launch, next_stop, retire
from kotsim.runner.tallies import luck_of, win_of

BATCH_PLAYOUTS = 512
"""Compiled code cannot be interrupted, so it returns to Python after this many."""
OWN_CHOICE = -2
"""In place of a keep or a move: the strategy does as it likes."""


class Playouts(Record):
    stand_in: Player  # the decisions below, with this record as their state
    own: Player  # the strategy that they stand in for
    market_size: Int32  # the slots that hold a card, named or not
    has_dice: Flag
    dice: Int32
    rolls_left: Int32
    # The move on trial.
    kept: Int32  # OWN_CHOICE is replaced by what the strategy keeps
    move: Int32  # the first in the shop: a `Move`, NONE to pass, or OWN_CHOICE
    slot: Int32
    # The playout at hand.
    turn: Int32
    has_kept: Flag
    has_shopped: Flag
    # The batch's results.
    moves_made: Int64  # playouts in which the shop allowed the move
    scores: Annotated[list[list[Int16]], BATCH_PLAYOUTS, MAX_PLAYERS]  # the win less the luck, in sixtieths
    survivals: Int64  # playouts in which the active monster outlived its turn


@kernel
def _own(table: Table, me: Monster, playouts: Playouts, decision: int) -> int:
    return call(playouts.own.decisions[decision], table, me, playouts.own.bot_state)


@entry
def _keep(table: Table, me: Monster, playouts: Playouts) -> int:
    if playouts.has_kept:
        return _own(table, me, playouts, Decision.KEEP)
    playouts.has_kept = True
    if playouts.kept == OWN_CHOICE:
        playouts.kept = _own(table, me, playouts, Decision.KEEP)
    return playouts.kept


@entry
def _yields(table: Table, me: Monster, playouts: Playouts) -> int:
    return _own(table, me, playouts, Decision.YIELDS)


@entry
def _shop(table: Table, me: Monster, playouts: Playouts) -> int:
    if not playouts.has_shopped and table.turn == playouts.turn and table.moment == Moment.BUYING:
        playouts.has_shopped = True
        if playouts.move == NONE:
            playouts.moves_made += 1
            return NONE
        for index in range(table.option_count):
            option = table.options[index]
            if option.move == playouts.move and option.slot == playouts.slot:
                playouts.moves_made += 1
                return index
    return _own(table, me, playouts, Decision.SHOP)


@entry
def _use(table: Table, me: Monster, playouts: Playouts) -> int:
    return _own(table, me, playouts, Decision.USE)


STAND_INS = (_keep, _yields, _shop, _use)
"""In the order of `Decision`."""


@kernel
def _deal_unseen(game: Game, start: Game, market_size: int) -> None:
    table = game.table
    shuffle_deck(game)
    for card in range(table.card_count):
        if start.hidden.draw_order[card] == NOT_IN_PILE:
            game.hidden.draw_order[card] = NOT_IN_PILE
    table.draw_size, table.discard_size = start.table.draw_size, start.table.discard_size
    for slot in range(market_size):
        if table.market[slot] == NONE:
            turn_up(game, slot)
    game.hidden.fresh_slots = 0
    evolve(game, Point.SHUFFLE, 0, 0)


@kernel
def _finish_rolling(game: Game, playouts: Playouts) -> None:
    """Play the rest of T2 from the position's dice, which count as the first roll."""
    table = game.table
    me = table.monsters[table.active]
    table.dice, table.rolls_left = playouts.dice, playouts.rolls_left
    kept = ask_keep(game, me)
    if kept == table.dice:
        table.rolls_left = 0
    else:
        roll_on(game, me, kept, 1)
    game.hidden.step = Step.ROLLED


@kernel
def _begin_playout(queue: Queue, lineup: Lineup, start: Game, playouts: Playouts, index: int) -> None:
    """The turn of the position is over by the time that the game first waits, so one stand-in serves all games."""
    place, seat = admit(queue, lineup, index), start.table.active
    game = game_in(queue, place)
    if playouts.has_dice:
        copy_player(playouts.own, game.players[seat])
        playouts.stand_in.planner = playouts.own.planner
        copy_player(game.players[seat], playouts.stand_in)
    copy_position(game, start)
    set_luck(game, game_key(lineup.seed, game.table.players, index))
    _deal_unseen(game, start, playouts.market_size)
    game.focus, playouts.turn = seat, start.table.turn
    playouts.has_kept = playouts.has_shopped = False
    if playouts.has_dice:
        _finish_rolling(game, playouts)
    launch(queue, lineup, place, 0)


@entry
def play_out(queue: Queue, lineup: Lineup, start: Game, playouts: Playouts, first: int, count: int) -> int:
    """Play from `start`, unless a strategy is at fault. An index fixes the luck."""
    begun = 0
    for done in range(count):
        while begun < count and has_room(queue):
            _begin_playout(queue, lineup, start, playouts, first + begun)
            begun += 1
        game = game_in(queue, next_stop(queue, lineup))
        if not retire(queue):
            break
        for seat in range(game.table.players):
            playouts.scores[done][seat] = win_of(game.table.winners, seat) - luck_of(game, seat)
        me = game.table.monsters[start.table.active]
        playouts.survivals += is_alive(me) or me.stats.eliminated_on > start.table.turn
    return 0


@entry
def dice_to_roll(game: Game) -> int:
    return dice_for(game.table, game.table.monsters[game.table.active], 0)


PLAYOUT_ENTRIES = (*STAND_INS, play_out, dice_to_roll)
