"""Whole-number sums over finished games, from which estimates and their intervals follow.

They cover the course of a game: the points race, the lead at half time, Tokyo, and winners' points.
"""

from math import floor
from typing import Annotated

from kotsim.engine.luck import ROUNDING_DRAW, Stream, below, stream_bits
from kotsim.engine.state import Game, Standings, Table
from kotsim.engine.terms import NONE, Source
from kotsim.limits import MAX_PLAYERS, MAX_POINTS_TALLIED, RACE_TURNS, TOKYO_BANDS, WHOLE_WIN
from kotsim.native.jit import kernel
from kotsim.native.machine import bit_count, members
from kotsim.native.records import Int64, Record

_SOURCES = len(Source)
_DITHER = 1 << 20


class Ratio(Record):
    """The sums over deals that a ratio and its interval need."""

    top: Int64
    bottom: Int64
    top_squared: Int64
    bottom_squared: Int64
    product: Int64


class Mean(Record):
    """Likewise for the mean of a number that each game gives."""

    games: Int64
    total: Int64
    squares: Int64


@kernel
def observe(ratio: Ratio, top: int, bottom: int) -> None:
    ratio.top += top
    ratio.bottom += bottom
    ratio.top_squared += top * top
    ratio.bottom_squared += bottom * bottom
    ratio.product += top * bottom


@kernel
def include(mean: Mean, value: int) -> None:
    mean.games += 1
    mean.total += value
    mean.squares += value * value


@kernel
def win_of(winners: int, seat: int) -> int:
    """Return a seat's share of the win, in sixtieths."""
    return WHOLE_WIN // bit_count(winners) if winners >> seat & 1 else 0


@kernel
def luck_of(game: Game, seat: int) -> int:
    """Return a seat's luck in sixtieths. Rounding up or down at random keeps its mean, and the seats' sum."""
    before = (below(stream_bits(game, Stream.EXPERIMENT, ROUNDING_DRAW), _DITHER) + 0.5) / _DITHER
    for earlier in range(seat):
        before += game.luck[earlier] * WHOLE_WIN
    return floor(before + game.luck[seat] * WHOLE_WIN) - floor(before)


class Health(Record):
    """Each field is a series of `tallies`, and its index is their `step`. docs/formats.md says what they count."""

    race_winner: Annotated[list[Mean], RACE_TURNS]
    race_others: Annotated[list[Mean], RACE_TURNS]
    final_winner: Annotated[list[Mean], RACE_TURNS]
    final_others: Annotated[list[Mean], RACE_TURNS]
    half_time: Annotated[list[Mean], 1]
    tokyo_wins: Annotated[list[Ratio], TOKYO_BANDS]
    tokyo_seats: Annotated[list[Mean], TOKYO_BANDS]
    winners_points: Annotated[list[Ratio], _SOURCES]


class Band(Record):
    """The seats of the game at hand that spent a like share of their turns in Tokyo."""

    seats: Int64
    won: Int64


class Bands(Record):
    each: Annotated[list[Band], TOKYO_BANDS]


@kernel
def _note_race(health: Health, game: Game, winner: int) -> None:
    table = game.table
    for turn in range(min(table.turn, RACE_TURNS)):
        points, total = game.standings[turn].points, 0
        for seat in range(MAX_PLAYERS):
            total += points[seat]
        include(health.race_winner[turn], points[winner])
        include(health.race_others[turn], total - points[winner])
    if table.turn < RACE_TURNS:
        others = 0
        for seat in range(table.players):
            others += table.monsters[seat].points * (seat != winner)
        include(health.final_winner[table.turn], table.monsters[winner].points)
        include(health.final_others[table.turn], others)


@kernel
def _sole_leader(standings: Standings) -> int:
    leader, most = NONE, -1
    for seat in members(standings.living):
        points = standings.points[seat]
        if points >= most:
            leader, most = seat if points > most else NONE, points
    return leader


@kernel
def _note_tokyo(health: Health, bands: Bands, table: Table) -> None:
    for seat in range(table.players):
        monster = table.monsters[seat]
        turns = max(monster.turns, 1)
        band = bands.each[((TOKYO_BANDS - 1) * monster.stats.tokyo_turns + turns - 1) // turns]
        band.seats += 1
        band.won += win_of(table.winners, seat)
    for index in range(TOKYO_BANDS):
        band = bands.each[index]
        if band.seats:
            observe(health.tokyo_wins[index], band.won, band.seats * WHOLE_WIN)
            include(health.tokyo_seats[index], band.seats)
            band.seats = band.won = 0


@kernel
def _winners_points(table: Table, source: int) -> int:
    points = 0
    for seat in members(table.winners):
        points += min(table.monsters[seat].stats.points_from[source], MAX_POINTS_TALLIED)
    return points


@kernel
def note_health(health: Health, bands: Bands, game: Game) -> None:
    table = game.table
    if bit_count(table.winners) == 1:
        _note_race(health, game, bit_count(table.winners - 1))
    leader = _sole_leader(game.standings[table.turn // 2])
    if leader != NONE:
        include(health.half_time[0], win_of(table.winners, leader))
    _note_tokyo(health, bands, table)
    gained = 0
    for source in range(_SOURCES):
        gained += _winners_points(table, source)
    for source in range(_SOURCES):
        observe(health.winners_points[source], _winners_points(table, source), gained)
