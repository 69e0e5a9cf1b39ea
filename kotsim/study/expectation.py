"""A scenario's `[expect]` table. Its keys, types and names are checked; an impossible number just fails to match."""

from typing import Annotated, Any

from kotsim.study.choices import Cast
from kotsim.study.messages import Where
from kotsim.study.tables import Table, read_table
from kotsim.study.values import OneOf, word
from kotsim.vocabulary import Place


class ExpectedMonster(Table):
    health: int | None = None
    points: int | None = None
    energy: int | None = None
    place: Annotated[str | None, OneOf.words(*map(word, Place))] = None
    cards: list[str] | None = None
    mimic: str | None = None
    poison: int | None = None
    shrink: int | None = None


class ExpectTable(Table):
    over: bool | None = None
    winners: list[str] | None = None
    next: str | None = None
    market: list[str] | None = None
    draw_pile_size: int | None = None
    discard_pile_size: int | None = None
    monsters: dict[str, Any] | None = None


def read_expectation(table: dict[str, Any], cast: Cast, where: Where) -> dict[str, Any]:
    """The keys that were written, in the form that the result has, so that equality is all it takes to compare."""
    expect = read_table(ExpectTable, table, where).given()
    for card_id in expect.get("market", ()):
        cast.deck.card(card_id, where / "market")
    if "winners" in expect:
        expect["winners"] = sorted(expect["winners"], key=lambda name: cast.seat(name, where / "winners"))
    if "next" in expect:
        # TOML has no null, so an empty name stands for nobody.
        expect["next"] = cast.names[cast.seat(expect["next"], where / "next")] if expect["next"] else None
    if "monsters" in expect:
        monsters = expect["monsters"].items()
        expect["monsters"] = {name: _monster(name, each, cast, where / "monsters" / name) for name, each in monsters}
    return expect


def _monster(name: str, table: object, cast: Cast, where: Where) -> dict[str, Any]:
    cast.seat(name, where)
    expect = read_table(ExpectedMonster, table, where).given()
    if "cards" in expect:
        expect["cards"] = sorted(cast.deck.card(card_id, where / "cards").id for card_id in expect["cards"])
    if expect.get("mimic"):
        cast.deck.card(expect["mimic"], where / "mimic")
    return expect
