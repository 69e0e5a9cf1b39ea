"""What a card's triggered effects would be worth, were they to happen in this position."""

from kotsim.bots.mind import GAME_WORTH, Mind
from kotsim.bots.stakes import (
    harm_worth,
    health_worth,
    hit_after_armor,
    points_worth,
    rivalry,
    surely_kills,
    tokyo_worth,
    unspent_energy_worth,
)
from kotsim.engine.conditions import amount_for, holds, targets_of
from kotsim.engine.powers import has
from kotsim.engine.seats import in_tokyo, includes, neighbours, others
from kotsim.engine.state import Effect, Monster, Table
from kotsim.engine.terms import NONE, TRIGGER_HOOKS
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import members
from kotsim.vocabulary import LAST_DICE_QUANTITY, Action, Quantity, Target, Trigger

_TURN_POINTS = 1.5
"""The points that a turn's dice bring."""
TOKEN_HEALTH = 1.5
"""What a poison or shrink token costs its holder in the end."""
_WIN_NEXT_TURN = 0.4 * GAME_WORTH
"""It ranks below any win in this turn, and above all else."""
_RIVAL_POINTS = 0.8
"""A rival's point matters less than one's own, since the game may well end another way."""

_OWN_HOOKS = 1 << Action.BURN_NEIGHBOURS | 1 << Action.POISON_ATTACK | 1 << Action.SHRINK_ATTACK
_OWN_HOOKS |= (1 << Trigger.ATTACK | 1 << Trigger.WOUND | 1 << Trigger.TURN_END) << TRIGGER_HOOKS
_WOUNDED = TRIGGER_HOOKS + Trigger.WOUNDED


@kernel
def reads_dice(effect: Effect) -> bool:
    reads = NONE < effect.per <= LAST_DICE_QUANTITY
    for index in range(effect.condition_count):
        reads |= effect.conditions[index].quantity <= LAST_DICE_QUANTITY
    return reads


@kernel
def turn_worth(me: Monster, mind: Mind) -> float:
    return mind.turn_worth + _TURN_POINTS * (mind.point_worth[me.points] - mind.point_worth[0])


@kernel
def _worth_on_rival(table: Table, me: Monster, mind: Mind, rival: Monster, action: int, amount: int) -> float:
    if action == Action.HIT:
        return harm_worth(table, rival, mind, hit_after_armor(rival, amount))
    if action == Action.HEAL:
        return harm_worth(table, rival, mind, -amount)
    if action == Action.GAIN_POINTS or action == Action.LOSE_POINTS:
        change = amount if action == Action.GAIN_POINTS else -amount
        return -_RIVAL_POINTS * rivalry(table, rival, mind) * points_worth(table, rival, mind, rival.points, change)
    if action == Action.GAIN_ENERGY or action == Action.LOSE_ENERGY:
        change = amount if action == Action.GAIN_ENERGY else -min(amount, rival.energy)
        return -rivalry(table, rival, mind) * change * unspent_energy_worth(table, me, mind)
    return TOKEN_HEALTH * amount * harm_worth(table, rival, mind, rival.health > 1)


@kernel
def _worth_of_state(table: Table, me: Monster, mind: Mind, action: int, amount: int) -> float:
    """Return the worth to its owner of an action that changes neither its points nor its health."""
    if action == Action.GAIN_ENERGY:
        return (amount + me.amounts[Action.ENERGY_BONUS]) * unspent_energy_worth(table, me, mind)
    if action == Action.LOSE_ENERGY:
        return -min(amount, me.energy) * unspent_energy_worth(table, me, mind)
    if action == Action.EXTRA_TURN:
        holding = points_worth(table, me, mind, me.points, table.rules.hold_points * in_tokyo(me))
        return turn_worth(me, mind) + min(holding, _WIN_NEXT_TURN)
    if action == Action.TAKE_TOKYO:
        return 0.0 if in_tokyo(me) else tokyo_worth(table, me, mind) - mind.point_worth[me.points]
    return -TOKEN_HEALTH * amount * (mind.health_worth[me.health] - mind.health_worth[me.health - 1])


@rare_kernel
def effects_worth(
    table: Table, me: Monster, mind: Mind, first: int, end: int, hook: int, other: int, bonus: int
) -> float:
    """Return the worth of those of a range of effects that have a hook, were `me` to set them off together.

    `other` is the trigger's attacker or victim, and `bonus` the points that come with them.
    """
    points = me.points + bonus
    health = me.health
    doomed = 0
    worth = 0.0
    for index in range(first, end):
        effect = table.effects[index]
        if effect.hook != hook or not holds(table, me, effect, table.dice, other, 1):
            continue
        targets = targets_of(table, me, effect, other)
        for seat in members(targets & others(table, me)):
            rival = table.monsters[seat]
            amount = amount_for(table, rival, effect, 1, 1)
            worth += _worth_on_rival(table, me, mind, rival, effect.action, amount)
            doomed |= (effect.action == Action.HIT and surely_kills(table, rival, amount)) << seat
        if not includes(targets, me.seat):
            continue
        amount = amount_for(table, me, effect, 1, 1)
        if effect.action == Action.GAIN_POINTS or effect.action == Action.LOSE_POINTS:
            points += amount if effect.action == Action.GAIN_POINTS else -amount
        elif effect.action == Action.HIT:
            health -= hit_after_armor(me, amount) * (not includes(table.immune, me.seat))
        elif effect.action == Action.HEAL:
            health += (amount + me.amounts[Action.HEALING_BONUS]) * (health > 0)
        else:
            worth += _worth_of_state(table, me, mind, effect.action, amount)
            points += table.rules.enter_points * (effect.action == Action.TAKE_TOKYO and not in_tokyo(me))
    if health <= me.poison and has(me, Action.REVIVE):  # it starts afresh, without the points (R34)
        points = me.points
    worth += points_worth(table, me, mind, me.points, points - me.points)
    worth += health_worth(table, me, mind, health) - health_worth(table, me, mind, me.health)
    return worth + GAME_WORTH * (doomed != 0 and doomed == others(table, me))


@kernel
def trigger_points(table: Table, me: Monster, trigger: int) -> int:
    """Return the points that a monster's cards would give it for a trigger."""
    points = 0
    for index in range(me.power_count * has(me, TRIGGER_HOOKS + trigger)):
        power = me.powers[index]
        if power.hook == TRIGGER_HOOKS + trigger:
            points += effect_points(table, me, table.effects[power.effect], power.copies)
    return points


@rare_kernel
def effect_points(table: Table, me: Monster, effect: Effect, copies: int) -> int:
    scores = effect.action == Action.GAIN_POINTS and effect.target == Target.SELF
    return amount_for(table, me, effect, copies, 0) if scores and holds(table, me, effect, table.dice, NONE, 0) else 0


@kernel
def wins_by_waiting(table: Table, me: Monster) -> bool:
    """Say whether the active monster has the points, or gets them as its turn ends."""
    return me.points + trigger_points(table, me, Trigger.TURN_END) >= table.rules.points_to_win


@kernel
def trigger_worth(table: Table, me: Monster, mind: Mind, trigger: int, other: int) -> float:
    """Return the worth of a monster's effects for a trigger, but for those that depend on the dice."""
    worth = 0.0
    for index in range(me.power_count):
        power = me.powers[index]
        if power.hook == TRIGGER_HOOKS + trigger and not reads_dice(table.effects[power.effect]):
            worth += power.copies * effects_worth(table, me, mind, power.effect, power.effect + 1, power.hook, other, 0)
    return worth


@kernel
def attack_side_effects(table: Table, me: Monster, mind: Mind, targets: int) -> float:
    """Return what cards add to the worth of attacking at all."""
    worth = _own_attack_effects(table, me, mind, targets) if me.hooks & _OWN_HOOKS else 0.0
    if table.hooks >> _WOUNDED & 1:
        worth -= _cost_of_retaliation(table, me, mind, targets)
    return worth


@rare_kernel
def _own_attack_effects(table: Table, me: Monster, mind: Mind, targets: int) -> float:
    worth = trigger_worth(table, me, mind, Trigger.ATTACK, NONE)
    tokens = me.amounts[Action.POISON_ATTACK] + me.amounts[Action.SHRINK_ATTACK]
    burn = me.amounts[Action.BURN_NEIGHBOURS]
    for seat in members(neighbours(table, me) if burn else 0):
        worth += harm_worth(table, table.monsters[seat], mind, burn)
    for seat in members(targets if tokens or has(me, TRIGGER_HOOKS + Trigger.WOUND) else 0):
        worth += _worth_on_rival(table, me, mind, table.monsters[seat], Action.GIVE_POISON, tokens)
        worth += trigger_worth(table, me, mind, Trigger.WOUND, seat)
    for index in range(me.power_count if targets else 0):
        power = me.powers[index]
        if power.hook == TRIGGER_HOOKS + Trigger.TURN_END and _rewards_peace(table.effects[power.effect]):
            worth -= power.copies * effects_worth(table, me, mind, power.effect, power.effect + 1, power.hook, NONE, 0)
    return worth


@kernel
def _rewards_peace(effect: Effect) -> bool:
    for index in range(effect.condition_count):
        if effect.conditions[index].quantity == Quantity.CAUSED_LOSS:
            return effect.conditions[index].high == 0
    return False


@rare_kernel
def _cost_of_retaliation(table: Table, me: Monster, mind: Mind, targets: int) -> float:
    health = me.health
    for seat in members(targets):
        rival = table.monsters[seat]
        for index in range(rival.power_count):
            power = rival.powers[index]
            effect = table.effects[power.effect]
            if power.hook == _WOUNDED and effect.action == Action.HIT and effect.target != Target.SELF:
                health -= hit_after_armor(me, effect.amount * power.copies)
    return health_worth(table, me, mind, me.health) - health_worth(table, me, mind, health)
