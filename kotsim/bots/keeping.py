"""Keeping dice. A die is kept if it is worth more than a free die, and goals then compete with that plain choice.

For the last roll the worths are exact but for the overlap of goals. For earlier rolls they are estimates. Finding the
exact best keep would take as long as twenty turns.
"""

from kotsim.bots.mind import DEEPEST, GAME_WORTH, MIXED, MOST_GREED, SCORE_SHIFT, Goal, Mind, Wishes
from kotsim.engine.hands import FACES, common, count, die, number_points, only, shortfall, size
from kotsim.engine.state import Table
from kotsim.limits import MAX_DICE
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import larger, smaller
from kotsim.vocabulary import NUMBERS, Face

_NUMBER_HOPE = 0.14
"""The points that one more free die adds, on average, for each roll left."""
_ONLY_HEART, _ANY_HEART = 0.6, 0.9
"""The share of its worth that a heart on a free die has, if just one is wanted and if more are."""
_NO_SMASH = 0.5
"""The chance that the free dice end without a smash."""
_FAINT_HOPE = 0.8
"""A goal is not weighed unless it promises this many free dice's worth."""


@inline_kernel
def take_stances(mind: Mind, wishes: Wishes, greed_steps: float, most_rolls: int) -> None:
    """Work out which symbols are worth more than a free die, for each number of rolls left."""
    chance = mind.face_chance
    heart, further_heart = wishes.heart, wishes.heart * wishes.heart_fade
    mean_heart = heart * (_ONLY_HEART if wishes.hearts_wanted == 1 else _ANY_HEART)
    all_hearts = die(Face.HEART) * min(wishes.hearts_wanted, MAX_DICE)
    one_heart = min(all_hearts, die(Face.HEART))
    worth = 0.0
    for rolls in range(1, max(1, min(most_rolls, DEEPEST)) + 1):
        gain = chance[Face.HEART] * larger(mean_heart - worth, 0)
        gain += chance[Face.ENERGY] * larger(wishes.energy - worth, 0)
        worth += gain + chance[Face.SMASH] * larger(wishes.smash - worth, 0)
        bar = worth + _NUMBER_HOPE * rolls * wishes.point
        stance = wishes.stances[rolls]
        stance.die_worth, stance.greed = worth, int(smaller(worth * greed_steps, MOST_GREED))
        stance.hearts = all_hearts if further_heart > bar else one_heart * (heart > bar)
        stance.energy = die(Face.ENERGY) * MAX_DICE * (wishes.energy > bar)
        surplus = wishes.smash - bar
        smashes = (MAX_DICE if surplus > 0 else 1) * (surplus + larger(surplus, 0) + _NO_SMASH * wishes.attack > 0)
        stance.smashes = die(Face.SMASH) * smashes


@inline_kernel
def best_keep(table: Table, mind: Mind, wishes: Wishes, rolls_left: int) -> int:
    hand, rolls = table.dice, min(rolls_left, DEEPEST)
    stance = wishes.stances[rolls]
    symbols = min(only(hand, Face.HEART), stance.hearts) + min(only(hand, Face.SMASH), stance.smashes)
    symbols += hand & stance.energy
    scores = mind.outlooks[rolls].numbers[size(hand - symbols)]
    best = 0
    for face in range(NUMBERS):
        best = max(best, scores[count(hand, face)][stance.greed][face])
    kept = symbols + (best & (1 << SCORE_SHIFT) - 1)
    return _keep_for_goals(table, mind, wishes, rolls, kept, symbols) if wishes.goal_count else kept


@rare_kernel
def _keep_for_goals(table: Table, mind: Mind, wishes: Wishes, rolls: int, plain: int, symbols: int) -> int:
    hand = table.dice
    if wishes.may_win and _wins(table, wishes, hand):
        return hand
    best, best_worth = plain, -GAME_WORTH
    for index in range(wishes.goal_count):
        goal = wishes.goals[index]
        bare = common(hand, goal.dice) if goal.face == MIXED else only(hand, goal.face)
        hope = goal.prize * mind.outlooks[rolls].chance[goal.face][_lacking(goal, bare)][size(hand - bare)]
        if hope <= _FAINT_HOPE * wishes.stances[rolls].die_worth:
            continue
        # With a large prize it may pay to give up everything else. With a small one, only other numbers.
        kept = bare + symbols - common(symbols, bare)
        for choice in range(2 if hope > wishes.point and kept != bare else 1):
            candidate = bare if choice else kept
            if candidate == best or candidate == plain:
                continue
            if best_worth == -GAME_WORTH:
                best_worth = _prospect(table, mind, wishes, rolls, plain)
            worth = _prospect(table, mind, wishes, rolls, candidate)
            best = candidate if worth > best_worth else best
            best_worth = larger(worth, best_worth)
    return best


@kernel
def _lacking(goal: Goal, hand: int) -> int:
    """A card may ask for more faces than there are, and then `spare` is negative."""
    if goal.face != MIXED:
        return max(0, count(goal.dice, goal.face) - count(hand, goal.face))
    return max(0, min(shortfall(goal.dice, hand) - goal.spare, MAX_DICE))


@kernel
def _symbols_worth(wishes: Wishes, hand: int) -> float:
    hearts = min(count(hand, Face.HEART), wishes.hearts_wanted)
    worth = wishes.heart * (min(hearts, 1) + wishes.heart_fade * max(0, hearts - 1))
    return worth + wishes.energy * count(hand, Face.ENERGY) + wishes.smash * count(hand, Face.SMASH)


@kernel
def _prospect(table: Table, mind: Mind, wishes: Wishes, rolls: int, kept: int) -> float:
    """Return the expected worth of the final hand, if some dice are kept."""
    outlook, free = mind.outlooks[rolls], size(table.dice - kept)
    points = 0.0
    for face in range(NUMBERS):
        points += outlook.points[face][count(kept, face)][free]
    points -= (NUMBERS - 1) * outlook.points[0][0][free]  # which each of the three includes
    attacks = mind.outlooks[1].chance[Face.SMASH][1 - min(count(kept, Face.SMASH), 1)][free]
    worth = _symbols_worth(wishes, kept) + attacks * wishes.attack + points * wishes.point
    worth += free * wishes.stances[rolls].die_worth
    for index in range(wishes.goal_count):
        goal = wishes.goals[index]
        worth += goal.prize * outlook.chance[goal.face][_lacking(goal, kept)][free]
    return worth


@inline_kernel
def _wins(table: Table, wishes: Wishes, hand: int) -> bool:
    points, smashes = number_points(table.rules, hand), count(hand, Face.SMASH)
    for index in range(wishes.goal_count):
        goal = wishes.goals[index]
        is_met = _lacking(goal, hand) == 0
        points, smashes = points + is_met * goal.points, smashes + is_met * goal.smashes
    lives = count(hand, Face.HEART) >= wishes.hearts_to_live
    return lives & ((points >= wishes.points_to_win) | (smashes >= wishes.smashes_to_win))


@kernel
def hand_worth(table: Table, wishes: Wishes, hand: int) -> float:
    """Return the worth of a final hand."""
    worth = _symbols_worth(wishes, hand) + wishes.point * number_points(table.rules, hand)
    worth += wishes.attack * (count(hand, Face.SMASH) > 0)
    return _with_goals(table, wishes, hand, worth) if wishes.goal_count else worth


@rare_kernel
def _with_goals(table: Table, wishes: Wishes, hand: int, worth: float) -> float:
    for index in range(wishes.goal_count):
        worth += wishes.goals[index].prize * (_lacking(wishes.goals[index], hand) == 0)
    return GAME_WORTH if wishes.may_win and _wins(table, wishes, hand) else worth


@kernel
def _next_die_worth(table: Table, mind: Mind, wishes: Wishes, hand: int) -> float:
    chance, hearts = mind.face_chance, count(hand, Face.HEART)
    worth = chance[Face.ENERGY] * wishes.energy
    worth += chance[Face.SMASH] * (wishes.smash + wishes.attack * (count(hand, Face.SMASH) == 0))
    worth += (
        chance[Face.HEART] * wishes.heart * (wishes.heart_fade if hearts else 1.0) * (hearts < wishes.hearts_wanted)
    )
    for face in range(NUMBERS):
        more = number_points(table.rules, hand + die(face)) - number_points(table.rules, hand)
        worth += chance[face] * wishes.point * more
    return worth


@kernel
def rethrow_gain(table: Table, mind: Mind, wishes: Wishes, hand: int, face: int) -> float:
    """Return the expected change in a final hand's worth, if one die is thrown again."""
    now, rest = hand_worth(table, wishes, hand), hand - die(face)
    if not wishes.goal_count:  # then each face's worth stands by itself
        return hand_worth(table, wishes, rest) - now + _next_die_worth(table, mind, wishes, rest)
    gain = 0.0
    for thrown in range(FACES):
        gain += mind.face_chance[thrown] * (hand_worth(table, wishes, rest + die(thrown)) - now)
    return gain


@rare_kernel
def extra_roll_gain(table: Table, mind: Mind, wishes: Wishes) -> float:
    kept = best_keep(table, mind, wishes, 1)
    if kept == table.dice:
        return 0.0
    return _prospect(table, mind, wishes, 1, kept) - hand_worth(table, wishes, table.dice)
