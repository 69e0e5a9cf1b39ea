"""`tournament` from end to end, on the real engine."""

import json

import made_up
import polars as pl
import pytest
from command_line import figures, kotsim

from kotsim.experiments.tournament.plan import TOURNAMENT, TournamentRequest
from kotsim.study.load import load_study

pytestmark = pytest.mark.usefixtures("in_empty_folder")

YARDSTICKS = "tournament --strategies careful,berserker,random --set deck=none"


def test_yardsticks_agree_with_their_exact_values():
    summary = figures("tournament --strategies berserker,careful --players 2 --set deck=none")
    careful = (0.633722 + 1 - 0.149621) / 2
    assert summary["games"] == 60_000
    for table in ("standings", "matchups"):
        assert [row["strategy"] for row in summary[table]] == ["careful", "berserker"]
        for row, exact in zip(summary[table], (careful, 1 - careful), strict=True):
            assert abs(row["win_rate"] - exact) < row["high"] - row["low"] < 0.008
    assert [row["invasion"] for row in summary["standings"]] == ["resists", "invaded"]


def test_standings_agree_with_the_rows_and_each_deal_has_every_rotation():
    summary = figures(f"{YARDSTICKS} --players 2,3,5 --games 31 --out out")
    assert [row["games"] for row in summary["tables"]] == [3 * 32, 6 * 33, 6 * 35]
    seats = made_up.table("out", "seats").join(made_up.table("out", "games"), on="game")
    rows = seats.group_by("players", "strategy").agg(pl.mean("win"), pl.n_unique("game")).rows()
    standings = {(row["players"], row["strategy"]): (row["win_rate"], row["games"]) for row in summary["standings"]}
    assert standings == {(players, name): pytest.approx((rate, games)) for players, name, rate, games in rows}
    held = seats.group_by("players", "deal", "strategy", "seat").len()
    assert set(held.select("players", "len").rows()) == {(2, 2), (3, 6), (5, 10)}


def test_a_twin_cannot_be_told_apart(tmp_path):
    (tmp_path / "twin.toml").write_text('name = "<b>$x^2$"\nbot = "careful"')
    output = kotsim("tournament --strategies careful,twin.toml,random --players 3 --games 300 --workers 1 --out out")
    assert "6 pairings of 300 games, in whole deals: 1,800 games in all" in output.stderr
    assert "cannot tell careful from <b>$x^2$." in output.stdout
    assert kotsim("report out").stdout == output.stdout
    assert {path.name for path in (tmp_path / "out/charts").iterdir()} == {"standings-3p.svg", "matchups-3p.svg"}
    assert "<b>" not in (tmp_path / "out/report.html").read_text()
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert [(row["rank"], row["invasion"]) for row in summary["standings"]] == [
        (1, "undecided"),
        (1, "undecided"),
        (3, "invaded"),
    ]
    assert summary["gaps"][0]["difference"] == 0


def test_a_tournament_is_reused_extended_and_replayed(tmp_path):
    def store(games, name):
        study = load_study(None, games=games, players="2,3", strategies="careful,random,berserker")
        return TOURNAMENT.store(study, tmp_path / name, workers=1, part_games=10)

    first = store(13, "grown")
    assert store(13, "grown").manifest == store(4, "grown").manifest == first.manifest
    assert all(part.first % part.players == part.games % part.players == 0 for part in store(25, "grown").parts)
    store(25, "whole")
    assert made_up.snapshot(tmp_path / "grown") == made_up.snapshot(tmp_path / "whole")
    replayed = json.loads(kotsim("replay grown 230000000013 --json").stdout)
    assert [seat["strategy"] for seat in replayed["seats"]] == ["careful", "random", "careful"]


def test_one_deal_decides_nothing():
    summary = figures(f"{YARDSTICKS} --players 2,6 --games 1")
    assert {row["verdict"] for row in summary["gaps"] + summary["matchups"]} == {"undecided"}


def test_a_single_strategy_meets_the_shipped_ones():
    def field(strategies):
        return [each.name for each in TOURNAMENT.study(TournamentRequest.read({"strategies": strategies})).strategies]

    assert field("careful,careful") == ["careful", "balanced", "aggressive", "racer", "king", "shopper"]
    assert field("king") == ["king", "balanced", "aggressive", "racer", "shopper"]
    assert field("careful,random,careful") == ["careful", "random"]
