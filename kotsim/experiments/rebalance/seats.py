"""Levelling the seats: learn what an energy and a point at the start are worth, hand them out, and try that."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from kotsim.analysis.intervals import Estimate
from kotsim.limits import MAX_AMOUNT

MOST_TRIALS = 7
_LEVEL = 0.015
"""A gap that is not worth narrowing. It also makes one that small as good as none."""
_MOST_GIVEN = 6, 5
"""Energy and points, beyond the most that any seat has."""
_PROBES = (2, 0), (0, 1)
_PER_UNIT, _FOR_MIXING = 0.0005, 0.002
"""The gap that a simpler rule may cost: for each energy or point that it moves, and for moving both."""


class Start(NamedTuple):
    energy: int
    points: int


Starts = tuple[Start, ...]
"""By seat."""


class Trial(NamedTuple):
    win_rates: Sequence[float]
    gap: Estimate


def level_seats(own: Starts, most_points: int, play: Callable[[Starts], Trial]) -> Starts:
    """Return the best starts among those that were played. They are the study's own unless its gap is shown."""
    tried = {own: (first := play(own))}
    if not first.gap.low or (first.gap.value or 0) <= _LEVEL:
        return own
    behind = [rate < fmean(first.win_rates) for rate in first.win_rates]
    for energy, points in _PROBES:
        probe = tuple(
            Start(min(each.energy + energy * lags, MAX_AMOUNT), min(each.points + points * lags, most_points))
            for each, lags in zip(own, behind, strict=True)
        )
        tried[probe] = tried.get(probe) or play(probe)
    while len(tried) < MOST_TRIALS and (proposed := _propose(own, most_points, tried)) not in tried:
        tried[proposed] = play(proposed)
    return min(tried, key=lambda starts: _cost(own, starts, tried[starts].gap.value or 0))


def _cost(own: Starts, starts: Starts, gap: float) -> float:
    moved = np.abs(np.subtract(starts, own)).sum(axis=0)
    return float(max(gap, _LEVEL / 2) + _PER_UNIT * moved.sum() + _FOR_MIXING * moved.all())


def _propose(own: Starts, most_points: int, tried: dict[Starts, Trial]) -> Starts:
    """A seat's win rate is taken to rise evenly with what it has beyond the others, from the most level trial on."""
    given, rates = np.array(list(tried), float), np.array([trial.win_rates for trial in tried.values()])
    leads = given - given.mean(axis=1, keepdims=True)
    worth = np.linalg.lstsq((leads - leads.mean(axis=0)).reshape(-1, 2), (rates - rates.mean(axis=0)).ravel())[0].round(
        6
    )
    nearest = int(np.ptp(rates, axis=1).argmin())
    bare = rates[nearest] - given[nearest] @ worth
    return min(
        _handouts(own, most_points, bare, worth), key=lambda each: _cost(own, each, np.ptp(bare + np.dot(each, worth)))
    )


def _handouts(own: Starts, most_points: int, bare: Any, worth: Any) -> Iterator[Starts]:
    """For each win rate that some seat could reach, bring all as near to it as energy, points or both can."""
    lows, highs = np.min(own, axis=0), np.minimum(np.max(own, axis=0) + _MOST_GIVEN, (MAX_AMOUNT, most_points))
    energies, points = (
        np.unique(np.linspace(*ends, 12).round().astype(int)).tolist() for ends in zip(lows, highs, strict=True)
    )
    for by_energy, by_points in ((True, False), (False, True), (True, True)):
        options = [
            [*product(energies if by_energy else [each.energy], points if by_points else [each.points])] for each in own
        ]
        levels = bare[:, None] + np.dot(options, worth)
        effort = _PER_UNIT * np.abs(np.subtract(options, np.array(own)[:, None])).sum(axis=2)
        for aim, slack in product(np.unique(levels), (0, _LEVEL / 4)):
            picks = (np.maximum(np.abs(levels - aim), slack) + effort).argmin(axis=1)
            yield tuple(Start(*each[pick]) for each, pick in zip(options, picks, strict=True))
