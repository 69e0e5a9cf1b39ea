"""The value of every position under some rules: solved once, and then read from the user's cache."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from kotsim.engine.hands import FACE_BITS
from kotsim.engine.setup import new_game
from kotsim.errors import BadInput, RunFailed
from kotsim.lattice import hands_up_to, lattice
from kotsim.native.cache import digest_of, writable_folder
from kotsim.native.records import new_record
from kotsim.solver.compiled import perfect
from kotsim.solver.compiled.duel import ENDS, HOLDERS, NOBODY, WON, Duel
from kotsim.solver.keeping import Reals, face_chances, roll_chances
from kotsim.solver.scope import positions
from kotsim.store.files import write_atomically
from kotsim.study.model import Rules
from kotsim.versions import RULES_VERSION

SOLVING = "Solving the duel. Later runs with these rules skip it."
_NO_PART_OF_VALUES = {
    *("start_energy", "start_points", "bay", "bay_closing"),
    *("win_check", "market_size", "sweep_cost", "turn_limit"),
}
_SEAL_SIZE = hashlib.sha256().digest_size


def by_position(rules: Rules, numbers: Any) -> Reals:
    """View numbers by the mover's points, its rival's, who holds Tokyo, and their two healths less 1."""
    shape = rules.points_to_win, rules.points_to_win, HOLDERS, rules.health, rules.health
    return np.reshape(numbers[ENDS : ENDS + positions(rules)], shape)


def opening(rules: Rules) -> tuple[int, ...]:
    """Return where `by_position` has the first seat's first turn."""
    return *rules.start_points[:2], NOBODY, rules.health - 1, rules.health - 1


def is_solved(rules: Rules) -> bool:
    return _stored(rules) is not None


def solved_duel(rules: Rules) -> Duel:
    """Return a record of one's own, since planning a turn writes in it."""
    duel = _new_duel(rules)
    values = by_position(rules, duel.values)
    if (stored := _stored(rules)) is not None:
        values[:] = stored.reshape(values.shape)
        return duel
    values[:] = 0.5
    for leader in reversed(range(rules.points_to_win)):
        for trailer in reversed(range(leader + 1)):
            if not perfect.solve_score(duel, leader, trailer):
                raise BadInput("rules: the solver cannot solve these rules: games could last until rules.turn_limit.")
    duel.planned = 0
    if file := _file_of(rules):
        with suppress(RunFailed):  # The next run solves it again.
            write_atomically(file, hashlib.sha256(values.tobytes()).digest() + values.tobytes())
    return duel


def _new_duel(rules: Rules) -> Duel:
    duel, hands = new_record(Duel), lattice(rules.dice)
    duel.rules = new_game(rules, (), 2).table.rules
    duel.first_full, duel.hand_count = hands_up_to(rules.dice - 1), hands_up_to(rules.dice)
    fields: Any = duel
    fields.hands[: duel.hand_count] = hands.counts @ (1 << FACE_BITS * np.arange(hands.counts.shape[1]))
    fields.more[: duel.hand_count], fields.fewer[: duel.hand_count] = hands.more, hands.fewer
    fields.face_chance[:] = face_chances(rules.faces)
    fields.first_roll[: duel.hand_count] = roll_chances(hands.counts, rules.faces)
    duel.values[WON] = 1
    return duel


def _file_of(rules: Rules) -> Path | None:
    """The name covers the rules, their version and the solver's own code."""
    key = f"{RULES_VERSION} {digest_of(perfect.__name__)} {rules.model_dump_json(exclude=_NO_PART_OF_VALUES)}"
    folder = writable_folder("solved")
    return folder and folder / hashlib.sha256(key.encode() + Path(__file__).read_bytes()).hexdigest()[:20]


def _stored(rules: Rules) -> Reals | None:
    file = _file_of(rules)
    try:
        content = file.read_bytes() if file else b""
    except OSError:
        return None
    seal, values = content[:_SEAL_SIZE], content[_SEAL_SIZE:]
    return np.frombuffer(values) if hashlib.sha256(values).digest() == seal else None
