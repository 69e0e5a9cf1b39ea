from dataclasses import replace

import polars as pl

from kotsim.runner.games import play_frames
from kotsim.runner.match import Match
from kotsim.runner.plan import Task, run_arms
from kotsim.study.load import load_study


def test_games_that_share_a_deal_each_count_the_cards_they_saw():
    """Equal strategies play one deal alike every time, so three games of it see and afford thrice what one does."""
    (arm,) = run_arms(load_study("base"))

    def counted(games):
        thrice = replace(arm, games_per_deal=3)
        tallies = play_frames(Match(thrice), Task(thrice, 0, games))["tallies"]
        return tallies.filter(pl.col("measure").is_in(["seen", "affordable"]))["value"]

    assert counted(1).max() == 1
    assert counted(3).to_list() == (counted(1) * 3).to_list()


def test_a_match_keeps_nothing_of_an_earlier_one_with_the_same_arm():
    (arm,) = run_arms(load_study("base"))
    first, second = (play_frames(Match(arm), Task(arm, 0, 50)) for _ in range(2))
    assert first["tallies"]["value"].sum() > 0
    assert all(first[table].equals(second[table]) for table in first)
