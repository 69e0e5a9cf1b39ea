"""`kotsim combos`, on decks whose pairs are known."""

import shutil
from pathlib import Path

import made_up
import numpy as np
import polars as pl
import pytest
from command_line import figures, kotsim, refusal
from scipy.special import expit

from kotsim import find_combos
from kotsim.experiments.combos.analysis import synergy

pytestmark = pytest.mark.usefixtures("in_empty_folder")

BLANKS = 'deck = "none"\nplayers = 3\nstrategies = ["balanced"]\n' + "".join(
    f'cards.blank_{index} = {{ cost = 1, kind = "keep", effects = [] }}\n' for index in range(12)
)
PLANTED = """
cards.key = { cost = 9, kind = "keep", name = "<b>Key", effects = [{ do = "extra_health", amount = 9 }] }
cards.rock = { cost = 9, kind = "keep", effects = [{ do = "armor", amount = 2 }] }
cards.stone = { cost = 9, kind = "keep", effects = [{ do = "armor", amount = 2 }] }

[cards.lock]
cost = 9
kind = "keep"
effects = [
    { on = "buy", do = "heal", amount = 9 },
    { on = "turn_start", when = "health >= 11", do = "gain_points", amount = 4 },
]
"""


@pytest.fixture(autouse=True)
def with_studies(in_empty_folder):
    Path("blanks.toml").write_text(BLANKS)
    Path("planted.toml").write_text(BLANKS + PLANTED)


def test_a_planted_pair_comes_first_and_two_cards_that_do_not_stack_come_last():
    found = figures("combos planted.toml --branchings 1200")
    first, *others, last = found["combos"]
    assert (first["card"], first["other"], first["verdict"]) == ("key", "lock", "combine")
    assert (last["card"], last["other"], last["verdict"]) == ("rock", "stone", "clash")
    assert last["with_both"] == pytest.approx(last["with_card"], abs=0.03) and last["with_card"] > last["neither"] + 0.1
    assert {row["verdict"] for row in others} == {"undecided"} and found["tables"][0]["pairs"] == 16 * 15 / 2


def test_among_blanks_it_finds_nothing_and_counts_the_pairs_that_meet():
    run = find_combos("blanks.toml", strategies=["random"], branchings=600, workers=1)
    assert set(run["combos"]["verdict"]) == {"undecided"}
    row = run["combos"].row(0, named=True)
    hands = run.scan("cards").group_by("game", "seat").agg("card").collect().rows()
    met = {game for game, _, cards in hands if {row["card"], row["other"]} <= {*cards}}
    assert row["meet_rate"] * row["meet_games"] == pytest.approx(len(met)) and met


def test_one_cards_partners_and_a_report_that_keeps_names_as_text():
    printed = kotsim("combos planted.toml --card lock --branchings 300 --workers 1 --out out").stdout
    assert "Lock and <b>Key combine" in printed and "<b>Key" not in Path("out/report.html").read_text("utf-8")
    assert (
        pl.read_parquet("out/hands/*")
        .drop_nulls("other")
        .select((pl.col("card") == "lock") | (pl.col("other") == "lock"))
        .to_series()
        .all()
    )


def test_workers_and_an_interruption_change_nothing():
    command = "combos planted.toml --branchings 150 --no-report --out"
    kotsim(f"{command} whole --workers 1")
    shutil.copytree("whole", "broken")
    for part in [*Path("broken/hands").glob("a0001*"), next(Path("broken/games").glob("a0000*"))]:
        part.unlink()
    assert "not complete" in refusal("report", "broken")
    kotsim(f"{command} broken --workers 2")
    assert made_up.snapshot(Path("broken")) == made_up.snapshot(Path("whole"))


def test_cards_that_add_in_log_odds_have_no_synergy_at_the_stated_rate():
    random, rates = np.random.default_rng(1), expit(np.array([-1.1, -0.2, 0.3, 1.2]))

    def misses():
        luck = np.where(random.random((800, 4)) < 0.5, random.random((800, 1)), random.random((800, 4)))
        scores = np.column_stack([np.ones(800, int), 60 * (luck < rates)])
        found, _ = synergy(scores.T @ scores, 1)
        return not found.low <= 0 <= found.high

    assert 30 < sum(misses() for _ in range(1000)) < 70


def test_a_deck_without_a_pair_is_refused():
    assert "only one" in refusal("combos", "--set", "deck=none", "--set", 'cards.x={cost=1,kind="keep",effects=[]}')
    assert "frenzy" in refusal("combos", "--card", "frenzi")
