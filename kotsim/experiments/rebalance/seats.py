"""Levelling the seats: learn what an energy and a point at the start are worth, hand them out, and try that."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from kotsim.analysis.intervals import Estimate
from kotsim.limits import MAX_AMOUNT
from kotsim.study.game import Rules, starts_at, starts_of
from kotsim.study.rules import START_KEYS, TABLE_SIZES

MOST_TRIALS = 12
_LEVEL = 0.015
"""A gap that is not worth narrowing. It also makes one that small as good as none."""
_MOST_GIVEN = 6, 5
"""Energy and points, beyond the most that any seat has."""
_PROBES = (2, 0), (0, 1)
_PER_UNIT, _FOR_MIXING = 0.0005, 0.002
"""The gap that a simpler rule may cost: for each energy or point that it moves, and for moving both."""
_MOST_SHORTENING, _PER_SHORTENING = 0.095, (0.1, 1.0)
"""A share of the game's turns, and the gap that is as bad as taking all of them off: up to that share, and past it."""


class Start(NamedTuple):
    energy: int
    points: int


Starts = tuple[Start, ...]
"""By seat."""


class Trial(NamedTuple):
    win_rates: Sequence[float]
    gap: Estimate
    shortening: float = 0.0
    """The share of the old edition's turns that the game has lost."""


def starts_in(rules: Rules, players: int) -> Starts:
    return tuple(map(Start, starts_at(rules.start_energy, players), starts_at(rules.start_points, players)))[:players]


def with_starts(rules: Rules, found: dict[int, Starts]) -> Rules:
    """Return the rules with other starts at some table sizes."""
    if all(starts == starts_in(rules, players) for players, starts in found.items()):
        return rules
    sizes = {players: found.get(players, starts_in(rules, players)) for players in TABLE_SIZES}
    rows = {
        key: starts_of({size: [each[index] for each in starts] for size, starts in sizes.items()})
        for index, key in enumerate(START_KEYS)
    }
    return rules.model_copy(update=rows)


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

    def cost(starts: Starts) -> float:
        return _cost(own, starts, tried[starts].gap.value or 0, tried[starts].shortening)

    while len(tried) < MOST_TRIALS:
        ranked, is_level = _ranked(own, most_points, tried), (tried[min(tried, key=cost)].gap.value or 0) <= _LEVEL
        untried = [starts for starts in ranked[: 1 if is_level else None] if starts not in tried]
        if not untried:
            break
        tried[untried[0]] = play(untried[0])
    return min(tried, key=cost)


def _cost(own: Starts, starts: Starts, gap: float, shortening: float) -> float:
    moved = np.abs(np.subtract(starts, own)).sum(axis=0)
    lost = np.dot(_PER_SHORTENING, (max(shortening, 0), max(shortening - _MOST_SHORTENING, 0)))
    return float(max(gap, _LEVEL / 2) + _PER_UNIT * moved.sum() + _FOR_MIXING * moved.all() + lost)


def _ranked(own: Starts, most_points: int, tried: dict[Starts, Trial]) -> list[Starts]:
    """Return the handouts that are worth trying, the most promising first, going by the most level trial.

    A seat's win rate is taken to rise evenly with what it has beyond the others, and the game to shorten evenly with
    what all have.
    """
    given, rates = np.array(list(tried), float), np.array([trial.win_rates for trial in tried.values()])
    totals, shortenings = given.sum(axis=1), np.array([trial.shortening for trial in tried.values()])
    worth, haste = _slopes(given - given.mean(axis=1, keepdims=True), rates), _slopes(totals, shortenings)
    nearest = int(np.ptp(rates, axis=1).argmin())
    bare = rates[nearest] - given[nearest] @ worth

    def expected_cost(starts: Starts) -> float:
        shortening = shortenings[nearest] + (np.sum(starts, axis=0) - totals[nearest]) @ haste
        return _cost(own, starts, np.ptp(bare + np.dot(starts, worth)), shortening)

    return sorted(dict.fromkeys(_handouts(own, most_points, bare, worth)), key=expected_cost)


def _slopes(given: Any, results: Any) -> Any:
    """Return what an energy and a point add to a result. Both arrays are by trial."""
    centred = (given - given.mean(axis=0)).reshape(-1, 2), (results - results.mean(axis=0)).ravel()
    return np.linalg.lstsq(*centred)[0].round(6)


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
