"""A card that hits its owner for each 3 makes a triple fatal, even one that reaches the winning score (R11)."""

from pathlib import Path

import pytest

from kotsim import advise_position

pytestmark = pytest.mark.usefixtures("in_empty_folder")

POSITION = """
dice = "3 3 3 1 2 E"
rolls_left = 1
cards.curse = {{ cost = 2, kind = "keep", effects = [{{ on = "{on}", do = "hit", {size} }}] }}
monsters = [{{ name = "A", cards = ["curse"], {state} }}, {{ name = "B", place = "city" }}{others}]
"""
CASES = {
    "any 3 kills": ("dice", 'per = "threes", amount = 10', "health = 10", ', { name = "C" }, { name = "D" }'),
    "the winning triple kills": ("dice", 'per = "threes"', "health = 3, points = 17", ""),
}


@pytest.mark.parametrize("strategy", ["balanced", "racer", "king", "expert"])
@pytest.mark.parametrize("case", CASES)
def test_nobody_keeps_the_triple_and_certain_death_is_not_advised(strategy, case):
    keys = dict(zip(("on", "size", "state", "others"), CASES[case], strict=True))
    Path("position.toml").write_text(POSITION.format(**keys))
    advice = advise_position("position.toml", strategy=strategy, playouts=100)
    deadly = "3" if case == "any 3 kills" else "3 3 3"
    for keep in (advice["own_choice"], *(row["option"] for row in advice["options"])):
        assert deadly not in keep and "all" not in keep
