"""A plug-in at a table: its memory, joined to the mind of the bot that it extends."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kotsim.bots.mind import Mind
from kotsim.engine.terms import Decision
from kotsim.native.jit import Entry
from kotsim.native.records import Record, address, new_record, offset_of
from kotsim.plugins.entries import Plugin
from kotsim.plugins.failures import describe_failure
from kotsim.plugins.memory import Memory, Text
from kotsim.study.model import Card, every_copy
from kotsim.study.values import word


class _Joined(Record):
    memory: Memory
    mind: Mind


def _write_text(text: Text, value: str) -> Any:
    """Return the characters that `text` now points to, which the caller keeps alive."""
    codes = [*map(ord, value), 0]
    characters = np.array(codes, np.min_scalar_type(max(codes)))
    text.start, text.length = characters.ctypes.data, len(value)
    text.width, text.is_ascii = characters.itemsize, value.isascii()
    return characters


class SeatedPlugin:
    def __init__(self, plugin: Plugin, inherited: Sequence[Entry], mind: Mind, cards: Sequence[Card]) -> None:
        self.plugin = plugin
        self._joined = joined = new_record(_Joined)
        joined.mind = mind
        self.mind_address = address(joined) + offset_of(_Joined, "mind")
        joined.memory.inherited[:] = [entry.address for entry in inherited]
        ids = ["", *(card.id for card in every_copy(cards))]
        self._characters = [_write_text(text, card_id) for text, card_id in zip(joined.memory.ids, ids, strict=False)]

    def blame(self, decision: Decision) -> tuple[str, int]:
        """Return how a refused decision failed, which is empty if it gave an answer, and the line to show."""
        memory, line = self._joined.memory, self.plugin.line_of(word(decision))
        failed = memory.failure and memory.failed_decision == decision
        return describe_failure(memory, line) if failed else ("", line)
