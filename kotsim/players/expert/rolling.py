"""Keeping dice: judge the position after every final hand, then find the keep with the best chance, exactly."""

from kotsim.engine.conditions import dice_quantity, is_of_dice, monster_quantity
from kotsim.engine.hands import FACE_BITS, FACES, count, die, number_points, only, size
from kotsim.engine.hooks import (
    TRIGGER_HOOKS,
    any_of,
    hook_set,
    is_among,
)
from kotsim.engine.mechanics.modifiers import attack_targets, smash_total, with_energy_bonus, with_healing_bonus
from kotsim.engine.seats import in_tokyo, includes
from kotsim.engine.state import Effect, Monster, Table
from kotsim.engine.terms import NONE
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.players.expert import state
from kotsim.players.expert.network import (
    add_row,
    add_up,
    best_bargain,
    energy_row,
    health_row,
    list_features,
    look_at_market,
    output,
    point_row,
)
from kotsim.players.expert.prediction import predict_attack
from kotsim.players.expert.state import AfterAttack, Expert
from kotsim.solver.lookahead import average_throws, copy_values, take_best_parts
from kotsim.study.vocabulary import (
    DEEDS,
    Action,
    Face,
    Quantity,
    Target,
    Trigger,
    exhaustive,
)

_SCORING = hook_set(Action.REPEAT_TURN, Trigger.DICE, Trigger.ATTACK, Trigger.TURN_END)
_HARMS = (Action.LOSE_POINTS, Action.LOSE_ENERGY, Action.HIT, Action.GIVE_POISON, Action.GIVE_SHRINK, Action.TAKE_TOKYO)
"""The actions that it hopes for only where they strike others."""
_TURN_POINTS = 2
"""An extra turn is counted as so many points, short of a win."""
_ENERGY_AND_SMASHES = -1 << FACE_BITS * Face.ENERGY
"""The part of a hand that counts them."""
_TIE = 1e-9
"""Of two keeps as good as this, it takes the larger, so that it never gambles with a sure win."""


@kernel
def _holds(table: Table, me: Monster, effect: Effect, hand: int, smashes: int) -> bool:
    for index in range(effect.condition_count):
        condition = effect.conditions[index]
        if is_of_dice(condition.quantity):
            value = dice_quantity(condition.quantity, hand, smashes)
        elif condition.quantity == Quantity.CAUSED_LOSS:
            value = int(smashes > 0 and attack_targets(table, me) != 0)
        else:
            value = monster_quantity(table, me, condition.quantity)
        if not condition.low <= value <= condition.high:
            return False
    return smashes > 0 or effect.hook != TRIGGER_HOOKS + Trigger.ATTACK


@rare_kernel
@exhaustive(DEEDS, rest=_HARMS)
def _with_card_points(table: Table, me: Monster, hand: int, smashes: int, points: int) -> int:
    """Add what a monster's cards give it for a hand. A gain of another kind counts as half as many points."""
    hopes = 0
    for index in range(me.power_count):
        power = me.powers[index]
        effect = table.effects[power.effect]
        if (
            is_among(power.hook, _SCORING)
            and (effect.per == NONE or is_of_dice(effect.per))
            and _holds(table, me, effect, hand, smashes)
        ):
            times = 1 if effect.per == NONE else dice_quantity(effect.per, hand, smashes) // effect.every
            amount, is_own = effect.amount * power.copies * times, effect.target == Target.SELF
            if effect.action == Action.GAIN_POINTS:
                points += is_own * amount
            elif effect.action == Action.REPEAT_TURN or effect.action == Action.EXTRA_TURN:
                hopes += _TURN_POINTS
            elif is_own == (effect.action == Action.GAIN_ENERGY or effect.action == Action.HEAL):
                hopes += amount // 2
    return max(points, min(points + hopes, table.rules.points_to_win - 1 - table.rules.enter_points - me.points))


@rare_kernel
def _judge_attack(table: Table, me: Monster, expert: Expert, smashes: int) -> None:
    position, after = expert.position, expert.after_attacks[smashes]
    predict_attack(table, expert, me, smashes)
    after.points, after.in_tokyo = position.points[me.seat], includes(position.tokyo, me.seat)
    after.is_decided = position.living == 1 << me.seat
    if not after.is_decided:
        list_features(table, expert, position, expert.features, me.seat)
        add_up(expert, expert.features, after.sums)
        after.block = expert.features.outputs[me.seat] - state.OUTPUT_ROW


@inline_kernel
def _judge_symbols(table: Table, me: Monster, expert: Expert, after: AfterAttack, hand: int) -> bool:
    """Add the roller's health and energy to an aftermath, in `own_sums`. Return whether it outlives its poison."""
    hearts, energy = count(hand, Face.HEART) * (not in_tokyo(me)), count(hand, Face.ENERGY)
    poison = max(0, me.poison - hearts)
    hearts -= me.poison - poison
    health = min(me.health + with_healing_bonus(me, hearts), me.max_health)
    shrink = max(0, me.shrink - max(0, hearts - (me.max_health - me.health)))
    energy = me.energy + with_energy_bonus(me, energy)
    if not after.is_decided:
        sums, block = expert.own_sums, after.block
        add_row(expert, sums, after.sums, block + health_row(expert, after.in_tokyo, health), 1)
        add_row(expert, sums, sums, block + energy_row(table, energy), 1)
        add_row(expert, sums, sums, block + state.BARGAIN_ROW, expert.bargain_with[count(hand, Face.ENERGY)])
        if poison | shrink:
            add_row(expert, sums, sums, block + state.POISON_ROW, min(poison, state.MOST_TOKENS))
            add_row(expert, sums, sums, block + state.SHRINK_ROW, min(shrink, state.MOST_TOKENS))
    return health > poison or poison <= me.amounts[Action.ARMOR]


@kernel
def _judge_hands(table: Table, me: Monster, expert: Expert, first: int, end: int) -> None:
    """Hands that differ only in numbers and useless hearts follow one another, and share all but the row for points."""
    useful_hearts = (me.poison + me.shrink + me.max_health - me.health) * (not in_tokyo(me))
    judged_attacks = judged_points = 0
    last, lives = NONE, True
    for index in range(first, end):
        hand = expert.lattice.hands[index]
        smashes, points = min(smash_total(table, me, hand), state.MOST_SMASHES), number_points(table.rules, hand)
        if any_of(me.hooks, _SCORING):
            points = _with_card_points(table, me, hand, smashes, points)
        after, slot = expert.after_attacks[smashes], min(points, state.REMEMBERED_POINTS - 1)
        symbols = hand & _ENERGY_AND_SMASHES | min(only(hand, Face.HEART), useful_hearts * die(Face.HEART))
        if symbols | smashes != last:
            if not judged_attacks >> smashes & 1:
                _judge_attack(table, me, expert, smashes)
                judged_attacks |= 1 << smashes
            last, judged_points = symbols | smashes, 0
            lives = _judge_symbols(table, me, expert, after, hand)
        if not judged_points >> slot & 1:
            judged_points |= 1 << slot
            if after.is_decided or after.points + points >= table.rules.points_to_win or not lives:
                expert.by_points[slot] = lives
            else:
                row = after.block + point_row(table, expert, after.in_tokyo, after.points + points)
                add_row(expert, expert.sums, expert.own_sums, row, 1)
                expert.by_points[slot] = output(expert, expert.sums, after.block + state.OUTPUT_ROW)
        expert.expected[0].of[index] = expert.by_points[slot]


@kernel
def _plan(table: Table, me: Monster, expert: Expert, rolls: int) -> None:
    """Fill `expected` for each number of rolls left. Its full hands hold their chance before they are rolled."""
    first, end = expert.first_of_size[size(table.dice)], expert.first_of_size[size(table.dice) + 1]
    look_at_market(table, me, expert)
    for dice in range(size(table.dice) + 1):
        expert.bargain_with[dice] = best_bargain(table, expert, me.energy + with_energy_bonus(me, dice))
    _judge_hands(table, me, expert, first, end)
    final, best = expert.expected[0], expert.best
    for left in range(1, rolls + 1):
        copy_values(expert.expected[left], final if left == 1 else best, first, end, 1)
        average_throws(expert.lattice, expert.expected[left], first, 1)
        if left < rolls:
            copy_values(best, expert.expected[left], 0, first, 1)
            copy_values(best, final, first, end, 1)
            take_best_parts(expert.lattice, best, end, 1)
    expert.planned_turn, expert.planned_rolls = table.serial, rolls


@kernel
def best_keep(table: Table, me: Monster, expert: Expert) -> int:
    rolls = min(table.rolls_left, state.DEEPEST)
    if expert.planned_turn != table.serial or expert.planned_rolls < rolls:
        _plan(table, me, expert, rolls)
    # List the hand's parts, by adding each of its dice to all the parts so far that end in that face.
    parts, found = expert.parts, 1
    parts[0] = 0
    for face in range(FACES):
        stride = found
        for index in range(stride * count(table.dice, face)):
            parts[found] = expert.lattice.more[parts[index]][face]
            found += 1
    best = parts[found - 1]
    most = expert.expected[0].of[best]
    for index in range(found - 2, -1, -1):
        if expert.expected[rolls].of[parts[index]] > most + _TIE:
            best = parts[index]
            most = expert.expected[rolls].of[best]
    return expert.lattice.hands[best]
