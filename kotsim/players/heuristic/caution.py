"""Dice that would kill their roller, through a card. These decisions stand in for the usual ones in a deck with such.

The usual rules of thumb price each die by itself, and so cannot see a cliff. Where a final hand may be deadly, the
keep is worked out exactly instead, from each hand's worth.
"""

from kotsim.engine.conditions import dice_quantity, is_of_dice, monster_quantity, targets_of
from kotsim.engine.hands import FACES, contains, count, die, size
from kotsim.engine.hooks import TRIGGER_HOOKS, any_of, hook_set
from kotsim.engine.mechanics.modifiers import attack_targets, smash_total, with_healing_bonus
from kotsim.engine.seats import in_tokyo, includes
from kotsim.engine.state import Monster, Option, Table
from kotsim.engine.terms import NONE, Moment
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import call, members, record_at
from kotsim.native.records import Flag, Int64, Record
from kotsim.players.heuristic.dice_values import dice_values_of_turn
from kotsim.players.heuristic.keeping import hand_worth
from kotsim.players.heuristic.state import DEATH_COST, DEEPEST, TINY_WORTH, BotState, bot_among
from kotsim.players.heuristic.valuation import hit_after_armor
from kotsim.solver.lookahead import HandValues, Lattice, average_throws, copy_values, take_best_parts
from kotsim.study.vocabulary import Action, Face, Quantity, Trigger, exhaustive

_THREATS = hook_set(Trigger.DICE, Trigger.ATTACK, Trigger.WOUND, Trigger.WOUNDED, Trigger.TURN_END)


class Caution(Record):
    keep: Int64  # the addresses of the usual decisions
    use: Int64
    judged_turn: Int64
    is_at_risk: Flag  # in that turn, some final hands kill and some do not
    lattice: Lattice
    final: HandValues
    kept: HandValues


_caution_at = record_at(Caution)


@kernel
@exhaustive([Quantity.LOSS, Quantity.CAUSED_LOSS, Quantity.ATTACKER_IN_TOKYO])
def _quantity(table: Table, me: Monster, monster: Monster, quantity: int, hand: int) -> int:
    """What the turn has yet to bring about is foreseen. Any other quantity is read from the table."""
    smashes = smash_total(table, me, hand)
    if is_of_dice(quantity):
        return dice_quantity(quantity, hand, smashes)
    if quantity == Quantity.LOSS:
        return smashes
    if quantity == Quantity.CAUSED_LOSS:
        return smashes > 0 and attack_targets(table, me) != 0
    return in_tokyo(me) if quantity == Quantity.ATTACKER_IN_TOKYO else monster_quantity(table, monster, quantity)


@kernel
def _hits_from(table: Table, me: Monster, owner: Monster, trigger: int, hand: int) -> int:
    """Return the health that the roller would lose to one monster's effects for a trigger."""
    loss = 0
    for index in range(owner.power_count):
        power = owner.powers[index]
        effect = table.effects[power.effect]
        if power.hook != TRIGGER_HOOKS + trigger or effect.action != Action.HIT:
            continue
        hit = effect.amount * power.copies * includes(targets_of(table, owner, effect, me.seat), me.seat)
        for each in range(effect.condition_count):
            condition = effect.conditions[each]
            hit *= condition.low <= _quantity(table, me, owner, condition.quantity, hand) <= condition.high
        if effect.per != NONE:
            hit *= _quantity(table, me, me, effect.per, hand) // effect.every
        loss += hit_after_armor(me, hit)
    return loss


@kernel
def _is_deadly(table: Table, me: Monster, hand: int) -> bool:
    health = me.health - _hits_from(table, me, me, Trigger.DICE, hand)
    if health <= 0:
        return True
    hearts = count(hand, Face.HEART) * (not in_tokyo(me))
    health = min(health + with_healing_bonus(me, max(0, hearts - me.poison)), me.max_health)
    loss = _hits_from(table, me, me, Trigger.TURN_END, hand)
    if smash_total(table, me, hand):
        loss += _hits_from(table, me, me, Trigger.ATTACK, hand)
        for seat in members(attack_targets(table, me)):
            loss += _hits_from(table, me, me, Trigger.WOUND, hand)
            if smash_total(table, me, hand) < table.monsters[seat].health:  # R33
                loss += _hits_from(table, me, table.monsters[seat], Trigger.WOUNDED, hand)
    is_hurt = loss > 0 or health < me.health
    return is_hurt and loss + hit_after_armor(me, max(0, me.poison - hearts)) >= health


@kernel
def _is_at_risk(table: Table, me: Monster, bot: BotState) -> bool:
    """Judge the final hands, once in a turn."""
    caution, dice = _caution_at(bot.caution), size(table.dice)
    if caution.judged_turn != table.serial:
        first, end, deadly = caution.lattice.first_of_size[dice], caution.lattice.first_of_size[dice + 1], 0
        values = dice_values_of_turn(table, me, bot_among(bot, table.living))
        for index in range(first, end * any_of(table.hooks, _THREATS)):
            is_deadly = _is_deadly(table, me, caution.lattice.hands[index])
            caution.final.of[index] = (
                -DEATH_COST if is_deadly else hand_worth(table, values, caution.lattice.hands[index])
            )
            deadly += is_deadly
        caution.judged_turn, caution.is_at_risk = table.serial, 0 < deadly < end - first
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
