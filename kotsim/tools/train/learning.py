"""Temporal-difference learning: play a game, then move each position's chances towards those that followed it."""

from typing import Annotated

from kotsim.engine.seats import includes, is_alive
from kotsim.engine.state import Game
from kotsim.engine.terms import EVERY_SEAT, NONE, PAUSE_AT_BUY, PAUSE_AT_START, Step
from kotsim.limits import MAX_PLAYERS
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import bit_count, call
from kotsim.native.records import Int64, Real, Record
from kotsim.players.expert.network import (
    add_up,
    best_bargain,
    list_features,
    look_at_market,
    network_at,
    output,
    winners_of,
)
from kotsim.players.expert.prediction import copy_table
from kotsim.players.expert.state import Expert, Features
from kotsim.players.expert.vectors import Vector, add_gated, add_ungated
from kotsim.runner.batch import Lineup, begin
from kotsim.study.network import WIDTH

_MOST_STEPS = 1024
"""A longer game teaches nothing, since its end is not recorded."""
_TRACE = 0.7
"""TD's lambda: how much of a position's target is the next one's target, and not its estimate."""
_OUTPUT_DAMPING = 4
"""Every position moves an output's weights, so each moves them less."""


class TrainingBuffer(Record):
    rate: Real
    steps: Int64
    targets: Annotated[list[Real], MAX_PLAYERS]
    change: Vector
    positions: Annotated[list[Features], _MOST_STEPS]


@kernel
def _note_position(game: Game, expert: Expert, buffer: TrainingBuffer) -> None:
    """The positions that it judges in play are those before buying, and those between turns."""
    table, position = game.table, expert.position
    me = table.monsters[table.active]
    copy_table(table, position)
    if game.hidden.step == Step.START:
        position.next = table.active
    elif table.shop_moves or not is_alive(me):
        return
    else:
        look_at_market(table, me, expert)
        position.bargain = best_bargain(table, expert, me.energy)
    if buffer.steps < _MOST_STEPS and winners_of(table, position) == NONE:
        list_features(table, expert, position, buffer.positions[buffer.steps], NONE)
        buffer.steps += 1


@kernel
def _learn_position(expert: Expert, buffer: TrainingBuffer, features: Features) -> None:
    rows, sums, change = network_at(expert.network).rows, expert.sums, buffer.change
    add_up(expert, features, sums)
    for lane in range(WIDTH):
        change.lanes[lane] = 0
    for seat in range(MAX_PLAYERS):
        row = features.outputs[seat]
        if row != NONE:
            estimate = output(expert, sums, row)
            step = buffer.rate * (buffer.targets[seat] - estimate)
            add_gated(change, change, sums, rows[row], step)
            add_gated(rows[row], rows[row], sums, sums, step / _OUTPUT_DAMPING)
            buffer.targets[seat] = _TRACE * buffer.targets[seat] + (1 - _TRACE) * estimate
    for index in range(features.count):
        weights = rows[features.rows[index]]
        add_ungated(weights, weights, weights, change, features.values[index])


@entry
def learn(game: Game, lineup: Lineup, expert: Expert, buffer: TrainingBuffer, first: int, end: int) -> int:
    """Play and learn from some games, and return how many were played before any fault."""
    table = game.table
    game.pauses = EVERY_SEAT * PAUSE_AT_START
    if table.card_count:
        game.pauses |= EVERY_SEAT * PAUSE_AT_BUY
    for index in range(first, end):
        begin(game, lineup, index)
        buffer.steps = 0
        call(lineup.play, game)
        while not (table.over or game.fault.happened):
            _note_position(game, expert, buffer)
            call(lineup.play, game)
        if game.fault.happened:
            return index - first
        for seat in range(MAX_PLAYERS):
            buffer.targets[seat] = 1 / bit_count(table.winners) if includes(table.winners, seat) else 0.0
        for step in range(buffer.steps - 1 if buffer.steps < _MOST_STEPS else -1, -1, -1):
            _learn_position(expert, buffer, buffer.positions[step])
    return end - first
