"""The compiled loop over games: seat the strategies, deal, play, and write a game's rows and habits."""

from typing import Annotated

from kotsim.engine.state import Game, Table
from kotsim.engine.terms import Source
from kotsim.limits import MAX_PLAYERS, MAX_PURCHASES, MAX_STAGES
from kotsim.native.jit import entry, kernel
from kotsim.native.records import Int8, Int16, Int32, Int64, Record
from kotsim.runner.queue import (
    RING,
    Lineup,
    Queue,
    admit_and_deal,
    game_in,
    has_room,
    is_empty,
    launch,
    next_stop,
    retire,
)
from kotsim.runner.tallies import Bands, Health, Ratio, luck_of, note_health, observe, win_of
from kotsim.vocabulary import Ending

BATCH_GAMES = 1024
"""Compiled code cannot be interrupted, so it returns to Python after this many games."""
_BATCH_PURCHASES, _BATCH_STAGES = (RING + 1) * MAX_PURCHASES, (RING + 1) * MAX_STAGES
"""A batch ends early should the logs of one more game, and of those under way, not be sure to fit."""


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
    stages: Int64
    loops_cut: Int64
    turns: Annotated[list[Int16], BATCH_GAMES]
    ending: Annotated[list[Int8], BATCH_GAMES]
    winners: Annotated[list[Int8], BATCH_GAMES]
    points: Annotated[list[Int16], BATCH_GAMES * MAX_PLAYERS]
    health: Annotated[list[Int16], BATCH_GAMES * MAX_PLAYERS]
    eliminated_on: Annotated[list[Int16], BATCH_GAMES * MAX_PLAYERS]  # the turn, or 0
    luck: Annotated[list[Int16], BATCH_GAMES * MAX_PLAYERS]  # in sixtieths
    monster: Annotated[list[Int8], BATCH_GAMES * MAX_PLAYERS]
    bought: Annotated[list[Int32], BATCH_GAMES]  # the game's number of purchases
    evolved: Annotated[list[Int32], BATCH_GAMES]  # and of its evolutions' stages
    seat: Annotated[list[Int8], _BATCH_PURCHASES]
    card: Annotated[list[Int16], _BATCH_PURCHASES]
    turn: Annotated[list[Int16], _BATCH_PURCHASES]
    price: Annotated[list[Int16], _BATCH_PURCHASES]
    stage_seat: Annotated[list[Int8], _BATCH_STAGES]
    evolution: Annotated[list[Int16], _BATCH_STAGES]
    stage_turn: Annotated[list[Int16], _BATCH_STAGES]
    stage: Annotated[list[Int8], _BATCH_STAGES]
    deal_totals: Annotated[list[DealTotals], MAX_PLAYERS]
    habits: Annotated[list[Habits], MAX_PLAYERS]
    bands: Bands
    game_health: Health


@kernel
def _write_rows(game: Game, rows: Rows) -> None:
    table, row = game.table, rows.games
    rows.turns[row], rows.ending[row], rows.winners[row] = table.turn, table.ending, table.winners
    for seat in range(table.players):
        rows.points[row * table.players + seat] = table.monsters[seat].points
        rows.health[row * table.players + seat] = table.monsters[seat].health
        rows.eliminated_on[row * table.players + seat] = table.monsters[seat].stats.eliminated_on
    for seat in range(table.players if game.luck_meter else 0):
        rows.luck[row * table.players + seat] = luck_of(game, seat)
    for seat in range(table.players if table.roster.count else 0):
        rows.monster[row * table.players + seat] = table.monsters[seat].evolutions.monster
    _write_logs(game, rows)
    rows.games += 1
    rows.loops_cut += game.hidden.loops_cut


@kernel
def _write_logs(game: Game, rows: Rows) -> None:
    purchases, stages = game.hidden.purchase_count, game.hidden.stage_count
    rows.bought[rows.games], rows.evolved[rows.games] = purchases, stages
    for index in range(purchases):
        purchase, at = game.purchases[index], rows.purchases + index
        rows.seat[at], rows.card[at] = purchase.seat, purchase.card
        rows.turn[at], rows.price[at] = purchase.turn, purchase.price
    for index in range(stages):
        reached, at = game.stages[index], rows.stages + index
        rows.stage_seat[at], rows.evolution[at] = reached.seat, reached.evolution
        rows.stage_turn[at], rows.stage[at] = reached.turn, reached.stage
    rows.purchases += purchases
    rows.stages += stages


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
def record_game(game: Game, lineup: Lineup, rows: Rows, index: int) -> None:
    _write_rows(game, rows)
    _note_habits(game.table, lineup, rows, index)
    note_health(rows.game_health, rows.bands, game)


@kernel
def takes_another(queue: Queue, rows: Rows) -> bool:
    return has_room(queue) and rows.purchases <= MAX_PURCHASES and rows.stages <= MAX_STAGES


@entry
def play_batch(queue: Queue, lineup: Lineup, rows: Rows, first: int, end: int) -> int:
    """Play games from index `first` until `end`, the rows are full, or a strategy is at fault. Return how many."""
    rows.games = rows.purchases = rows.stages = rows.loops_cut = 0
    index, end = first, min(end, first + BATCH_GAMES)
    while True:
        while index < end and takes_another(queue, rows):
            launch(queue, lineup, admit_and_deal(queue, lineup, index), 0)
            index += 1
        if is_empty(queue):
            return rows.games
        game = game_in(queue, next_stop(queue, lineup))
        if not retire(queue):
            return rows.games
        record_game(game, lineup, rows, first + rows.games)
