"""The exact odds of a goal, when the dice are kept as well as they can be. It needs only numpy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kotsim.messages import Where, unknown
from kotsim.solver.lattice import Integers, Reals, hands_up_to, keep_values, lattice, roll_chances
from kotsim.study.dice import number_score, read_faces
from kotsim.study.game import Rules
from kotsim.vocabulary import NUMBERS, Face, word

_GOAL = Where.option("GOAL")
_TIE_DIGITS = 12
"""Keeps whose values agree to so many digits are equally good."""
_KEEPS_LISTED = 5


@dataclass(frozen=True)
class Goal:
    name: str
    meaning: str
    measure: Callable[[Integers, Rules], Any]
    """Of final hands, given as counts of their faces."""
    is_pattern: bool = False
    """It is met or not, so its expected value is its chance."""


def _points(counts: Integers, rules: Rules) -> Any:
    return number_score(np.arange(NUMBERS), counts[:, :NUMBERS], rules.triple_score == "flat").sum(axis=1)


def _counting(face: Face, meaning: str) -> Goal:
    return Goal(word(face), meaning, lambda counts, _: counts[:, face])


_GOALS = {
    goal.name: goal
    for goal in (
        Goal("points", "points", _points),
        *map(_counting, Face, ("1s", "2s", "3s", "hearts", "energy", "smashes")),
        Goal("faces", "different faces", lambda counts, _: (counts > 0).sum(axis=1)),
        Goal("all-faces", "all six faces", lambda counts, _: counts.all(axis=1), is_pattern=True),
        Goal("triple", "three of a number", lambda counts, rules: _points(counts, rules) > 0, is_pattern=True),
    )
}
_ALIASES = {"smashes": "smash", "hearts": "heart", "ones": "1", "twos": "2", "threes": "3", "all-six": "all-faces"}


def read_goal(text: str) -> Goal:
    if len(text.split()) > 1:
        faces = sorted(read_faces(text, _GOAL))
        wanted, name = np.bincount(faces, minlength=len(Face)), " ".join(map(word, faces))
        return Goal(name, name, lambda counts, _: (counts >= wanted).all(axis=1), is_pattern=True)
    name = text.strip().lower().replace("_", "-")
    if goal := _GOALS.get(_ALIASES.get(name, name)):
        return goal
    raise _GOAL.refuse(f'{unknown("goal", text, _GOALS)} Or write the dice that you want, such as "1 1 1".')


def odds(goal: Goal, rules: Rules, hand: tuple[Face, ...] = ()) -> dict[str, Any]:
    """`rules.rolls` counts the roll that `hand` shows. Each figure has the keeps that are best for it alone."""
    counts = lattice(rules.dice).counts
    measures = goal.measure(counts, rules).astype(int)
    possible = roll_chances(counts, rules.faces) > 0
    most = max(measures[possible].max(), goal.is_pattern)
    finals = np.column_stack([measures, measures[:, None] >= np.arange(most + 1)])
    values = keep_values(finals, rules.dice, rules.rolls - bool(hand), rules.faces)
    result = {"goal": goal.name, "dice": rules.dice, "rolls": rules.rolls, "hand": list(map(word, hand)) or None}
    if not hand:
        return result | _figures(values[0]) | {"keep": None, "keep_for_at_least": None, "keeps": []}

    showing = np.bincount(hand, minlength=len(Face))
    parts = np.flatnonzero((counts <= showing).all(axis=1))[::-1]  # the most dice first, so that they win ties
    parts = parts[:1] if rules.rolls == 1 else parts
    options = np.where(parts[:, None] >= hands_up_to(rules.dice - 1), finals[parts], values[parts])
    ranks = np.argsort(-options.round(_TIE_DIGITS), axis=0, kind="stable")
    kept = [[word(face) for face in Face for _ in range(counts[part, face])] for part in parts]
    keeps = [{"keep": " ".join(kept[rank]), "expected": float(options[rank, 0])} for rank in ranks[:_KEEPS_LISTED, 0]]
    best, *for_at_least = (kept[rank] for rank in ranks[0])
    return result | _figures(options.max(axis=0)) | {"keep": best, "keep_for_at_least": for_at_least, "keeps": keeps}


def _figures(values: Reals) -> dict[str, Any]:
    return {"expected": float(values[0]), "at_least": [1.0, *values[2:].clip(0, 1).tolist()]}
