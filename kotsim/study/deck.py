"""A deck: the cards of a deck file, and the edits that a study or scenario makes to them."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from kotsim.limits import MAX_CARDS
from kotsim.study.cards import read_card, suggest_card
from kotsim.study.files import locate, parse_document, read_text
from kotsim.study.messages import Where, shown
from kotsim.study.model import Card
from kotsim.study.tables import Table, read_table

BASE_DECK = "base"
NO_DECK = "none"


class DeckFile(Table):
    description: str = ""
    cards: dict[str, Any]


@dataclass(frozen=True)
class Deck:
    by_id: dict[str, Card]
    """In id order."""
    text: str

    @property
    def cards(self) -> tuple[Card, ...]:
        return tuple(self.by_id.values())

    def card(self, card_id: str, where: Where) -> Card:
        if card_id not in self.by_id:
            hint = suggest_card(card_id, self.by_id) or " `kotsim list cards` shows the ids."
            raise where.refuse(f"the deck has no card {shown(card_id)}.{hint}")
        return self.by_id[card_id]

    def edited(self, tables: dict[str, Any], where: Where) -> "Deck":
        """This deck after some `[cards.ID]` tables."""
        edits = {key: read_card(key, table, self.by_id, where / key) for key, table in tables.items()}
        deck = Deck(dict(sorted((self.by_id | edits).items())), self.text)
        size = sum(card.copies for card in deck.cards)
        if size > MAX_CARDS:
            raise where.refuse(f"a deck can hold at most {MAX_CARDS} cards, counting copies, and this has {size}.")
        if len(deck.by_id) > MAX_CARDS:
            raise where.refuse(f"a deck can name at most {MAX_CARDS} cards, those with 0 copies included.")
        return deck


def load_deck(name: str, folder: Path, where: Where) -> Deck:
    """The deck that a `deck` key names: a shipped one, none, or a path from `folder`."""
    if name == NO_DECK:
        return Deck({}, "")
    path = locate("deck", name, folder, where, other_names=[NO_DECK])
    return _parse_deck(read_text(path), Where(str(path)))


@lru_cache(maxsize=8)
def _parse_deck(text: str, where: Where) -> Deck:
    """Cached by content, since thousands of scenarios may share a deck."""
    written = read_table(DeckFile, parse_document(text, where).table, where)
    return Deck({}, text).edited(written.cards, where / "cards")
