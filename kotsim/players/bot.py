"""What every kind of player gives the engine: four entries, and the memory that they share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kotsim.native.jit import Entry
from kotsim.native.records import Record, address, new_record
from kotsim.players.heuristic.state import BotState
from kotsim.study.model import Card, Rules, Strategy

if TYPE_CHECKING:
    from kotsim.players.plugins.entries import SeatedPlugin


class Bot:
    """A strategy at a table. It keeps alive whatever its state points to."""

    decisions: tuple[Entry, ...]
    """In the order of `Decision`."""
    helpers: tuple[Entry, ...] = ()
    """Further entries that the decisions call."""
    plugin: "SeatedPlugin | None" = None

    def __init__(self, strategy: Strategy, rules: Rules, cards: tuple[Card, ...]) -> None:
        self.strategy, self.rules = strategy, rules
        self.state = self.new_state(cards)

    def new_state(self, cards: tuple[Card, ...]) -> Record:
        return new_record(BotState)

    def meet(self, table: Sequence["Bot"]) -> None:
        """Learn who plays at the table, itself among them."""

    @property
    def state_address(self) -> int:
        return self.plugin.state_address if self.plugin else address(self.state)
