"""The compiled loop over games: seat the strategies, deal, play, and write a game's rows."""

from math import factorial
from typing import Annotated

from kotsim.engine.deal import deal
from kotsim.engine.luck import game_key
from kotsim.engine.state import Game, Player
from kotsim.engine.terms import Decision
from kotsim.limits import MAX_PLAYERS, MAX_PURCHASES
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import call
from kotsim.native.records import Int8, Int16, Int32, Int64, Record

BATCH_GAMES = 1024
"""Compiled code cannot be interrupted, so it returns to Python after this many games."""
_BATCH_PURCHASES = 2 * MAX_PURCHASES
_DECISIONS = len(Decision)


class Lineup(Record):
    """An arm, as compiled code needs it."""

    play: Int64  # the address of `turn.play`, which is compiled apart so that every kind of run can share it
    seed: Int64
    games_per_deal: Int64
    seating_count: Int64
    strategies: Annotated[list[Player], MAX_PLAYERS]
    seatings: Annotated[list[list[Int8]], factorial(MAX_PLAYERS), MAX_PLAYERS]


class Rows(Record):
    """The columns of one batch."""

    games: Int64
    purchases: Int64
    loops_cut: Int64
    turns: Annotated[list[Int16], BATCH_GAMES]
    ending: Annotated[list[Int8], BATCH_GAMES]
    winners: Annotated[list[Int8], BATCH_GAMES]
    points: Annotated[list[Int16], BATCH_GAMES * MAX_PLAYERS]
    health: Annotated[list[Int16], BATCH_GAMES * MAX_PLAYERS]
    bought: Annotated[list[Int32], BATCH_GAMES]  # the game's number of purchases
    seat: Annotated[list[Int8], _BATCH_PURCHASES]
    card: Annotated[list[Int16], _BATCH_PURCHASES]
    turn: Annotated[list[Int16], _BATCH_PURCHASES]
    price: Annotated[list[Int16], _BATCH_PURCHASES]


@kernel
def begin(game: Game, lineup: Lineup, index: int) -> None:
    """Seat the strategies for an arm's game of this index, and deal it."""
    players = game.table.players
    seating = lineup.seatings[index % lineup.seating_count]
    for seat in range(players):
        player, strategy = game.players[seat], lineup.strategies[seating[seat]]
        player.mind = strategy.mind
        for decision in range(_DECISIONS):
            player.decisions[decision] = strategy.decisions[decision]
    deal(game, game_key(lineup.seed, players, index // lineup.games_per_deal))


@kernel
def _write_rows(game: Game, rows: Rows) -> None:
    table, row = game.table, rows.games
    rows.turns[row], rows.ending[row], rows.winners[row] = table.turn, table.ending, table.winners
    for seat in range(table.players):
        rows.points[row * table.players + seat] = table.monsters[seat].points
        rows.health[row * table.players + seat] = table.monsters[seat].health
    rows.bought[row] = game.hidden.purchase_count
    for index in range(game.hidden.purchase_count):
        purchase, at = game.purchases[index], rows.purchases + index
        rows.seat[at], rows.card[at] = purchase.seat, purchase.card
        rows.turn[at], rows.price[at] = purchase.turn, purchase.price
    rows.games += 1
    rows.purchases += game.hidden.purchase_count
    rows.loops_cut += game.hidden.loops_cut


@entry
def play_batch(game: Game, lineup: Lineup, rows: Rows, first: int, end: int) -> int:
    """Play games from index `first` until `end`, the rows are full, or a strategy is at fault. Return how many."""
    rows.games = rows.purchases = rows.loops_cut = 0
    for index in range(first, min(end, first + BATCH_GAMES)):
        begin(game, lineup, index)
        call(lineup.play, game)
        if game.fault.happened:
            break
        _write_rows(game, rows)
        if rows.purchases > _BATCH_PURCHASES - MAX_PURCHASES:
            break
    return rows.games
