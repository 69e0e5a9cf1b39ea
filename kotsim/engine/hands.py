"""A hand of dice is one integer: six 4-bit counts, one for each face. Hands add and subtract like numbers."""

from collections.abc import Iterable

from kotsim.engine.state import Rules
from kotsim.native.jit import kernel
from kotsim.vocabulary import Face

FACES = len(Face)
FACE_BITS = 4
FACE_MASK = 0xF
ONE_OF_EACH = 0x111111


@kernel
def die(face: int) -> int:
    """Return a hand of one die."""
    return 1 << FACE_BITS * face


@kernel
def count(hand: int, face: int) -> int:
    return hand >> FACE_BITS * face & FACE_MASK


@kernel
def only(hand: int, face: int) -> int:
    """Return the dice of a hand that show one face."""
    return hand & FACE_MASK << FACE_BITS * face


@kernel
def running_totals(hand: int) -> int:
    """Return, in place of each face's count, the number of dice that show that face or an earlier one."""
    return (hand * ONE_OF_EACH) & (FACE_MASK * ONE_OF_EACH)


@kernel
def size(hand: int) -> int:
    return count(running_totals(hand), FACES - 1)


@kernel
def contains(hand: int, part: int) -> bool:
    """Say whether `part` is some of the dice of `hand`: then no count borrows from the next in subtracting it."""
    borrows = (hand - part) ^ hand ^ part
    return (part >= 0) & (part <= hand) & (borrows & ONE_OF_EACH == 0)


@kernel
def number_points(rules: Rules, hand: int) -> int:
    """R3: what the 1s, 2s and 3s of a hand score."""
    points = 0
    for face in range(Face.THREE + 1):
        dice = count(hand, face)
        triple = 1 if rules.flat_triples else face + 1
        points += (dice >= 3) * (triple + dice - 3)
    return points


def hand_of(faces: Iterable[Face]) -> int:
    """Pack dice into a hand, in plain Python."""
    return sum(1 << FACE_BITS * face for face in faces)


def faces_in(hand: int) -> list[Face]:
    """Unpack a hand, in plain Python."""
    return [face for face in Face for _ in range(int(hand) >> FACE_BITS * face & FACE_MASK)]
