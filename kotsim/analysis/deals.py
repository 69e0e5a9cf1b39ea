"""Estimates and tests whose unit is the deal. Games that share their luck make one observation together."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import erfc, sqrt
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kotsim.analysis.intervals import FALSE_ALARMS, Estimate, mean_of_sums, wilson

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Moments:
    """The sums of a whole number that each deal gives."""

    deals: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, values: Integers) -> Self:
        return cls(len(values), int(values.sum()), int(values @ values))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.deals + other.deals, self.total + other.total, self.squares + other.squares)

    def __neg__(self) -> "Moments":
        return Moments(self.deals, -self.total, self.squares)

    @property
    def spread(self) -> float:
        """The sum of squared deviations from the mean."""
        return (self.deals * self.squares - self.total**2) / self.deals if self.deals else 0.0

    def mean(self, floor: float, whole: int = 1) -> Estimate:
        return mean_of_sums(self.deals, self.total, self.squares, floor, whole)

    def rate(self, whole: int, games: int, least: int = 0, most: int | None = None) -> Estimate:
        """Return the mean as a share of `whole`, with Wilson's interval stretched over the values that a deal can give.

        `most` defaults to `whole`.
        """
        span = (whole if most is None else most) - least
        spread = (self.deals * self.squares - self.total**2) / (self.deals * span**2)
        _, *bounds, _ = wilson((self.total / self.deals - least) / span, spread, self.deals)
        low, high = ((least + span * bound) / whole for bound in bounds if bound is not None)
        value = self.total / (self.deals * whole)
        return Estimate(value, min(value, low), max(value, high), games)

    def p_value(self) -> float:
        """Test for a mean of zero. The spread is taken about zero, so that a few like deals prove nothing."""
        return erfc(abs(self.total) / sqrt(2 * self.squares)) if self.squares else 1.0


def signs(differences: Sequence[Moments]) -> list[int]:
    """Return 1 or -1 for each mean that is shown to be above or below zero, by Holm's method, and else 0."""
    result = [0] * len(differences)
    by_evidence = sorted((each.p_value(), index) for index, each in enumerate(differences))
    for done, (p_value, index) in enumerate(by_evidence):
        if p_value > FALSE_ALARMS / (len(differences) - done):
            break
        result[index] = 1 if differences[index].total > 0 else -1
    return result
