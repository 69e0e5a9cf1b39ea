"""What a monster wants from its dice in a position, and so what any final hand is worth to it."""

from kotsim.bots.mind import MAX_PATTERNS, Mind, Wishes
from kotsim.bots.side_effects import attack_side_effects, reads_dice
from kotsim.bots.stakes import LIFE_SAVERS, energy_share, rivalry, tokyo_worth, turns_left
from kotsim.engine.conditions import attack_targets, dice_quantity, monster_quantity, smash_total
from kotsim.engine.hands import count, die, number_points, size
from kotsim.engine.powers import has
from kotsim.engine.seats import in_tokyo, others
from kotsim.engine.state import Effect, Monster, Table
from kotsim.engine.terms import NONE, TRIGGER_HOOKS
from kotsim.engine.tokyo import free_place
from kotsim.limits import MAX_STOCK
from kotsim.native.jit import inline_kernel, kernel
from kotsim.native.machine import clockwise
from kotsim.vocabulary import LAST_DICE_QUANTITY, Action, Face, Place, Quantity, Target, Trigger

LEVELS = 4
"""The most wanted face is worth this many levels. More play a little better, but share fewer plans."""
WIN_LEVELS = 100
"""A hand that wins is worth this, and no other as much."""
_KNOCKOUT_LEVELS = 10
_POINTS_IN_REACH = 5
_SMASHES_IN_REACH = 3
"""For a knockout that does not end the game."""
_FEW_HEARTS = 2
_USUAL_HIT = 2
_FIRM_HOLD = 0.25
"""The chance that a healthy monster yields to a usual hit."""
_TURN_LEVELS = 10
"""What an extra turn is worth."""

_SMASH_ADDERS = 1 << Action.ADD_SMASHES | 1 << Action.BOOST_SMASHES
_DICE_READERS = (
    _SMASH_ADDERS
    | 1 << Action.REPEAT_TURN
    | (1 << Trigger.DICE | 1 << Trigger.ATTACK | 1 << Trigger.TURN_END) << TRIGGER_HOOKS
)


@inline_kernel
def make_wishes(table: Table, me: Monster, mind: Mind, wishes: Wishes) -> None:
    """Weigh each face for the active monster."""
    wishes.dice = size(table.dice)
    point = mind.point_worth[me.points]
    energy = mind.energy * energy_share(turns_left(table, me, mind))
    heart = _wish_for_hearts(table, me, mind, wishes)
    smash, attack, kill = _wish_for_smashes(table, me, mind, wishes)

    enters = (free_place(table) != Place.OUTSIDE) & (not in_tokyo(me)) & (not table.rules.enter_needs_smash)
    short = table.rules.points_to_win - me.points - enters * table.rules.enter_points
    wishes.points_to_win = short * (short <= _POINTS_IN_REACH) if short > 0 else NONE

    wishes.level = max(max(point, energy), max(max(heart, smash), 1e-9)) / LEVELS
    levels = 1 / wishes.level
    may_win = (wishes.points_to_win != 0) | (wishes.kill == WIN_LEVELS)
    wishes.kill = max(wishes.kill, _KNOCKOUT_LEVELS * ((kill * levels >= _KNOCKOUT_LEVELS / 2) & (not may_win)))
    wishes.smashes_to_kill *= wishes.kill > 0
    wishes.attack = _attack_levels(attack * levels, may_win)

    # Beside a win or a knockout the rest matters less, so it is rounded to every second level.
    halved = may_win | (wishes.kill > 0)
    levels *= 0.5 if halved else 1.0
    wishes.point, wishes.energy = int(point * levels + 0.5) << halved, int(energy * levels + 0.5) << halved
    wishes.heart, wishes.smash = int(heart * levels + 0.5) << halved, int(smash * levels + 0.5) << halved
    wishes.hearts_wanted *= wishes.heart > 0
    wishes.pattern_count = 0
    if me.hooks & _DICE_READERS:
        _note_patterns(table, me, wishes)


@kernel
def _attack_levels(levels: float, may_win: bool) -> int:
    """Round the worth of attacking at all to one of four values, since each value multiplies the plans."""
    rounded = LEVELS * ((levels >= LEVELS / 2) - (levels <= -LEVELS / 2)) * (not may_win)
    return -_KNOCKOUT_LEVELS if levels <= -_KNOCKOUT_LEVELS else rounded


@inline_kernel
def _wish_for_hearts(table: Table, me: Monster, mind: Mind, wishes: Wishes) -> float:
    """Return the worth of a heart, and note how many are of use."""
    outside = not in_tokyo(me)
    room = me.max_health - me.health + me.poison + me.shrink
    wishes.hearts_wanted = outside * (room > 0) * (1 if room <= _FEW_HEARTS else wishes.dice)
    wishes.hearts_to_live = outside * max(0, min(me.poison - me.health + 1, wishes.dice))
    health = max(1, me.health - me.poison)
    worth = mind.health_worth[health + 1] - mind.health_worth[health]
    tokens = (me.poison + me.shrink > 0) * mind.point_worth[0]
    return (wishes.hearts_wanted > 0) * (worth * (1 + 0.5 * has(me, Action.HEALING_BONUS)) + tokens)


@inline_kernel
def _wish_for_smashes(table: Table, me: Monster, mind: Mind, wishes: Wishes) -> tuple[float, float, float]:
    """Return the worth of each smash, of attacking at all and of a knockout, and note what a knockout takes."""
    targets = attack_targets(table, me)
    smash = knockout = 0.0
    weakest, strongest, savers = MAX_STOCK, 0, 0
    for seat in clockwise(targets, 0):
        rival = table.monsters[seat]
        left = max(0, rival.health - 1)
        smash += rivalry(table, rival, mind) * (mind.harm_worth[rival.health] - mind.harm_worth[left])
        knockout = mind.threat[rival.points] if rival.health < weakest else knockout
        weakest, strongest = min(weakest, rival.health), max(strongest, rival.health)
        savers |= rival.hooks & LIFE_SAVERS

    attack = _chance_of_entering(table, me, mind, weakest) * tokyo_worth(table, me, mind)
    attack += attack_side_effects(table, me, mind, targets)
    added = 0
    if me.hooks & _SMASH_ADDERS:
        always = smash_total(table, me, 0)
        added = smash_total(table, me, die(Face.SMASH)) - 1
        attack = 0.0 if always else attack + smash * added

    ends_game = (targets == others(table, me)) & (savers == 0) & (strongest - added <= wishes.dice)
    needed = max(1, (strongest if ends_game else weakest) - added)
    in_reach = ends_game | (needed <= _SMASHES_IN_REACH)
    wishes.smashes_to_kill = needed * in_reach
    wishes.kill = ends_game * WIN_LEVELS
    return smash, attack, in_reach * knockout * mind.knockout


@kernel
def _chance_of_entering(table: Table, me: Monster, mind: Mind, weakest: int) -> float:
    """Return how much likelier an attack makes it that this turn ends in Tokyo."""
    by_force = 1.0 if weakest - _USUAL_HIT <= mind.yield_health + mind.yield_per_attacker else _FIRM_HOLD
    return (not in_tokyo(me)) * (table.rules.enter_needs_smash * 1.0 if free_place(table) else by_force)


@kernel
def _note_patterns(table: Table, me: Monster, wishes: Wishes) -> None:
    for index in range(me.power_count):
        power = me.powers[index]
        effect = table.effects[power.effect]
        if _DICE_READERS >> power.hook & 1 and wishes.pattern_count < MAX_PATTERNS and _is_live(table, me, effect):
            pattern = wishes.patterns[wishes.pattern_count]
            pattern.effect, pattern.amount = power.effect, effect.amount * power.copies
            wishes.pattern_count += 1


@kernel
def _is_live(table: Table, me: Monster, effect: Effect) -> bool:
    """Say whether an effect depends on the dice, and now on nothing else."""
    if not (reads_dice(effect) or effect.action == Action.REPEAT_TURN):
        return False
    if effect.per > LAST_DICE_QUANTITY:
        return False
    for index in range(effect.condition_count):
        condition = effect.conditions[index]
        if condition.quantity > LAST_DICE_QUANTITY and condition.quantity != Quantity.CAUSED_LOSS:
            value = monster_quantity(table, me, condition.quantity)
            if value < condition.low or value > condition.high:
                return False
    return True


@kernel
def _pattern_times(effect: Effect, hand: int) -> int:
    """Return how many times over a hand earns an effect's amount."""
    smashes = count(hand, Face.SMASH)
    for index in range(effect.condition_count):
        condition = effect.conditions[index]
        if condition.quantity <= LAST_DICE_QUANTITY:
            value = dice_quantity(condition.quantity, hand, smashes)
            if value < condition.low or value > condition.high:
                return 0
    if effect.hook == TRIGGER_HOOKS + Trigger.ATTACK and not smashes:
        return 0
    return 1 if effect.per == NONE else dice_quantity(effect.per, hand, smashes) // effect.every


@kernel
def _pattern_levels(wishes: Wishes, effect: Effect) -> int:
    """Return the worth of one unit of an effect that gives its owner neither points nor smashes."""
    action = effect.action
    if action == Action.REPEAT_TURN or action == Action.EXTRA_TURN:
        return _TURN_LEVELS
    gains = action == Action.GAIN_POINTS or action == Action.GAIN_ENERGY or action == Action.HEAL
    helps = gains or action == Action.TAKE_TOKYO
    if effect.target == Target.SELF:
        levels = wishes.energy if action == Action.GAIN_ENERGY or action == Action.LOSE_ENERGY else LEVELS - 1
        return levels if helps else -levels
    return 0 if effect.target == Target.ALL else -LEVELS // 2 if helps else LEVELS // 2


@inline_kernel
def hand_levels(table: Table, wishes: Wishes, hand: int) -> int:
    """Return the worth of a final hand. It reads only the wishes, the rules and the deck, as a shared plan must."""
    points, smashes, hearts = number_points(table.rules, hand), count(hand, Face.SMASH), count(hand, Face.HEART)
    levels = 0
    for index in range(wishes.pattern_count):
        effect = table.effects[wishes.patterns[index].effect]
        times = _pattern_times(effect, hand)
        amount = times * wishes.patterns[index].amount
        if effect.action == Action.GAIN_POINTS and effect.target == Target.SELF:
            points += amount
        elif effect.action == Action.ADD_SMASHES or effect.action == Action.BOOST_SMASHES:
            smashes += amount * (smashes > 0 or effect.action == Action.ADD_SMASHES)
        else:
            levels += _pattern_levels(wishes, effect) * (times if effect.action == Action.REPEAT_TURN else amount)

    kills = (wishes.smashes_to_kill > 0) & (smashes >= wishes.smashes_to_kill)
    wins = (wishes.points_to_win != 0) & (points >= wishes.points_to_win) | kills & (wishes.kill == WIN_LEVELS)
    levels += wishes.point * points + wishes.energy * count(hand, Face.ENERGY)
    levels += wishes.heart * min(hearts, wishes.hearts_wanted)
    levels += wishes.smash * smashes + wishes.attack * (smashes > 0) + wishes.kill * kills
    levels = WIN_LEVELS if wins else max(1 - WIN_LEVELS, min(levels, WIN_LEVELS - 1))
    return -WIN_LEVELS if hearts < wishes.hearts_to_live else levels


@kernel
def rethrow_gain(table: Table, wishes: Wishes, hand: int, face: int) -> float:
    """Return the expected change in a final hand's worth, if one die is thrown again."""
    total = 0.0
    for thrown in range(Face.SMASH + 1):
        total += table.rules.face_sides[thrown] * hand_worth(table, wishes, hand - die(face) + die(thrown))
    return total / table.rules.sides - hand_worth(table, wishes, hand)


@kernel
def hand_worth(table: Table, wishes: Wishes, hand: int) -> float:
    return wishes.level * hand_levels(table, wishes, hand)
