"""The best keeps for any goal, by sweeps over the lattice of hands. It needs only numpy."""

from collections.abc import Sequence
from math import factorial

import numpy as np

from kotsim.lattice import Integers, Reals, face_chances, hands_up_to, lattice
from kotsim.vocabulary import Face


def roll_chances(counts: Integers, faces: Sequence[Face]) -> Reals:
    """Return the chance of each hand, in one throw of as many dice as it has."""
    dice = counts.sum(axis=1)
    factorials = np.array([factorial(number) for number in range(dice.max() + 1)])
    chances: Reals = factorials[dice] * (face_chances(faces) ** counts / factorials[counts]).prod(axis=1)
    return chances


def keep_worths(worths: Reals, dice: int, rolls: int, faces: Sequence[Face]) -> Reals:
    """Return what each hand is worth when it is kept and the other dice are thrown, with this many rolls to come.

    `worths` has a row for each hand of the lattice, and a column for each goal. Only the full hands' rows count.
    """
    hands, chances = lattice(dice), face_chances(faces)
    sizes = [slice(hands_up_to(size - 1), hands_up_to(size)) for size in range(dice + 1)]
    worths = worths.astype(float)
    for roll in range(rolls):
        if roll:
            for size in sizes[1:]:
                worths[size] = np.maximum(worths[size], worths[hands.fewer[size]].max(axis=1))
        for size in reversed(sizes[:-1]):
            worths[size] = chances @ worths[hands.more[size]]
    return worths
