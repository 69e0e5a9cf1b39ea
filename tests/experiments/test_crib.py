"""`kotsim crib`, under rules whose best play is plain."""

from pathlib import Path

import polars as pl
import pytest
from command_line import figures, refusal

from kotsim import load_run, make_crib_sheet

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.fixture(scope="module")
def rich_tokyo(tmp_path_factory):
    """A turn begun in Tokyo wins the duel, and a heap of points is cheap."""
    heap = {"cost": 2, "kind": "discard", "copies": 6, "effects": [{"do": "gain_points", "amount": 6}]}
    settings = {"rules.hold_points": 20, "deck": "none", "cards.heap": heap, "rules.start_energy": 2}
    options = {"settings": settings, "strategies": ["random"], "branchings": 150, "workers": 1}
    return make_crib_sheet("duel", out=tmp_path_factory.mktemp("crib"), **options)


def test_it_advises_staying_where_that_wins(rich_tokyo):
    measured = rich_tokyo["stays"].filter(pl.col("games") > 50)
    assert len(measured) >= 3 and measured["stay"].all() and (measured["low"] > 0.3).all()
    assert measured["own_rate"].is_between(0.3, 0.7).all(), "the random strategy tosses a coin"


def test_its_strategy_follows_the_sheet(rich_tokyo):
    trial = load_run(*rich_tokyo.folder.glob("ladder-*"))
    turns = trial.turns(range(20_000_000_000, 20_000_000_300)).join(trial.scan("seats").collect(), on=["game", "seat"])
    kept = rich_tokyo["keeps"].filter("keep").group_by("face").agg(pl.min("dice"))
    fewest = dict(kept.rows())
    for rolls, keeps in turns.filter(pl.col("turn") <= 2, strategy="crib")["rolls", "keeps"].rows():
        for face, letter in {"heart": "H", "energy": "E", "smash": "S"}.items():
            showing = rolls[0].count(letter)
            assert keeps[0].count(letter) == showing * (showing >= fewest.get(face, 7))


def test_the_page_has_a_sheet_and_says_how_well_it_plays(rich_tokyo):
    page = rich_tokyo.write_report().read_text("utf-8")
    assert page.count('class="sheet"') == 1 and "among expert" in page


def test_it_does_not_replace_a_users_file():
    Path("mine").mkdir()
    Path("mine/crib.py").write_text("mine")
    assert "crib.py" in refusal("crib", "--out", "mine", "--overwrite") and Path("mine/crib.py").read_text() == "mine"


@pytest.mark.slow
def test_the_shipped_sheets_come_close_to_balanced():
    rows = figures("run --strategies crib,balanced --players 2,4 --games 20000")["strategies"]
    assert all(row["low"] * row["players"] > 0.92 for row in rows if row["strategy"] == "crib")
