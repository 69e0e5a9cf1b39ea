"""The metrics that take one line to add: a run reports them, `compare` compares them, and `check` can bound them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kotsim.analysis.frames import Columns, estimate_columns
from kotsim.analysis.intervals import Estimate
from kotsim.analysis.paired import Moments
from kotsim.analysis.played import Played

METRIC_COLUMNS: Columns = {"metric": str, **estimate_columns("value")}


class Metric(NamedTuple):
    """A mean over games."""

    title: str
    by_game: Callable[[Played], NDArray[Any]]
    """A whole number from 0 up for each game, so that sums are exact."""
    unit: str = ""
    """What it counts, such as "turns". Without a unit it is a share, to which each game or monster gives 0 or 1."""
    per_monster: bool = False
    """Whether the number is a sum over the seats, of which the mean is told."""
    in_runs: bool = True
    """False if a run has a fuller account of it, under a key of its own."""

    def whole(self, players: int) -> int:
        return players if self.per_monster else 1


METRICS = {
    "turns": Metric("Turns in a game", lambda played: played.turns, "turns", in_runs=False),
    "turns_eliminated": Metric(
        "Turns a monster sits out",
        lambda played: ((played.turns - played.fell_on) * (played.fell_on > 0)).sum(axis=0),
        "turns",
        per_monster=True,
        in_runs=False,
    ),
    "eliminated": Metric(
        "Monsters eliminated", lambda played: (played.fell_on > 0).sum(axis=0), per_monster=True, in_runs=False
    ),
}


SEAT_GAP, COMEBACKS = "seat_advantage", "comebacks"
OVERALL = {
    SEAT_GAP: ("Best seat less worst", ""),
    COMEBACKS: ("Half-time leader loses", ""),
    "dead": ("Dead cards", "cards"),
    "dominant": ("Dominant cards", "cards"),
    "gain_spread": ("Spread of the cards' gains", ""),
}
"""The title and the unit of what a comparison measures of all its games together, and so cannot pair by deal."""


def unit_of(metric: str) -> str:
    """Return nothing for a share, as all of a comparison's other metrics are."""
    return METRICS[metric].unit if metric in METRICS else OVERALL.get(metric, ("", ""))[1]


def run_metrics(played: Played) -> dict[str, Moments]:
    return {name: Moments.of(each.by_game(played).astype(np.int64)) for name, each in METRICS.items() if each.in_runs}


def metric_estimate(name: str, sums: Moments, players: int, comparisons: int = 1) -> Estimate:
    metric = METRICS[name]
    if metric.unit:
        return sums.mean(0.0, metric.whole(players), comparisons)
    return sums.rate(metric.whole(players), sums.deals, comparisons=comparisons)
