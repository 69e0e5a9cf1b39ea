"""`Dice`: the one value that a plug-in can also make. Every public member is promised, as in `views.py`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from numba import types
from numba.extending import overload

from kotsim.engine import hands
from kotsim.engine.hands import FACE_BITS
from kotsim.limits import MAX_DICE
from kotsim.plugins.opaque import View, compiled, helper, implement, item_of, maker
from kotsim.vocabulary import Face

_count: Callable[[int, int], int] = helper(cast(Any, hands.count).py_func)
dice_of = maker(lambda: Dice)


@helper
def hand_of(ones: int, twos: int, threes: int, hearts: int, energy: int, smashes: int) -> int:
    if not 0 <= ones | twos | threes | hearts | energy | smashes <= MAX_DICE:
        raise ValueError("Dice was given a count that is negative, or larger than any hand")
    numbers = ones | twos << FACE_BITS | threes << 2 * FACE_BITS
    return numbers | hearts << 3 * FACE_BITS | energy << 4 * FACE_BITS | smashes << 5 * FACE_BITS


@compiled
class Dice(View):
    """Some dice, counted by face."""

    def __init__(
        self, ones: int = 0, twos: int = 0, threes: int = 0, hearts: int = 0, energy: int = 0, smashes: int = 0
    ) -> None:
        self._item = hand_of(ones, twos, threes, hearts, energy, smashes)

    def __repr__(self) -> str:
        return f"Dice({self._item:06x})"

    @property
    def ones(self) -> int:
        return _count(item_of(self), Face.ONE.value)

    @property
    def twos(self) -> int:
        return _count(item_of(self), Face.TWO.value)

    @property
    def threes(self) -> int:
        return _count(item_of(self), Face.THREE.value)

    @property
    def hearts(self) -> int:
        return _count(item_of(self), Face.HEART.value)

    @property
    def energy(self) -> int:
        return _count(item_of(self), Face.ENERGY.value)

    @property
    def smashes(self) -> int:
        return _count(item_of(self), Face.SMASH.value)

    @property
    def size(self) -> int:
        return self.ones + self.twos + self.threes + self.hearts + self.energy + self.smashes


def _new_dice(
    ones: int = 0, twos: int = 0, threes: int = 0, hearts: int = 0, energy: int = 0, smashes: int = 0
) -> Dice:
    return dice_of(None, None, hand_of(ones, twos, threes, hearts, energy, smashes))


def _are_counts(*counts: Any, **named: Any) -> bool:
    return all(
        isinstance(each, int | types.Integer | types.Boolean | types.Omitted) for each in (*counts, *named.values())
    )


implement(overload(Dice, jit_options={"forceinline": True}), _new_dice, _are_counts)
