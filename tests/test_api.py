import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import kotsim
from kotsim.cli import app

pytestmark = pytest.mark.usefixtures("in_empty_folder")

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("call", "command", "key"),
    [
        (
            lambda: kotsim.run_study(
                "duel",
                games=np.int64(50),
                players=range(2, 4),
                settings={"rules.start_energy": (0, 1), "cards.tank.effects": [{"do": "heal"}], "rules.bay": False},
            ),
            "run duel --games 50 --players 2,3 --set rules.start_energy=0,1 --set rules.bay=false "
            """--set 'cards.tank.effects=[{do="heal"}]'""",
            "seats",
        ),
        (
            lambda: kotsim.measure_cards(cards=["heal"], branchings=20, games=500),
            "cards --card heal --branchings 20 --games 500",
            "cards",
        ),
        (
            lambda: kotsim.compare_variants(vary={"rules.bay": [False], "rules.start_energy": [[0, 1]]}, games=50),
            "compare --vary rules.bay=false --vary rules.start_energy=[0,1] --games 50",
            "differences",
        ),
        (
            lambda: kotsim.compare_variants(vary={"cards.tank.effects": [[{"do": "heal"}]], "deck": "base"}, games=50),
            """compare --vary 'cards.tank.effects=[{do="heal"}]' --vary deck=base --games 50""",
            "differences",
        ),
        (
            lambda: kotsim.run_tournament(strategies=["careful", "random"], players=2, games=40),
            "tournament --strategies careful,random --players 2 --games 40",
            "standings",
        ),
    ],
)
def test_a_call_stores_what_its_command_would(call, command, key, capsys):
    run = call()
    assert capsys.readouterr() == ("", "")
    printed = json.loads(CliRunner().invoke(app, f"{command} --no-report --json").stdout)
    assert Path(printed["out"]) == run.folder
    for row, expected in zip(run[key].to_dicts(), printed[key], strict=True):
        assert row == pytest.approx(expected)
    assert kotsim.load_run(run.folder)[key].equals(run[key])
    assert run.scan("games").collect().height == printed["games"]


def test_mistakes_are_named():
    with pytest.raises(kotsim.BadInput, match="players: must be"):
        kotsim.run_study(players=7)
    with pytest.raises(TypeError, match='Did you mean "games"'):
        kotsim.run_study(game=7)
    with pytest.raises(KeyError, match='Did you mean "seats"'):
        kotsim.run_study(games=5)["seat"]


def test_checking():
    run = kotsim.run_study(games=200, settings={"expect.mean_turns": {"min": 2, "max": 5}})
    assert kotsim.check_run(run.folder)["verdict"].to_list() == ["fail"]
    assert "fail" not in kotsim.check_run(run.folder, against=run.folder)["verdict"]


def test_tuning_scenarios_and_lists():
    tuned = kotsim.tune_strategy("racer", players=2, games=20, generations=1, confirm=40, workers=1, out="new.toml")
    assert tuned.gains["games"].to_list() == [40] and Path("new.toml").exists()
    assert kotsim.play_scenario(ROOT / "tests/scenarios/cards/heal.toml")["passed"]
    assert kotsim.list_available("cards")["copies"].sum() == 66
    assert kotsim.list_available("rules").filter(id="bay")["default"].item() == "true"


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import kotsim\nprint(kotsim.run_study(games=5, players=[2, 3], workers=2)['tables'].height)")
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    assert subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True).stdout == "2\n"


def test_the_public_names_exist_and_are_documented():
    page = (ROOT / "docs/python.md").read_text()
    for name in kotsim.__all__:
        assert getattr(kotsim, name).__name__ == name and re.search(rf"[`.]{name}[`(]", page)
