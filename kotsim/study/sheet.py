"""CSV as spreadsheets save it, and as they can safely open it."""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from kotsim.study.messages import Where, listed, shown
from kotsim.study.names import folded

MAX_TITLE_ROWS = 100
"""Rows above the header."""

_MISSPELT = 0.8
"""How like a column's name a heading must be to count as a slip, and not as a column of the user's own."""
_DELIMITERS = ",;\t|"
# A spreadsheet that expects another delimiter begins a cell after a semicolon, a tab or a line end too.
_START, _FORMULA = r"(^|[;\t\n])", r"""(?=['" ]*[=+\-@])"""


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
