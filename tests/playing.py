"""Real games, for tests that watch them or stand in for a part of them."""

from contextlib import contextmanager

from scipy import stats

from kotsim.runner.match import Match
from kotsim.runner.plan import run_arms
from kotsim.study.load import load_study
from kotsim.tools.replay.callbacks import callback, observing

UNLIKELY = 1e-4
"""Games are seeded, so a sound engine fails a statistical test this rarely when its luck is changed, and else never."""


def new_match(strategies, players, *sets):
    (arm,) = run_arms(load_study(None, strategies=strategies, players=str(players), sets=sets))
    return Match(arm)


def play(match, games):
    first = 0
    while first < games:
        first += match.play(first, games)


def watch(match, games, observer):
    with observing(match.game, observer):
        play(match, games)


@contextmanager
def deciding(match, decision, function, strategy=0):
    """Have a function of the three addresses make one of a strategy's decisions."""
    with callback(match.game, function, 3) as address:
        match.lineup.strategies[strategy].decisions[decision] = address
        yield


def assert_drawn_from(counts, chances):
    """Hold a Counter of outcomes to their chances, by a chi-squared test."""
    assert set(counts) <= set(chances)
    expected = [chance * counts.total() for chance in chances.values()]
    assert min(expected) >= 5, "too few draws to judge"
    assert stats.chisquare([counts[outcome] for outcome in chances], expected).pvalue > UNLIKELY
