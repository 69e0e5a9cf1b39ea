"""`compare` from end to end, on the real engine."""

import json

import made_up
import polars as pl
import pytest
from command_line import figures, kotsim

from kotsim.experiments.compare.plan import COMPARE
from kotsim.store.parts import open_run

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def compared(arguments):
    summary = figures(f"compare {arguments} --out out")
    return {(row["variant"], row["metric"]): row for row in summary["differences"]}


def test_yardsticks_differ_by_their_exact_values():
    duel = "--players 2 --strategies careful,berserker --set deck=none --set seating=fixed --games 60000"
    rows = compared(f"{duel} --vary strategies=berserker,[berserker,careful] --vary seating=rotate")
    for key, exact in {
        ("strategies=berserker", "seat.0"): 0.175409 - 0.633722,
        ("strategies=[berserker,careful]", "seat.0"): 0.149621 - 0.633722,
        ("seating=rotate", "strategy.careful"): (1 - 0.149621 - 0.633722) / 2,
    }.items():
        assert abs(rows[key]["difference"] - exact) < rows[key]["high"] - rows[key]["low"] < 0.012
        assert rows[key]["verdict"] == ("higher" if exact > 0 else "lower")
    absent = rows["strategies=berserker", "strategy.careful"]
    assert absent["value"] is absent["difference"] is absent["verdict"] is None


def test_a_variant_equal_to_the_study_differs_by_exactly_zero():
    rows = compared("--games 300 --vary rules.rolls=3 --vary cards.extra_head.cost=7 --vary rules.bay=false")
    for (variant, _), row in rows.items():
        assert row["difference"] == 0
        # Four players have no Bay, but the games alone cannot prove that it never matters.
        assert row["low"] < 0 < row["high"] if variant == "rules.bay=false" else row["low"] == row["high"] == 0


def test_monsters_fall_on_the_turn_that_the_rules_say():
    # Seat 0 enters Tokyo, seat 1 kills it and enters, seat 2 does likewise: they sit out 1 turn and 0 turns.
    rows = compared("--players 3 --games 5 --strategies berserker --set rules.health=1 --vary rules.faces=[smash]")
    seats = made_up.table("out", "seats").filter(pl.col("game") >= 10**11)
    assert seats["eliminated_on"].to_list() == [2, 3, None] * 5
    assert rows["rules.faces=[smash]", "turns_eliminated"]["value"] == pytest.approx(1 / 3)


def test_differences_agree_with_the_stored_rows():
    rows = compared("--games 400 --strategies balanced,random --vary cards.tank.cost=0")
    games = made_up.table("out", "games")
    seats = made_up.table("out", "seats").join(games, on="game")
    buyers = made_up.table("out", "cards").filter(card="tank")["game"].to_list()
    for metric, (frame, value) in {
        "turns": (games, pl.col("turns")),
        "ending.knockout": (games, pl.col("ending") == "knockout"),
        "bought.tank": (games, pl.col("game").is_in(buyers)),
        "seat.2": (seats.filter(seat=2), pl.col("win")),
        "strategy.random": (seats.filter(strategy="random"), pl.col("win")),
        "eliminated": (seats, pl.col("health") == 0),
        "turns_eliminated": (seats, (pl.col("turns") - pl.col("eliminated_on")).fill_null(0)),
    }.items():
        before, after = frame.group_by(arm=pl.col("game") // 10**11).agg(x=value.mean()).sort("arm")["x"]
        row = rows["cards.tank.cost=0", metric]
        assert (row["baseline"], row["value"], row["difference"]) == pytest.approx((before, after, after - before))


@pytest.mark.parametrize("games", [1, 50])
def test_report_and_replay_need_none_of_the_files(tmp_path, games):
    (tmp_path / "mine.toml").write_text('bot = "careful"')
    (tmp_path / "s.toml").write_text('[variants."<b>$x^2$"]\nstrategies = ["mine.toml"]\nrules.health = 4')
    output = kotsim(f"compare s.toml --vary rules.rolls=2,4 --games {games} --workers 1 --out out")
    for name in ("mine.toml", "s.toml"):
        (tmp_path / name).unlink()
    assert kotsim("report out").stdout == output.stdout
    assert {path.name for path in (tmp_path / "out/charts").iterdir()} == {"sweep-1-4p.svg", "variants-4p.svg"}
    assert "<b>" not in (tmp_path / "out/report.html").read_text()
    replayed = json.loads(kotsim("replay out 140000000000 --json").stdout)
    assert {seat["strategy"] for seat in replayed["seats"]} == {"mine"}


def test_an_extended_comparison_equals_one_played_at_once(tmp_path):
    def store(games, name, part_games=10):
        study = made_up.comparison(games=games, players="2,3", vary=["cards.tank.cost=0,1"])
        COMPARE.store(study, tmp_path / name, workers=1, part_games=part_games)

    store(13, "grown")
    store(25, "grown")
    store(25, "whole", part_games=100)

    grown, whole = (COMPARE.analysis.analyse(open_run(tmp_path / name)).differences for name in ("grown", "whole"))
    assert grown.equals(whole)
    assert set(grown.filter(grown["metric"] != "comebacks")["games"]) == {25}
