"""All that a comparison measures: `METRICS`, and one for each ending, seat, strategy and edited card."""

from collections.abc import Sequence

import numpy as np

from kotsim.analysis.deals import Integers
from kotsim.analysis.metrics import METRICS, unit_of
from kotsim.analysis.paired import Paired
from kotsim.analysis.played import Played
from kotsim.limits import WHOLE_WIN
from kotsim.study.model import Strategy, Study, Variant
from kotsim.study.values import word
from kotsim.vocabulary import Ending

Metrics = dict[str, Paired]
_SEAT_SHARES = 60
"""Divisible by any number of seats."""


def metrics_of(study: Study, variant: Variant, players: int) -> Metrics:
    strategies = (*study.strategies, *(variant.strategies or ()))
    wholes = {
        **{name: metric.whole(players) for name, metric in METRICS.items()},
        **{f"ending.{word(ending)}": 1 for ending in Ending},
        **{f"seat.{seat}": WHOLE_WIN for seat in range(players)},
        **{f"strategy.{strategy.name}": WHOLE_WIN * _SEAT_SHARES for strategy in strategies},
        **{f"bought.{card}": 1 for card in variant.edited},
    }
    return {metric: Paired(whole, is_share=not unit_of(metric)) for metric, whole in wholes.items()}


def by_deal(played: Played, strategies: Sequence[Strategy], cards: Sequence[str]) -> dict[str, Integers]:
    """Return each metric's number in every deal of a part, in the units of `metrics_of`."""
    numbers = {
        **{name: metric.by_game(played) for name, metric in METRICS.items()},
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
