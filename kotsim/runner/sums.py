"""The whole-number sums that compiled code keeps, from which estimates and their intervals follow."""

from kotsim.limits import WHOLE_WIN
from kotsim.native.jit import kernel
from kotsim.native.machine import bit_count
from kotsim.native.records import Int64, Record


class Ratio(Record):
    """The sums over deals that a ratio and its interval need."""

    top: Int64
    bottom: Int64
    top_squared: Int64
    bottom_squared: Int64
    product: Int64


class Mean(Record):
    """Likewise for the mean of a number that each game gives."""

    games: Int64
    total: Int64
    squares: Int64


@kernel
def observe(ratio: Ratio, top: int, bottom: int) -> None:
    ratio.top += top
    ratio.bottom += bottom
    ratio.top_squared += top * top
    ratio.bottom_squared += bottom * bottom
    ratio.product += top * bottom


@kernel
def include(mean: Mean, value: int) -> None:
    mean.games += 1
    mean.total += value
    mean.squares += value * value


@kernel
def win_of(winners: int, seat: int) -> int:
    """Return a seat's share of the win, in sixtieths."""
    return WHOLE_WIN // bit_count(winners) if winners >> seat & 1 else 0
