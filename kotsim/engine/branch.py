"""Copying a paused game into another record of the same rules and deck, so that both can play on."""

from kotsim.engine.state import Game, Hidden, Holding, Monster, Power, Table
from kotsim.native.jit import kernel
from kotsim.native.machine import copy_bytes
from kotsim.native.records import layout_of, offset_of

_POSITION, _HOLDINGS = offset_of(Table, "players"), offset_of(Table, "holdings")
_CARDS, _POWERS = offset_of(Monster, "cards"), offset_of(Monster, "powers")
_HOLDING_SIZE, _POWER_SIZE, _HIDDEN_SIZE = (layout_of(record).itemsize for record in (Holding, Power, Hidden))


@kernel
def copy_position(target: Game, source: Game) -> None:
    """The luck is copied too. Most of a record is room for large decks, and only what is in use is copied."""
    table = source.table
    copy_bytes(target.table, table, _POSITION, _HOLDINGS + _HOLDING_SIZE * table.card_count)
    copy_bytes(target.hidden, source.hidden, 0, _HIDDEN_SIZE)
    target.table.serial += 1
    for seat in range(table.players):
        copy, monster = target.table.monsters[seat], table.monsters[seat]
        copy_bytes(copy, monster, 0, _CARDS)
        for index in range(monster.card_count):
            copy.cards[index] = monster.cards[index]
        copy_bytes(copy, monster, _POWERS, _POWERS + _POWER_SIZE * monster.power_count)
