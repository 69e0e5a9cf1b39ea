"""A new word of the vocabulary is complete, and cannot be taken for another. Each failure names what is missing."""

import ast
import tomllib
from collections import defaultdict
from enum import IntEnum
from functools import cache
from pathlib import Path

import pytest

from kotsim.engine.terms import Event
from kotsim.messages import Where
from kotsim.players.appraisal.worth import Rates, income
from kotsim.study.effects import read_effect
from kotsim.study.game import Card, Rules
from kotsim.tools.replay.narrator import Narrator
from kotsim.tools.scenario.file import load_scenario
from kotsim.vocabulary import FACES_COUNTED, MECHANICS, Action, Quantity, Trigger, exhaustive, word
from kotsim.vocabulary.english import describe_effects

ROOT = Path(__file__).parents[2]
GROWING = {"Action", "Trigger", "Target", "Quantity", "Moment", "Move", "Step", "Decision", "Event"}
NUMBERS = {"amount": 2, "fee": 3, "charges": 5, "face": "heart", "die": "energy", "what": "sweep"}


@cache
def engine_source():
    return "".join(file.read_text("utf-8") for file in ROOT.glob("kotsim/engine/**/*.py"))


@cache
def shown_in_scenarios():
    """Return the actions and triggers of the cards that a scenario with an expected result hands out or buys."""
    shown = set()
    for file in ROOT.glob("tests/scenarios/*/*.toml"):
        if file.parent.name != "refused" and "expect" in tomllib.loads(file.read_text("utf-8")):
            scenario = load_scenario(file)
            used = {card for monster in scenario.monsters for card in monster.cards}
            used |= {choice.card for turn in scenario.turns for choice in turn.choices}
            effects = [effect for card in scenario.cards if card.id in used for effect in card.effects]
            effects += scenario.rules.everybody
            text = file.read_text("utf-8")
            effects += [
                effect for each in scenario.rules.evolutions if f'"{each.id}"' in text for effect in each.effects
            ]
            shown |= {repr(member) for effect in effects for member in (effect.do, effect.on)}
    return shown


@pytest.mark.parametrize("member", [*Action, *Trigger], ids=repr)
def test_it_has_a_kernel_and_a_scenario(member):
    assert f"{type(member).__name__}.{member.name}" in engine_source(), "write its kernel, and call it in the turn"
    assert repr(member) in shown_in_scenarios(), "show it at work in a file under tests/scenarios/"


@pytest.mark.parametrize("action", MECHANICS, ids=word)
def test_a_mechanics_descriptor_is_complete(action):
    mechanic = MECHANICS[action]
    numbers = {key: value for key, value in NUMBERS.items() if key in mechanic.keys}
    needed = {"when": "health >= 1"} if action in (Action.WIN, Action.REQUIRES) else {}
    effect = read_effect({"do": word(action), **numbers, **needed}, Where("its keys"))
    text = describe_effects([effect])
    assert [key for key, value in numbers.items() if str(value) not in text] == [], "its words leave these keys out"
    card = Card(id="new", name="New", cost=1, kind="keep", effects=(effect,))
    worth = income(card.effects, Rules(), Rates(point=1, smash=1, heart=1, energy=1), living=4)
    sign = {Action.FORBID: -1, Action.FEWER_DICE: -1, Action.SINGLE_ROLL: -1, Action.REQUIRES: 0}.get(action, 1)
    assert (worth > 0) - (worth < 0) == sign, "give it a value"
    assert not mechanic.use or mechanic.optional or mechanic.counted, "one that is used is optional"


def test_the_numbers_that_other_code_relies_on():
    assert (Action.GAIN_POINTS, Action.ADD_SMASHES, Action.COPY_CARD) == (0, 10, 42), "plug-ins know these: add it last"
    assert all(quantity == face for quantity, face in FACES_COUNTED.items())
    assert len(Quantity) < 63, "`is_of_dice` holds them in one word"


def test_every_event_is_narrated():
    assert [event.name for event in Event if not hasattr(Narrator, f"_{event.name.lower()}")] == []


def test_a_member_that_is_not_handled_is_named():
    Suit = IntEnum("Suit", ["CLUBS", "HEARTS", "SPADES", "STARS"])

    def worth(suit):
        return 1 if suit == Suit.CLUBS else 2 if suit == Suit.HEARTS else 3

    assert exhaustive(Suit, rest=[Suit.SPADES, Suit.STARS])(worth) is worth
    with pytest.raises(TypeError, match=r"worth does not handle Suit\.STARS$"):
        exhaustive(Suit, rest=[Suit.SPADES])(worth)


def enum_of(node):
    is_member = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in GROWING
    return node.value.id if is_member else None


def silent_readings(source):
    """Yield the lines at which a new member could pass for another: by its order, or in a ladder's last branch."""
    for function in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)):
        told_apart = defaultdict(set)
        for node in ast.walk(function):
            if isinstance(node, ast.Compare):
                members = [each for each in (node.left, *node.comparators) if enum_of(each)]
                if members and isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                    yield node.lineno
                for member in members:
                    told_apart[enum_of(member)].add(member.attr)
            elif isinstance(node, ast.Attribute) and node.attr == "get" and isinstance(node.value, ast.Dict):
                yield from (node.lineno for key in node.value.keys[:1] if enum_of(key))
        is_held = any(ast.unparse(each).startswith("exhaustive") for each in function.decorator_list)
        if not is_held and any(len(names) >= 3 for names in told_apart.values()):
            yield function.lineno


@pytest.mark.parametrize(
    "body",
    [
        "return it <= Quantity.FACES",
        "return {Trigger.SWEEP: 0.05}.get(it, 1)",
        "return 1 if it == Action.HIT else 2 if it == Action.HEAL else 3 if it == Action.ARMOR else 4",
    ],
)
def test_a_planted_silent_reading_is_found(body):
    assert list(silent_readings(f"def read(it): {body}")) == [1]


def test_the_source_has_no_silent_reading():
    found = [f"{file}:{line}" for file in ROOT.glob("kotsim/**/*.py") for line in silent_readings(file.read_bytes())]
    assert found == [], "name the members, and put @exhaustive on a function that tells three or more apart"
