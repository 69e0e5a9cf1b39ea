"""`kotsim gate` judges the change, and not the game."""

import re
from pathlib import Path

import pytest
from command_line import kotsim, refusal

from kotsim import gate_change

pytestmark = pytest.mark.usefixtures("in_empty_folder")

STUDY = """
games = 4000
players = 2
precision = "5%"
cards.heap = {{ cost = {cost}, kind = "discard", copies = 6, effects = [{{ do = "gain_points", amount = 7 }}] }}
cards.heal.name = "{name}"
[expect]
seat_advantage = {{ max = "2%" }}
card_gain = {{ max = "5%" }}
mean_turns = {{ min = 5 }}
"""


def gate(before, after, name="Heal"):
    Path("old.toml").write_text(STUDY.format(cost=before, name="Heal"))
    Path("new.toml").write_text(STUDY.format(cost=after, name=name))
    return "gate new.toml --base old.toml --workers 1"


def test_an_old_fault_is_mentioned_and_does_not_fail_a_harmless_change():
    printed = kotsim(gate(30, 30, "Mend")).stdout
    assert printed.startswith("PASS") and "Mend: Name Mend, was Heal." in printed
    assert "seat_advantage" in printed.partition("Old faults")[2]


def test_a_cut_that_makes_a_strong_card_worse_fails_within_one_screen():
    printed = kotsim(f"{gate(6, 1)} --junit out.xml", 1).stdout
    broken = printed.partition("Broken")[2].partition("\n\n")[0]
    assert printed.startswith("FAIL") and "Heap: Cost 1, was 6." in printed and "card_gain of heap" in broken
    assert re.search(r"Gain of Heap \(.*dominant\)", printed) and len(printed.splitlines()) <= 30
    assert "<failure" in Path("out.xml").read_text()


def test_mending_a_fault_a_little_passes():
    gate(1, 3)
    found = gate_change("new.toml", "old.toml", workers=1)
    assert found["verdict"] != "fail" and "card_gain" in {row["figure"] for row in found["old_faults"]}
    assert next(move for move in found["moves"] if move["measure"] == "Turns in a game")["low"] > 0


def test_a_study_without_bounds_or_a_base_is_refused():
    gate(1, 1)
    assert "no bounds" in refusal("gate", "base", "--base", "duel")
    assert "gone.toml" in refusal("gate", "new.toml", "--base", "gone.toml") and not Path("reports").exists()
