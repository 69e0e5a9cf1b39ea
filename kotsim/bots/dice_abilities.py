"""Using cards on dice: extra rolls, rethrows, setting a die, and probing a rival's."""

from kotsim.bots.card_worth import lasting_worth
from kotsim.bots.keeping import best_keep, extra_roll_gain, hand_worth, rethrow_gain
from kotsim.bots.mind import DECISIVE, GAME_WORTH, TINY_WORTH, Mind
from kotsim.bots.stakes import energy_share, loss_cost, rivalry, turns_left
from kotsim.bots.wishes import make_wishes, wishes_of_turn
from kotsim.engine.hands import common, count, die, first_dice, only, size
from kotsim.engine.mechanics.modifiers import attack_targets
from kotsim.engine.powers import has
from kotsim.engine.seats import includes
from kotsim.engine.state import Monster, Option, Table
from kotsim.engine.terms import NONE
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import larger
from kotsim.vocabulary import NUMBERS, Action, Face

_CHARGE_SHARE = 0.6
"""A charge is spent for this share of what an average one gains, or for less as the game ends."""
_MOST_STAKE = 20.0
"""A probe is a gamble, so even its own life counts for no more than this."""


@kernel
def _cost_of_use(table: Table, mind: Mind, option: Option) -> float:
    """Return the worth of the energy, charge or card that an option uses up."""
    turns = mind.wishes.turns_left
    if option.action == Action.CHARGED_ROLL or option.action == Action.SET_DIE_ONCE:
        return _CHARGE_SHARE * lasting_worth(table, mind, option.card, turns) / max(1, table.cards[option.card].charges)
    return option.price * mind.thrift * energy_share(turns)


@kernel
def _free_rethrow_gain(table: Table, me: Monster, mind: Mind, face: int) -> float:
    if table.rolls_left:  # what it would not keep anyway may as well be thrown now
        return 1.0 * (only(best_keep(table, mind, mind.wishes, table.rolls_left), face) != only(table.dice, face))
    return rethrow_gain(table, mind, mind.wishes, table.dice, face)


@rare_kernel
def _first_step_to_a_win(table: Table, me: Monster, mind: Mind) -> int:
    """Return the first of several paid changes that together make a winning hand or a life-saving one, or NONE."""
    hand = table.dice
    for index in range(mind.wishes.goal_count):
        goal = mind.wishes.goals[index]
        lacking = goal.dice - common(goal.dice, hand)
        spare = first_dice(hand - common(goal.dice, hand), size(lacking))
        if not lacking or size(spare) < size(lacking):
            continue
        changed = hand - spare + lacking
        saves = count(hand, Face.HEART) < mind.wishes.hearts_to_live <= count(changed, Face.HEART)
        if saves or hand_worth(table, mind.wishes, changed) >= GAME_WORTH:
            for choice in range(table.option_count):
                option = table.options[choice]
                pays = option.action == Action.PAID_SET_DIE and option.price * size(lacking) <= me.energy
                if pays and count(spare, option.die) and count(lacking, option.face):
                    return choice
    return NONE


@kernel
def _is_idle(table: Table, mind: Mind, number: int) -> bool:
    """Say whether one more of a number can do no good."""
    return count(table.dice, number) < 2 and mind.wishes.goal_count == 0 and mind.wishes.attack >= 0


@kernel
def best_dice_ability(table: Table, me: Monster, mind: Mind) -> int:
    """T2 and T4."""
    now = hand_worth(table, wishes_of_turn(table, me, mind), table.dice)
    best, best_gain = NONE, TINY_WORTH
    for index in range(table.option_count):
        option = table.options[index]
        if option.action == Action.RETHROW_FACE:
            gain = _free_rethrow_gain(table, me, mind, option.die)
        elif option.action == Action.PAID_ROLL or option.action == Action.CHARGED_ROLL:
            gain = extra_roll_gain(table, mind, mind.wishes)
        else:
            if option.die == option.face or (option.face < NUMBERS and _is_idle(table, mind, option.face)):
                continue
            gain = hand_worth(table, mind.wishes, table.dice + die(option.face) - die(option.die)) - now
        gain -= _cost_of_use(table, mind, option)
        best = index if gain > best_gain else best
        best_gain = larger(gain, best_gain)
    if mind.wishes.goal_count and has(me, Action.PAID_SET_DIE) and now + best_gain < DECISIVE:
        step = _first_step_to_a_win(table, me, mind)
        return best if step == NONE else step
    return best


@kernel
def _probe_gain(table: Table, me: Monster, mind: Mind, hand: int, face: int) -> float:
    """Return what it gains if one of the active monster's dice is thrown again: that one's loss, and a smaller hit."""
    roller = table.monsters[table.active]
    gain = -rivalry(table, roller, mind) * rethrow_gain(table, mind, mind.rival_wishes, hand, face)
    if includes(attack_targets(table, roller), me.seat):
        smashes = count(hand, Face.SMASH) - (face == Face.SMASH)
        one_more = loss_cost(table, me, mind, smashes + 1) - loss_cost(table, me, mind, smashes)
        chance = mind.face_chance[Face.SMASH]
        gain += min(one_more, _MOST_STAKE) * ((face == Face.SMASH) - chance)
    return gain


@kernel
def best_probe(table: Table, me: Monster, mind: Mind) -> int:
    """T3. The gain must outweigh the chance of losing the card."""
    make_wishes(table, table.monsters[table.active], mind, mind.rival_wishes)
    risk = mind.face_chance[Face.HEART]
    best, best_gain = NONE, risk * lasting_worth(table, mind, table.options[0].card, turns_left(table, me, mind))
    for index in range(table.option_count):
        gain = _probe_gain(table, me, mind, table.dice, table.options[index].die)
        if gain > best_gain:
            best, best_gain = index, gain
    return best


@kernel
def best_rethrow_after_probe(table: Table, me: Monster, mind: Mind) -> int:
    make_wishes(table, table.monsters[table.active], mind, mind.rival_wishes)
    return 0 if _probe_gain(table, me, mind, table.dice + table.thrown, table.options[0].die) > 0 else NONE


@kernel
def best_rethrow_for_camouflage(table: Table) -> int:
    for index in range(table.option_count):
        if table.options[index].die != Face.HEART and table.rules.face_sides[Face.HEART]:
            return index
    return NONE
