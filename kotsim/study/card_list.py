"""A list of cards as people keep one, a row for each. A row without effects of its own names a printed card."""

import difflib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from kotsim.limits import MAX_CARDS
from kotsim.study.cards import NEEDED_BY_A_NEW_CARD, read_card, suggest_card
from kotsim.study.files import read_bytes, read_text
from kotsim.study.messages import Where, folded, listed, shown, tidy
from kotsim.study.model import Card
from kotsim.study.sheet import COLUMNS, MAX_TITLE_ROWS, Grid, csv_grid, json_grid, workbook_grids
from kotsim.study.syntax import parse_toml

SUFFIXES = (".csv", ".tsv", ".json", ".xlsx")

_OTHER_HEADINGS = {
    "name": "card cardname title nom carte karte nombre carta nome naam nazwa",
    "cost": "price energycost energy coût cout prix kosten preis coste costo precio prezzo custo koszt",
    "copies": "count quantity qty exemplaires quantité anzahl cantidad copias quantità copie aantal ilość",
    "kind": "type cardtype typ tipo",
    "effects": "effect",
}
"""Each counts only where no column has our own heading."""
_MISSPELT = 0.8
"""How like a column's name a heading must be to count as a slip, and not as a column of the user's own."""
_KINDS = ("keep", "discard")
_TOTALS = {"total", "totals", "sum", "summe", "average"}
_COPIES = re.compile(
    r"\s*(?:[(\[]\s*(?:[x\xd7]\s*(\d+)|(\d+)\s*[x\xd7])\s*[)\]]|\s[x\xd7]\s?(\d+))$|^(\d+)\s?[x\xd7]\s", re.I
)
_NUMBER = re.compile(r"[x\xd7]?\s*(\d+)(?:[.,]00?)?\s*(?:[x\xd7]|\u26a1\ufe0f?|\[?energy\]?)?", re.I)
"""A count or a price, as a cell with decimal places or a unit is saved."""
_NUMERIC = re.compile(r"[$€£]?\s*\d[\d.,e+]*\s*[^\W\d]{0,8}", re.I)
"""A number in any other spelling. It is not read, but its column must not pass for text."""
_EFFECTS = re.compile(r"^\[\s*\]$|^\[?\s*\{|\bdo\s*=", re.I)
_MOST_NAMED = 10
_FEWEST_NUMBERED = 4
"""So many rows that count up by one are taken for a numbering."""

Columns = dict[str, int]


class _Printed:
    """Finds a printed card by any of its names, or by each part of "Name (Other Name)" and "Name / Other Name"."""

    def __init__(self, cards: Mapping[str, Card]) -> None:
        self.cards = cards
        self._by_name = {
            self._key(name): card for card in cards.values() for name in (*card.aliases, card.name, card.id)
        }

    @staticmethod
    def _key(name: str) -> str:
        return folded(name.replace("&", " and "))

    def named(self, name: str) -> list[Card]:
        if card := self._by_name.get(self._key(name)):
            return [card]
        parts = [self._key(part) for part in re.split(r"[/&()\[\]]", name)]
        found = [self._by_name[part] for part in parts if part in self._by_name]
        return [] if any(re.search(r"\d", part) for part in parts) else list(dict.fromkeys(found))

    def is_named(self, cell: str) -> bool:
        return bool(self.named(_COPIES.sub("", cell)))

    def score(self, grid: Grid) -> tuple[int, int, int]:
        """Say how like a card list some rows are."""
        rows = grid[: MAX_TITLE_ROWS + 1]
        whole = sum(self._key(_COPIES.sub("", cell)) in self._by_name for row in rows for cell in row if cell)
        headings = max(map(len, map(_columns_of, rows)), default=0)
        return headings * (headings > 1), whole, headings


def read_card_list(path: Path, printed_cards: Mapping[str, Card]) -> dict[str, Card]:
    printed, file = _Printed(printed_cards), Where(str(path))
    is_json = path.suffix.lower() == ".json"
    if path.suffix.lower() == ".xlsx":
        grid = _card_sheet(workbook_grids(read_bytes(path), file), printed, file)
    else:
        text = read_text(path, legacy=True)
        grid = json_grid(text, file) if is_json else csv_grid(text, printed.score, file)
    cards: dict[str, Card] = {}
    first_rows, strangers = dict[str, str](), list[str]()
    for number, cells in _rows(grid, printed, file):
        row = f"card {number - 1}" if is_json else f"row {number}"
        where = Where(f"{file}, {row}", form="{origin}, column {keys}")
        if len(cards) > MAX_CARDS or len(strangers) > _MOST_NAMED:
            break
        if not (card := _read_row(cells, printed, where)):
            name = cells.get("name") or cells["id"]
            strangers.append(f"{row.capitalize()}: {shown(name)}.{suggest_card(name, printed.cards)}")
        elif (earlier := cards.setdefault(card.id, card)) is not card:
            cards[card.id] = _repeated(earlier, card, first_rows[card.id], where / ("id" if "id" in cells else "name"))
        else:
            first_rows[card.id] = row
    if strangers:
        more = " There are more." * (len(strangers) > _MOST_NAMED)
        raise file.refuse(
            f"some rows name no printed card, and have no effects. {' '.join(strangers[:_MOST_NAMED])}{more} Mend the "
            "name, or give the card a cost, a kind and effects. Write [] for a blank card."
        )
    if len(cards) > MAX_CARDS:
        raise file.refuse(f"a deck can name at most {MAX_CARDS} cards, those with 0 copies included.")
    if not cards:
        raise file.refuse('there are no cards below the header. To play without any, use deck = "none".')
    return cards


def _card_sheet(sheets: dict[str, Grid], printed: _Printed, file: Where) -> Grid:
    lists = [name for name, grid in sheets.items() if any(printed.score(grid)[:2])]
    if len(lists) > 1:
        raise file.refuse(f"the sheets {listed(map(shown, lists), 'and')} all list cards. Put the deck on one sheet.")
    return sheets[lists[0]] if lists else next(iter(sheets.values()), [])


def _repeated(earlier: Card, card: Card, row: str, where: Where) -> Card:
    if unlike := [key for key in NEEDED_BY_A_NEW_CARD if getattr(card, key) != getattr(earlier, key)]:
        raise where.refuse(
            f"{shown(card.id)} is in {row} already, and differs in {listed(unlike, 'and')}. "
            "Copies must be alike. Give another card another id."
        )
    return earlier.model_copy(update={"copies": earlier.copies + card.copies})


# Which column is which.


def _columns_of(header: list[str]) -> Columns:
    """A header that has all of our own needed headings may use the others for other things, but for a count."""
    headings = [*map(folded, header)]
    own = {key: headings.index(key) for key in COLUMNS if key in headings}
    keys = ["copies"] if own.keys() >= {*NEEDED_BY_A_NEW_CARD} and own.keys() & {"id", "name"} else _OTHER_HEADINGS
    found = ((key, at) for at, each in enumerate(headings) for key in keys if each in _OTHER_HEADINGS[key].split())
    return dict(found) | own


def _rows(grid: Grid, printed: _Printed, file: Where) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield each card's row number, and its filled cells by column."""
    top = max(range(min(len(grid), MAX_TITLE_ROWS + 1)), key=lambda at: len(_columns_of(grid[at])), default=0)
    header = grid[top] if grid else []
    columns = _columns_of(header)
    if len(columns) < 2 and (any(map(printed.is_named, header)) or not columns.keys() & {"id", "name"}):
        header, top, columns = [], -1, _guessed_columns(grid, printed, file)
    else:
        _check_header(header, columns, grid[top + 1 :], Where(f"{file}, row {top + 1}"))
    if above := [
        at for at in range(top) if any(map(printed.is_named, grid[at])) and any(map(_NUMBER.fullmatch, grid[at]))
    ]:
        raise Where(f"{file}, row {above[0] + 1}").refuse(f"this card is above the header, which is in row {top + 1}.")
    for number, row in enumerate(grid[top + 1 :], top + 2):
        cells = {key: row[at] for key, at in columns.items() if at < len(row) and row[at]}
        labels = {folded(cells[key]) for key in cells.keys() - {"cost", "copies"}}
        is_header = bool(header) and all(folded(cell) == folded(header[columns[key]]) for key, cell in cells.items())
        if cells and not is_header and not (labels and labels <= _TOTALS):
            yield number, cells
        elif not cells and (names := [*filter(printed.is_named, row)]):
            raise Where(f"{file}, row {number}").refuse(f"{shown(names[0])} is not in the column of names.")


def _column(rows: Grid, at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row) and row[at]]


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _NUMERIC.fullmatch(cell))


def _number_columns(rows: Grid) -> list[int]:
    """Return those that hold mostly numbers, unless these only count the rows."""
    found = []
    for at in range(max(map(len, rows), default=0)):
        cells = _column(rows, at)
        numbers = [int(match[1][:9]) for match in map(_NUMBER.fullmatch, cells) if match]
        is_numbering = len(numbers) >= _FEWEST_NUMBERED and numbers == [*range(numbers[0], numbers[0] + len(numbers))]
        if 2 * sum(map(_is_number, cells)) > len(cells) and not (is_numbering and at == 0):
            found.append(at)
    return found


def _check_header(header: list[str], columns: Columns, rows: Grid, where: Where) -> None:
    headings = [*map(folded, header)]
    unread = [each for at, each in enumerate(headings) if at not in columns.values()]
    for key in COLUMNS:
        alike = [key] if key in headings else _OTHER_HEADINGS.get(key, "").split()
        if key in columns and len(twice := [shown(cell) for cell in header if folded(cell) in alike]) > 1:
            names = f"are called {shown(key)}" if key in headings else f"could be {shown(key)}, {listed(twice, 'and')}"
            raise where.refuse(f"two columns {names}. Rename the one that is not to be read.")
        if key not in columns and (near := difflib.get_close_matches(key, unread, n=1, cutoff=_MISSPELT)):
            raise where.refuse(f"the column {shown(near[0])} would be ignored. Did you mean {shown(key)}?")
    has_effects = "effects" in columns and any(map(_EFFECTS.search, _column(rows, columns["effects"])))
    if missing := [key for key in NEEDED_BY_A_NEW_CARD if has_effects and key not in columns]:
        raise where.refuse(f"the header has no column {listed(map(shown, missing))}.")
    if not has_effects and not columns.keys() & {"id", "name"}:
        raise where.refuse('the header has no column "name". Rename the one that has the cards\' names.')
    wanted = [shown(key) for key in ("cost", "copies") if key not in columns]
    for at in _number_columns(rows) if wanted and not has_effects else ():
        heading = header[at] if at < len(header) else ""
        if at not in columns.values() and not folded(heading).startswith("note"):
            column = f"the column {shown(heading)}" if heading else f"column {at + 1}"
            raise where.refuse(
                f"{column} has numbers, which could be the cards' {listed(wanted)}. If so, rename it {listed(wanted)}. "
                'If not, rename it "notes".'
            )


def _guessed_columns(grid: Grid, printed: _Printed, file: Where) -> Columns:
    """Without a header, each column must give itself away by its cells."""
    advice = 'Give the list a first row with the headings "name", "cost" and "copies", over the columns that it has.'
    rows = [row for row in grid if any(row)]
    width = range(max(map(len, rows), default=0))
    sample = rows[: MAX_TITLE_ROWS + 1]
    name = max(width, key=lambda at: sum(map(printed.is_named, _column(sample, at))), default=0)
    if not any(map(printed.is_named, _column(sample, name))):
        raise file.refuse(
            f"none of its first {MAX_TITLE_ROWS + 1} rows is a known header, or names a printed card. {advice}"
        )
    columns = {"name": name}
    for key, suits in (("kind", lambda cell: folded(cell) in _KINDS), ("effects", _EFFECTS.search)):
        columns.update((key, at) for at in width if at != name and any(map(suits, _column(rows, at))))
    numbers = _number_columns(rows)
    headings = [shown(rows[0][at]) for at in numbers if not all(map(_is_number, _column(rows[:1], at)))]
    if headings:
        raise file.refuse(
            f'the numbers under {listed(headings, "and")} could be costs or copies. Rename the headings "name", "cost" '
            'and "copies" as they apply, and any other column of numbers "notes".'
        )
    if numbers and not (len(numbers) == 1 and _are_costs(rows, name, numbers[0], printed)):
        places = listed((at + 1 for at in numbers), "and")
        raise file.refuse(f"the numbers in column {places} could be costs or copies. {advice}")
    return columns | dict(zip(["cost"], numbers, strict=False))


def _are_costs(rows: Grid, name: int, at: int, printed: _Printed) -> bool:
    """Tell whether at least half of some numbers are their cards' printed costs."""
    pairs = [
        (card.cost, int(number[1][:9]))
        for row in rows
        if max(name, at) < len(row) and (number := _NUMBER.fullmatch(row[at]))
        for card in printed.named(_COPIES.sub("", row[name]))
    ]
    return 2 * sum(cost == number for cost, number in pairs) >= len(pairs) > 0


# One row.


def _read_row(cells: dict[str, str], printed: _Printed, where: Where) -> Card | None:
    """Return None for a row that has no effects, and names no printed card."""
    if not cells.keys() & {"id", "name"}:
        raise (where / "id").refuse("a card needs an id or a name.")
    table: dict[str, Any] = {column: cell for column, cell in cells.items() if column not in ("id", "effects")}
    for column in cells.keys() & {"cost", "copies"}:
        table[column] = number[1] if (number := _NUMBER.fullmatch(cells[column])) else cells[column]
    if "name" in cells:
        table["name"] = tidy(cells["name"])  # a long name may be broken over lines
        if "id" not in cells or not _EFFECTS.search(cells.get("effects", "")):
            _take_copies_from_name(table, where)
    if aliases := cells.get("aliases"):
        plain = [alias for alias in aliases.split(";") if alias.strip()]
        table["aliases"] = _read_list(aliases, where / "aliases") if aliases.startswith("[") else plain
    if not _EFFECTS.search(cells.get("effects", "")):
        return _printed_card([table.get("name", ""), cells.get("id", "")], table, printed, where)
    for column in NEEDED_BY_A_NEW_CARD:
        if column not in cells:
            raise (where / column).refuse("this cell is empty, and every card with effects needs it.")
    table["effects"] = _read_list(cells["effects"].lower(), where / "effects")
    return read_card(cells.get("id") or re.sub(r"\s*[/&()\[\]]\s*", " ", table["name"]).strip(), table, {}, where)


def _take_copies_from_name(table: dict[str, Any], where: Where) -> None:
    if found := _COPIES.search(table["name"]):
        table["name"], copies = _COPIES.sub("", table["name"]), next(filter(None, found.groups()))
        if table.setdefault("copies", copies) != copies:
            raise (where / "copies").refuse(
                f"this says {table['copies']}, and the name says {copies}. Keep one of them."
            )


def _printed_card(names: list[str], table: dict[str, Any], printed: _Printed, where: Where) -> Card | None:
    """It keeps its own name and text, which are true of what is played."""
    found = list(dict.fromkeys(card for name in names if name for card in printed.named(name)))
    if len(found) > 1:
        raise (where / "name").refuse(f"this could be {listed(card.name for card in found)}. Write one name.")
    if not found:
        return None
    changes = {"copies": 1} | {key: table[key] for key in table.keys() & {"cost", "copies"}}
    if folded(table.get("kind", "")) in {*_KINDS} - {found[0].kind}:
        raise (where / "kind").refuse(f"{found[0].name} is a {found[0].kind} card. To change that, give it effects.")
    return read_card(found[0].id, changes, printed.cards, where)


def _read_list(cell: str, where: Where) -> Any:
    try:
        return parse_toml(f"value = {cell}" if cell.startswith("[") else f"value = [{cell}]")["value"]
    except ValueError:
        raise where.refuse(
            f'{shown(cell)} is not a list as a deck file writes it, such as [{{ do = "heal", amount = 2 }}].'
            " Its quotes must be straight ones, not curly quotes."
        ) from None
