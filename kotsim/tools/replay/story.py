"""A told game, as lines that can be printed or given as rows."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

Kind = Literal["heading", "event", "standing", "ending"]

_LEADS = {"heading": "", "event": "  ", "standing": "    | ", "ending": ""}


class Line(NamedTuple):
    turn: int
    """0 for the set-up."""
    kind: Kind
    text: str


def laid_out(story: Iterable[Line]) -> Iterator[str]:
    """Yield the lines to print: each turn is a paragraph, indented under its heading."""
    for number, line in enumerate(story):
        if number and line.kind in ("heading", "ending"):
            yield ""
        yield _LEADS[line.kind] + line.text
