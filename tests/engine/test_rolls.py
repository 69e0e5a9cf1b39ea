"""What scripted dice cannot show: how often a monster rolls, and what its dice can fall on."""

from collections import Counter

import pytest
from scipy.stats import chisquare

from kotsim.engine.hands import faces_in
from kotsim.engine.setup import new_game
from kotsim.engine.terms import NONE, PAUSE_AT_BUY, Decision, Event
from kotsim.engine.turn import play
from kotsim.tools.replay.callbacks import callback, observing
from kotsim.tools.scenario.file import load_scenario
from kotsim.tools.scenario.player import load_position
from kotsim.vocabulary import word


@pytest.fixture
def rolls(tmp_path):
    """The rolls of A's first turn in each of some games, with real luck, when it keeps nothing and declines all."""

    def rolls(rules="", a="", b="", games=1):
        path = tmp_path / "position.toml"
        path.write_text(f'[rules]\n{rules}\n[[monsters]]\nname = "A"\n{a}\n[[monsters]]\nname = "B"\n{b}')
        scenario = load_scenario(path)
        game = new_game(scenario.rules, scenario.cards, 2)
        game.pauses = PAUSE_AT_BUY
        seen = []

        def observer(event, _seat, hand, _b):
            if event == Event.ROLL:
                seen.append(faces_in(hand))

        with callback(game, lambda *_: 0, 3) as zero, callback(game, lambda *_: NONE, 3) as declines:
            for player in game.players:
                player.decisions[:] = [zero if each <= Decision.YIELDS else declines for each in Decision]
            with observing(game, observer):
                for key in range(games):
                    load_position(game, scenario, key)
                    play(game)
        return seen

    return rolls


@pytest.mark.parametrize(
    ("rules", "a", "b", "expected"),
    [
        ("", "", "", 3),
        ("rolls = 1", "", "", 1),
        ("rolls = 4", "", "", 4),
        ("", 'cards = ["giant_brain"]', "", 4),
        ("", "", 'cards = ["giant_brain"]', 3),
        ("rolls = 4", 'cards = ["giant_brain"]', "", 5),
        ("", 'cards = ["mimic"]\nmimic = "giant_brain"', 'cards = ["giant_brain"]', 4),
        ("", 'cards = ["giant_brain", "mimic"]\nmimic = "giant_brain"', "", 5),  # R55
    ],
)
def test_the_number_of_rolls(rolls, rules, a, b, expected):
    assert [len(roll) for roll in rolls(rules, a, b)] == [6] * expected


@pytest.mark.parametrize(
    "faces",
    [
        ["1", "2", "3", "heart", "energy", "smash"],
        ["1", "2", "3", "heart", "smash"],
        ["3", "smash", "smash", "smash", "energy", "heart", "heart"],
    ],
)
def test_each_side_is_equally_likely(rolls, faces):
    seen = Counter(word(face) for roll in rolls(f"faces = {faces}\nrolls = 20", games=50) for face in roll)
    assert (set(seen), seen.total()) == (set(faces), 50 * 20 * 6)
    expected = [seen.total() * faces.count(face) / len(faces) for face in seen]
    assert chisquare(list(seen.values()), expected).pvalue > 0.001
