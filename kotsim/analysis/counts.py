"""Reducing a run to counts of games, one part at a time, so that memory does not grow with the run."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kotsim.analysis.intervals import Outcome
from kotsim.limits import WHOLE_WIN
from kotsim.store.parts import Part, StoredRun
from kotsim.store.tables import game_number

_SEAT_BITS = 3
_SEATS = 1 << _SEAT_BITS

QUARTERS = (1, 2, 3, 4, 0)
"""The quarters of a game, then 0 for never."""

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
    series: defaultdict[tuple[str, int], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """The tallies that have steps: each kind of sum, by measure and step."""
    win_products: Counter[tuple[int, int]] = field(default_factory=Counter)
    """For each pair of seats, the sum of their wins multiplied."""
    knockouts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """The sums of a ratio, by measure."""
    first_knockouts: Counter[int] = field(default_factory=Counter)
    """By the quarter of the game."""
    first_bought: defaultdict[str, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    """By card and turn."""
    examples: dict[str, int] = field(default_factory=dict)
    """The first game of each kind."""


def count_series(run: StoredRun, arm: int, players: int) -> Counts:
    counts = Counts()
    for part in run.parts:
        if (part.arm, part.players) == (arm, players):
            _add_part(counts, run, part)
    return counts


def _add_part(counts: Counts, run: StoredRun, part: Part) -> None:
    games = run.read(part, "games", ["game", "turns", "ending"])
    counts.games += games.height
    counts.turns.update(_frequencies(games["turns"]))
    counts.endings.update(_frequencies(games["ending"]))

    seats = run.read(part, "seats", ["game", "seat", "strategy", "win", "eliminated_on"])
    wins = _Wins(part, seats)
    for seat in range(part.players):
        counts.seats[seat].update(wins.of_seat(seat))
    for strategy, outcome, games_so in wins.of_groups(seats, "strategy"):
        counts.strategies[strategy][outcome] += games_so
    counts.win_products.update(wins.products(part.players))
    _add_knockouts(counts, games, seats["eliminated_on"].fill_null(0).to_numpy().reshape(-1, part.players))
    for ending, game in games.group_by("ending").agg(pl.col("game").min()).iter_rows():
        _note_example(counts, ending, game)

    cards = run.read(part, "cards", ["game", "seat", "card", "turn"])
    _add_purchases(counts, cards, [card.id for card in run.manifest.study.cards], games)
    for card, outcome, games_so in wins.of_groups(cards, "card"):
        counts.buyers[card][outcome] += games_so

    for measure, card, step, value in run.read(part, "tallies", ["measure", "card", "step", "value"]).iter_rows():
        if step is None:
            counts.tallies[measure, card] += value
        else:
            name, _, kind = measure.partition(".")
            counts.series[name, step][kind] += value


def _add_purchases(counts: Counts, cards: pl.DataFrame, ids: list[str], games: pl.DataFrame) -> None:
    codes = cards["card"].cast(pl.Enum(ids)).to_physical().to_numpy().astype(np.int64)
    counts.purchases.update(dict(zip(ids, np.bincount(codes).tolist(), strict=False)))
    never = np.iinfo(np.int16).max
    firsts = np.full(len(ids) * games.height, never, np.int16)
    np.minimum.at(firsts, codes * games.height + cards["game"].to_numpy() - games["game"][0], cards["turn"].to_numpy())
    for card, turns in zip(ids, firsts.reshape(len(ids), games.height), strict=True):
        games_by_turn = np.bincount(turns[turns < never]).tolist()
        counts.first_bought[card].update({turn: games_so for turn, games_so in enumerate(games_by_turn) if games_so})


def _add_knockouts(counts: Counts, games: pl.DataFrame, eliminated_on: NDArray[np.int16]) -> None:
    """`eliminated_on` has a row for each game, with 0 for a survivor."""
    by_seat = np.ascontiguousarray(eliminated_on.T, np.int64)
    turns = games["turns"].to_numpy().astype(np.int64)
    fallen, when = (by_seat > 0).sum(axis=0), by_seat.sum(axis=0)
    for measure, top, bottom in (
        ("knocked_out", fallen, np.full_like(fallen, len(by_seat))),
        ("turn", when, fallen),
        ("wait", fallen * turns - when, fallen),
    ):
        sums = {"games": np.count_nonzero(bottom), "top": top.sum(), "bottom": bottom.sum()}
        sums |= {"top_squared": top @ top, "bottom_squared": bottom @ bottom, "product": top @ bottom}
        counts.knockouts[measure].update({kind: int(value) for kind, value in sums.items()})
    first = np.where(by_seat > 0, by_seat, turns).min(axis=0) * (fallen > 0)
    counts.first_knockouts.update(dict(enumerate(np.bincount(-(-4 * first // turns)).tolist())))
    long_waits = np.flatnonzero((first > 0) & (2 * first <= turns))
    if len(long_waits):
        _note_example(counts, "long_wait", games["game"][int(long_waits[0])])


def _note_example(counts: Counts, kind: str, game: int) -> None:
    counts.examples[kind] = min(game, counts.examples.get(kind, game))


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

    def products(self, players: int) -> dict[tuple[int, int], int]:
        won = np.ascontiguousarray(self._won.reshape(-1, _SEATS)[:, :players].T)
        return {(one, other): int(won[one] @ won[other]) for one in range(players) for other in range(players)}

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
