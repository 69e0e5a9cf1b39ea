"""Dice that a card makes deadly, idle or dear. These decisions stand in for the usual ones in a deck with such.

The usual rules of thumb price each die by itself, and so cannot see a cliff. Where there may be one, the
keep is worked out exactly instead, from each hand's worth.
"""

from kotsim.engine.builds import uses_extended_rules
from kotsim.engine.conditions import dice_quantity, is_of_dice, monster_quantity, targets_of, times_counted
from kotsim.engine.deeds import HITTING
from kotsim.engine.hands import FACES, contains, count, die, size
from kotsim.engine.hooks import TRIGGER_HOOKS, any_of, has_hook, hook_set, is_among
from kotsim.engine.mechanics.modifiers import (
    attack_targets,
    counted_dice,
    heals_with_hearts,
    smash_total,
    with_healing_bonus,
)
from kotsim.engine.powers import has, lives_at_zero_health
from kotsim.engine.seats import in_tokyo, includes
from kotsim.engine.state import Monster, Option, Table
from kotsim.engine.terms import NONE, Moment
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import call, members, record_at
from kotsim.native.records import Flag, Int64, Real, Record
from kotsim.players.appraisal.units import TINY_WORTH
from kotsim.players.heuristic.dice_values import dice_values_of_turn
from kotsim.players.heuristic.keeping import hand_worth
from kotsim.players.heuristic.state import DEATH_COST, DEEPEST, BotState, bot_among
from kotsim.players.heuristic.valuation import hit_after_armor, loss_cost
from kotsim.solver.lookahead import HandValues, Lattice, average_throws, copy_values, take_best_parts
from kotsim.vocabulary import Action, Face, Quantity, Target, Trigger, Whose, exhaustive

_THREATS = hook_set(
    Trigger.DICE, Trigger.ATTACK, Trigger.WOUND, Trigger.WOUNDED, Trigger.TURN_END, Trigger.AFTER_ATTACK
)


class Caution(Record):
    keep: Int64  # the addresses of the usual decisions
    use: Int64
    judged_turn: Int64
    is_at_risk: Flag  # in that turn, some final hands kill and some do not, or the usual rules misjudge them otherwise
    toll: Real  # of each further roll
    lattice: Lattice
    final: HandValues
    kept: HandValues


_caution_at = record_at(Caution)


@kernel
@exhaustive([Quantity.LOSS, Quantity.CAUSED_LOSS, Quantity.ATTACKER_IN_TOKYO, Quantity.BY_ATTACK, Quantity.ROLLS])
def _quantity(table: Table, me: Monster, monster: Monster, quantity: int, hand: int) -> int:
    """What the turn has yet to bring about is foreseen. Any other quantity is read from the table."""
    smashes = smash_total(table, me, hand)
    if is_of_dice(quantity):
        return dice_quantity(quantity, hand, smashes)
    if quantity == Quantity.LOSS:
        return smashes
    if quantity == Quantity.BY_ATTACK or quantity == Quantity.ROLLS:
        return 1 if quantity == Quantity.BY_ATTACK else table.rolls + 1
    if quantity == Quantity.CAUSED_LOSS:
        return smashes > 0 and attack_targets(table, me) != 0
    return in_tokyo(me) if quantity == Quantity.ATTACKER_IN_TOKYO else monster_quantity(table, monster, quantity)


@kernel
def _hits_by(table: Table, me: Monster, owner: Monster, subject: Monster, trigger: int, hand: int) -> int:
    """Return the health that the roller would lose to one monster's effects for a trigger."""
    loss = 0
    for index in range(owner.power_count):
        power = owner.powers[index]
        effect = table.effects[power.effect]
        is_heard = effect.whose != (Whose.OTHERS if owner.seat == subject.seat else Whose.SELF)
        is_sure = not effect.is_optional or owner.seat != me.seat
        if effect.trigger != trigger or not (is_heard and is_sure and is_among(effect.action, HITTING)):
            continue
        targets = 1 << subject.seat if effect.target == Target.THAT else targets_of(table, owner, effect, me.seat)
        hit = effect.amount * power.copies * includes(targets, me.seat)
        for each in range(effect.condition_count):
            condition = effect.conditions[each]
            hit *= condition.low <= _quantity(table, me, owner, condition.quantity, hand) <= condition.high
        if effect.per != NONE:  # The roller may yet heal, and a hit by its health then grows.
            has_healed = uses_extended_rules(table) and effect.per == Quantity.HEALTH and trigger == Trigger.TURN_END
            hit *= times_counted(effect, me.max_health if has_healed else _quantity(table, me, me, effect.per, hand))
        loss += hit_after_armor(me, hit) if effect.action == Action.HIT else hit
    return loss


@kernel
def _hits_from(table: Table, me: Monster, subject: Monster, trigger: int, hand: int) -> int:
    loss = 0
    for seat in members(table.living if has_hook(table.watched, TRIGGER_HOOKS + trigger) else 1 << subject.seat):
        loss += _hits_by(table, me, table.monsters[seat], subject, trigger, hand)
    return loss


@kernel
def _is_deadly(table: Table, me: Monster, hand: int) -> bool:
    if uses_extended_rules(table):
        if lives_at_zero_health(me):
            return False
        hand = counted_dice(table, me, hand, me.bans)
    health = me.health - _hits_from(table, me, me, Trigger.DICE, hand)
    if health <= 0:
        return True
    hearts = count(hand, Face.HEART) * heals_with_hearts(me)
    health = min(health + with_healing_bonus(me, max(0, hearts - me.poison)), me.max_health)
    loss = _hits_from(table, me, me, Trigger.TURN_END, hand)
    if smash_total(table, me, hand):
        loss += _hits_from(table, me, me, Trigger.ATTACK, hand)
        loss += _hits_from(table, me, me, Trigger.AFTER_ATTACK, hand) * (attack_targets(table, me) != 0)
        for seat in members(attack_targets(table, me)):
            loss += _hits_from(table, me, me, Trigger.WOUND, hand)
            if smash_total(table, me, hand) < table.monsters[seat].health:  # R33
                loss += _hits_from(table, me, table.monsters[seat], Trigger.WOUNDED, hand)
    is_hurt = loss > 0 or health < me.health
    return is_hurt and loss + hit_after_armor(me, max(0, me.poison - hearts)) >= health


@kernel
def _may_hit_roller(table: Table, me: Monster) -> bool:
    may_hit = False
    for seat in members(table.living * any_of(table.hooks, _THREATS)):
        owner = table.monsters[seat]
        for index in range(owner.power_count):
            effect = table.effects[owner.powers[index].effect]
            is_idle = effect.whose == Whose.SELF and (
                effect.target == Target.OTHERS if seat == me.seat else effect.trigger != Trigger.WOUNDED
            )
            is_threat = is_among(effect.action, HITTING) and is_among(TRIGGER_HOOKS + effect.trigger, _THREATS)
            may_hit |= is_threat and not is_idle
    return may_hit


@kernel
def _is_at_risk(table: Table, me: Monster, bot: BotState) -> bool:
    """Judge the final hands, once in a turn."""
    caution, dice = _caution_at(bot.caution), size(table.dice)
    if caution.judged_turn != table.serial:
        first, end, deadly = caution.lattice.first_of_size[dice], caution.lattice.first_of_size[dice + 1], 0
        judge = bot_among(bot, table.living)
        values, toll = dice_values_of_turn(table, me, judge), _hits_from(table, me, me, Trigger.ROLL, table.dice)
        caution.toll = loss_cost(table, me, judge, toll) if toll else 0.0
        is_odd = toll > 0 or me.bans & (1 << FACES) - 1 != 0 or has(me, Action.COUNT_AS)
        may_die = _may_hit_roller(table, me)
        for index in range(first, end * (is_odd or may_die)):
            hand = caution.lattice.hands[index]
            is_deadly = may_die and _is_deadly(table, me, hand)
            hand = counted_dice(table, me, hand, me.bans) if is_odd else hand
            caution.final.of[index] = -DEATH_COST if is_deadly else hand_worth(table, values, hand)
            deadly += is_deadly
        caution.judged_turn, caution.is_at_risk = table.serial, is_odd or 0 < deadly < end - first
    return caution.is_at_risk


@entry
def keep(table: Table, me: Monster, bot: BotState) -> int:
    caution = _caution_at(bot.caution)
    if not _is_at_risk(table, me, bot):
        return call(caution.keep, table, me, bot)
    lattice, kept = caution.lattice, caution.kept
    first, end = caution.lattice.first_of_size[size(table.dice)], caution.lattice.first_of_size[size(table.dice) + 1]
    copy_values(kept, caution.final, first, end, 1)
    for roll in range(min(table.rolls_left, DEEPEST)):
        if roll:
            take_best_parts(lattice, kept, end, 1)
        average_throws(lattice, kept, first, 1)
        for index in range(first * (caution.toll > 0)):
            kept.of[index] -= caution.toll
    copy_values(kept, caution.final, first, end, 1)
    best = NONE
    for index in range(end - 1, -1, -1):
        if contains(table.dice, lattice.hands[index]) and (best == NONE or kept.of[index] > kept.of[best] + TINY_WORTH):
            best = index
    return lattice.hands[best]


@kernel
def _risk_after(table: Table, me: Monster, bot: BotState, option: Option) -> float:
    """Return the chance that the dice are deadly after an ability. With another roll, it is taken as even."""
    if option.die == NONE:
        return 0.5 * _is_deadly(table, me, table.dice)
    risk = 0.0
    for face in range(FACES):
        chance = bot.face_chance[face] if option.face == NONE else 1.0 * (face == option.face)
        risk += chance * _is_deadly(table, me, table.dice - die(option.die) + die(face))
    return risk


@entry
def use(table: Table, me: Monster, bot: BotState) -> int:
    """After the last roll, it changes dice to escape death, and never towards it."""
    usual = call(_caution_at(bot.caution).use, table, me, bot)
    is_final = table.rolls_left == 0 and (table.moment == Moment.ROLLING or table.moment == Moment.CHANGING)
    if not (is_final and _is_at_risk(table, me, bot)):
        return usual
    if not _is_deadly(table, me, table.dice):
        return NONE if usual != NONE and _risk_after(table, me, bot, table.options[usual]) > 0 else usual
    best, least = NONE, 1 - TINY_WORTH
    for index in range(table.option_count):
        risk = _risk_after(table, me, bot, table.options[index])
        if risk < least:
            best, least = index, risk
    return best
