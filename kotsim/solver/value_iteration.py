"""Perfect play: the value of every position, and the decisions that follow from them."""

from kotsim.engine.hands import FACES, count
from kotsim.engine.seats import in_tokyo
from kotsim.engine.state import Monster, Table
from kotsim.native.jit import compiled_entry, kernel
from kotsim.native.machine import larger, record_at
from kotsim.native.records import Int64, Record
from kotsim.solver.duel import (
    HOLDERS,
    MOVER,
    NOBODY,
    RIVAL,
    Duel,
    lowest_health,
    number_of,
    pass_dice,
    plan_turn,
    plan_turns,
)
from kotsim.solver.lookahead import MAX_WIDTH

SETTLED = 1e-10
"""The change in a sweep below which values count as final."""
_duel_at = record_at(Duel)


class PerfectState(Record):
    """The start of a bot's `BotState`."""

    duel: Int64


@compiled_entry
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
    first = number_of(rules, points, rival_points, holder, lowest, lowest)
    end = number_of(rules, points, rival_points, holder, rules.health, rules.health) + 1
    # Only with a tied score can these positions lead to one another. Then each is given the latest values.
    most = 1 if points == rival_points else MAX_WIDTH
    for position in range(first, end, most):
        width = min(most, end - position)
        if width == 1:
            plan_turn(duel, position)
        else:
            plan_turns(duel, position, width)
        for lane in range(width):
            change = larger(change, abs(duel.chances[lane] - duel.values[position + lane]))
            duel.values[position + lane] = duel.chances[lane]
    return change


@kernel
def hand_number(duel: Duel, dice: int) -> int:
    hand = 0
    for face in range(FACES):
        for _ in range(count(dice, face)):
            hand = duel.lattice.more[hand][face]
    return hand


@kernel
def _best_keep(duel: Duel, hand: int, rolls: int) -> int:
    """Unless stopping is best, pick up one die after another for as long as that is better."""
    best = duel.best[rolls].of
    if duel.best[0].of[hand] >= best[hand]:
        return hand
    while hand >= duel.first_full or duel.keeping[rolls].of[hand] < best[hand]:
        choice = hand
        for face in range(FACES):
            fewer = duel.lattice.fewer[hand][face]
            if fewer != hand and (choice == hand or best[fewer] > best[choice]):
                choice = fewer
        hand = choice
    return hand


@kernel
def _duel_of(bot: PerfectState, me: Monster) -> Duel:
    reply = _duel_at(bot.duel).replies[me.seat]
    return _duel_at(reply if reply else bot.duel)


@compiled_entry
def keeps_perfectly(table: Table, me: Monster, bot: PerfectState) -> int:
    duel, rival = _duel_of(bot, me), table.monsters[1 - me.seat]
    if me.points >= duel.rules.points_to_win:
        return table.dice
    holder = MOVER if in_tokyo(me) else RIVAL if in_tokyo(rival) else NOBODY
    position = number_of(duel.rules, me.points, rival.points, holder, me.health, rival.health)
    if position != duel.planned:
        plan_turn(duel, position)
    return duel.lattice.hands[_best_keep(duel, hand_number(duel, table.dice), table.rolls_left)]


@compiled_entry
def yields_perfectly(table: Table, me: Monster, bot: PerfectState) -> int:
    duel, mover = _duel_of(bot, me), table.monsters[table.active]
    rules = duel.rules
    staying = pass_dice(rules, mover.points, me.points, RIVAL, mover.health, me.health)
    leaving = pass_dice(rules, mover.points + rules.enter_points, me.points, MOVER, mover.health, me.health)
    if duel.knows_rival:
        return duel.own_values[leaving] > duel.own_values[staying]
    return duel.values[leaving] > duel.values[staying]
