"""The compiled loop over games: seat the strategies, deal, play, and write a game's rows and habits."""

from math import factorial
from typing import Annotated

from kotsim.engine.deal import deal
from kotsim.engine.luck import game_key
from kotsim.engine.state import Game, Player, Table
from kotsim.engine.terms import Decision, Source
from kotsim.limits import MAX_PLAYERS, MAX_PURCHASES
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import call
from kotsim.native.records import Int8, Int16, Int32, Int64, Record
from kotsim.runner.tallies import Bands, Health, Ratio, note_health, observe, win_of
from kotsim.study.vocabulary import Ending

BATCH_GAMES = 1024
"""Compiled code cannot be interrupted, so it returns to Python after this many games."""
_BATCH_PURCHASES = 2 * MAX_PURCHASES
"""A batch ends early should the next game's purchases not be sure to fit."""
_DECISIONS = len(Decision)


class Lineup(Record):
    """An arm, as compiled code needs it."""

    play: Int64  # the address of `turn.play`, which is compiled apart so that every kind of run can share it
    seed: Int64
    games_per_deal: Int64
    seating_count: Int64
    strategies: Annotated[list[Player], MAX_PLAYERS]
    seatings: Annotated[list[list[Int8]], factorial(MAX_PLAYERS), MAX_PLAYERS]


class DealTotals(Record):
    """What one strategy's seats have done in the deal at hand."""

    seats: Int64
    turns: Int64
    dice_points: Int64
    smashes: Int64
    hearts: Int64
    energy: Int64
    tokyo_turns: Int64
    yield_chances: Int64
    yields: Int64
    purchases: Int64
    sweeps: Int64
    wins: Int64  # in sixtieths
    knockouts: Int64  # likewise


class Habits(Record):
    dice_points: Ratio
    smashes: Ratio
    hearts: Ratio
    energy: Ratio
    in_tokyo: Ratio
    yield_rate: Ratio
    purchases: Ratio
    sweeps: Ratio
    knockout_wins: Ratio


class Rows(Record):
    """The columns of one batch, and the sums of each strategy's habits and the games' health over all batches."""

    games: Int64
    purchases: Int64
    loops_cut: Int64
    turns: Annotated[list[Int16], BATCH_GAMES]
    ending: Annotated[list[Int8], BATCH_GAMES]
    winners: Annotated[list[Int8], BATCH_GAMES]
    points: Annotated[list[Int16], BATCH_GAMES * MAX_PLAYERS]
    health: Annotated[list[Int16], BATCH_GAMES * MAX_PLAYERS]
    eliminated_on: Annotated[list[Int16], BATCH_GAMES * MAX_PLAYERS]  # the turn, or 0
    bought: Annotated[list[Int32], BATCH_GAMES]  # the game's number of purchases
    seat: Annotated[list[Int8], _BATCH_PURCHASES]
    card: Annotated[list[Int16], _BATCH_PURCHASES]
    turn: Annotated[list[Int16], _BATCH_PURCHASES]
    price: Annotated[list[Int16], _BATCH_PURCHASES]
    deal_totals: Annotated[list[DealTotals], MAX_PLAYERS]
    habits: Annotated[list[Habits], MAX_PLAYERS]
    bands: Bands
    game_health: Health


@kernel
def copy_player(target: Player, source: Player) -> None:
    target.bot_state = source.bot_state
    for decision in range(_DECISIONS):
        target.decisions[decision] = source.decisions[decision]


@kernel
def seat_strategies(game: Game, lineup: Lineup, index: int) -> None:
    seating = lineup.seatings[index % lineup.seating_count]
    for seat in range(game.table.players):
        copy_player(game.players[seat], lineup.strategies[seating[seat]])


@kernel
def begin(game: Game, lineup: Lineup, index: int) -> None:
    """Seat the strategies for an arm's game of this index, and deal it."""
    seat_strategies(game, lineup, index)
    deal(game, game_key(lineup.seed, game.table.players, index // lineup.games_per_deal))


@kernel
def _write_rows(game: Game, rows: Rows) -> None:
    table, row = game.table, rows.games
    rows.turns[row], rows.ending[row], rows.winners[row] = table.turn, table.ending, table.winners
    for seat in range(table.players):
        rows.points[row * table.players + seat] = table.monsters[seat].points
        rows.health[row * table.players + seat] = table.monsters[seat].health
        rows.eliminated_on[row * table.players + seat] = table.monsters[seat].stats.eliminated_on
    rows.bought[row] = game.hidden.purchase_count
    for index in range(game.hidden.purchase_count):
        purchase, at = game.purchases[index], rows.purchases + index
        rows.seat[at], rows.card[at] = purchase.seat, purchase.card
        rows.turn[at], rows.price[at] = purchase.turn, purchase.price
    rows.games += 1
    rows.purchases += game.hidden.purchase_count
    rows.loops_cut += game.hidden.loops_cut


@kernel
def _note_habits(table: Table, lineup: Lineup, rows: Rows, index: int) -> None:
    seating = lineup.seatings[index % lineup.seating_count]
    for seat in range(table.players):
        _add_seat(rows.deal_totals[seating[seat]], table, seat)
    if (index + 1) % lineup.games_per_deal == 0:
        for strategy in range(MAX_PLAYERS):
            if rows.deal_totals[strategy].seats:
                _close_deal(rows.habits[strategy], rows.deal_totals[strategy])


@kernel
def _add_seat(done: DealTotals, table: Table, seat: int) -> None:
    stats = table.monsters[seat].stats
    won = win_of(table.winners, seat)
    done.seats += 1
    done.turns += table.monsters[seat].turns
    done.dice_points += stats.points_from[Source.DICE]
    done.smashes += stats.smashes
    done.hearts += stats.hearts
    done.energy += stats.energy_dice
    done.tokyo_turns += stats.tokyo_turns
    done.yield_chances += stats.yield_chances
    done.yields += stats.yields
    done.purchases += stats.purchases
    done.sweeps += stats.sweeps
    done.wins += won
    done.knockouts += won * (table.ending == Ending.KNOCKOUT)


@kernel
def _close_deal(habits: Habits, done: DealTotals) -> None:
    observe(habits.dice_points, done.dice_points, done.turns)
    observe(habits.smashes, done.smashes, done.turns)
    observe(habits.hearts, done.hearts, done.turns)
    observe(habits.energy, done.energy, done.turns)
    observe(habits.in_tokyo, done.tokyo_turns, done.turns)
    observe(habits.yield_rate, done.yields, done.yield_chances)
    observe(habits.purchases, done.purchases, done.seats)
    observe(habits.sweeps, done.sweeps, done.seats)
    observe(habits.knockout_wins, done.knockouts, done.wins)
    done.seats = done.turns = done.dice_points = done.smashes = done.hearts = done.energy = done.tokyo_turns = 0
    done.yield_chances = done.yields = done.purchases = done.sweeps = done.wins = done.knockouts = 0


@kernel
def record_game(game: Game, lineup: Lineup, rows: Rows, index: int) -> bool:
    """Add a finished game to the rows, and say whether they have room for another's purchases."""
    _write_rows(game, rows)
    _note_habits(game.table, lineup, rows, index)
    note_health(rows.game_health, rows.bands, game)
    return rows.purchases <= _BATCH_PURCHASES - MAX_PURCHASES


@entry
def play_batch(game: Game, lineup: Lineup, rows: Rows, first: int, end: int) -> int:
    """Play games from index `first` until `end`, the rows are full, or a strategy is at fault. Return how many."""
    rows.games = rows.purchases = rows.loops_cut = 0
    for index in range(first, min(end, first + BATCH_GAMES)):
        begin(game, lineup, index)
        call(lineup.play, game)
        if game.fault.happened or not record_game(game, lineup, rows, index):
            break
    return rows.games
