"""Where records lie."""

import ctypes

from kotsim.engine.state import Game, Standings
from kotsim.native.interpreter import c_type
from kotsim.native.records import address, copy_record, layout_of, new_record


def test_a_copy_is_its_own_and_starts_on_a_line_of_the_cache():
    original = new_record(Standings)
    original.living = 5
    copies = [copy_record(original) for _ in range(20)]
    copies[0].living = 3
    assert [each.living for each in (original, *copies[:2])] == [5, 3, 5]
    assert {address(each) % 64 for each in (original, *copies)} == {0}


def test_interpreted_code_sees_the_same_memory_and_reads_whole_integers():
    game = new_record(Game)
    game.standings[-1].points[5] = 30_000
    seen = c_type(Game).from_address(address(game))
    assert ctypes.sizeof(seen) == layout_of(Game).itemsize
    assert seen.standings[len(game.standings) - 1].points[5] ** 2 == 900_000_000
