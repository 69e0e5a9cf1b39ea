"""With KOTSIM_INTERPRET=1 the engine and the heuristic bot run as plain Python, and play the same games."""

import inspect
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import signature

from kotsim.engine import turn

TESTS = Path(__file__).parents[1]
GAMES = {
    "balanced at 2": 30,
    "balanced at 6": 15,
    "yardsticks": 15,
    "rich": 15,
    "rich at random": 15,
    "house rules": 10,
    "odd dice": 10,
    "gallery": 12,
    "power up": 12,
}


def interpreted(*arguments, typed="", **variables):
    variables |= {"KOTSIM_INTERPRET": "1", "PYTHONPATH": os.pathsep.join(map(str, [TESTS, TESTS.parent]))}
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, input=typed, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def interpreted_signatures(games, **variables):
    script = f"import json, signature; print(json.dumps([signature.signature_of(*each) for each in {games}.items()]))"
    return json.loads(interpreted("-c", script, **variables))


def test_interpreted_games_are_the_compiled_ones_and_compile_nothing(tmp_path):
    compiled = [signature.signature_of(*each) for each in GAMES.items()]
    assert interpreted_signatures(GAMES, KOTSIM_CACHE_DIR=str(tmp_path)) == compiled
    assert [*tmp_path.iterdir()] == []


@pytest.mark.slow
def test_compiled_players_join_an_interpreted_engine_in_many_games():
    games = {name: 10 * count for name, count in GAMES.items()}
    games |= {"expert": 30, "power up with expert": 10, "plug-ins": 30, "perfect": 30, "card study": 3}
    assert interpreted_signatures(games) == [signature.signature_of(*each) for each in games.items()]


def test_a_debugger_stops_in_the_turn_and_steps_into_a_rule(tmp_path):
    """The monster rolls four energy, and has none until T7."""
    scenario = tmp_path / "energy.toml"
    scenario.write_text('[[monsters]]\nname = "A"\n[[monsters]]\nname = "B"\n[[turns]]\ndice = "E E E E 1 2"\n')
    lines = inspect.getsourcelines(turn)[0]
    (number,) = (number for number, line in enumerate(lines, 1) if line.endswith("# T7\n"))
    show = "p ('energy', me.energy)"
    typed = "\n".join([f"break {turn.__file__}:{number}", "continue", show, "next", show, "step", "quit", "y"])
    heard = interpreted("-m", "pdb", "-m", "kotsim", "scenario", str(scenario), typed=typed)
    assert heard.index("('energy', 0)") < heard.index("('energy', 4)") < heard.index("fire_extended_trigger()")
