"""Estimates with 95% intervals, from exact counts of how games turned out. The game is the unit."""

from collections.abc import Mapping
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from kotsim.limits import WHOLE_WIN

_UPPER_TAIL = 0.975
_Z = NormalDist().inv_cdf(_UPPER_TAIL)


class Estimate(NamedTuple):
    value: float | None
    low: float | None
    high: float | None
    games: int


class Outcome(NamedTuple):
    """How a group of seats, such as a card's buyers, fared in one game."""

    seats: int
    won: int
    """Their wins added up, in sixtieths."""


NO_ESTIMATE = Estimate(None, None, None, 0)


def proportion(hits: int, games: int) -> Estimate:
    """Return a share of games, with Wilson's interval."""
    if not games:
        return NO_ESTIMATE
    return wilson(hits / games, hits * (games - hits) / games, games)


def win_rate(outcomes: Mapping[Outcome, int], ceiling: float = 1.0) -> Estimate:
    """Return wins per seat held, given the number of games with each outcome.

    Seats of one game are not independent, so the spread is the delta method's, from each game's sums.
    `ceiling` is the most that the rate can be: 1/k for a group that always holds k seats.
    """
    games = sum(outcomes.values())
    if not games:
        return NO_ESTIMATE
    seats = sum(outcome.seats * count for outcome, count in outcomes.items())
    won = sum(outcome.won * count for outcome, count in outcomes.items())
    # A game's residual is its wins less the rate times its seats. Scaled by `seats`, that is an exact integer.
    squares = sum((outcome.won * seats - outcome.seats * won) ** 2 * count for outcome, count in outcomes.items())
    spread = squares * games**2 / (WHOLE_WIN * seats**2) ** 2
    return wilson(won / (WHOLE_WIN * seats), spread, games, ceiling)


def mean(counts: Mapping[int, int], floor: float = float("-inf")) -> Estimate:
    """Return the mean, given the number of games with each value, with Student's interval. One game gives none."""
    total, squares = (sum(value**power * count for value, count in counts.items()) for power in (1, 2))
    return mean_of_sums(sum(counts.values()), total, squares, floor)


def mean_of_sums(games: int, total: int, squares: int, floor: float = float("-inf")) -> Estimate:
    if not games:
        return NO_ESTIMATE
    if games == 1:
        return Estimate(float(total), None, None, 1)
    error = sqrt((games * squares - total**2) / (games**2 * (games - 1)))
    value, margin = total / games, student_margin(error, games)
    return Estimate(value, max(floor, value - margin), value + margin, games)


def student_margin(error: float, observations: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(observations - 1, _UPPER_TAIL)) * error


def wilson(rate: float, spread: float, games: int, ceiling: float = 1.0) -> Estimate:
    """Wilson's interval, with the games' sum of squared deviations in place of the binomial n p (1 - p).

    It is Wilson's own when each game is won or lost by one seat, and tends to the delta method's with many games.
    Unlike the latter, it keeps a width when the games seen so far all turned out alike.
    Where games vary less than a won-or-lost one does, that pulls one bound in too far. The interval therefore also
    spans Wilson's for the number of won-or-lost games that would be as precise.
    """
    low, high = _bounds(rate, spread, games)
    if spread and 0 < rate < 1:
        as_precise = rate * (1 - rate) * games**2 / spread
        other_low, other_high = _bounds(rate, rate * (1 - rate) * as_precise, as_precise)
        low, high = min(low, other_low), max(high, other_high)
    # Rounding must not leave a rate of 0 or 1 just outside its own interval.
    return Estimate(rate, min(rate, max(0.0, low)), max(rate, min(ceiling, high)), games)


def _bounds(rate: float, spread: float, games: float) -> tuple[float, float]:
    centre = (games * rate + _Z**2 / 2) / (games + _Z**2)
    margin = _Z * sqrt(spread + _Z**2 / 4) / (games + _Z**2)
    return centre - margin, centre + margin
