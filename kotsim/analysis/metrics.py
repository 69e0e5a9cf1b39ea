"""What a comparison measures. Each metric is a whole number in every deal, so that its sums are exact."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kotsim.analysis.counts import Integers
from kotsim.analysis.paired import Paired
from kotsim.limits import WHOLE_WIN
from kotsim.store.parts import Part, StoredRun
from kotsim.store.tables import game_number
from kotsim.study.model import Study, Variant
from kotsim.study.values import word
from kotsim.vocabulary import Ending

Metrics = dict[str, Paired]


class Played(NamedTuple):
    """The games of one part, a row for each."""

    turns: Integers
    fell_on: Integers
    """By seat: the turn in which the monster was eliminated, or 0."""


class Metric(NamedTuple):
    title: str
    by_game: Callable[[Played], Integers]
    per_monster: bool = False
    """Whether that is a sum over the seats, of which the mean is told."""
    in_turns: bool = False
    """Or else it is a share."""


def _turns_sat_out(played: Played) -> Integers:
    by_seat = (played.turns[:, None] - played.fell_on) * (played.fell_on > 0)
    return np.asarray(by_seat.sum(axis=1))


PLAIN_METRICS = {
    "turns": Metric("Turns in a game", lambda played: played.turns, in_turns=True),
    "turns_eliminated": Metric("Turns a monster sits out", _turns_sat_out, per_monster=True, in_turns=True),
    "eliminated": Metric("Monsters eliminated", lambda played: (played.fell_on > 0).sum(axis=1), per_monster=True),
}
"""Those that are not one for each ending, seat, strategy or card."""
IN_TURNS = tuple(name for name, metric in PLAIN_METRICS.items() if metric.in_turns)
_SEAT_SHARES = 60
"""Divisible by any number of seats."""


def metrics_of(study: Study, variant: Variant, players: int) -> Metrics:
    strategies = (*study.strategies, *(variant.strategies or ()))
    wholes = {
        **{name: players if metric.per_monster else 1 for name, metric in PLAIN_METRICS.items()},
        **{f"ending.{word(ending)}": 1 for ending in Ending},
        **{f"seat.{seat}": WHOLE_WIN for seat in range(players)},
        **{f"strategy.{strategy.name}": WHOLE_WIN * _SEAT_SHARES for strategy in strategies},
        **{f"bought.{card}": 1 for card in variant.edited},
    }
    return {metric: Paired(whole, metric not in IN_TURNS) for metric, whole in wholes.items()}


def by_deal(run: StoredRun, part: Part, cards: Sequence[str]) -> dict[str, Integers]:
    """Return each metric's number in every deal of a part, in the units of `metrics_of`."""
    games = run.read(part, "games", ["turns", "ending"])
    seats = run.read(part, "seats", ["strategy", "win", "eliminated_on"])
    shape = part.games, part.players
    turns = games["turns"].to_numpy().astype(np.int64)
    fell_on = seats["eliminated_on"].fill_null(0).to_numpy().reshape(shape)
    won = np.rint(seats["win"].to_numpy() * WHOLE_WIN).astype(np.int64).reshape(shape)
    numbers = {
        **{name: metric.by_game(Played(turns, fell_on)) for name, metric in PLAIN_METRICS.items()},
        **{f"ending.{word(ending)}": (games["ending"] == word(ending)).to_numpy() for ending in Ending},
        **{f"seat.{seat}": won[:, seat] for seat in range(part.players)},
    }
    for name in seats["strategy"].unique():
        held = (seats["strategy"] == name).to_numpy().reshape(shape)
        numbers[f"strategy.{name}"] = (won * held).sum(axis=1) * _SEAT_SHARES // held.sum(axis=1)
    if cards:
        purchases = run.read(part, "cards", ["game", "card"])
        for card in cards:
            deals = purchases.filter(card=card)["game"].to_numpy() - game_number(part.players, part.arm, part.first)
            numbers[f"bought.{card}"] = np.bincount(deals, minlength=part.games) > 0
    return {metric: values.astype(np.int64) for metric, values in numbers.items()}
