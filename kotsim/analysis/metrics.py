"""What a comparison measures. Each metric is a whole number in every deal, so that its sums are exact."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kotsim.analysis.deals import Integers
from kotsim.analysis.paired import Paired
from kotsim.analysis.played import Played
from kotsim.limits import WHOLE_WIN
from kotsim.study.model import Strategy, Study, Variant
from kotsim.study.values import word
from kotsim.vocabulary import Ending

Metrics = dict[str, Paired]


class Metric(NamedTuple):
    title: str
    by_game: Callable[[Played], Integers]
    per_monster: bool = False
    """Whether that is a sum over the seats, of which the mean is told."""
    in_turns: bool = False
    """Or else it is a share."""


def _turns_sat_out(played: Played) -> Integers:
    by_seat = (played.turns - played.fell_on) * (played.fell_on > 0)
    return np.asarray(by_seat.sum(axis=0))


PLAIN_METRICS = {
    "turns": Metric("Turns in a game", lambda played: played.turns, in_turns=True),
    "turns_eliminated": Metric("Turns a monster sits out", _turns_sat_out, per_monster=True, in_turns=True),
    "eliminated": Metric("Monsters eliminated", lambda played: (played.fell_on > 0).sum(axis=0), per_monster=True),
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


def by_deal(played: Played, strategies: Sequence[Strategy], cards: Sequence[str]) -> dict[str, Integers]:
    """Return each metric's number in every deal of a part, in the units of `metrics_of`."""
    numbers = {
        **{name: metric.by_game(played) for name, metric in PLAIN_METRICS.items()},
        **{f"ending.{word(ending)}": played.ended(word(ending)) for ending in Ending},
        **{f"seat.{seat}": won for seat, won in enumerate(played.won)},
    }
    for name in {strategy.name for strategy in strategies}:
        held = played.held_by(name)
        numbers[f"strategy.{name}"] = (played.won * held).sum(axis=0) * _SEAT_SHARES // held.sum(axis=0)
    if cards:
        for card, purchases in played.purchases(cards):
            numbers[f"bought.{card}"] = np.bincount(purchases.game, minlength=played.games) > 0
    return {metric: values.astype(np.int64) for metric, values in numbers.items()}
