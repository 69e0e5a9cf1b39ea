import pytest
from playing import play

from kotsim.errors import BadInput, RunFailed
from kotsim.experiments.run.plan import RUN


def yields(*lines):
    return "def yields(game, me):\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (yields("return ("), "line 2: '(' was never closed"),
        ("X = 1", "defines no decision"),
        ("def yeilds(game, me):\n    return True", 'Did you mean "yields"?'),
        ("def keep(game):\n    pass", "line 1: `keep` must be a function of two arguments"),
        ("X = 1\nY = X / 0", "line 2: loading the plug-in raised ZeroDivisionError"),
        ("raise SystemExit", "line 1: loading the plug-in raised SystemExit"),
        ("import random", "Use game.random()"),
        ("from kotsim.engine import state", "may import only"),
        (
            yields("return me.helth < 3"),
            'line 2: `yields` does not compile: Monster has no `helth`. Did you mean "health"?',
        ),
        (yields("return game.luck"), "Game has no `luck`"),
        (yields("return me._item"), "Monster has no `_item`"),
        (yields("me.health = 10", "return True"), "line 2: `yields` does not compile: the game and constants cannot"),
        (yields("return LOW"), "name 'LOW' is not defined"),
        (yields("return 'no'"), "must return True or False"),
        (yields("return game.moment == 'buying'"), "compares text"),
        (yields("return 'jetz' in me.cards"), 'no card "jetz". Did you mean "jets"?'),
        ("def shop(game, me):\n    return 0", "must return one of game.options, or PASS"),
        (yields("return low(me)") + "def low(me):\n    return me.hp", "line 4: `yields` does not compile"),
        (yields("if me.health > 99:", "    return True", "return yields(game, me)"), "may not call itself"),
    ],
)
def test_a_faulty_plugin_is_refused_briefly_and_nothing_is_written(study_with, tmp_path, source, said):
    with pytest.raises(BadInput) as refusal:
        RUN.store(study_with(source, games=10), tmp_path / "run", workers=1)
    message = str(refusal.value)
    assert message.startswith("mine.py") and said in message
    assert len(message) < 300
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("source", "line", "said"),
    [
        (yields("return ratio(me) > 1") + "def ratio(me):\n    return 1 / me.poison", 4, "raised ZeroDivisionError"),
        (yields("return game.options[0].price > 1"), 2, "raised IndexError"),
        (yields("return [1, 2][me.health + 2] > 1"), 2, "raised IndexError"),
        (yields("raise ValueError('no plan')"), 2, "raised ValueError: no plan"),
        (yields("raise ValueError('health', me.health)"), 2, "raised ValueError: health"),
        (yields("if me.health > 99:", "    return True"), 1, "without returning an answer"),
        (yields("if me.health > 99:", "    foe = game.active", "return foe.in_tokyo"), 4, "UnboundLocalError"),
        (yields("while me.health:", "    pass", "return True"), 2, "may never end"),
        (yields("seen = [0]", "for each in seen:", "    seen.append(each)", "return True"), 3, "may never end"),
        (
            yields("def spin(n):", "    while n:", "        pass", "    return n", "return spin(me.health)"),
            3,
            "never end",
        ),
        (yields("return game.inherited_keep().size > 1"), 2, "another decision"),
        (yields("return 2"), 1, "`yields` returned 2"),
        ("from kotsim.plugin import Dice\ndef keep(game, me):\n    return Dice(ones=9)", 2, "not among those showing"),
        ("def shop(game, me):\n    return game.options[len(game.options)]", 2, "raised IndexError"),
    ],
)
def test_a_failure_in_play_names_its_line_and_game(match_with, source, line, said):
    with pytest.raises(RunFailed) as failure:
        play(match_with(source), 20)
    message = str(failure.value)
    assert message.startswith(f"mine.py, line {line}: ")
    assert said in message and "in game 3000000000" in message
