"""The terms and fixed numbers of the game itself, which no effect names."""

from enum import IntEnum

NUMBERS = 3
"""The faces that are numbers. They come first."""
TRIPLE = 3
"""Dice of one number that score (R3)."""
BAY_OPEN_FROM = 5
"""Living monsters (R7)."""
DRAWN = 2
"""The evolutions that a monster draws, to keep one (E2)."""


class Place(IntEnum):
    OUTSIDE = 0
    CITY = 1
    BAY = 2
    ELIMINATED = 3


class Ending(IntEnum):
    POINTS = 0
    KNOCKOUT = 1
    NOBODY = 2
    TURN_LIMIT = 3


class Stage(IntEnum):
    """What becomes of an evolution that is drawn."""

    REJECTED = 0
    KEPT = 1
    PLAYED = 2
