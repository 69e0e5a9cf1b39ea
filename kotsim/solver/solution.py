"""The value of every position under some rules: solved once, and then read from the user's cache.

A file that is missing or damaged is only solved again.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kotsim.engine.setup import new_game
from kotsim.errors import BadInput
from kotsim.native.cache import digest_of, file_of, keep, read
from kotsim.native.records import new_record
from kotsim.solver import value_iteration
from kotsim.solver.duel import ENDS, HOLDERS, NOBODY, WON, Duel
from kotsim.solver.lattice import Reals, hands_up_to, lattice, roll_chances
from kotsim.solver.lookahead import write_lattice
from kotsim.study.game import Rules, starts_at
from kotsim.study.rules import positions
from kotsim.versions import RULES_VERSION

_NO_PART_OF_VALUES = {"start_points", "bay", "bay_closing", "win_check", "market_size", "sweep_cost", "turn_limit"}


def by_position(rules: Rules, numbers: Any) -> Reals:
    """View numbers by the mover's points, its rival's, who holds Tokyo, and their two healths less 1."""
    shape = rules.points_to_win, rules.points_to_win, HOLDERS, rules.health, rules.health
    return np.reshape(numbers[ENDS : ENDS + positions(rules)], shape)


def opening(rules: Rules) -> tuple[int, ...]:
    """Return where `by_position` has the first seat's first turn."""
    return *starts_at(rules.start_points, 2)[:2], NOBODY, rules.health - 1, rules.health - 1


def solved_duel(rules: Rules) -> Duel:
    """Return a record of one's own, since planning a turn writes in it."""
    duel = new_duel(rules)
    values = by_position(rules, duel.values)
    if load(rules, "", [values]):
        return duel
    values[:] = 0.5  # a first guess
    for leader in reversed(range(rules.points_to_win)):
        for trailer in reversed(range(leader + 1)):
            if not value_iteration.solve_score(duel, leader, trailer):
                raise BadInput("rules: the solver cannot solve these rules: games could last until rules.turn_limit.")
    duel.planned = 0
    save(rules, "", [values])
    return duel


def new_duel(rules: Rules) -> Duel:
    duel = new_record(Duel)
    duel.rules = new_game(rules, (), 2).table.rules
    duel.first_full, duel.hand_count = hands_up_to(rules.dice - 1), hands_up_to(rules.dice)
    write_lattice(duel.lattice, rules.dice, rules.faces)
    duel.first_roll[: duel.hand_count] = roll_chances(lattice(rules.dice).counts, rules.faces)
    duel.values[WON] = duel.own_values[WON] = 1
    return duel


def _file_of(rules: Rules, subject: str) -> Path:
    """The name covers the rules, their version and the solver's own code."""
    key = f"{RULES_VERSION} {digest_of(__name__)} {rules.model_dump_json(exclude=_NO_PART_OF_VALUES)} {subject}"
    return file_of("solved", hashlib.sha256(key.encode()).hexdigest()[:20])


def save(rules: Rules, subject: str, tables: Sequence[Reals]) -> None:
    keep(_file_of(rules, subject), np.array(tables, float).tobytes())


def load(rules: Rules, subject: str, tables: Sequence[Reals]) -> bool:
    """Fill the tables, and return whether they were saved."""
    if (content := read(_file_of(rules, subject))) is None:
        return False
    for table, saved in zip(tables, np.frombuffer(content).reshape(len(tables), -1), strict=True):
        table[:] = saved.reshape(table.shape)
    return True
