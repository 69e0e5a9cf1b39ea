"""A study's `[expect]` table: the bounds that `kotsim check` holds a run against."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from kotsim import limits
from kotsim.study.messages import Where, shown, unknown
from kotsim.study.model import Bound
from kotsim.study.tables import Table, read_table, read_value
from kotsim.study.values import NAME, Number, Share, Value, Whole

EXAMPLE = "mean_turns = { min = 20, max = 40 }"


class Fraction(Share):
    @property
    def allowed(self) -> str:
        return f'a share from {self.low:g} to {self.high:g}, such as 0.05 or "5%"'


@dataclass(frozen=True)
class Figure:
    limit: Value
    subject: Literal["strategy", "card"] | None = None
    """The key that narrows a bound to one strategy or card."""
    compared: bool = True
    """Whether `check --against` holds it steady."""

    @property
    def is_share(self) -> bool:
        return isinstance(self.limit, Share)


FIGURES = {
    "seat_advantage": Figure(Fraction(0, 1), compared=False),  # Each seat's win rate is compared instead.
    "mean_turns": Figure(Number(0, 10_000, "turns")),
    "knockout_share": Figure(Fraction(0, 1)),
    "win_rate": Figure(Fraction(0, 1), "strategy"),
    "card_effect": Figure(Fraction(-1, 1), "card"),
    "price_gap": Figure(Number(-100, 100, "energy"), "card", compared=False),  # It only restates the effect.
}
"""Each has a branch in `gate/figures.py`, which reads it from a run."""


class BoundTable(Table):
    min: Any = None
    max: Any = None
    players: Annotated[int | None, Whole(limits.MIN_PLAYERS, limits.MAX_PLAYERS)] = None
    strategy: Annotated[str, NAME] = ""
    card: Annotated[str, NAME] = ""


def overlaid(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """Return what `new` gives for each of its figures. A lone bound keeps those of its keys that `new` leaves out."""
    return {
        figure: old[figure] | value if isinstance(value, dict) and isinstance(old.get(figure), dict) else value
        for figure, value in new.items()
    }


def read_bounds(table: Mapping[str, Any], where: Where) -> Iterator[tuple[Bound, Where]]:
    for figure, written in table.items():
        here = where / figure
        if figure not in FIGURES:
            raise here.refuse(unknown("figure", figure, FIGURES))
        if isinstance(written, list) and written:
            yield from ((_bound(figure, each, here / index), here / index) for index, each in enumerate(written))
        else:
            yield _bound(figure, written, here), here


def _bound(name: str, written: object, where: Where) -> Bound:
    if not isinstance(written, dict):
        raise where.refuse(f"a bound is a table, as in {EXAMPLE}, not {shown(written)}.")
    figure, given = FIGURES[name], read_table(BoundTable, written, where).given()
    for key in ("strategy", "card"):
        if key in given and key != figure.subject:
            raise (where / key).refuse(f"{name} is not measured for each {key}.")
    ends = {key: read_value(figure.limit, given[key], where / key) for key in ("min", "max") if key in given}
    if not ends:
        raise where.refuse(f"a bound needs min, max or both, as in {EXAMPLE}.")
    if len(ends) == 2 and ends["min"] > ends["max"]:
        raise where.refuse(f"min, {shown(given['min'])}, is above max, {shown(given['max'])}.")
    return Bound(figure=name, subject=given.get(figure.subject or "", ""), players=given.get("players"), **ends)
