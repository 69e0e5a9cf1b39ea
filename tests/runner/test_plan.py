from math import factorial, prod

import made_up
import pytest

from kotsim.errors import BadInput
from kotsim.runner.plan import distinct_seatings, run_arms
from kotsim.study.players import Strategy


def seatings(names, players, seating):
    (arm,) = run_arms(made_up.study(strategies=made_up.strategies(names), players=(players,), seating=seating))
    return ["".join(arm.strategies[index].name for index in order) for order in arm.seatings]


def test_there_is_an_arm_for_each_table_size():
    assert [(arm.number, arm.players) for arm in run_arms(made_up.study(players=(2, 5)))] == [(0, 2), (0, 5)]


@pytest.mark.parametrize(("names", "players", "table"), [("a", 3, "aaa"), ("ba", 5, "babab"), ("aab", 4, "aaba")])
def test_strategies_repeat_in_order(names, players, table):
    assert seatings(names, players, "fixed") == [table]


def test_the_longest_groups_of_rotations_come_first():
    assert seatings("ab", 4, "rotate") == ["abba", "bbaa", "baab", "aabb", "abab", "baba"]


@pytest.mark.parametrize("lineup", [(0, 0), (0, 1), (0, 1, 1, 1), (0, 1, 2, 0, 1), (0, 1, 0, 1, 0, 1), tuple(range(6))])
def test_every_distinct_seating_comes_once(lineup):
    orders = distinct_seatings(lineup)
    expected = factorial(len(lineup)) // prod(factorial(lineup.count(each)) for each in set(lineup))
    assert len(orders) == len(set(orders)) == expected
    assert all(sorted(order) == sorted(lineup) for order in orders)


def test_too_many_strategies_for_the_smallest_table_are_refused():
    with pytest.raises(BadInput, match="3 are listed, but a table of 2"):
        run_arms(made_up.study(strategies=made_up.strategies("abc"), players=(2, 4)))


def test_two_strategies_cannot_share_a_name():
    with pytest.raises(BadInput, match="two different ones"):
        run_arms(made_up.study(strategies=(Strategy(name="a"), Strategy(name="a", bot="random"))))
