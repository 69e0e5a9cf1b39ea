"""A deck as a spreadsheet: a row for each card."""

import re
from collections.abc import Iterable
from typing import Any

from kotsim.limits import MAX_CARDS
from kotsim.study.cards import NEEDED_BY_A_NEW_CARD, read_card
from kotsim.study.effects import effect_table
from kotsim.study.messages import Where, shown
from kotsim.study.model import Card
from kotsim.study.names import folded, tidy
from kotsim.study.sheet import read_sheet, write_sheet
from kotsim.study.syntax import likely_cause, parse_toml, written

COLUMNS = ("id", "name", "cost", "copies", "kind", "effects", "text", "aliases")


def deck_csv(cards: Iterable[Card]) -> str:
    rows = [
        _table(card) | {"id": card.id, "effects": written(_table(card)["effects"], " "), "aliases": _aliases(card)}
        for card in cards
    ]
    return write_sheet([COLUMNS, *([row[column] for column in COLUMNS] for row in rows)])


def deck_toml(cards: Iterable[Card]) -> str:
    """The deck file that holds the same cards."""
    return "[cards]\n" + "".join(f"{written(card.id)} = {written(_table(card), ' ')}\n" for card in cards)


def _table(card: Card) -> dict[str, Any]:
    return card.model_dump(exclude={"id"}) | {"effects": [effect_table(effect) for effect in card.effects]}


def _aliases(card: Card) -> str:
    is_plain = not any(";" in alias or alias.startswith("[") for alias in card.aliases)
    return "; ".join(card.aliases) if is_plain else written(card.aliases, " ")


def read_deck_sheet(text: str, file: Where) -> dict[str, Card]:
    cards: dict[str, Card] = {}
    rows: dict[str, int] = {}
    for number, cells in read_sheet(text, COLUMNS, NEEDED_BY_A_NEW_CARD, file):
        if _is_total(cells):
            continue
        where = Where(f"{file}, row {number}", form="{origin}, column {keys}")
        if len(cards) == MAX_CARDS:
            raise where.refuse(f"a deck can name at most {MAX_CARDS} cards, those with 0 copies included.")
        card = _read_row(cells, where)
        if card.id in cards:
            raise (where / ("id" if "id" in cells else "name")).refuse(
                f"{shown(card.id)} is in row {rows[card.id]} already. Give it another id, or use the column copies."
            )
        cards[card.id], rows[card.id] = card, number
    if not cards:
        raise file.refuse('there are no cards below the header. To play without any, use deck = "none".')
    return cards


def _is_total(cells: dict[str, str]) -> bool:
    """A row that sums up the columns has numbers and a label, and nothing else of a card."""
    labels = {folded(cells[column]) for column in cells.keys() - {"cost", "copies"}}
    return bool(labels) and labels <= {"total", "totals", "sum", "summe", "average"}


def _read_row(cells: dict[str, str], where: Where) -> Card:
    for column in NEEDED_BY_A_NEW_CARD:
        if column not in cells:
            blank = " Write [] for a blank card." if column == "effects" else ""
            raise (where / column).refuse(f"this cell is empty, and every card needs it.{blank}")
    if "name" in cells:
        cells = cells | {"name": tidy(cells["name"])}  # a long name may be broken over lines
    if not (name := cells.get("id") or cells.get("name")):
        raise (where / "id").refuse("a card needs an id or a name.")
    table: dict[str, Any] = {column: cell for column, cell in cells.items() if column != "id"}
    for column in cells.keys() & {"cost", "copies"}:
        table[column] = re.sub(r",00?$", "", cells[column])  # as a cell with decimal places is saved
    table["effects"] = _read_list(cells["effects"].lower(), where / "effects")
    if aliases := cells.get("aliases"):
        plain = [alias for alias in aliases.split(";") if alias.strip()]
        table["aliases"] = _read_list(aliases, where / "aliases") if aliases.startswith("[") else plain
    return read_card(name, table, {}, where)


def _read_list(cell: str, where: Where) -> Any:
    try:
        return parse_toml(f"value = {cell}" if cell.startswith("[") else f"value = [{cell}]")["value"]
    except ValueError:
        raise where.refuse(
            f'{shown(cell)} is not a list as a deck file writes it, such as [{{ do = "heal", amount = 2 }}].'
            + likely_cause(cell)
        ) from None
