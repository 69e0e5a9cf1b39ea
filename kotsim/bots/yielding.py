"""Whether to leave Tokyo: its health against the risk of staying until its next turn."""

from kotsim.bots.mind import DECISIVE, Mind
from kotsim.bots.side_effects import trigger_points, trigger_worth
from kotsim.bots.stakes import hit_after_armor
from kotsim.engine.powers import has
from kotsim.engine.seats import in_tokyo, includes
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import TRIGGER_HOOKS
from kotsim.native.jit import inline_kernel, kernel
from kotsim.native.machine import bit_count
from kotsim.vocabulary import Trigger


@kernel
def _attackers_to_come(table: Table, me: Monster) -> int:
    """Count the monsters outside Tokyo that play after the active one and before this one."""
    between = (1 << me.seat) - (2 << table.active)
    between -= me.seat < table.active  # the seats wrap round
    return bit_count(between & table.living & ~table.tokyo)


@inline_kernel
def should_yield(table: Table, me: Monster, mind: Mind) -> bool:
    attacker, rules = table.monsters[table.active], table.rules
    dodged = hit_after_armor(me, me.held_hit) * (not includes(table.immune, me.seat))
    health = me.health - dodged - me.poison  # in Tokyo it cannot heal before the poison works
    reward = 0.0
    if has(me, TRIGGER_HOOKS + Trigger.YIELD):
        reward = trigger_worth(table, me, mind, Trigger.YIELD, attacker.seat)
    if reward >= DECISIVE or me.health <= dodged:
        return True
    if not in_tokyo(attacker) and attacker.points + rules.enter_points >= rules.points_to_win > attacker.points:
        return False
    if health <= 0:
        return True

    attackers = _attackers_to_come(table, me)
    would_win = me.points + rules.hold_points + trigger_points(table, me, Trigger.TURN_START) >= rules.points_to_win
    if would_win and attackers == 0:
        return False
    limit = mind.yield_health + mind.yield_per_attacker * attackers + dodged + reward
    limit += mind.yield_to_trap * mind.frailty[attacker.health]
    limit -= mind.stay_to_win * (mind.progress[me.points] + would_win) / (1 + attackers)
    limit -= mind.stay_to_block * mind.progress[attacker.points]
    return health <= limit
