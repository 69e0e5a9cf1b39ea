"""With KOTSIM_INTERPRET=1 the engine and the heuristic bot run as plain Python, and play the same games."""

import inspect

import pytest
import signature
from scratch_copy import output, signatures

from kotsim.engine import turn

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


def test_interpreted_games_are_the_compiled_ones_and_compile_nothing(tmp_path):
    compiled = [signature.signature_of(*each) for each in GAMES.items()]
    assert signatures(GAMES, KOTSIM_INTERPRET="1", KOTSIM_CACHE_DIR=str(tmp_path)) == compiled
    assert [*tmp_path.iterdir()] == []


@pytest.mark.slow
def test_compiled_players_join_an_interpreted_engine_in_many_games():
    games = {name: 10 * count for name, count in GAMES.items()}
    games |= {"expert": 30, "power up with expert": 10, "plug-ins": 30, "perfect": 30, "card study": 3}
    assert signatures(games, KOTSIM_INTERPRET="1") == [signature.signature_of(*each) for each in games.items()]


def test_a_debugger_stops_in_the_turn_and_steps_into_a_rule(tmp_path):
    """The monster rolls four energy, and has none until T7."""
    scenario = tmp_path / "energy.toml"
    scenario.write_text('[[monsters]]\nname = "A"\n[[monsters]]\nname = "B"\n[[turns]]\ndice = "E E E E 1 2"\n')
    lines = inspect.getsourcelines(turn)[0]
    (number,) = (number for number, line in enumerate(lines, 1) if line.endswith("# T7\n"))
    show = "p ('energy', me.energy)"
    typed = "\n".join([f"break {turn.__file__}:{number}", "continue", show, "next", show, "step", "quit", "y"])
    heard = output("-m", "pdb", "-m", "kotsim", "scenario", scenario, typed=typed, KOTSIM_INTERPRET="1")
    assert heard.index("('energy', 0)") < heard.index("('energy', 4)") < heard.index("fire_extended_trigger()")
