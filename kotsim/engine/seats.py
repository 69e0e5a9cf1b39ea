"""Sets of seats, held as bits, and the questions about the table that give them."""

from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE
from kotsim.native.jit import kernel
from kotsim.native.machine import bit_count, clockwise, members
from kotsim.vocabulary import Place

BAY_OPEN_FROM = 5


@kernel
def includes(seats: int, seat: int) -> bool:
    return seats >> seat & 1 != 0


@kernel
def is_alive(monster: Monster) -> bool:
    return monster.place != Place.ELIMINATED


@kernel
def in_tokyo(monster: Monster) -> bool:
    return (monster.place == Place.CITY) | (monster.place == Place.BAY)


@kernel
def others(table: Table, monster: Monster) -> int:
    return table.living & ~(1 << monster.seat)


@kernel
def next_after(seats: int, seat: int) -> int:
    """Return the first of some seats clockwise from a seat's left, or NONE."""
    for found in clockwise(seats, seat + 1):
        return found
    return NONE


@kernel
def neighbours(table: Table, monster: Monster) -> int:
    """R24: the nearest living monsters to the left and right."""
    left = right = 0
    for seat in clockwise(others(table, monster), monster.seat):
        right = 1 << seat
        if not left:
            left = right
    return left | right


@kernel
def most_points(table: Table, seats: int) -> int:
    most = -1
    for seat in members(seats):
        most = max(most, table.monsters[seat].points)
    return most


@kernel
def recount_lead(table: Table) -> None:
    table.most_points = max(0, most_points(table, table.living))


@kernel
def with_points(table: Table, seats: int, at_least: int) -> int:
    """Return those of some seats that have at least so many points."""
    found = 0
    for seat in members(seats):
        found |= (table.monsters[seat].points >= at_least) << seat
    return found


@kernel
def bay_is_open(table: Table) -> bool:
    return table.rules.bay & (bit_count(table.living) >= BAY_OPEN_FROM)
