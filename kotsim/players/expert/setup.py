"""Plain Python that fills an `Expert`."""

import base64
from functools import lru_cache
from typing import Any

import numpy as np

from kotsim.limits import MAX_DICE
from kotsim.native.records import address, new_record
from kotsim.players.bot import Bot
from kotsim.players.expert import state
from kotsim.players.expert.decisions import keep, shop, use, yields
from kotsim.players.heuristic import decisions as heuristic
from kotsim.players.heuristic.setup import new_bot_state
from kotsim.solver.lattice import hands_up_to
from kotsim.solver.lookahead import write_lattice
from kotsim.study.model import Card, Network, Rules, Strategy
from kotsim.study.network import BLOCKS, DISTANCES, HEALTHS, WIDTH
from kotsim.study.values import word
from kotsim.study.vocabulary import (
    MECHANICS,
    Action,
)

STORED_AS = "<f2"
"""Half precision, little-endian."""
_CACHE_LINE = 64
_USUAL_EXTRA_HEALTH = 2
"""What a card may add to the most health, and so must still have rows of its own."""


def decoded(network: Network) -> Any:
    """Return the weights by block, row and lane, with the rows where today's inputs have them."""
    return _decoded(network.weights, tuple(network.inputs.items()))


@lru_cache(maxsize=4)
def _decoded(weights: str, inputs: tuple[tuple[str, int], ...]) -> Any:
    """The weights start on a line of the cache, so that no load of a vector straddles two."""
    size = BLOCKS * state.BLOCK_ROWS * WIDTH
    room = np.zeros(size + _CACHE_LINE, np.float32)
    aligned = room[-room.ctypes.data % _CACHE_LINE // room.itemsize :][:size].reshape(BLOCKS, -1, WIDTH)
    rows = [state.FIRST_ROWS[name] + row for name, count in inputs for row in range(count)]
    aligned[:, rows] = np.frombuffer(base64.b64decode(weights), STORED_AS).reshape(BLOCKS, -1, WIDTH)
    return aligned


class ExpertBot(Bot):
    decisions = keep, yields, shop, use
    helpers = heuristic.shop, heuristic.use

    def new_state(self, cards: tuple[Card, ...]) -> state.Expert:
        network = self.strategy.network
        self._appraiser = new_bot_state(Strategy(name=self.strategy.name), self.rules, cards)
        self._weights = decoded(network) if network else np.zeros(0)
        expert = _new_expert(self.rules, cards)
        expert.bot_state, expert.network = address(self._appraiser), self._weights.ctypes.data
        expert.shop, expert.use = (entry.address for entry in self.helpers)
        return expert


def _new_expert(rules: Rules, cards: tuple[Card, ...]) -> state.Expert:
    expert = new_record(state.Expert)
    expert.mechanic_rows[:] = [state.FIRST_ROWS[word(action)] if action in MECHANICS else 0 for action in Action]
    expert.health_rows[:] = _rows(len(expert.health_rows), rules.health + _USUAL_EXTRA_HEALTH, HEALTHS)
    expert.distance_rows[:] = _rows(len(expert.distance_rows), rules.points_to_win, DISTANCES)

    def total(action: Action) -> int:
        return sum(effect.amount * card.copies for card in cards for effect in card.effects if effect.do == action)

    most_dice = min(rules.dice + total(Action.EXTRA_DICE) * (1 + total(Action.COPY_CARD)), MAX_DICE)
    write_lattice(expert.lattice, most_dice, rules.faces)
    expert.first_of_size[:] = [hands_up_to(dice - 1) for dice in range(MAX_DICE + 2)]
    return expert


def _rows(values: int, most: int, rows: int) -> Any:
    """Spread the values up to `most` over the rows."""
    return np.minimum(-(-np.arange(values) // -(-most // (rows - 1))), rows - 1)
