"""The results of `solve`. They are exact, and so have no intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kotsim.study.model import Rules

Row = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    rules: Rules
    strategies: tuple[str, ...]
    first_seat_wins: float
    both_perfect: float
    losses: list[Row]
    situations: list[Row]
    positions: list[Row]
    notes: list[str]
    exact: bool = True

    def summary(self) -> dict[str, Any]:
        return {"command": "solve", **vars(self), "rules": self.rules.model_dump(mode="json")}


@dataclass(frozen=True)
class YieldMap:
    """When perfect play yields Tokyo, to a grid of attackers."""

    attackers: list[tuple[int, int]]
    """Each one's health and points, row by row."""
    columns: int
    yields: NDArray[np.bool_]
    """By attacker, the holder's health after the hit less 1, and the holder's points."""
