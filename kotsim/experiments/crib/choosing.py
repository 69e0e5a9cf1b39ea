"""Playing the games of `crib`: some turns are played twice, once with each answer to a question."""

from typing import Annotated, Any

import numpy as np
import polars as pl

from kotsim.engine.hands import FACES
from kotsim.engine.luck import Stream, below, stream_bits
from kotsim.engine.state import Game
from kotsim.engine.terms import EVERY_SEAT, NONE, PAUSE_AT_START
from kotsim.limits import WHOLE_WIN
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import highest_member, lowest_member
from kotsim.native.records import Int64, Record, new_record
from kotsim.runner.execute import Frames
from kotsim.runner.games import play_frames
from kotsim.runner.plan import Task
from kotsim.runner.queue import RING, Lineup
from kotsim.runner.stand_in import ALL_DICE, Decisions, StandIn, in_letters, lend_seat, write_decisions
from kotsim.runner.walk import BATCH_TRUNKS, Stop, Walk, WalkingMatch, fork, play_out
from kotsim.store.layout import CHOICES, game_number
from kotsim.study.dice import letter
from kotsim.vocabulary import Face

_MOST_QUESTIONS = 32
"""Of one game."""


class Choosing(Record):
    walk: Walk
    decisions: Decisions
    asked: Annotated[list[Int64], RING]  # by place
    stand_ins: Annotated[list[StandIn], 2 * _MOST_QUESTIONS * BATCH_TRUNKS]  # by playout


@kernel
def _ask(state: Choosing, lineup: Lineup, game: Game, place: int, seat: int, face: int) -> None:
    """The first playout keeps a face of the first roll, or without one stays in Tokyo. The second does the opposite."""
    if state.asked[place] == _MOST_QUESTIONS:
        return
    state.asked[place] += 1
    for declines in range(2):
        stand_in = state.stand_ins[state.walk.playout_count]
        twin = fork(state.walk, lineup, game, state.walk.indices[place], seat, 0)
        lend_seat(twin, seat, stand_in, state.decisions, game.table.turn + 1)
        if face == NONE:
            stand_in.yields = declines
        else:
            stand_in.kept, stand_in.face = 0 if declines else ALL_DICE, face
        play_out(state.walk, lineup)


@entry
def try_choices(state: Choosing, lineup: Lineup, game: Game, place: int, stop: int) -> int:
    """A question is drawn before its turn, and may not come up."""
    table = game.table
    if stop == Stop.BEGIN:
        state.asked[place] = 0
    if stop != Stop.END:
        chances = stream_bits(game, Stream.EXPERIMENT, 2 * table.turn)
        picks, holders = stream_bits(game, Stream.EXPERIMENT, 2 * table.turn + 1), table.tokyo & ~(1 << table.active)
        if holders and not below(chances, max(table.players // 2, 1)):
            _ask(state, lineup, game, place, lowest_member(holders) if picks & 1 else highest_member(holders), NONE)
        if table.turn < table.players and not below(chances >> 32, table.players):
            _ask(state, lineup, game, place, table.active, below(picks, FACES))
    return PAUSE_AT_START * EVERY_SEAT


class _ChoosingMatch(WalkingMatch):
    def __init__(self, task: Task) -> None:
        super().__init__(task.arm, try_choices, new_record(Choosing))
        write_decisions(self.state.decisions)
        self.batches: list[tuple[Any, ...]] = []

    def collect(self, playouts: Any) -> None:
        order = 2 * np.argsort(playouts["index"][::2], kind="stable")
        order = order[self.state.stand_ins["has_acted"][order]]
        self.batches.append((self.state.stand_ins[order], playouts[order], playouts[order + 1]))


def play_choices(task: Task) -> Frames:
    match = _ChoosingMatch(task)
    frames = play_frames(match, task)
    seen, taken, declined = map(np.concatenate, zip(*match.batches, strict=True))
    with_it, without = (playouts["win"].astype(int) - playouts["luck"] for playouts in (taken, declined))
    rolled, is_keep = seen["rolls"][:, 0], pl.col("face").is_not_null()
    columns = {
        "game": game_number(task.arm.players, task.arm.number, 0) + taken["index"],
        "seat": taken["seat"],
        **{name: seen[name] for name in ("points", "health", "waiting")},
        "rolled": rolled,
        "own": seen["own_answer"],
        "effect": ((with_it - without) / WHOLE_WIN).astype(np.float32),
    }
    choices = pl.DataFrame({name: np.ascontiguousarray(each) for name, each in columns.items()})
    letters = in_letters([*rolled[seen["face"] != NONE].tolist(), *seen["own_answer"].tolist()])
    choices = choices.with_columns(
        face=pl.Series([*map(letter, Face), None]).gather(seen["face"].astype(int))
    ).with_columns(
        pl.when(is_keep).then(pl.col("rolled").replace_strict(letters, default="", return_dtype=pl.String)),
        kept=pl.when(is_keep).then(pl.col("own").replace_strict(letters, default="", return_dtype=pl.String)),
        stayed=pl.when(~is_keep).then(pl.col("own") == 0),
    )
    return frames | {CHOICES: choices.drop("own")}
