"""Exact dice odds, against known values and a slow search over every keep."""

import json
import subprocess
import sys
from functools import cache
from itertools import combinations, product

import pytest
from command_line import kotsim
from typer.testing import CliRunner

from kotsim.cli import app


def odds(*words):
    return json.loads(kotsim(["odds", *words, "--json"]).stdout)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["points", "--rolls", "1"], 0.401878),
        (["points", "--rolls", "2"], 1.343343),
        (["points"], 2.235742),
        (["points", "--rolls", "4"], 2.949736),
        (["smash"], 2.527778),
        (["all-faces"], 0.196829),
        (["points", "--hand", "1 1 1 1 3 3", "--rolls", "3"], 2.805675),
        (["points", "--hand", "1 1 1 1 3 3", "--rolls", "1"], 2),
        (["heart", "--dice", "9"], 9 * 91 / 216),
        (["energy", "--dice", "1"], 91 / 216),
        (["S S", "--dice", "2"], (91 / 216) ** 2),
        (["triple", "--dice", "3", "--rolls", "1"], 3 / 216),
        (["points", "--dice", "3", "--rolls", "1", "--set", "rules.triple_score=flat"], 3 / 216),
        (["smash", "--rolls", "1", "--set", 'rules.faces=["1","smash","smash"]'], 4),
    ],
)
def test_known_values(words, expected):
    assert odds(*words)["expected"] == pytest.approx(expected, abs=5e-7)


def test_each_chance_and_its_keep_agree_with_a_search():
    @cache
    def thrown(kept, rolls, goal):
        hands = [tuple(sorted(kept + throw)) for throw in product("123HES", repeat=4 - len(kept))]
        return sum(best(hand, rolls - 1, goal) for hand in hands) / len(hands)

    @cache
    def best(hand, rolls, goal):
        if not rolls:
            return sum(int(face) + hand.count(face) - 3 for face in "123" if hand.count(face) >= 3) >= goal
        return max(thrown(kept, rolls, goal) for size in range(5) for kept in combinations(hand, size))

    result = odds("points", "--hand", "1 1 2 3")
    assert result["at_least"] == pytest.approx([best(tuple("1123"), 2, goal) for goal in range(5)])
    kept = [thrown(tuple(dice), 2, goal) for goal, dice in enumerate(result["keep_for_at_least"])]
    assert kept == pytest.approx(result["at_least"])


def test_it_names_the_dice_to_keep_without_the_heavy_libraries():
    code = (
        "import sys; from kotsim.cli import app; app(['odds', 'smash', '--hand', 'S 1 S'], standalone_mode=False);"
        "assert not {'numba', 'polars', 'matplotlib'} & set(sys.modules)"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert f"{2 + 11 / 36:.6f}" in next(line for line in output.splitlines() if line.startswith("smash smash "))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["pionts"], 'Did you mean "points"'),
        (["points", "--dice", "10"], "--dice"),
        (["points", "--rolls", "0"], "--rolls"),
        (["points", "--hand", "1 4"], "not a face"),
        (["points", "--hand", ""], "1 to 9 dice"),
        (["points", "--hand", "1 1", "--dice", "6"], "it has 2 dice"),
        (["points", "--set", "games=3"], "`odds` does not read this key"),
    ],
)
def test_bad_input_is_refused(words, message):
    result = CliRunner().invoke(app, ["odds", *words])
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
