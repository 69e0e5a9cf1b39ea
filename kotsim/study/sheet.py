"""A deck as a grid of cells: read from CSV, a workbook or JSON, and written as CSV that is safe to open."""

import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any
from zipfile import ZipFile

from kotsim.errors import BadInput
from kotsim.study.effects import effect_table
from kotsim.study.messages import Where, shown
from kotsim.study.model import Card
from kotsim.study.syntax import written

COLUMNS = ("id", "name", "cost", "copies", "kind", "effects", "text", "aliases")

MAX_TITLE_ROWS = 100
"""Rows above the header."""
MAX_ROWS, MAX_COLUMNS, MAX_UNPACKED_BYTES = 20_000, 200, 40_000_000
"""Of a workbook's sheet, and of the whole workbook."""

Grid = list[list[str]]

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


def write_sheet(rows: Iterable[Sequence[object]]) -> str:
    """An apostrophe goes before whatever could run as a formula. `csv_grid` takes it off again."""
    out = io.StringIO()
    cells = ([re.sub(r"\r\n?", "\n", str(cell)).strip() for cell in row] for row in rows)
    csv.writer(out).writerows([re.sub(_START + _FORMULA, r"\1'", cell) for cell in row] for row in cells)
    return out.getvalue()


def _rows(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    spaced = re.sub(rf'(^|[{delimiter}])[ \xa0]+"(?!")', r'\1"', text, flags=re.MULTILINE) if "\xa0" in text else text
    return csv.reader(io.StringIO(spaced), delimiter=delimiter, skipinitialspace=True, strict=strict)


def csv_grid(text: str, score: Callable[[Grid], Any], where: Where) -> Grid:
    """Part the cells at the delimiter whose first rows score best."""

    def first_rows(delimiter: str) -> Grid:
        rows: Grid = []
        with suppress(csv.Error):
            rows += islice(_rows(text, delimiter), MAX_TITLE_ROWS + 1)
        return rows

    delimiter, number = max(_DELIMITERS, key=lambda each: score(first_rows(each))), 1
    try:  # A quote that is left open would swallow the rows below it.
        for _ in _rows(re.sub(r'"[ \xa0]+', '"', text), delimiter, strict=True):
            number += 1
    except csv.Error as error:
        raise Where(f"{where}, row {number}").refuse(
            f"a cell's quotes do not pair up, or it is too long ({error}). A quote inside a cell is written twice."
        ) from None
    guard = re.compile(f"{_START}'{_FORMULA}")
    return [[guard.sub(r"\1", cell.strip()) for cell in row] for row in _rows(text, delimiter)]


def workbook_grids(content: bytes, where: Where) -> dict[str, Grid]:
    """Return each sheet by its name. A formula counts by the value that the spreadsheet saved with it."""
    import openpyxl

    def grid(values: Any, formulas: Any) -> Grid:
        values.reset_dimensions(), formulas.reset_dimensions()
        limit = {"max_col": MAX_COLUMNS, "values_only": True}
        rows = [*islice(zip(values.iter_rows(**limit), formulas.iter_rows(**limit), strict=True), MAX_ROWS + 1)]
        if len(rows) > MAX_ROWS:
            raise where.refuse(f"a sheet can have at most {MAX_ROWS:,} rows, and {shown(values.title)} has more.")
        return [[_cell(typed if value is None else value) for value, typed in zip(*row, strict=True)] for row in rows]

    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist()) > MAX_UNPACKED_BYTES:
            raise where.refuse(f"a workbook can unpack to at most {MAX_UNPACKED_BYTES:,} bytes, and this is larger.")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not know
            books = [
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=each) for each in (True, False)
            ]
            return {pair[0].title: grid(*pair) for pair in zip(*(book.worksheets for book in books), strict=True)}
    except BadInput:
        raise
    except Exception as error:  # Its parsers have no common base.
        raise where.refuse(f"this is damaged, or is no .xlsx workbook ({error}).") from None


def json_grid(text: str, where: Where) -> Grid:
    """The cards are a list, or a table by id, at the top or under `cards`. Each one's keys become columns."""

    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if twice := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
            raise where.refuse(f"the key {shown(twice[0])} is there twice. Keep one, and give it copies.")
        return dict(pairs)

    try:
        found = json.loads(text, object_pairs_hook=unrepeated)
        found = found.get("cards", found) if isinstance(found, dict) else found
        if isinstance(found, dict) and all(isinstance(each, dict) for each in found.values()):
            found = [{"id": key} | card for key, card in found.items()]
        if not isinstance(found, list) or not all(isinstance(each, dict | str) for each in found):
            raise where.refuse('this must be a list of cards, such as [{"name": "Jets", "cost": 4}].')
        cards = [each if isinstance(each, dict) else {"name": each} for each in found]
        keys = list(dict.fromkeys(key for card in cards for key in card))
        if len(keys) > MAX_COLUMNS or len(cards) > MAX_ROWS:
            raise where.refuse(f"a list can have at most {MAX_ROWS:,} cards, with {MAX_COLUMNS} keys among them.")
        return [keys, *([_cell(card.get(key)) for key in keys] for card in cards)]
    except (ValueError, RecursionError) as error:
        raise error if isinstance(error, BadInput) else where.refuse(f"not valid JSON: {error}.") from None


def _cell(value: object) -> str:
    if isinstance(value, list | dict):
        return written(value, " ")
    is_whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else f"{value:.0f}" if is_whole else str(value).strip()
