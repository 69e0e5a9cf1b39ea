"""Reducing a run to counts of games, one part at a time, so that memory does not grow with the run."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kotsim.analysis.intervals import WHOLE_WIN, Outcome
from kotsim.store.parts import Part, StoredRun
from kotsim.store.tables import game_number

_SEAT_BITS = 3
_SEATS = 1 << _SEAT_BITS

Integers = NDArray[np.int64]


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
    wins = _Wins(part, seats)
    for seat in range(part.players):
        counts.seats[seat].update(wins.of_seat(seat))
    for strategy, outcome, games_so in wins.of_groups(seats, "strategy"):
        counts.strategies[strategy][outcome] += games_so

    cards = run.read(part, "cards", ["game", "seat", "card"])
    counts.purchases.update(_frequencies(cards["card"]))
    for card, outcome, games_so in wins.of_groups(cards, "card"):
        counts.buyers[card][outcome] += games_so

    for measure, card, value in run.read(part, "tallies", ["measure", "card", "value"]).iter_rows():
        counts.tallies[measure, card] += value


def _frequencies(column: pl.Series) -> dict[Any, int]:
    return dict(column.value_counts().iter_rows())


class _Wins:
    """Each seat's win in one part, in sixtieths.

    A part's games are numbered densely, so arrays can stand in for a join and for grouping by game.
    That takes a fifth of the time that polars needs to hash them.
    """

    def __init__(self, part: Part, seats: pl.DataFrame) -> None:
        self._first = game_number(part.players, part.arm, part.first)
        self._won: Integers = np.zeros(part.games * _SEATS, np.int64)
        self._won[self._places(seats)] = np.rint(seats["win"].to_numpy() * WHOLE_WIN)

    def of_seat(self, seat: int) -> dict[Outcome, int]:
        games_by_win = np.bincount(self._won[seat::_SEATS]).tolist()
        return {Outcome(1, won): games for won, games in enumerate(games_by_win) if games}

    def of_groups(self, rows: pl.DataFrame, key: str) -> Iterator[tuple[str, Outcome, int]]:
        """Yield how many games had each outcome, for the seats that share each value of `key`."""
        if rows.is_empty():
            return
        names = rows[key].unique()
        codes = rows[key].cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)
        # One integer for value, game and seat. Dropping repeats counts a seat once, however often it bought a card.
        entries = np.sort(codes * len(self._won) + self._places(rows))
        entries = entries[_run_starts(entries)]
        starts = _run_starts(entries >> _SEAT_BITS)
        seats = np.diff(starts, append=len(entries))
        won = np.add.reduceat(self._won[entries % len(self._won)], starts)
        shape = (len(names), _SEATS, WHOLE_WIN + 1)
        cells = np.ravel_multi_index((entries[starts] // len(self._won), seats, won), shape)
        games = np.bincount(cells, minlength=prod(shape)).reshape(shape)
        for code, held, wins in np.argwhere(games).tolist():
            yield names[code], Outcome(held, wins), int(games[code, held, wins])

    def _places(self, rows: pl.DataFrame) -> Integers:
        places: Integers = (rows["game"].to_numpy() - self._first) * _SEATS + rows["seat"].to_numpy()
        return places


def _run_starts(values: Integers) -> NDArray[np.intp]:
    """Return where each run of equal values begins."""
    return np.flatnonzero(np.concatenate(([True], values[1:] != values[:-1])))
