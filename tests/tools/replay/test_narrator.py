import re
from collections import Counter

import pytest
from playing import deciding, new_match, watch

from kotsim.engine.hands import hand_of
from kotsim.engine.terms import Decision, Event
from kotsim.messages import Where
from kotsim.study.dice import read_faces
from kotsim.tools.replay.callbacks import callback, observing
from kotsim.tools.replay.narrator import Narrator
from kotsim.tools.replay.story import laid_out

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]

TWO_TURNS = """\
Set-up
  The market offers Zap (1 energy).
    | Ann  10 health   0 points   0 energy
    | Bo   10 health   0 points   0 energy

Turn 1: Ann
  Ann rolls 1 2 2 2 heart energy.
  Ann keeps 2 2 2.
  Ann rolls 2 heart heart, and now has 2 2 2 2 heart heart.
  Ann scores 3 points from the dice (now 3).
  Ann enters Tokyo City.
  Ann scores 1 point for entering Tokyo (now 4).
    | Ann  10 health   4 points   0 energy  in Tokyo City
    | Bo   10 health   0 points   0 energy

Turn 2: Bo
  Bo rolls 1 3 energy smash smash smash.
  Bo keeps them all.
  Bo gains 1 energy (now 1).
  Bo hits Ann for 3.
  Ann loses 3 health (now 7).
  Ann stays in Tokyo City.
  Bo buys Zap for 1 energy. [Bzzt.]
  The market turns up Zap (1 energy).
  Zap hits Ann for 7.
  Ann loses 7 health (now 0).
  Ann is eliminated.
    | Ann  eliminated, with 4 points
    | Bo   10 health   0 points   0 energy

Bo wins by knockout, as the last monster standing, after 2 turns."""


def test_a_scripted_game_is_told_word_for_word():
    zap = '{cost=1, copies=2, kind="discard", text="Bzzt.", effects=[{do="hit", amount=7, target="others"}]}'
    match = new_match("berserker", 2, "deck=none", f"cards.zap={zap}", "rules.rolls=2", "rules.market_size=1")
    rolls, keeps = (
        (hand_of(read_faces(dice, Where.option("dice"))) for dice in hands)
        for hands in (["1 2 2 2 H E", "2 H H", "1 3 E S S S"], ["2 2 2", "1 3 E S S S"])
    )
    narrator = Narrator(match.game, match.cards, NAMES[:2])
    with (
        callback(match.game, lambda *_: next(rolls), 2) as match.game.dice_script,
        deciding(match, Decision.KEEP, lambda *_: next(keeps)),
        deciding(match, Decision.SHOP, lambda *_: 0),
    ):
        watch(match, 1, narrator.hear)
    assert "\n".join(laid_out(narrator.finish())) == TWO_TURNS


def test_every_event_has_words():
    assert [event for event in Event if not callable(getattr(Narrator, f"_{event.name.lower()}", None))] == []


@pytest.mark.parametrize("players", [2, 4, 6])
def test_the_story_leaves_out_no_roll_choice_or_point(players):
    match = new_match("random", players, "rules.start_energy=60")
    for index in range(25):
        narrator, heard = Narrator(match.game, match.cards, NAMES[:players]), Counter()

        def hear(event, *rest, narrator=narrator, heard=heard):
            heard[event] += 1
            narrator.hear(event, *rest)

        with observing(match.game, hear):
            match.play(index, index + 1)
        text = "\n".join(line.text for line in narrator.finish() if line.kind == "event")
        for event, verbs in (
            (Event.ROLL, "rolls"),
            (Event.KEEP, "keeps"),
            (Event.THROW, "throws"),
            (Event.YIELD, "yields|stays"),
            (Event.CHOICE, "buys|sweeps|uses|aims|spends"),
        ):
            assert len(re.findall(rf"^\w+ ({verbs}) ", text, re.MULTILINE)) == heard[event]
        for name, monster in zip(NAMES[:players], match.game.table.monsters, strict=False):
            last_life = text.rpartition(f"{name} falls, and starts afresh")[2]
            changes = re.findall(rf"^{name} (scores|loses) (\d+) point", last_life, re.MULTILINE)
            assert sum(int(points) * (1 if verb == "scores" else -1) for verb, points in changes) == monster.points
