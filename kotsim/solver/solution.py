"""The value of every position under some rules: solved once, and then read from the user's cache."""

from typing import Any

import numpy as np

from kotsim.errors import BadInput
from kotsim.game_setup import new_game, write_lattice
from kotsim.lattice import Reals, hands_up_to, lattice
from kotsim.native.records import new_record
from kotsim.solver.compiled import perfect
from kotsim.solver.compiled.duel import ENDS, HOLDERS, NOBODY, WON, Duel
from kotsim.solver.keeping import roll_chances
from kotsim.solver.saved import load, save
from kotsim.study.model import Rules
from kotsim.study.solvable import positions


def by_position(rules: Rules, numbers: Any) -> Reals:
    """View numbers by the mover's points, its rival's, who holds Tokyo, and their two healths less 1."""
    shape = rules.points_to_win, rules.points_to_win, HOLDERS, rules.health, rules.health
    return np.reshape(numbers[ENDS : ENDS + positions(rules)], shape)


def opening(rules: Rules) -> tuple[int, ...]:
    """Return where `by_position` has the first seat's first turn."""
    return *rules.start_points[:2], NOBODY, rules.health - 1, rules.health - 1


def solved_duel(rules: Rules) -> Duel:
    """Return a record of one's own, since planning a turn writes in it."""
    duel = new_duel(rules)
    values = by_position(rules, duel.values)
    if load(rules, "", [values]):
        return duel
    values[:] = 0.5  # a first guess
    for leader in reversed(range(rules.points_to_win)):
        for trailer in reversed(range(leader + 1)):
            if not perfect.solve_score(duel, leader, trailer):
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
