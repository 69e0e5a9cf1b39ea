"""What a plug-in's compiled code keeps beside the game. It lies just before the mind of the bot that it extends."""

from typing import Annotated

from kotsim.engine.terms import Decision
from kotsim.limits import MAX_CARDS
from kotsim.native.records import Int64, Record, layout_of

NO_ANSWER = -1


class Text(Record):
    """Characters as Python holds them: all as wide as the widest needs."""

    start: Int64
    length: Int64
    width: Int64
    is_ascii: Int64


class Memory(Record):
    # The decision at hand.
    decision: Int64
    seat: Int64
    draws: Int64
    # Fixed for a series of games.
    inherited: Annotated[list[Int64], len(Decision)]  # the addresses of the bot's decisions
    ids: Annotated[list[Text], MAX_CARDS + 1]  # by the engine's index plus 1, so that NONE has the empty id
    # The first failure.
    failure: Int64  # 0, NO_ANSWER, or numba's status with the line added (see `compiler.py`)
    exception: Int64  # the address of numba's description of it
    failed_decision: Int64


MEMORY_SIZE: int = layout_of(Memory).itemsize
