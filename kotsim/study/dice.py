"""Dice as a scenario writes them: `S S 1 1 H E`."""

from kotsim.study.messages import Where, shown
from kotsim.study.values import word
from kotsim.vocabulary import Face

_FACES = {spelling: face for face in Face for spelling in (word(face), word(face)[0])}


def letter(face: Face) -> str:
    return word(face)[0].upper()


def read_faces(text: str, where: Where) -> tuple[Face, ...]:
    for die in text.split():
        if die.lower() not in _FACES:
            raise where.refuse(f"{shown(die)} is not a face. Write 1, 2, 3, H, E or S, with spaces between the dice.")
    return tuple(_FACES[die.lower()] for die in text.split())
