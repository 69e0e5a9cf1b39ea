"""What `solve` finds: the result, when perfect play yields, and where a strategy loses."""

from itertools import product
from typing import Any

import numpy as np

from kotsim.analysis.duel import Answer, Row, YieldMap
from kotsim.duel.pairing import Side, follow
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import Decision
from kotsim.native.records import new_record
from kotsim.seating.bots import new_bot
from kotsim.solver.compiled.duel import MOVER, NOBODY, RIVAL
from kotsim.solver.solution import by_position, opening, solved_duel
from kotsim.study.model import Rules, Strategy

_WORST_LISTED = 10
_ROUNDING = 1e-9
"""A smaller loss is only the error of floating point."""
_ATTACKER_HEALTHS, _ATTACKER_SCORES = (3, 6, 10), (1, 5, 8)
"""The attackers for which yields are mapped, in tenths of full health and of the goal."""
_PLACES = {MOVER: "in Tokyo", RIVAL: "outside", NOBODY: "Tokyo empty"}


def solve(rules: Rules, strategies: tuple[Strategy, ...]) -> Answer:
    duel = solved_duel(rules)
    value = float(by_position(rules, duel.values)[opening(rules)])
    names = tuple(strategy.name for strategy in strategies)
    judged = [seat for seat, each in enumerate(strategies) if each.bot != "perfect" or each.plugin]
    if not judged:
        return Answer(rules, names, value, value, [], [], [], [])

    pairing = follow(rules, duel, strategies)
    losses, situations, positions, notes = [], [], [], []
    for seat, side in enumerate(pairing.sides):
        who, parts = {"seat": seat, "strategy": side.strategy}, _parts(side)
        losses.append(who | {name: float((visits * loss).sum()) for name, (visits, loss) in parts.items()})
        if seat in judged:
            situations += [who | row for row in _worst(_situations(parts))]
            positions += [who | row for row in _worst(_positions(parts))]
        elif pairing.has_reply:
            notes.append(
                f"{side.strategy} plays the best reply to its rival's habits. What it gives away is a risk that only "
                "a better rival would punish."
            )
        if side.reads_energy:
            notes.append(
                f"The choices of {side.strategy} depend on energy, which the solver does not follow. These figures "
                "are for a game in which it always sees the starting energy."
            )
    exact = not any(side.reads_energy for side in pairing.sides)
    notes = list(dict.fromkeys(notes))
    return Answer(rules, names, pairing.first_seat_wins, value, losses, situations, positions, notes, exact)


def _parts(side: Side) -> dict[str, Any]:
    """Return visits and losses by decision, both by position as the strategy itself sees it."""

    def turned(numbers: Any) -> Any:
        return numbers.transpose(1, 0, 2, 4, 3)[:, :, [MOVER, RIVAL, NOBODY]]

    return {"dice": (side.visits, side.dice_loss), "yielding": (turned(side.rival_visits), turned(side.yield_loss))}


def _worst(rows: list[Row]) -> list[Row]:
    return sorted((row for row in rows if row["loss"] > _ROUNDING), key=lambda row: -row["loss"])[:_WORST_LISTED]


def _situations(parts: dict[str, Any]) -> list[Row]:
    return [
        {"decision": name, "place": _PLACES[holder], "health": health + 1, "loss": float(loss)}
        for name, (visits, losses) in parts.items()
        for (holder, health), loss in np.ndenumerate((visits * losses).sum(axis=(0, 1, 4)))
    ]


def _positions(parts: dict[str, Any]) -> list[Row]:
    rows = []
    for name, (visits, losses) in parts.items():
        total = visits * losses
        for index in np.argsort(-total, axis=None, kind="stable")[:_WORST_LISTED]:
            at = np.unravel_index(index, total.shape)
            points, rival_points, holder, health, rival_health = map(int, at)
            rows.append(
                {"decision": name, "place": _PLACES[holder], "health": health + 1, "points": points}
                | {"rival_health": rival_health + 1, "rival_points": rival_points}
                | {"visits": float(visits[at]), "loss_per_visit": float(losses[at]), "loss": float(total[at])}
            )
    return rows


def perfect_yields(rules: Rules) -> YieldMap:
    healths = sorted({max(1, rules.health * tenths // 10) for tenths in _ATTACKER_HEALTHS}, reverse=True)
    scores = sorted({rules.points_to_win * tenths // 10 for tenths in _ATTACKER_SCORES})
    attackers = list(product(healths, scores))
    bot = new_bot(Strategy(name="perfect", bot="perfect"), rules, ())
    table, me = new_record(Table), new_record(Monster)
    attacker = table.monsters[table.active]
    most = max(1, rules.health - 1)  # a hit leaves less than full health
    yields = np.zeros((len(attackers), most, rules.points_to_win), bool)
    for index, health, points in product(*map(range, yields.shape)):
        attacker.health, attacker.points = attackers[index]
        me.health, me.points = health + 1, points
        yields[index, health, points] = bot.decisions[Decision.YIELDS](table, me, bot.mind_address)
    return YieldMap(attackers, len(scores), yields)
