"""Plain Python that fills an `Expert`."""

import base64
from functools import lru_cache
from typing import Any

import numpy as np

from kotsim.limits import MAX_DICE
from kotsim.native.records import address, new_record
from kotsim.players.expert import decisions, state
from kotsim.players.heuristic import decisions as heuristic
from kotsim.players.heuristic.setup import new_bot_state
from kotsim.solver.lattice import hands_up_to
from kotsim.solver.lookahead import write_lattice
from kotsim.study.model import Card, Rules, Strategy
from kotsim.study.vocabulary import Action

DECISIONS = decisions.keep, decisions.yields, decisions.shop, decisions.use
HELPERS = heuristic.shop, heuristic.use
"""The entries that the decisions call."""
STORED_AS = "<f2"
"""Half precision, little-endian."""
_CACHE_LINE = 64
_USUAL_EXTRA_HEALTH = 2
"""What a card may add to the most health, and so must still have rows of its own."""


@lru_cache(maxsize=4)
def decoded(weights: str) -> Any:
    """The weights start on a line of the cache, so that no load of a vector straddles two."""
    stored = np.frombuffer(base64.b64decode(weights), STORED_AS)
    room = np.empty(len(stored) + _CACHE_LINE, np.float32)
    aligned = room[-room.ctypes.data % _CACHE_LINE // room.itemsize :][: len(stored)]
    aligned[:] = stored
    return aligned


def new_expert(strategy: Strategy, rules: Rules, cards: tuple[Card, ...]) -> tuple[state.Expert, tuple[object, ...]]:
    """Return the record, and what it points to, which the caller keeps alive."""
    expert: Any = new_record(state.Expert)
    bot = new_bot_state(Strategy(name=strategy.name), rules, cards)
    weights = decoded(strategy.network.weights) if strategy.network else np.zeros(0)
    expert.bot_state, expert.network = address(bot), weights.ctypes.data
    expert.shop, expert.use = (entry.address for entry in HELPERS)
    expert.health_rows[:] = _rows(len(expert.health_rows), rules.health + _USUAL_EXTRA_HEALTH, state.HEALTHS)
    expert.distance_rows[:] = _rows(len(expert.distance_rows), rules.points_to_win, state.DISTANCES)

    def total(action: Action) -> int:
        return sum(effect.amount * card.copies for card in cards for effect in card.effects if effect.do == action)

    most_dice = min(rules.dice + total(Action.EXTRA_DICE) * (1 + total(Action.COPY_CARD)), MAX_DICE)
    write_lattice(expert.lattice, most_dice, rules.faces)
    expert.first_of_size[:] = [hands_up_to(dice - 1) for dice in range(MAX_DICE + 2)]
    return expert, (bot, weights)


def _rows(values: int, most: int, rows: int) -> Any:
    """Spread the values up to `most` over the rows."""
    return np.minimum(-(-np.arange(values) // -(-most // (rows - 1))), rows - 1)
