"""Playing a shard into a frame for each table. docs/formats.md gives the meaning of each column."""

from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from kotsim.native.records import field_hints
from kotsim.runner.batch import Habits
from kotsim.runner.health import Health
from kotsim.runner.match import Match
from kotsim.runner.shard import Shard
from kotsim.runner.sums import Ratio
from kotsim.store.tables import game_number
from kotsim.study.values import word
from kotsim.vocabulary import Ending

Columns = dict[str, Any]

_TALLIES = {
    "players": pl.Int8,
    "arm": pl.Int32,
    "measure": pl.String,
    "strategy": pl.String,
    "card": pl.String,
    "step": pl.Int32,
    "value": pl.Int64,
}


def play_shard(shard: Shard) -> dict[str, pl.DataFrame]:
    return play_frames(Match(shard.arm), shard)


def play_frames(match: Match, shard: Shard) -> dict[str, pl.DataFrame]:
    arm = shard.arm
    columns = play_columns(match, shard.first, shard.first + shard.games)
    indices = np.arange(shard.first, shard.first + shard.games)
    numbers = game_number(arm.players, arm.number, 0) + indices
    return {
        "games": _games(match, numbers, indices, columns),
        "seats": _seats(match, numbers, indices, columns),
        "cards": _purchases(match, numbers, columns),
        "tallies": _tallies(match, int(columns["loops_cut"].sum())),
    }


def play_columns(match: Match, first: int, end: int) -> Columns:
    """Play some games, and return the arrays of `Rows` joined over their batches."""
    rows: Any = match.rows
    pieces = defaultdict(list)
    while first < end:
        games = match.play(first, end)
        first += games
        for names, length in (
            (("turns", "ending", "winners", "bought"), games),
            (("points", "health", "eliminated_on"), games * match.arm.players),
            (("seat", "card", "turn", "price"), rows["purchases"]),
        ):
            for name in names:
                pieces[name].append(rows[name][:length].copy())
        pieces["loops_cut"].append([rows["loops_cut"]])
    return {name: np.concatenate(arrays) for name, arrays in pieces.items()}


def win_shares(winners: Any, players: int) -> Any:
    """Return each seat's win, a row for each game, given each game's set of winners."""
    won = np.arange(1 << players)[:, None] >> np.arange(players) & 1
    return (won / np.maximum(won.sum(axis=1, keepdims=True), 1)).take(winners, axis=0)


def named(codes: Any, names: list[str]) -> pl.Series:
    return pl.Series(names, dtype=pl.Enum(list(dict.fromkeys(names)))).gather(codes)


def _games(match: Match, numbers: Any, indices: Any, columns: Columns) -> pl.DataFrame:
    arm = match.arm
    return pl.DataFrame(
        {
            "game": numbers,
            "deal": game_number(arm.players, 0, 0) + indices // arm.games_per_deal,
            "players": np.full(len(numbers), arm.players, np.int8),
            "turns": columns["turns"],
            "ending": named(columns["ending"], [word(ending) for ending in Ending]),
        }
    )


def _seats(match: Match, numbers: Any, indices: Any, columns: Columns) -> pl.DataFrame:
    arm = match.arm
    strategies = np.array(arm.seatings, np.uint32).take(indices % len(arm.seatings), axis=0)
    return pl.DataFrame(
        {
            "game": numbers.repeat(arm.players),
            "seat": np.tile(np.arange(arm.players, dtype=np.int8), len(numbers)),
            "strategy": named(strategies.ravel(), [strategy.name for strategy in arm.strategies]),
            "win": win_shares(columns["winners"], arm.players).ravel(),
            "points": columns["points"],
            "health": columns["health"],
            "eliminated_on": pl.Series(columns["eliminated_on"]).replace(0, None),
        }
    )


def _purchases(match: Match, numbers: Any, columns: Columns) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "game": numbers.repeat(columns["bought"]),
            "seat": columns["seat"],
            "card": named(columns["card"], [card.id for card in match.cards]),
            "turn": columns["turn"],
            "price": columns["price"],
        }
    )


def _tallies(match: Match, loops_cut: int) -> pl.DataFrame:
    counts: Any = match.game.counts
    designs = {card.id: index for index, card in reversed(list(enumerate(match.cards)))}
    rows: list[tuple[object, ...]] = [
        (measure, None, card, None, int(counts[measure][design]))
        for measure in ("seen", "affordable", "used")
        for card, design in sorted(designs.items())
    ]
    arm = match.arm
    rows += [
        (f"{habit}.{kind}", strategy.name, None, None, int(getattr(getattr(habits, habit), kind)))
        for strategy, habits in zip(arm.strategies, match.rows.habits, strict=False)
        for habit in field_hints(Habits)
        for kind in field_hints(Ratio)
    ]
    for measure in field_hints(Health):
        series = getattr(match.rows.game_health, measure)
        for kind in series.dtype.names:
            sums = enumerate(series[kind].tolist())
            rows += [(f"{measure}.{kind}", None, None, step, value) for step, value in sums if value]
    labelled = [(arm.players, arm.number, *row) for row in [*rows, ("loops_cut", None, None, None, loops_cut)]]
    return pl.DataFrame(labelled, _TALLIES, orient="row")
