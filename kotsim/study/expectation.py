"""A scenario's `[expect]` table. Its keys, types and names are checked; an impossible number just fails to match."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from kotsim.study.choices import Cast
from kotsim.study.messages import Where
from kotsim.study.numerals import count_in
from kotsim.study.tables import Table, read_table
from kotsim.study.values import OneOf, word
from kotsim.vocabulary import Place


def _unquoted(value: object) -> object:
    number = count_in(value) if isinstance(value, str) else None
    return number if isinstance(number, int) else value


_Count = Annotated[int | None, BeforeValidator(_unquoted)]


class ExpectedMonster(Table):
    health: _Count = None
    points: _Count = None
    energy: _Count = None
    place: Annotated[str | None, OneOf.words(*map(word, Place))] = None
    cards: list[str] | None = None
    mimic: str | None = None
    poison: _Count = None
    shrink: _Count = None


class ExpectTable(Table):
    over: bool | None = None
    winners: list[str] | None = None
    next: str | None = None
    market: list[str] | None = None
    draw_pile_size: _Count = None
    discard_pile_size: _Count = None
    monsters: dict[str, Any] | None = None


def read_expectation(table: dict[str, Any], cast: Cast, where: Where) -> dict[str, Any]:
    """The keys that were written, in the form that the result has, so that equality is all it takes to compare."""
    expect = read_table(ExpectTable, table, where).given()
    if "market" in expect:
        expect["market"] = cast.ids(expect["market"], where / "market")
    if "winners" in expect:
        seats = sorted(cast.seat(name, where / "winners") for name in expect["winners"])
        expect["winners"] = [cast.names[seat] for seat in seats]
    if "next" in expect:
        # TOML has no null, so an empty name stands for nobody.
        expect["next"] = cast.names[cast.seat(expect["next"], where / "next")] if expect["next"] else None
    if "monsters" in expect:
        monsters = {}
        for name, each in expect["monsters"].items():
            here = where / "monsters" / name
            if (known := cast.names[cast.seat(name, here)]) in monsters:
                raise here.refuse(f"{known} has a table already.")
            monsters[known] = _monster(each, cast, here)
        expect["monsters"] = monsters
    return expect


def _monster(table: object, cast: Cast, where: Where) -> dict[str, Any]:
    expect = read_table(ExpectedMonster, table, where).given()
    if "cards" in expect:
        expect["cards"] = sorted(cast.ids(expect["cards"], where / "cards"))
    if expect.get("mimic"):
        expect["mimic"] = cast.deck.card(expect["mimic"], where / "mimic").id
    return expect
