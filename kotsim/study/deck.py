"""A deck: the cards of a deck file, and the edits that a study or scenario makes to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from kotsim.limits import MAX_CARDS
from kotsim.study.cards import find_card, read_card, suggest_card
from kotsim.study.files import locate, parse_document, read_text
from kotsim.study.messages import Where, as_id, folded, listed, shown
from kotsim.study.model import Card
from kotsim.study.sheet import deck_toml, read_deck_sheet
from kotsim.study.values import Table, read_table

BASE_DECK = "base"
NO_DECK = "none"
_SHEET_SUFFIXES = (".csv", ".tsv")


class DeckFile(Table):
    description: str = ""
    cards: dict[str, Any]


@dataclass(frozen=True)
class Deck:
    by_id: dict[str, Card]
    """In id order."""
    text: str
    """Its file. That of a spreadsheet is rewritten as TOML, so that a run stores one format."""

    @staticmethod
    def of(cards: Iterable[Card]) -> "Deck":
        """The deck of a loaded study or scenario, to look names up in."""
        return Deck({card.id: card for card in cards}, "")

    @property
    def cards(self) -> tuple[Card, ...]:
        return tuple(self.by_id.values())

    def find(self, name: str, where: Where) -> Card | None:
        return find_card(name, self.by_id, where)

    def card(self, name: str, where: Where) -> Card:
        if card := self.find(name, where):
            return card
        hint = suggest_card(name, self.by_id) or " `kotsim list cards` shows the ids."
        raise where.refuse(f"the deck has no card {shown(name)}.{hint}")

    def id_of(self, name: str, where: Where) -> str:
        """The id of the card of this name, or the one that a new card would get."""
        card = self.find(name, where)
        return card.id if card else as_id(name)

    def edited(self, tables: dict[str, Any], where: Where) -> "Deck":
        """This deck after some `[cards.ID]` tables."""
        if len(tables) > MAX_CARDS:
            raise where.refuse(f"a deck can name at most {MAX_CARDS} cards, and this has {len(tables):,}.")
        cards = dict(self.by_id)
        earlier: dict[str, list[str]] = {}
        for name, table in tables.items():
            # New cards do not count, so that a deck file can hold both card_1_1 and card_11.
            card_id = self.id_of(name, where / name)
            card = read_card(card_id if card_id in cards else name, table, cards, where / name)
            for other in earlier.setdefault(card.id, []):
                if both := sorted(table.keys() & tables[other].keys()):
                    raise (where / name).refuse(
                        f"{shown(other)} is the same card, and gives {listed(both, 'and')} too. Keep one of them."
                    )
            earlier[card.id].append(name)
            cards[card.id] = card
        return Deck.checked(cards, self.text, where)

    @staticmethod
    def checked(cards: dict[str, Card], text: str, where: Where) -> "Deck":
        deck = Deck(dict(sorted(cards.items())), text)
        size = sum(card.copies for card in deck.cards)
        if size > MAX_CARDS:
            raise where.refuse(f"a deck can hold at most {MAX_CARDS} cards, counting copies, and this has {size}.")
        if len(deck.by_id) > MAX_CARDS:
            raise where.refuse(f"a deck can name at most {MAX_CARDS} cards, those with 0 copies included.")
        return deck


def load_deck(name: str, folder: Path, where: Where) -> Deck:
    """The deck that a `deck` key names: a shipped one, none, or a path from `folder`."""
    if folded(name) == NO_DECK:
        return Deck({}, "")
    path = locate("deck", name, folder, where, other_names=[NO_DECK])
    if path.suffix.lower() in _SHEET_SUFFIXES:
        cards = read_deck_sheet(read_text(path, legacy=True), Where(str(path)))
        return Deck.checked(cards, deck_toml(cards.values()), Where(str(path)))
    return _parse_deck(read_text(path), Where(str(path)))


@lru_cache(maxsize=8)
def _parse_deck(text: str, where: Where) -> Deck:
    """Cached by content, since thousands of scenarios may share a deck."""
    written = read_table(DeckFile, parse_document(text, where).table, where)
    return Deck({}, text).edited(written.cards, where / "cards")
