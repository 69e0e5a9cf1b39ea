"""What a plug-in's compiled code keeps beside the game."""

from typing import Annotated

from kotsim.engine.terms import Decision
from kotsim.limits import MAX_CARDS, MAX_MONSTERS
from kotsim.native.machine import Counter
from kotsim.native.records import Int64, Record


class Text(Record):
    """Characters as Python holds them: all as wide as the widest needs."""

    start: Int64
    length: Int64
    width: Int64
    is_ascii: Int64


class Memory(Record):
    """It lies just before the state of the bot that it extends."""

    # The decision at hand.
    decision: Int64
    seat: Int64
    draws: Int64
    clock: Counter  # rises when a decision begins and when it ends, so it is odd during one
    # Fixed for a series of games.
    inherited: Annotated[list[Int64], len(Decision)]  # the addresses of the bot's decisions
    bot_state: Int64  # and of its memory
    ids: Annotated[list[Text], MAX_CARDS + 1]  # by the engine's index plus 1, so that NONE has the empty id
    monsters: Annotated[list[Text], MAX_MONSTERS + 1]  # likewise, by their place in the roster
    # The first failure.
    failure: Int64  # 0, NO_ANSWER, or numba's status with the line added (see `native/user_code.py`)
    exception: Int64  # the address of numba's description of it
    failed_decision: Int64
