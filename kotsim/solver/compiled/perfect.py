"""Perfect play: the best turn in a position, the value of every position, and the decisions that follow from them."""

from kotsim.engine.hands import FACES, count
from kotsim.engine.seats import in_tokyo
from kotsim.engine.state import Monster, Table
from kotsim.native.jit import entry, kernel, rare_kernel
from kotsim.native.machine import larger, record_at
from kotsim.native.records import Int64, Record
from kotsim.solver.compiled.duel import (
    HOLDERS,
    MOVER,
    NOBODY,
    RIVAL,
    Duel,
    after_dice,
    go_to,
    lowest_health,
    may_yield,
    number_of,
    pass_dice,
    successor,
)

SETTLED = 1e-10
"""The change in a sweep below which values count as final."""
_duel_at = record_at(Duel)


class PerfectMind(Record):
    """The start of a bot's `Mind`."""

    duel: Int64


@rare_kernel
def plan_turn(duel: Duel, position: int) -> float:
    """Work out what every keep is worth in a position, and return the mover's chance to win."""
    go_to(duel, position)
    duel.planned = position
    for hand in range(duel.first_full, duel.hand_count):
        dice = duel.hands[hand]
        rivals = duel.values[successor(duel, dice, False)]
        if may_yield(duel, dice):
            left = duel.values[successor(duel, dice, True)]
            if not duel.knows_rival:
                rivals = larger(rivals, left)
            elif _is_known_to_yield(duel, dice):
                rivals = left
        duel.best[0][hand] = 1 - rivals
    for rolls in range(1, duel.rules.rolls):
        _add_roll(duel, rolls)
    value = 0.0
    for hand in range(duel.first_full, duel.hand_count):
        value += duel.first_roll[hand] * duel.best[duel.rules.rolls - 1][hand]
    return value


@kernel
def _is_known_to_yield(duel: Duel, dice: int) -> bool:
    points, health, rival_health = after_dice(duel, dice)
    points = min(points, duel.rules.points_to_win - 1)  # with more, the answer changes nothing
    return duel.rival_yields[number_of(duel.rules, points, duel.at.rival_points, RIVAL, health, rival_health)]


@kernel
def _add_roll(duel: Duel, rolls: int) -> None:
    """Dice are thrown one at a time down the lattice, and picked up one at a time up it."""
    keeping, best = duel.keeping[rolls], duel.best[rolls]
    for hand in range(duel.first_full, duel.hand_count):
        keeping[hand] = best[hand] = duel.best[rolls - 1][hand]
    for hand in range(duel.first_full - 1, -1, -1):
        mean = 0.0
        for face in range(FACES):
            mean += duel.face_chance[face] * keeping[duel.more[hand][face]]
        keeping[hand] = best[hand] = mean
    for hand in range(duel.hand_count):
        most = best[hand]
        for face in range(FACES):
            most = larger(most, best[duel.fewer[hand][face]])
        best[hand] = most


@entry
def solve_score(duel: Duel, leader: int, trailer: int) -> int:
    """Solve the positions with this score, given those with more points. Return whether they settled.

    Points never fall, so one score is iterated at a time. While Tokyo pays, its first sweep is already final.
    """
    for _ in range(duel.rules.turn_limit):
        change = 0.0
        for holder in range(HOLDERS):
            for side in range(1 + (leader != trailer)):
                points = trailer if side else leader
                change = larger(change, _sweep(duel, points, leader + trailer - points, holder))
        if change < SETTLED:
            return 1
    return 0


@kernel
def _sweep(duel: Duel, points: int, rival_points: int, holder: int) -> float:
    """Improve the values for every health, the lowest first, and return the largest change."""
    rules, change = duel.rules, 0.0
    lowest = lowest_health(rules, holder)
    for health in range(lowest, rules.health + 1):
        for rival_health in range(lowest, rules.health + 1):
            position = number_of(rules, points, rival_points, holder, health, rival_health)
            value = plan_turn(duel, position)
            change = larger(change, abs(value - duel.values[position]))
            duel.values[position] = value
    return change


@kernel
def hand_number(duel: Duel, dice: int) -> int:
    hand = 0
    for face in range(FACES):
        for _ in range(count(dice, face)):
            hand = duel.more[hand][face]
    return hand


@kernel
def _best_keep(duel: Duel, hand: int, rolls: int) -> int:
    """Unless stopping is best, pick up one die after another for as long as that is better."""
    best = duel.best[rolls]
    if duel.best[0][hand] >= best[hand]:
        return hand
    while hand >= duel.first_full or duel.keeping[rolls][hand] < best[hand]:
        choice = hand
        for face in range(FACES):
            fewer = duel.fewer[hand][face]
            if fewer != hand and (choice == hand or best[fewer] > best[choice]):
                choice = fewer
        hand = choice
    return hand


@kernel
def _duel_of(mind: PerfectMind, me: Monster) -> Duel:
    reply = _duel_at(mind.duel).replies[me.seat]
    return _duel_at(reply if reply else mind.duel)


@entry
def keeps_perfectly(table: Table, me: Monster, mind: PerfectMind) -> int:
    duel, rival = _duel_of(mind, me), table.monsters[1 - me.seat]
    if me.points >= duel.rules.points_to_win:
        return table.dice
    holder = MOVER if in_tokyo(me) else RIVAL if in_tokyo(rival) else NOBODY
    position = number_of(duel.rules, me.points, rival.points, holder, me.health, rival.health)
    if position != duel.planned:
        plan_turn(duel, position)
    return duel.hands[_best_keep(duel, hand_number(duel, table.dice), table.rolls_left)]


@entry
def yields_perfectly(table: Table, me: Monster, mind: PerfectMind) -> int:
    duel, mover = _duel_of(mind, me), table.monsters[table.active]
    rules = duel.rules
    staying = pass_dice(rules, mover.points, me.points, RIVAL, mover.health, me.health)
    leaving = pass_dice(rules, mover.points + rules.enter_points, me.points, MOVER, mover.health, me.health)
    if duel.knows_rival:
        return duel.own_values[leaving] > duel.own_values[staying]
    return duel.values[leaving] > duel.values[staying]
