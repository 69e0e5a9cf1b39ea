"""Where records lie."""

from kotsim.engine.state import Standings
from kotsim.native.records import address, copy_record, new_record


def test_a_copy_is_its_own_and_starts_on_a_line_of_the_cache():
    original = new_record(Standings)
    original.living = 5
    copies = [copy_record(original) for _ in range(20)]
    copies[0].living = 3
    assert [each.living for each in (original, *copies[:2])] == [5, 3, 5]
    assert {address(each) % 64 for each in (original, *copies)} == {0}
