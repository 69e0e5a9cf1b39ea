"""Hands of dice in numpy: what they score, and a numbering by which a sweep over arrays finds the best keep.

Hands are numbered by size, and within a size by the combinatorial number system, applied to the running totals of
their six counts. So a hand has the same number in any lattice that holds it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import comb, factorial

import numpy as np
from numpy.typing import NDArray

from kotsim.solver.rounding import power, weighted_sum
from kotsim.vocabulary import Face

_FACES = len(Face)

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]


def face_chances(faces: Sequence[Face]) -> Reals:
    return np.bincount(faces, minlength=_FACES) / len(faces)


def hands_up_to(dice: int) -> int:
    """Return how many hands have this many dice or fewer, which is also the number of the first hand with more."""
    return comb(dice + _FACES, _FACES)


def rank_terms(most_dice: int) -> Integers:
    """Row f, column t is what a running total of t at face f adds to a hand's number."""
    return np.array([[comb(total + face, face + 1) for total in range(most_dice + 1)] for face in range(_FACES)])


@dataclass(frozen=True)
class Lattice:
    counts: Integers
    """For each hand, how many dice show each face."""
    more: Integers
    """For each hand and face, the hand with one more such die. The largest hands point to themselves."""
    fewer: Integers
    """Likewise with one die fewer. A hand that lacks the face points to itself."""


@cache
def lattice(most_dice: int) -> Lattice:
    totals = np.arange(most_dice + 1)[:, None]
    for _ in range(_FACES - 1):  # prefix each row with every total that is no larger than its first
        repeats = totals[:, 0] + 1
        earlier = np.arange(repeats.sum()) - (repeats.cumsum() - repeats).repeat(repeats)
        totals = np.column_stack([earlier, totals.repeat(repeats, axis=0)])
    counts = np.diff(totals, axis=1, prepend=0)

    own = np.arange(len(totals))
    more, fewer = np.tile(own[:, None], (2, 1, _FACES))
    small = own[: hands_up_to(most_dice - 1)]
    terms = rank_terms(most_dice)
    rises = np.diff(terms)[np.arange(_FACES), totals[small]]
    more[small] += rises[:, ::-1].cumsum(axis=1)[:, ::-1]  # a die raises the totals from its face on
    fewer[more[small], np.arange(_FACES)] = small[:, None]
    return Lattice(counts, more, fewer)


def roll_chances(counts: Integers, faces: Sequence[Face]) -> Reals:
    """Return the chance of each hand, in one throw of as many dice as it has."""
    dice = counts.sum(axis=1)
    factorials = np.array([factorial(number) for number in range(dice.max() + 1)])
    powers = np.array([[power(chance, number) for number in range(len(factorials))] for chance in face_chances(faces)])
    terms = powers[np.arange(_FACES), counts] / factorials[counts]
    chances: Reals = factorials[dice] * terms.cumprod(axis=1)[:, -1]
    return chances


def keep_values(values: Reals, dice: int, rolls: int, faces: Sequence[Face]) -> Reals:
    """Return what each hand is worth when it is kept and the other dice are thrown, with this many rolls to come.

    `values` has a row for each hand of the lattice, and a column for each goal. Only the full hands' rows count.
    """
    hands, chances = lattice(dice), face_chances(faces)
    sizes = [slice(hands_up_to(size - 1), hands_up_to(size)) for size in range(dice + 1)]
    values = values.astype(float)
    for roll in range(rolls):
        if roll:
            for size in sizes[1:]:
                values[size] = np.maximum(values[size], values[hands.fewer[size]].max(axis=1))
        for size in reversed(sizes[:-1]):
            values[size] = weighted_sum(chances, values[hands.more[size].T])
    return values
