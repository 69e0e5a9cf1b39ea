from fractions import Fraction

import pytest

from kotsim.solver.rounding import power, sum_in_order


@pytest.mark.parametrize("base", [0.0, 1 / 6, 2 / 7, 0.6, 5 / 6, 1.0])
def test_a_power_is_the_float_nearest_the_exact_one(base):
    assert [power(base, times) for times in range(16)] == [float(Fraction(base) ** times) for times in range(16)]


def test_a_sum_makes_up_for_no_rounding_as_later_pythons_do():
    assert sum_in_order([1e16, 1.0, -1e16]) == 0
