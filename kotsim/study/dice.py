"""Dice in plain Python: what they score, and how a scenario writes them (`S S 1 1 H E`)."""

from typing import Any

from kotsim.messages import Where, shown
from kotsim.vocabulary import TRIPLE, Face, word

_FACES = {spelling: face for face in Face for spelling in (word(face), word(face)[0])}


def letter(face: Face) -> str:
    return word(face)[0].upper()


def read_faces(text: str, where: Where) -> tuple[Face, ...]:
    for die in text.split():
        if die.lower() not in _FACES:
            raise where.refuse(f"{shown(die)} is not a face. Write 1, 2, 3, H, E or S, with spaces between the dice.")
    return tuple(_FACES[die.lower()] for die in text.split())


def number_score(face: Any, dice: Any, flat: bool) -> Any:
    """R3, for arrays: a triple scores its number, or a flat 1, and each further die 1 more."""
    return (dice >= TRIPLE) * (1 + face * (not flat) + dice - TRIPLE)
