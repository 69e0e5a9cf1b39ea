"""Goals: sets of dice that win the game, or that set off one of the roller's cards."""

from kotsim.bots.mind import MAX_GOALS, MIXED, Goal, Mind, Wishes
from kotsim.bots.side_effects import effect_points, reads_dice, turn_worth
from kotsim.engine.conditions import monster_quantity
from kotsim.engine.hands import FACES, ONE_OF_EACH, count, die, number_points, only
from kotsim.engine.mechanics.modifiers import smash_total
from kotsim.engine.state import Effect, Monster, Table
from kotsim.engine.terms import NONE, TRIGGER_HOOKS
from kotsim.limits import MAX_DICE
from kotsim.native.jit import kernel, rare_kernel
from kotsim.vocabulary import LAST_DICE_QUANTITY, NUMBERS, TRIPLE, Action, Face, Quantity, Target, Trigger

DICE_READERS = (
    1 << Action.ADD_SMASHES
    | 1 << Action.BOOST_SMASHES
    | 1 << Action.REPEAT_TURN
    | (1 << Trigger.DICE | 1 << Trigger.ATTACK | 1 << Trigger.TURN_END) << TRIGGER_HOOKS
)
_MOST_DICE_POINTS = 6
"""What six dice can score."""
_MOST_FURTHER = 2
"""Dice beyond a triple that it still hopes for."""


@kernel
def add_goal(wishes: Wishes, face: int, dice: int, prize: float) -> Goal:
    """List a goal of some dice of one face. Should the list be full, it replaces the last."""
    goal = wishes.goals[min(wishes.goal_count, MAX_GOALS - 1)]
    wishes.goal_count = min(wishes.goal_count + 1, MAX_GOALS)
    goal.prize, goal.face, goal.dice = prize, face, die(face) * min(dice, MAX_DICE)
    goal.spare = goal.points = goal.smashes = 0
    return goal


@rare_kernel
def add_points_goals(table: Table, mind: Mind, wishes: Wishes, extra_dice: int) -> None:
    wishes.may_win = True
    if wishes.points_to_win <= 0:  # any dice will do
        add_goal(wishes, Face.ONE, 0, 0.0)
        return
    for face in range(NUMBERS):
        further = max(0, wishes.points_to_win - number_points(table.rules, TRIPLE * die(face)))
        if further <= _MOST_FURTHER + extra_dice:
            add_goal(wishes, face, TRIPLE + further, mind.winning)


@rare_kernel
def add_card_goals(table: Table, me: Monster, mind: Mind, wishes: Wishes) -> None:
    for index in range(me.power_count):
        power = me.powers[index]
        effect = table.effects[power.effect]
        if DICE_READERS >> power.hook & 1 and reads_dice(effect) and _depends_only_on_dice(table, me, effect):
            _add_card_goal(table, me, mind, wishes, effect, effect.amount * power.copies)
        elif power.hook == TRIGGER_HOOKS + Trigger.ATTACK and not reads_dice(effect):
            _add_attack_goal(table, me, wishes, effect_points(table, me, effect, power.copies))


@kernel
def _add_attack_goal(table: Table, me: Monster, wishes: Wishes, points: int) -> None:
    """Let the points for attacking count towards a win. Their worth is in `wishes.attack` already."""
    if points and points + _MOST_DICE_POINTS >= wishes.points_to_win:
        add_goal(wishes, Face.SMASH, int(smash_total(table, me, 0) == 0), 0.0).points = points
        wishes.may_win = True


@kernel
def _depends_only_on_dice(table: Table, me: Monster, effect: Effect) -> bool:
    """Say whether all an effect's other conditions hold now, and more dice of its faces can never spoil it."""
    for index in range(effect.condition_count):
        condition = effect.conditions[index]
        if condition.quantity <= LAST_DICE_QUANTITY:
            if condition.low == 0:
                return False
        elif not condition.low <= monster_quantity(table, me, condition.quantity) <= condition.high:
            return False
    return effect.per <= LAST_DICE_QUANTITY


@kernel
def _add_card_goal(table: Table, me: Monster, mind: Mind, wishes: Wishes, effect: Effect, amount: int) -> None:
    goal = add_goal(wishes, Face.ONE, 0, 0.0)
    for index in range(effect.condition_count):
        if effect.conditions[index].quantity <= LAST_DICE_QUANTITY:
            _require(table, me, goal, effect.conditions[index].quantity, effect.conditions[index].low)
    if effect.per != NONE:  # it is paid for each die, and aims at a few
        times = max(1, TRIPLE // effect.every)
        _require(table, me, goal, effect.per, times * effect.every)
        amount *= times

    if effect.action == Action.GAIN_POINTS and effect.target == Target.SELF:
        goal.points = amount
    elif effect.action == Action.ADD_SMASHES or effect.action == Action.BOOST_SMASHES:
        goal.smashes = amount
    goal.prize = _prize(me, mind, wishes, effect, amount)
    wins_by_points = goal.points + number_points(table.rules, goal.dice) >= wishes.points_to_win > 0
    goal.prize += mind.winning * (wins_by_points or goal.smashes >= wishes.smashes_to_win)
    wishes.may_win |= goal.points + _MOST_DICE_POINTS >= wishes.points_to_win


@kernel
def _require(table: Table, me: Monster, goal: Goal, quantity: int, least: int) -> None:
    if quantity == Quantity.FACES:
        face, goal.spare = MIXED, FACES - least
        dice = ONE_OF_EACH - die(Face.SMASH) * (smash_total(table, me, 0) > 0)  # R20
    else:
        face = min(quantity, Face.SMASH.value)
        dice = die(face) * max(0, min(least, MAX_DICE) - count(goal.dice, face))
    goal.face = face if face != MIXED and only(goal.dice, face) == goal.dice else MIXED
    goal.dice = goal.dice | dice if face == MIXED else goal.dice + dice


@kernel
def _prize(me: Monster, mind: Mind, wishes: Wishes, effect: Effect, amount: int) -> float:
    action = effect.action
    if action == Action.REPEAT_TURN or action == Action.EXTRA_TURN:
        return turn_worth(me, mind)
    if action == Action.ADD_SMASHES or action == Action.BOOST_SMASHES:
        return amount * wishes.smash
    each = wishes.energy if action == Action.GAIN_ENERGY or action == Action.LOSE_ENERGY else wishes.point
    gains = action == Action.GAIN_POINTS or action == Action.GAIN_ENERGY or action == Action.HEAL
    own_worth = amount * each * (1 if gains or action == Action.TAKE_TOKYO else -1)
    return own_worth if effect.target == Target.SELF else 0.0 if effect.target == Target.ALL else -own_worth
