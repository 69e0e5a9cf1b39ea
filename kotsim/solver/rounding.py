"""Arithmetic that rounds alike on every machine, for the numbers that decide moves.

A float's `**` differs between processors and C libraries, `@` between processors, and `sum` between Pythons.
Adding, multiplying, dividing and square roots do not, and compiled code never fuses or reorders them.
"""

from collections.abc import Iterable
from decimal import Context, Decimal
from functools import lru_cache, reduce
from operator import add
from typing import Any

_AMPLE = Context(prec=50)


@lru_cache(maxsize=4096)
def power(base: float, exponent: float) -> float:
    return float(_AMPLE.power(Decimal(base), Decimal(exponent))) if exponent else 1.0


def sum_in_order(numbers: Iterable[float]) -> float:
    return reduce(add, numbers, 0.0)


def weighted_sum(weights: Any, arrays: Any) -> Any:
    return sum_in_order(weight * array for weight, array in zip(weights, arrays, strict=True))
