"""Each command has a process of its own, since a runaway leaves a busy thread behind."""

import json
from pathlib import Path

import pytest
from mishaps import PATIENCE, finished, started

pytestmark = pytest.mark.usefixtures("in_empty_folder")

LOOPS_WITHIN_LOOPS = """
def stir(n):
    for _ in range(5_000_000):
        n = (n * 31 + 7) % 1000003
    return n

def yields(game, me):
    n = me.health
    for _ in range(5_000_000):
        n = stir(n)
    return n == 0
"""
ONE_LONG_CALL = """
import numpy as np

def yields(game, me):
    return np.ones(me.health + 300_000_000).cumsum()[-1] < 0
"""
PRINTS = """
print("loading")

def yields(game, me):
    print("asked", me.health)
    return False
"""
SOON = "import kotsim.players.plugins.watchdog as watchdog; watchdog.MOST_SECONDS = 0.3"
SMALL_DUEL = "--set rules.health=3 --set rules.points_to_win=3"
POSITION = '[[monsters]]\nname = "A"\n[[monsters]]\nname = "B"\nplace = "city"\n'
RUN = "run --games 50 --no-report --workers 1 --strategies mine.py"
COMMANDS = [
    RUN,
    "cards --branchings 5 --card tank --no-report --workers 1 --strategies mine.py",
    "advise position.toml --playouts 20 --strategy mine.py",
    f"solve {SMALL_DUEL} --no-report --strategies mine.py,careful",
    f"solve {SMALL_DUEL} --no-report --strategies mine.py,perfect",
]


def command_with(source, command):
    Path("mine.py").write_text(source)
    Path("position.toml").write_text(POSITION)
    return command.split()


@pytest.mark.parametrize("command", [RUN, *(pytest.param(each, marks=pytest.mark.slow) for each in COMMANDS[1:])])
def test_a_decision_that_takes_too_long_is_ended(command):
    code, errors = finished(command_with(LOOPS_WITHIN_LOOPS, command), SOON)
    assert code == 3
    assert "mine.py, line 7: The strategy mine failed: its decision `yields` ran for more than 0.3 seconds" in errors


@pytest.mark.slow
def test_so_is_one_in_a_worker():
    command = "run --games 50 --players 2,3 --workers 2 --strategies mine.py"
    code, errors = finished(command_with(LOOPS_WITHIN_LOOPS, command))
    assert (code, "The strategy mine failed: its decision `yields` ran for more than 5 seconds" in errors) == (3, True)


def test_a_decision_that_takes_too_much_memory_is_ended():
    code, errors = finished(command_with(ONE_LONG_CALL, RUN))
    assert (code, "The strategy mine failed: its decision `yields` took more than 250 MB" in errors) == (3, True)


def test_a_top_level_that_never_ends_is_refused():
    code, errors = finished(command_with(f"while True:\n    pass\n{PRINTS}", RUN))
    assert (code, "mine.py, line 1" in errors, "may never end" in errors) == (2, True, True)


@pytest.mark.parametrize("more", ["", pytest.param("--players 2,3 --workers 2", marks=pytest.mark.slow)])
def test_what_a_plugin_prints_leaves_the_json_whole(more):
    with started(command_with(PRINTS, f"{RUN} --json {more}")) as process:
        output, errors = process.communicate(timeout=PATIENCE)
    assert json.loads(output)["command"] == "run"
    assert "loading" in errors and "asked" in errors
