"""The exact result of one strategy against another, and what each gives away."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kotsim.duel.request import inexact
from kotsim.errors import BadInput, RunFailed
from kotsim.lattice import Reals
from kotsim.native.records import new_record
from kotsim.seating.bots import new_bot
from kotsim.seating.faults import describe_fault
from kotsim.seating.replies import aim_perfect, table_for
from kotsim.solver.compiled.duel import LOST, WON, Duel
from kotsim.solver.compiled.following import ENERGY, LUCK, TURN, Flow, follow_score
from kotsim.solver.solution import by_position, opening
from kotsim.study.model import Rules, Strategy


@dataclass(frozen=True)
class Side:
    """One seat's play. Its arrays are `by_position`, and a loss is a chance to win in one visit."""

    strategy: str
    visits: Reals
    """To the positions in which it moves."""
    dice_loss: Reals
    rival_visits: Reals
    yield_loss: Reals
    """In the positions in which its rival moves."""
    reads_energy: bool


@dataclass(frozen=True)
class Pairing:
    first_seat_wins: float
    sides: tuple[Side, ...]
    has_reply: bool
    """Whether `perfect` played its best reply to the other strategy."""


def follow(rules: Rules, duel: Duel, strategies: Sequence[Strategy]) -> Pairing:
    """Follow two strategies, with their choices priced by a solved `duel`."""
    bots = [new_bot(strategy, rules, ()) for strategy in strategies]
    replies = aim_perfect(rules, strategies, bots)
    game, flow = table_for(rules, [(bot.decisions, bot.mind_address) for bot in bots]), new_record(Flow)
    by_position(rules, flow.seats[0].waiting)[opening(rules)] = 1
    for first, second in np.ndindex(rules.points_to_win, rules.points_to_win):
        ended = follow_score(game, duel, flow, first, second)
        if game.fault.happened:
            seat = game.fault.seat
            raise RunFailed(describe_fault(game.fault, strategies[seat].name, None, bots[seat].seated))
        for strategy, swayed_by in zip(strategies, flow.swayed_by, strict=True):
            _refuse_if_swayed(strategy, swayed_by)
        if not ended:
            raise BadInput("strategies: their games could last until rules.turn_limit, which the solver cannot follow.")
    sides = tuple(_side(rules, flow, seat, strategy) for seat, strategy in enumerate(strategies))
    return Pairing(float(flow.seats[0].waiting[WON] + flow.seats[1].waiting[LOST]), sides, bool(replies))


def _refuse_if_swayed(strategy: Strategy, swayed_by: int) -> None:
    for cause, name in ((LUCK, "luck"), (TURN, "the turn's number")):
        if swayed_by >> cause & 1:
            raise inexact("strategies", strategy, name)


def _side(rules: Rules, flow: Flow, seat: int, strategy: Strategy) -> Side:
    own, rivals = flow.seats[seat], flow.seats[1 - seat]
    arrays = (by_position(rules, each) for each in (own.visits, own.dice_loss, rivals.visits, rivals.yield_loss))
    visits, dice_loss, rival_visits, yield_loss = arrays
    return Side(strategy.name, visits, dice_loss, rival_visits, yield_loss, bool(flow.swayed_by[seat] >> ENERGY & 1))
