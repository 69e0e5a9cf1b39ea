"""Following two strategies through every game at once: the chance of each position flows on to its successors.

Each choice is asked of the strategy's own entry, and is priced against perfect play.
"""

from typing import Annotated

from kotsim.engine.deal import deal
from kotsim.engine.decisions import refuse
from kotsim.engine.hands import FACES, contains, count
from kotsim.engine.luck import mix
from kotsim.engine.seats import recount_lead
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import Decision
from kotsim.engine.tokyo import set_place
from kotsim.limits import MAX_SOLVED_MOVES, MAX_SOLVED_POSITIONS
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import call, larger
from kotsim.native.records import Int32, Int64, Real, Record
from kotsim.solver.compiled.duel import (
    ENDS,
    HOLDERS,
    MOVER,
    RIVAL,
    ByHand,
    ByPosition,
    Duel,
    after_dice,
    may_yield,
    number_of,
    successor,
)
from kotsim.solver.compiled.perfect import hand_number
from kotsim.solver.compiled.planning import plan_turn
from kotsim.vocabulary import Face, Place

# What a position lacks. A sample of the questions is put again with each of these changed.
NOTHING, LUCK, TURN, ENERGY = range(4)
_FIRST_PROBES, _PROBE_EVERY = 500, 13
"""The sample: the first positions, then one in every so many. A prime falls on every health and score in turn."""
_OTHER_ROUNDS, _OTHER_ENERGY = 31, 15
"""Masks that cut a random number down to a likely round, and a likely stock of energy."""
_NEGLIGIBLE = 1e-15
"""A chance this small is lost in rounding, and flows no further."""


class Seat(Record):
    """By the positions in which this seat moves."""

    waiting: ByPosition  # the chance that has yet to flow on
    visits: ByPosition  # in a game, on average
    dice_loss: ByPosition  # the chance to win that its keeps give away in one visit
    yield_loss: ByPosition  # likewise for its rival's yielding
    first_move: Annotated[list[Int32], ENDS + MAX_SOLVED_POSITIONS]
    end_move: Annotated[list[Int32], ENDS + MAX_SOLVED_POSITIONS]  # 0 until it is studied


class Move(Record):
    dice: Int32
    target: Int32
    chance: Real


class Flow(Record):
    seats: Annotated[list[Seat], 2]
    studied: Int64
    changed: Int64  # which of the things that a position lacks
    answers: Annotated[list[Int64], 2]  # a digest of each seat's, for the position being studied
    swayed_by: Annotated[list[Int64], 2]  # a bit for each thing that has changed a seat's answer
    showing: ByHand
    kept: ByHand
    final: ByHand
    move_count: Int64
    moves: Annotated[list[Move], MAX_SOLVED_MOVES]  # from the positions with the score at hand


@entry
def start(game: Game) -> int:
    deal(game, 0)
    return 0


@entry
def follow_score(game: Game, duel: Duel, flow: Flow, first_points: int, second_points: int) -> int:
    """Let all the chance flow out of the positions with this score. Return whether it did."""
    rules = duel.rules
    flow.move_count = 0
    for _ in range(rules.turn_limit):
        moved = False
        for holder in range(HOLDERS - 1, -1, -1):
            for seat in range(2):
                points = second_points if seat else first_points
                lowest = number_of(rules, points, first_points + second_points - points, holder, 1, 1)
                for position in range(lowest + rules.health * rules.health - 1, lowest - 1, -1):
                    if flow.seats[seat].waiting[position] > _NEGLIGIBLE:
                        _flow_on(game, duel, flow, seat, position)
                        moved = True
        if game.fault.happened or not moved:
            return 1
    return 0


@kernel
def _flow_on(game: Game, duel: Duel, flow: Flow, seat: int, position: int) -> None:
    own, rivals = flow.seats[seat], flow.seats[1 - seat]
    if own.end_move[position] == 0:
        study(game, duel, flow, seat, position)
    chance, own.waiting[position] = own.waiting[position], 0
    own.visits[position] += chance
    for index in range(own.first_move[position], own.end_move[position]):
        rivals.waiting[flow.moves[index].target] += chance * flow.moves[index].chance


@kernel
def study(game: Game, duel: Duel, flow: Flow, seat: int, position: int) -> None:
    plan_turn(duel, position)
    flow.studied += 1
    own, first_move = flow.seats[seat], flow.move_count
    is_probed = flow.studied <= _FIRST_PROBES or flow.studied % _PROBE_EVERY == 0
    usual = 0, 0
    for changed in range(ENERGY + 1 if is_probed else 1):
        flow.changed = changed
        flow.answers[0] = flow.answers[1] = 0
        set_table(game, duel, flow, seat)
        dice_loss = _follow_dice(game, duel, flow, game.table.monsters[seat])
        yield_loss = _follow_yields(game, duel, flow, seat)
        if changed == NOTHING:
            own.dice_loss[position], own.yield_loss[position] = dice_loss, yield_loss
            usual = flow.answers[0], flow.answers[1]
        flow.swayed_by[0] |= (flow.answers[0] != usual[0]) << changed
        flow.swayed_by[1] |= (flow.answers[1] != usual[1]) << changed
    own.first_move[position], own.end_move[position] = first_move, flow.move_count


@kernel
def set_table(game: Game, duel: Duel, flow: Flow, seat: int) -> None:
    table, at = game.table, duel.at
    me, rival = table.monsters[seat], table.monsters[1 - seat]
    me.points, me.health, rival.points, rival.health = at.points, at.health, at.rival_points, at.rival_health
    set_place(table, me, Place.CITY if at.holder == MOVER else Place.OUTSIDE)
    set_place(table, rival, Place.CITY if at.holder == RIVAL else Place.OUTSIDE)
    recount_lead(table)
    other = mix(flow.studied, 0)
    rounds = (flow.changed == TURN) * (other & _OTHER_ROUNDS)
    energy = (flow.changed == ENERGY) * (other & _OTHER_ENERGY)
    table.luck = (flow.changed == LUCK) * other
    table.turn, me.turns, rival.turns = 2 * rounds + seat + 1, rounds + 1, rounds + seat
    me.energy, rival.energy = table.rules.start_energy[seat] + energy, table.rules.start_energy[1 - seat] + energy
    table.active = table.last_regular = seat
    table.smashes = 0
    table.serial += 1


@kernel
def _ask(game: Game, flow: Flow, monster: Monster, decision: int) -> int:
    player = game.players[monster.seat]
    answer = call(player.decisions[decision], game.table, monster, player.mind)
    flow.answers[monster.seat] = mix(flow.answers[monster.seat], answer)
    return answer


@kernel
def _follow_dice(game: Game, duel: Duel, flow: Flow, me: Monster) -> float:
    """Work out the chance of each final hand, and return what the keeps give away."""
    table, loss = game.table, 0.0
    for hand in range(duel.first_full, duel.hand_count):
        flow.showing[hand], flow.final[hand] = duel.first_roll[hand], 0
    for rolls in range(duel.rules.rolls - 1, 0, -1):
        table.rolls_left = rolls
        for hand in range(duel.hand_count):
            flow.kept[hand] = 0
        for hand in range(duel.first_full, duel.hand_count):
            chance = flow.showing[hand]
            if chance == 0:
                continue
            table.dice = duel.lattice.hands[hand]
            dice = _ask(game, flow, me, Decision.KEEP)
            if not contains(table.dice, dice):
                refuse(game, me, Decision.KEEP, dice)
                dice = table.dice
            if dice == table.dice:
                flow.final[hand] += chance
                loss += chance * (duel.best[rolls].of[hand] - duel.best[0].of[hand])
            else:
                kept = hand_number(duel, dice)
                flow.kept[kept] += chance
                loss += chance * (duel.best[rolls].of[hand] - duel.keeping[rolls].of[kept])
        for hand in range(duel.first_full):
            for face in range(FACES):
                flow.kept[duel.lattice.more[hand][face]] += flow.kept[hand] * duel.lattice.face_chance[face]
        for hand in range(duel.first_full, duel.hand_count):
            flow.showing[hand] = flow.kept[hand]
    for hand in range(duel.first_full, duel.hand_count):
        flow.final[hand] += flow.showing[hand]
    return loss


@kernel
def _follow_yields(game: Game, duel: Duel, flow: Flow, seat: int) -> float:
    """List where each final hand leads, and return what the rival's yielding gives away."""
    loss = 0.0
    for hand in range(duel.first_full, duel.hand_count):
        dice, chance = duel.lattice.hands[hand], flow.final[hand]
        if chance == 0:
            continue
        target = successor(duel, dice, may_yield(duel, dice) and rival_yields(game, duel, flow, seat, dice))
        loss += chance * larger(1 - duel.best[0].of[hand] - duel.values[target], 0)
        if flow.changed == NOTHING:
            move = flow.moves[flow.move_count]
            move.dice, move.target, move.chance = dice, target, chance
            flow.move_count += 1
    return loss


@kernel
def rival_yields(game: Game, duel: Duel, flow: Flow, seat: int, dice: int) -> bool:
    table = game.table
    me, rival = table.monsters[seat], table.monsters[1 - seat]
    me.points, me.health, rival.health = after_dice(duel, dice)
    recount_lead(table)
    table.dice, table.smashes, table.rolls_left = dice, count(dice, Face.SMASH), 0
    table.serial += 1
    answer = _ask(game, flow, rival, Decision.YIELDS)
    if answer < 0 or answer > 1:
        refuse(game, rival, Decision.YIELDS, answer)
    return answer == 1
