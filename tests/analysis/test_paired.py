"""Paired differences, on made-up deals whose true values are known."""

import numpy as np
import pytest
from scipy import stats

from kotsim.analysis.paired import Paired
from kotsim.experiments.compare.analysis import differences


def paired(before, after, is_share=False):
    sums = Paired(1, is_share)
    for half in (slice(0, 7), slice(7, None)):
        sums.add(before[half].astype(np.int64), after[half].astype(np.int64))
    return sums


def lengths(luck, deals, reached, longer):
    before = luck.poisson(25, deals)
    return before, np.where(luck.random(deals) < reached, luck.poisson(25 + longer, deals), before)


def wins(luck, deals, reached, better):
    before = luck.random(deals) < 0.25
    return before, np.where(luck.random(deals) < reached, luck.random(deals) < 0.25 + better, before)


@pytest.mark.parametrize(("draw", "shift"), [(lengths, 4), (wins, 0.3)])
@pytest.mark.parametrize(("reached", "most"), [(1, 0.97), (0.3, 0.97), (0.004, 1)])
def test_intervals_cover_the_true_difference_even_if_few_deals_differ(draw, shift, reached, most):
    luck = np.random.default_rng(1)
    estimates = [paired(*draw(luck, 500, reached, shift), draw is wins).difference() for _ in range(1500)]
    assert 0.935 < np.mean([each.low <= reached * shift <= each.high for each in estimates]) <= most


def test_many_deals_give_the_paired_t_interval_and_the_variance_saved():
    before, after = lengths(np.random.default_rng(2), 100_000, 0.2, 0)
    sums = paired(before, after)
    assert sums.difference()[1:3] == pytest.approx(stats.ttest_rel(after, before).confidence_interval(), abs=1e-5)
    assert sums.variance_saved() == pytest.approx(0.8, abs=0.01)


def test_luck_seldom_stands_out_among_many_and_a_real_change_does():
    luck, alarms = np.random.default_rng(3), 0
    for _ in range(200):
        metrics = {f"null {n}": paired(*lengths(luck, 300, 0.5, 0)) for n in range(20)}
        metrics["real"] = paired(*lengths(luck, 300, 0.5, -5))
        *nulls, real = (row[-2] for row in differences({"variant": metrics}, set()))
        assert real == "lower"
        alarms += set(nulls) != {"undecided"}
    assert alarms <= 16
