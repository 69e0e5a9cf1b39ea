"""What the active monster wants from its dice in a position."""

from kotsim.bots.goals import DICE_READERS, add_card_goals, add_goal, add_points_goals
from kotsim.bots.keeping import take_stances
from kotsim.bots.mind import Mind, Wishes
from kotsim.bots.side_effects import attack_side_effects
from kotsim.bots.stakes import LIFE_SAVERS, energy_share, tokyo_worth, turns_left
from kotsim.engine.hands import die, size
from kotsim.engine.mechanics.modifiers import attack_targets, rolls_for, smash_total
from kotsim.engine.powers import has
from kotsim.engine.seats import in_tokyo, includes, neighbours, others
from kotsim.engine.state import Monster, Table
from kotsim.engine.tokyo import may_enter
from kotsim.limits import MAX_STOCK
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import bit_count, members
from kotsim.vocabulary import Action, Face

_USUAL_DICE, _POINTS_IN_REACH = 6, 5
"""With so many dice, it rolls for a win from so many points away. Each further die adds one."""
_SMASHES_IN_REACH = 3
"""For a knockout that does not end the game."""
_BONUS_HEALING = 0.5
"""What a bonus on healing adds to a heart's worth."""
_FIRM_HOLD = 0.25
"""The chance that a healthy monster yields to a usual hit."""
_SMASH_ADDERS = 1 << Action.ADD_SMASHES | 1 << Action.BOOST_SMASHES


@kernel
def wishes_of_turn(table: Table, me: Monster, mind: Mind) -> Wishes:
    if mind.wished_turn != table.serial:
        mind.wished_turn = table.serial
        make_wishes(table, me, mind, mind.wishes)
    return mind.wishes


@kernel
def make_wishes(table: Table, me: Monster, mind: Mind, wishes: Wishes) -> None:
    wishes.goal_count, wishes.may_win = 0, False
    wishes.heart_fade = mind.danger_reach
    wishes.point = mind.point_worth[me.points]
    wishes.turns_left = turns_left(table, me, mind)
    wishes.energy = mind.energy * energy_share(wishes.turns_left)
    _wish_for_hearts(me, mind, wishes)

    has_room = may_enter(table, me)
    enters = has_room & (not table.rules.enter_needs_smash)
    wishes.points_to_win = table.rules.points_to_win - me.points - enters * table.rules.enter_points
    _wish_for_smashes(table, me, mind, wishes, has_room)
    take_stances(mind, wishes, mind.greed_steps[me.points], rolls_for(table, me) - 1)
    extra_dice = max(0, size(table.dice) - _USUAL_DICE)
    if wishes.points_to_win <= _POINTS_IN_REACH + extra_dice:
        add_points_goals(table, mind, wishes, extra_dice)
    if me.hooks & DICE_READERS:
        add_card_goals(table, me, mind, wishes)


@inline_kernel
def _wish_for_hearts(me: Monster, mind: Mind, wishes: Wishes) -> None:
    wanted = (me.max_health - me.health) * (not in_tokyo(me))
    wishes.hearts_wanted, wishes.hearts_to_live = wanted, 0
    wishes.heart = mind.heal_worth[me.health] * min(wanted, 1)
    if me.poison | me.shrink | has(me, Action.HEALING_BONUS):
        _wish_for_cures(me, mind, wishes)


@rare_kernel
def _wish_for_cures(me: Monster, mind: Mind, wishes: Wishes) -> None:
    """Allow for tokens, and for a bonus on healing."""
    if in_tokyo(me):
        return
    tokens = me.poison + me.shrink
    wishes.hearts_wanted += tokens
    healing = mind.heal_worth[max(1, me.health - me.poison)] * (1 + _BONUS_HEALING * has(me, Action.HEALING_BONUS))
    wishes.heart = (wishes.hearts_wanted > 0) * (healing + (tokens > 0) * wishes.point)
    wishes.hearts_to_live = max(0, me.poison - me.health + 1)
    if wishes.hearts_to_live:
        add_goal(wishes, Face.HEART, wishes.hearts_to_live, 2 * mind.winning)


@inline_kernel
def _wish_for_smashes(table: Table, me: Monster, mind: Mind, wishes: Wishes, has_room: bool) -> None:
    targets = attack_targets(table, me)
    smash, weakest = 0.0, MAX_STOCK
    for seat in members(targets):
        rival = table.monsters[seat]
        smash += mind.smash_worth[rival.health] * mind.threat[rival.points]
        weakest = min(weakest, rival.health)
    wishes.smash = smash * mind.rivalry[bit_count(table.living)]

    # How much likelier an attack makes it that this turn ends in Tokyo.
    by_force = (_FIRM_HOLD if weakest > mind.shaky_health else 1.0) * (not in_tokyo(me))
    entering = 1.0 * table.rules.enter_needs_smash if has_room else by_force
    wishes.attack = entering * tokyo_worth(table, me, mind) + attack_side_effects(table, me, mind, targets)

    added = _note_added_smashes(table, me, wishes) if me.hooks & _SMASH_ADDERS else 0
    wishes.smashes_to_win = MAX_STOCK
    burn = me.amounts[Action.BURN_NEIGHBOURS]
    if weakest - added - burn <= (size(table.dice) if targets == others(table, me) else _SMASHES_IN_REACH):
        _add_knockout_goals(table, me, mind, wishes, targets, added)


@rare_kernel
def _note_added_smashes(table: Table, me: Monster, wishes: Wishes) -> int:
    """Return the smashes that cards add to any that are rolled."""
    added = smash_total(table, me, die(Face.SMASH)) - 1
    wishes.attack = 0.0 if smash_total(table, me, 0) else wishes.attack + wishes.smash * added
    return added


@rare_kernel
def _add_knockout_goals(table: Table, me: Monster, mind: Mind, wishes: Wishes, targets: int, added: int) -> None:
    strongest = savers = 0
    burn = me.amounts[Action.BURN_NEIGHBOURS]
    burned = neighbours(table, me) if burn else 0
    for seat in members(targets):
        rival = table.monsters[seat]
        needed = max(1, max(rival.health, rival.amounts[Action.ARMOR] + 1) - added - burn * includes(burned, seat))
        savers |= has(rival, Action.DODGE) & in_tokyo(rival)
        strongest, savers = max(strongest, needed), savers | rival.hooks & LIFE_SAVERS
        if needed <= _SMASHES_IN_REACH:
            add_goal(wishes, Face.SMASH, needed, mind.knockout * mind.threat[rival.points])
    if targets == others(table, me) and strongest <= size(table.dice):
        add_goal(wishes, Face.SMASH, strongest, mind.winning / (2 if savers else 1))
        wishes.smashes_to_win, wishes.may_win = MAX_STOCK if savers else strongest, True
