"""Using cards on dice: extra rolls, rethrows, setting a die, and probing a rival's."""

from kotsim.bots.card_worth import lasting_worth
from kotsim.bots.mind import Mind
from kotsim.bots.planner import best_keep, extra_roll_gain, plan_turn
from kotsim.bots.stakes import loss_cost, rivalry, turns_left, unspent_energy_worth
from kotsim.bots.wishes import hand_worth, make_wishes, rethrow_gain
from kotsim.engine.conditions import attack_targets
from kotsim.engine.hands import count, die, only
from kotsim.engine.seats import includes
from kotsim.engine.state import Monster, Option, Table
from kotsim.engine.terms import NONE
from kotsim.native.jit import kernel
from kotsim.vocabulary import Action, Face

_CHARGE_SHARE = 0.6
"""A charge is spent for this share of what an average one gains, or for less as the game ends."""
_MOST_STAKE = 20.0
"""A probe is a gamble, so even its own life counts for no more than this."""


@kernel
def _cost_of_use(table: Table, me: Monster, mind: Mind, option: Option) -> float:
    """Return the worth of the energy, charge or card that an option uses up."""
    if option.action == Action.CHARGED_ROLL or option.action == Action.SET_DIE_ONCE:
        uses = max(1, table.cards[option.card].charges)
        return _CHARGE_SHARE * lasting_worth(table, mind, option.card, turns_left(table, me, mind)) / uses
    return option.price * unspent_energy_worth(table, me, mind) if option.price else 0.0


@kernel
def _free_rethrow_gain(table: Table, me: Monster, mind: Mind, face: int) -> float:
    if table.rolls_left:  # what it would not keep anyway may as well be thrown now
        return 1.0 * (only(best_keep(table, me, mind), face) != only(table.dice, face))
    return rethrow_gain(table, mind.wishes, table.dice, face)


@kernel
def _setting_gain(table: Table, me: Monster, mind: Mind, option: Option) -> float:
    """Return what setting a die gains. If it can pay twice, half of what two such changes gain counts too."""
    change = die(option.face) - die(option.die)
    now = hand_worth(table, mind.wishes, table.dice)
    gain = hand_worth(table, mind.wishes, table.dice + change) - now
    if option.action == Action.PAID_SET_DIE and me.energy >= 2 * option.price:
        for face in range(Face.SMASH + 1):
            if face != option.face and count(table.dice + change, face):
                both = table.dice + change + die(option.face) - die(face)
                gain = max(gain, (hand_worth(table, mind.wishes, both) - now) / 2)
    return gain


@kernel
def best_dice_ability(table: Table, me: Monster, mind: Mind) -> int:
    """T2 and T4."""
    plan_turn(table, me, mind)
    best, best_gain = NONE, 1e-9
    for index in range(table.option_count):
        option = table.options[index]
        if option.action == Action.RETHROW_FACE:
            gain = _free_rethrow_gain(table, me, mind, option.die)
        elif option.action == Action.PAID_ROLL or option.action == Action.CHARGED_ROLL:
            gain = extra_roll_gain(table, me, mind)
        else:
            gain = _setting_gain(table, me, mind, option)
        if gain > best_gain:
            gain -= _cost_of_use(table, me, mind, option)
        if gain > best_gain:
            best, best_gain = index, gain
    return best


@kernel
def _probe_gain(table: Table, me: Monster, mind: Mind, hand: int, face: int) -> float:
    """Return what it gains if one of the active monster's dice is thrown again: that one's loss, and a smaller hit."""
    roller = table.monsters[table.active]
    gain = -rivalry(table, roller, mind) * rethrow_gain(table, mind.rival_wishes, hand, face)
    if includes(attack_targets(table, roller), me.seat):
        smashes = count(hand, Face.SMASH) - (face == Face.SMASH)
        one_more = loss_cost(table, me, mind, smashes + 1) - loss_cost(table, me, mind, smashes)
        chance = table.rules.face_sides[Face.SMASH] / table.rules.sides
        gain += min(one_more, _MOST_STAKE) * ((face == Face.SMASH) - chance)
    return gain


@kernel
def best_probe(table: Table, me: Monster, mind: Mind) -> int:
    """T3. The gain must outweigh the chance of losing the card."""
    make_wishes(table, table.monsters[table.active], mind, mind.rival_wishes)
    risk = table.rules.face_sides[Face.HEART] / table.rules.sides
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
