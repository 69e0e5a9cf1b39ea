"""Reducing a run to counts of games, one part at a time, so that memory does not grow with the run."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from kotsim.analysis.intervals import WHOLE_WIN, Outcome
from kotsim.store.parts import Part, StoredRun

# A set of seats is a bit mask, so that a seat which buys a card twice is in it once.
_SEAT_BIT = pl.lit(pl.Series([1 << seat for seat in range(8)], dtype=pl.UInt8)).gather(pl.col("seat"))


@dataclass
class Counts:
    """What the games of one arm at one table size add up to. Integers only, so the order of parts cannot matter."""

    games: int = 0
    turns: Counter[int] = field(default_factory=Counter)
    endings: Counter[str] = field(default_factory=Counter)
    seats: defaultdict[int, Counter[Outcome]] = field(default_factory=lambda: defaultdict(Counter))
    strategies: defaultdict[str, Counter[Outcome]] = field(default_factory=lambda: defaultdict(Counter))
    buyers: defaultdict[str, Counter[Outcome]] = field(default_factory=lambda: defaultdict(Counter))
    purchases: Counter[str] = field(default_factory=Counter)
    tallies: Counter[tuple[str, str | None]] = field(default_factory=Counter)
    """By measure and card."""


def count_series(run: StoredRun, arm: int, players: int) -> Counts:
    counts = Counts()
    for part in run.parts:
        if (part.arm, part.players) == (arm, players):
            _add_part(counts, run, part)
    return counts


def _add_part(counts: Counts, run: StoredRun, part: Part) -> None:
    games = run.read(part, "games", ["turns", "ending"])
    counts.games += games.height
    counts.turns.update(_frequencies(games["turns"]))
    counts.endings.update(_frequencies(games["ending"]))

    seats = run.read(part, "seats", ["game", "seat", "strategy", "win"])
    winners = _winners(seats)
    for seat, won, games_so in seats.group_by("seat", _sixtieths(pl.col("win"))).len().iter_rows():
        counts.seats[seat][Outcome(1, won)] += games_so
    _add_outcomes(counts.strategies, seats, "strategy", winners)

    cards = run.read(part, "cards", ["game", "seat", "card"])
    counts.purchases.update(_frequencies(cards["card"]))
    _add_outcomes(counts.buyers, cards, "card", winners)

    for measure, card, value in run.read(part, "tallies", ["measure", "card", "value"]).iter_rows():
        counts.tallies[measure, card] += value


def _frequencies(column: pl.Series) -> dict[Any, int]:
    return dict(column.value_counts().iter_rows())


def _sixtieths(win: pl.Expr) -> pl.Expr:
    return (win * WHOLE_WIN).round().cast(pl.Int64)


def _winners(seats: pl.DataFrame) -> pl.DataFrame:
    """Return, for each game that somebody won, the winning seats and the share that each took."""
    won = seats.select("game", "seat", "win").filter(pl.col("win") > 0).with_columns(bit=_SEAT_BIT)
    return won.group_by("game").agg(winners=pl.col("bit").bitwise_or(), share=_sixtieths(pl.col("win").first()))


def _add_outcomes(
    outcomes: defaultdict[str, Counter[Outcome]], rows: pl.DataFrame, key: str, winners: pl.DataFrame
) -> None:
    """Count one outcome for each game and value of `key`, covering all the seats that have that value."""
    held = pl.col("held")
    won = (held & pl.col("winners")).bitwise_count_ones() * pl.col("share")
    frequencies = (
        rows.lazy()
        .with_columns(bit=_SEAT_BIT)
        .group_by("game", key)
        .agg(held=pl.col("bit").bitwise_or())
        .join(winners.lazy(), on="game", how="left")
        .group_by(key, seats=held.bitwise_count_ones(), won=won.fill_null(0))
        .len()
        .collect(engine="in-memory")
    )
    for name, seats, wins, games in frequencies.iter_rows():
        outcomes[name][Outcome(seats, wins)] += games
