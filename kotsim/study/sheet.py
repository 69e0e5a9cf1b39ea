"""A deck as a spreadsheet, with a row for each card: CSV as spreadsheets save it, and as they can safely open it."""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from kotsim.limits import MAX_CARDS
from kotsim.study.cards import NEEDED_BY_A_NEW_CARD, read_card
from kotsim.study.effects import effect_table
from kotsim.study.messages import Where, folded, listed, shown, tidy
from kotsim.study.model import Card
from kotsim.study.syntax import parse_toml, written

COLUMNS = ("id", "name", "cost", "copies", "kind", "effects", "text", "aliases")

MAX_TITLE_ROWS = 100
"""Rows above the header."""

_MISSPELT = 0.8
"""How like a column's name a heading must be to count as a slip, and not as a column of the user's own."""
_DELIMITERS = ",;\t|"
# A spreadsheet that expects another delimiter begins a cell after a semicolon, a tab or a line end too.
_START, _FORMULA = r"(^|[;\t\n])", r"""(?=['" ]*[=+\-@])"""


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
            " Its quotes must be straight ones, not curly quotes."
        ) from None


def write_sheet(rows: Iterable[Sequence[object]]) -> str:
    """An apostrophe goes before whatever could run as a formula. `read_sheet` takes it off again."""
    out = io.StringIO()
    cells = ([re.sub(r"\r\n?", "\n", str(cell)).strip() for cell in row] for row in rows)
    csv.writer(out).writerows([re.sub(_START + _FORMULA, r"\1'", cell) for cell in row] for row in cells)
    return out.getvalue()


def read_sheet(
    text: str, columns: Sequence[str], required: Sequence[str], where: Where
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each row's number and its filled cells in `columns`. Rows without any are skipped."""
    delimiter, top, header = _find_header(text, required, where)
    _check_header(header, columns, Where(f"{where}, row {top}"))
    _check_quotes(text, delimiter, where)
    for number, row in islice(enumerate(_rows(text, delimiter), 1), top, None):
        cells = {name: cell.strip() for name, cell in zip(header, row, strict=False) if name in columns}
        if any(cell and folded(cell) != name for name, cell in cells.items()):
            yield number, {name: re.sub(f"{_START}'{_FORMULA}", r"\1", cell) for name, cell in cells.items() if cell}


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    spaced = re.sub(rf'(^|[{delimiter}])[ \xa0]+"(?!")', r'\1"', text, flags=re.MULTILINE) if "\xa0" in text else text
    return csv.reader(io.StringIO(spaced), delimiter=delimiter, skipinitialspace=True, strict=strict)


def _find_header(text: str, required: Sequence[str], where: Where) -> tuple[str, int, list[str]]:
    candidates = [(",", 1, [""])]
    for delimiter in _DELIMITERS:
        with suppress(csv.Error):
            for number, row in enumerate(islice(_rows(text, delimiter), MAX_TITLE_ROWS + 1), 1):
                candidates.append((delimiter, number, [folded(cell) for cell in row]))
    delimiter, number, header = max(candidates, key=lambda each: len(set(required) & set(each[2])))
    missing = [name for name in required if name not in header]
    if len(missing) == len(required):
        raise where.refuse(f"none of its first {MAX_TITLE_ROWS + 1} rows is a header with {listed(required, 'and')}.")
    if missing:
        raise Where(f"{where}, row {number}").refuse(f"the header has no column {listed(map(shown, missing))}.")
    return delimiter, number, header


def _check_header(header: list[str], columns: Sequence[str], where: Where) -> None:
    others = [name for name in header if name not in columns]
    for name in columns:
        if header.count(name) > 1:
            raise where.refuse(f"two columns are called {shown(name)}. Rename the one that is not to be read.")
        if name not in header and (near := difflib.get_close_matches(name, others, n=1, cutoff=_MISSPELT)):
            raise where.refuse(f"the column {shown(near[0])} would be ignored. Did you mean {shown(name)}?")


def _check_quotes(text: str, delimiter: str, where: Where) -> None:
    """A quote that is left open would swallow the rows below it."""
    number = 1
    try:
        for _ in _rows(re.sub(r'"[ \xa0]+', '"', text), delimiter, strict=True):
            number += 1
    except csv.Error as error:
        raise Where(f"{where}, row {number}").refuse(
            f"a cell's quotes do not pair up, or it is too long ({error}). A quote inside a cell is written twice."
        ) from None
