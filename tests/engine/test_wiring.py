"""A new mechanic or rule switch is wired in everywhere. Each failure names a step of docs/architecture.md's recipes."""

import re
from pathlib import Path

import numpy as np
import pytest

from kotsim.engine import mechanics
from kotsim.engine.setup import new_game
from kotsim.engine.terms import TRIGGER_HOOKS
from kotsim.players.heuristic.appraisal import Rates, income
from kotsim.study.describe import describe_effects
from kotsim.study.model import Card, Effect, Rules
from kotsim.study.rules import RulesTable
from kotsim.study.vocabulary import FIRST_MECHANIC, Action, Face, Trigger

MECHANICS = [action for action in Action if action >= FIRST_MECHANIC]
OTHER_VALUES = {"faces": (Face.ONE,), "triple_score": "flat", "bay_closing": "promote", "win_check": "own_turn_end"}
SOLVED = {"rolls", "dice", "faces", "triple_score", "health", "points_to_win", "start_points", "enter_points"}
SOLVED |= {"hold_points", "enter_needs_smash", "two_player_variant", "turn_limit"}
IDLE_IN_A_CARDLESS_DUEL = {"start_energy", "bay", "bay_closing", "win_check", "market_size", "sweep_cost"}


@pytest.mark.parametrize("action", MECHANICS, ids=lambda action: action.name)
def test_a_mechanic_has_one_home_some_words_and_a_worth(action):
    code = "".join(file.read_text() for file in Path(mechanics.__file__).parents[1].rglob("*.py"))
    assert re.search(rf"\bAction.{action.name}\b", code), "write its kernel in engine/mechanics/"
    effect = Effect(do=action, on=None, amount=2, fee=1, charges=3, face=Face.ONE)
    assert describe_effects([effect]).endswith(".")
    card = Card(id="new", name="New", cost=1, kind="keep", effects=(effect,))
    assert income(card, Rules(), Rates(point=1, smash=1, heart=1, energy=1), living=4) > 0


def test_new_actions_go_last_and_every_hook_has_a_bit():
    assert (FIRST_MECHANIC, Action.COPY_CARD) == (10, 42), "stored networks know mechanics by number"
    assert TRIGGER_HOOKS + len(Trigger) < 64


def test_a_rule_can_be_written_in_a_study_and_is_known_to_the_solver():
    assert Rules.model_fields.keys() == RulesTable.model_fields.keys()
    assert Rules.model_fields.keys() == SOLVED | IDLE_IN_A_CARDLESS_DUEL, (
        "teach it to solver/compiled/duel.py or refuse it in study/solvable.py, and then list it here"
    )


@pytest.mark.parametrize("rule", Rules.model_fields)
def test_a_rule_reaches_the_engine(rule):
    usual = getattr(Rules(), rule)
    other = OTHER_VALUES.get(rule) or (not usual if isinstance(usual, bool) else (np.array(usual) + 1).tolist())
    records = [new_game(rules, (), 2).table.rules for rules in (Rules(), Rules(**{rule: other}))]
    assert records[0] != records[1], "write it into the record in game_setup.py"
