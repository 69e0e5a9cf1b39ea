"""The final hands of a roll, sorted by what they bring, so that each distinct outcome is judged once.

Hands with the same smashes, which set off the same effects, are a *group*: the turn takes one course with them all.
Within a group, hands that bring the roller the same points and healing are a *leaf*, whose lanes are their energy.
Six dice have 462 hands, and usually 7 groups and some 50 leaves. The sorting depends on little, so it is kept.
"""

from kotsim.engine.builds import uses_extended_rules
from kotsim.engine.conditions import dice_quantity, is_of_dice, times_counted
from kotsim.engine.expansion import has_roster
from kotsim.engine.hands import FACE_BITS, FACE_MASK, count, die, number_points
from kotsim.engine.hooks import any_of, hook_set
from kotsim.engine.luck import mix
from kotsim.engine.mechanics.modifiers import counted_dice, dice_factor, heals_with_hearts, with_healing_bonus
from kotsim.engine.powers import is_banned
from kotsim.engine.state import Effect, Monster, Table
from kotsim.limits import LANES, MAX_DICE
from kotsim.native.jit import kernel, rare_kernel
from kotsim.players.expert.prediction import draws
from kotsim.players.expert.state import (
    MAX_FULL_HANDS,
    OUTCOME_ROOM,
    OUTCOME_SLOTS,
    Expert,
    OutcomeCache,
    Outcomes,
    Split,
    network_at,
)
from kotsim.vocabulary import Action, Ban, Face, Quantity, Trigger

_RETALIATION = hook_set(Trigger.WOUNDED, Trigger.YIELD, Trigger.STAY, Trigger.HIT, Trigger.FALL)
_EVERY_SPLIT = sum(Split)
_HAND_BITS = MAX_FULL_HANDS.bit_length()
_LEAF_BITS = 3 * FACE_BITS
_COURSE_MASK = (1 << 32) - 1
"""A hand's key holds a digest of its course, its smash dice, its leaf and its number, in this order."""
_GAPS = (701, 301, 132, 57, 23, 10, 4, 1)
"""Ciura's, for Shell's sort."""


@kernel
def _fit(effect: Effect, hand: int, smashes: int) -> int:
    """Return a number that is the same for two hands with equal smashes only if an effect does the same with both."""
    for index in range(effect.condition_count):
        condition = effect.conditions[index]
        if is_of_dice(condition.quantity) and condition.quantity != Quantity.SMASHES:  # noqa: SIM102
            if not condition.low <= dice_quantity(condition.quantity, hand, smashes) <= condition.high:
                return 0
    return 1 + (times_counted(effect, dice_quantity(effect.per, hand, smashes)) if is_of_dice(effect.per) else 0)


@kernel
def _key_of(table: Table, me: Monster, expert: Expert, hand: int, splits: int, useful_hearts: int) -> int:
    hand = counted_dice(table, me, hand, me.bans) if uses_extended_rules(table) else hand
    hearts, energy = min(count(hand, Face.HEART), useful_hearts), count(hand, Face.ENERGY)
    own = (hearts << FACE_BITS | number_points(table.rules, hand)) << FACE_BITS | energy
    apart = (splits & Split.HEARTS != 0) << 2 * FACE_BITS | (splits & Split.POINTS != 0) << FACE_BITS
    apart = (apart | (splits & Split.ENERGY != 0)) * FACE_MASK
    course = own & apart | (has_roster(table) and draws(me, hand)) << _LEAF_BITS
    for index in range(me.power_count):
        effect = me.powers[index].effect
        if network_at(expert.network).reads_dice[effect]:
            course = mix(mix(course, _fit(table.effects[effect], hand, 0)), _fit(table.effects[effect], hand, 1))
    return ((course & _COURSE_MASK) << FACE_BITS | count(hand, Face.SMASH)) << _LEAF_BITS | own & ~apart


@kernel
def _sort_keys(cache: OutcomeCache, size: int) -> None:
    keys = cache.keys
    for gap in _GAPS:
        for index in range(gap, size):
            key, place = keys[index], index
            while place >= gap and keys[place - gap] > key:
                keys[place], place = keys[place - gap], place - gap
            keys[place] = key


@rare_kernel
def _sort_hands(
    table: Table, me: Monster, expert: Expert, outcomes: Outcomes, dice: int, splits: int, hearts: int
) -> None:
    known, cache = network_at(expert.network), expert.outcomes
    first, size = (
        known.lattice.first_of_size[dice],
        known.lattice.first_of_size[dice + 1] - known.lattice.first_of_size[dice],
    )
    for index in range(size):
        cache.keys[index] = _key_of(table, me, expert, known.lattice.hands[first + index], splits, hearts)
        cache.keys[index] = cache.keys[index] << _HAND_BITS | index
    _sort_keys(cache, size)
    free = cache.free
    outcomes.first_group, outcomes.first_leaf, outcomes.first_hand = free.first_group, free.first_leaf, free.first_hand
    groups, leaves, last = 0, 0, -1
    for place in range(size):
        key, index = cache.keys[place] >> _HAND_BITS, cache.keys[place] & (1 << _HAND_BITS) - 1
        if key >> _LEAF_BITS != last >> _LEAF_BITS:
            group = cache.groups[free.first_group + groups]
            group.hand, group.first, group.most_energy = known.lattice.hands[first + index], leaves, 0
            groups += 1
        if key >> FACE_BITS != last >> FACE_BITS:
            leaf = cache.leaves[free.first_leaf + leaves]
            leaf.points, leaf.healing = (
                key >> FACE_BITS & FACE_MASK,
                with_healing_bonus(me, key >> 2 * FACE_BITS & FACE_MASK),
            )
            leaves += 1
        group, energy, last = cache.groups[free.first_group + groups - 1], min(key & FACE_MASK, LANES - 1), key
        group.end, group.most_energy = leaves, max(group.most_energy, energy)
        cache.outcome_of[free.first_hand + index] = (leaves - 1) * LANES + energy
    outcomes.group_count, outcomes.leaf_count = groups, leaves
    free.first_group, free.first_leaf = free.first_group + groups, free.first_leaf + leaves
    free.first_hand += size
    cache.count += 1


@rare_kernel
def _forget(cache: OutcomeCache) -> None:
    cache.count = cache.free.first_group = cache.free.first_leaf = cache.free.first_hand = 0
    for slot in range(OUTCOME_SLOTS):
        cache.slots[slot].key = 0


@kernel
def outcomes_of(table: Table, me: Monster, expert: Expert, dice: int) -> tuple[Outcomes, int]:
    """Return the outcomes of a monster's roll, and the `Split`s that tell their groups apart."""
    known, cache = network_at(expert.network), expert.outcomes
    is_at_risk = me.health <= known.worst_retaliation and any_of(table.hooks, _RETALIATION)
    key, splits = 0, Split.HEARTS.value * (is_at_risk or me.poison | me.shrink != 0)
    for index in range(me.power_count):
        effect = me.powers[index].effect
        splits |= known.splits[effect]
        key = mix(key, effect) if known.reads_dice[effect] else key  # The sorting depends on the cards' order too.
    splits |= _EVERY_SPLIT * (dice_factor(me) > 1)
    hearts = (dice if splits & Split.HEARTS else min(me.max_health - me.health, dice)) * heals_with_hearts(me)
    if uses_extended_rules(table):
        hearts *= not is_banned(me, Ban.HEALING)
        key += mix(1, me.bans)
    if has_roster(table):
        key += mix(2, table.power_up.frozen << 1 | draws(me, MAX_DICE * die(Face.HEART)))
        hearts += table.power_up.frozen != 0 and hearts == dice
    key = mix(key, ((me.amounts[Action.HEALING_BONUS] << FACE_BITS | splits) << FACE_BITS | hearts) << FACE_BITS | dice)
    if 2 * cache.count > OUTCOME_SLOTS or cache.free.first_hand > OUTCOME_ROOM - MAX_FULL_HANDS:
        _forget(cache)
    slot = key & OUTCOME_SLOTS - 1
    while cache.slots[slot].key != key and cache.slots[slot].key:
        slot = slot + 1 & OUTCOME_SLOTS - 1
    outcomes = cache.slots[slot]
    if not outcomes.key:
        outcomes.key = key
        _sort_hands(table, me, expert, outcomes, dice, splits, hearts)
    return outcomes, splits
