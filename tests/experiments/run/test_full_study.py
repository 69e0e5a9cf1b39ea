"""A study with `card_values`, on the real engine."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import made_up
import polars as pl
import pytest
from command_line import figures, kotsim

from kotsim.errors import BadInput
from kotsim.experiments.cards.analysis import CardValues
from kotsim.experiments.cards.differences import differences
from kotsim.experiments.run.agreement import agreement_findings, uncontradicted
from kotsim.experiments.run.analysis import agreement
from kotsim.experiments.run.plan import RUN
from kotsim.report.commands import located, reproduce_command
from kotsim.store.compatibility import run_identity
from kotsim.store.parts import open_run

PLANTED = """
games = 300
players = 2
branchings = 300
measure = ["skyscraper", "tank"]
card_values = ["balanced", { strategy = "racer", branchings = 200 }]
cards.skyscraper.cost = 0
"""
COMMAND = "run planted.toml --workers 1 --out out"


@pytest.fixture(autouse=True)
def in_folder_with_study(in_empty_folder):
    Path("planted.toml").write_text(PLANTED)


def test_one_command_measures_the_cards_as_a_card_study_does():
    assert "Gains and roles, 2 players" in kotsim(COMMAND).stdout
    written = Path("out/summary.json").read_bytes()
    full = json.loads(written)
    alone = figures("cards planted.toml --strategies balanced --out alone")["cards"]
    beside = {row["card"]: row for row in full["cards"]}
    assert [beside[row["card"]]["effect_low"] for row in alone] == [row["low"] for row in alone]
    assert beside["heal"]["effect"] is None
    assert {(row["played_by"], row["games"]) for row in full["card_values"]} == {("balanced", 300), ("racer", 200)}
    assert RUN.analysis.analyse(open_run(Path("out"))).values("racer").cards["games"].to_list() == [200, 200]

    kotsim("report out")
    assert Path("out/summary.json").read_bytes() == written
    again = figures(
        located(reproduce_command(open_run(Path("out")).manifest, RUN), Path("out")).removeprefix("kotsim ")
        + " --out again"
    )
    assert again["card_values"] == full["card_values"]


def test_the_folder_rules_cover_the_card_studies():
    study, out = made_up.study_for(RUN, "planted.toml"), Path("out")
    RUN.store(study, out, workers=1)
    shutil.rmtree(next(out.glob("values-racer-*")))
    with pytest.raises(BadInput, match="lacks card values for racer"):
        RUN.analysis.analyse(open_run(out))
    kept = {path: path.stat().st_mtime_ns for path in out.rglob("*.parquet")}
    RUN.store(study, out, workers=1)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}

    notes = next(out.glob("values-racer-*")) / "notes.txt"
    notes.write_text("mine")
    with pytest.raises(BadInput, match=r"notes\.txt"):
        RUN.store(study, out, workers=1, overwrite=True)
    notes.unlink()
    plain = made_up.study_for(RUN, "planted.toml", sets=["card_values=false"])
    assert run_identity(plain) == run_identity(study)
    RUN.store(plain, out, workers=1, overwrite=True)
    assert not list(out.glob("values-*"))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("card_values=3", "true, false or a list"),
        ("card_values=racer,racer", "listed twice"),
        ('card_values=[{strategy="racer",branchings=9,precision=0.01}]', "Give one of them"),
        ("deck=none", "needs cards in a market"),
    ],
)
def test_bad_card_values_are_refused_before_any_game(setting, message):
    with pytest.raises(BadInput, match=message):
        RUN.store(made_up.study_for(RUN, "full", sets=[setting]), Path("out"))
    assert not Path("out").exists()


def made_up_values(**cards):
    """Each card has an effect and a verdict for a weak player and a strong one, with a standard error of 0.005."""
    return pl.DataFrame(
        {"players": 4, "card": card, "name": card.upper(), "played_by": who, "games": 9, "verdict": verdict}
        | {"role": {"underpriced": "dominant", "fair": "sound"}.get(verdict, verdict)}
        | {"effect": effect, "low": effect - 0.01, "high": effect + 0.01, "error": 0.005}
        for card, pair in cards.items()
        for who, (effect, verdict) in zip(("weak", "strong"), pair, strict=True)
    )


def results_of(values):
    found = differences(values, "played_by")
    results = SimpleNamespace(card_values=values, card_differences=found, card_agreement=agreement(values, found))
    results.at = lambda _players: results
    results.values = lambda: CardValues(*[values.filter(played_by="weak")] * 5)
    results.strong_play = pl.DataFrame({"players": [4], "played_by": ["strong"]})
    return results


MADE_UP = made_up_values(
    same=[(0.0, "fair"), (0.005, "fair")],
    near=[(0.04, "underpriced"), (0.03, "undecided")],
    turned=[(0.054, "underpriced"), (-0.03, "undecided")],
    larger=[(0.05, "underpriced"), (0.3, "underpriced")],
)


def test_a_gap_between_two_effects_is_tested_directly():
    results = results_of(MADE_UP)
    assert results.card_agreement["verdict"].to_list() == ["fair", "undecided", "depends", "underpriced"]
    assert results.card_differences["verdict"].to_list() == ["undecided", "undecided", "higher", "lower"]
    turned = results.card_differences.row(2, named=True)
    assert (turned["low"], turned["high"]) == pytest.approx((0.084 - 0.01386, 0.084 + 0.01386), abs=1e-5)
    (finding,) = agreement_findings(results)
    assert "2 cards of 4 depends on who plays. Buying TURNED" in finding.text


def test_no_verdict_reaches_the_findings_that_the_stronger_player_contradicts():
    cards = uncontradicted(results_of(MADE_UP)).cards
    assert cards["verdict"].to_list() == ["fair", "underpriced", "undecided", "underpriced"]
    assert cards["role"].to_list() == ["sound", "dominant", "undecided", "dominant"]


@pytest.mark.parametrize(
    ("options", "players"), [({}, ["expert", "balanced"]), ({"strategies": ["racer"]}, ["racer", "balanced"])]
)
def test_full_measures_with_expert_unless_others_are_named(options, players):
    request = RUN.request(study="full", **options)
    assert list(RUN.study(request).card_studies()) == players
