"""Plain Python that tabulates what free dice bring: the `Outlook` for each number of rolls left."""

from functools import lru_cache
from math import comb
from typing import Any

import numpy as np

from kotsim.bots.mind import DEEPEST, GREED_STEPS, MIXED, MOST_GREED, SCORE_SHIFT, Outlook
from kotsim.engine.hands import FACE_BITS
from kotsim.lattice import face_chances, number_score
from kotsim.limits import MAX_DICE
from kotsim.native.records import new_records
from kotsim.vocabulary import NUMBERS, Face

_COUNTS = np.arange(MAX_DICE + 1)
_WAYS = np.array([[comb(dice, hits) for hits in _COUNTS] for dice in _COUNTS], float)
_STEPS_PER_POINT = 1000
"""Scores are whole numbers, so that one `max` picks a score together with its dice."""
_CHASED, _IN_PASSING = 0.7, 0.3
"""How much a roll after the next counts, for a number that it keeps and for one that it does not."""


@lru_cache(maxsize=8)
def outlooks(faces: tuple[Face, ...], flat_triples: bool) -> Any:
    records = new_records(Outlook, DEEPEST + 1)
    chances = face_chances(faces).tolist()
    for rolls in range(1, DEEPEST + 1):
        records[rolls].points[:] = _points(chances, rolls, flat_triples)
        records[rolls].numbers[:] = _number_scores(records[rolls].points)
        for face in Face:
            hits = _hits(chances[face], rolls, 1.0)
            records[rolls].chance[face] = hits[:, ::-1].cumsum(axis=1)[:, ::-1].T
        records[rolls].chance[MIXED] = _all_different(1 / len(faces), rolls)
    return records


def _hits(chance: float, rolls: int, later: float) -> Any:
    """Row d, column h is the chance that h of d dice come to show a face."""
    miss = (1 - chance) * np.prod(np.full(rolls - 1, 1 - later * chance))
    powers = [np.cumprod([1.0, *[base] * MAX_DICE]) for base in (1 - miss, miss)]
    return _WAYS * powers[0] * powers[1][np.abs(_COUNTS[:, None] - _COUNTS)]


def _points(chances: list[float], rolls: int, flat_triples: bool) -> Any:
    dice = _COUNTS[:, None] + _COUNTS
    scores = [number_score(face, dice, flat_triples) for face in range(NUMBERS)]

    def expected(face: int, later: float) -> Any:
        return (scores[face][:, None, :] * _hits(chances[face], rolls, later)).sum(axis=2)

    passing = [expected(face, _IN_PASSING)[0] for face in range(NUMBERS)]
    points = np.array([expected(face, _CHASED) - passing[face] for face in range(NUMBERS)])
    points[:, 0] = 0
    return points + sum(passing)


def _number_scores(points: Any) -> Any:
    """Score keeping each set of like numbers against keeping none, which scores 0."""
    free, dice, greed, face = np.ogrid[: len(_COUNTS), : len(_COUNTS), : MOST_GREED + 1, :NUMBERS]
    # A free die is priced at the middle of its step of greed.
    gain = points[face, dice, np.maximum(free - dice, 0)] - points[0, 0, free] - dice * (greed + 0.5) / GREED_STEPS
    scores = (gain * _STEPS_PER_POINT).astype(np.int64)
    return (scores > 0) * (scores << SCORE_SHIFT | dice << FACE_BITS * face)


def _all_different(chance: float, rolls: int) -> Any:
    """Row n, column d is the chance that d dice come to show n given faces, if each is set aside as it appears."""
    done = np.zeros((len(_COUNTS), len(_COUNTS)))
    done[0] = 1
    for _ in range(rolls):
        before = done.copy()
        for lacking in range(1, MIXED + 1):
            left = np.zeros(lacking + 1)
            left[lacking] = 1
            finds = np.minimum(np.arange(lacking + 1) * chance, 1)
            for dice in range(1, MAX_DICE + 1):
                found = left * finds
                left = left - found + np.append(found[1:], 0)
                done[lacking, dice] = sum(left[n] * before[n, max(0, dice - lacking + n)] for n in range(lacking + 1))
    return done
