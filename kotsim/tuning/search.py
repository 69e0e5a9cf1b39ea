"""CMA-ES over a strategy's free weights, each measured in its own steps from where it starts."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from cmaes import CMA

from kotsim.study.weight_keys import WEIGHT_KEYS
from kotsim.tuning.request import CANDIDATES, Request

_SMOOTHING = 6
"""The best so far is the mean of this many generations' centres, since each is moved by luck too."""
_DRIFT_COST = 2e-5
"""Win rate, for each squared step from the start. It keeps a weight that does not matter where it was."""
_OVERSHOOT_COST = 1e-3
"""Likewise for each squared step out of a weight's range."""
_FIRST_SPREAD = 0.7
"""The standard deviation of the first candidates, in steps."""
_DIGITS = 3
"""Of a weight, so that the file is easy to read and plays just as the candidate did."""


class Search:
    def __init__(self, request: Request) -> None:
        self._weights, self._keys = request.strategy.weights, request.free
        free = [WEIGHT_KEYS[key] for key in self._keys]
        self._start = np.array([self._weights[key] for key in self._keys])
        self._low, self._high = np.array([(each.values.low, each.values.high) for each in free]).T
        # A weight far from its default may lie where small changes do nothing, so its steps are longer.
        distance = np.abs(self._start - [each.default for each in free])
        self._steps = np.maximum([each.step for each in free], distance / 2)
        origin = np.zeros(len(self._keys))
        self._optimiser = CMA(origin, _FIRST_SPREAD, population_size=CANDIDATES, seed=request.study.seed % 2**32)
        self._centres = deque([origin], _SMOOTHING)

    def advance(self, win_rates: Callable[[Sequence[dict[str, float]]], Sequence[float]]) -> None:
        """Try one generation of candidates."""
        points = [self._optimiser.ask() for _ in range(CANDIDATES)]
        rates = win_rates([self._weights_at(point) for point in points])
        self._optimiser.tell([(point, self._cost(point) - rate) for point, rate in zip(points, rates, strict=True)])
        self._centres.append(self._optimiser.mean.copy())

    @property
    def best(self) -> dict[str, float]:
        return self._weights_at(np.mean(self._centres, axis=0))

    def _values(self, point: Any) -> Any:
        return np.clip(self._start + point * self._steps, self._low, self._high)

    def _weights_at(self, point: Any) -> dict[str, float]:
        # Adding 0 turns -0 into 0.
        rounded = [float(f"{round(value, _DIGITS):.{_DIGITS}g}") + 0.0 for value in self._values(point)]
        return self._weights | dict(zip(self._keys, rounded, strict=True))

    def _cost(self, point: Any) -> float:
        overshoot = point - (self._values(point) - self._start) / self._steps
        return float(_DRIFT_COST * point @ point + _OVERSHOOT_COST * overshoot @ overshoot)
