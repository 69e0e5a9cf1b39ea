"""Using the cards that do not act on dice: copying, hearts, defences, sales and extra turns."""

from kotsim.bots.card_worth import fresh_worth, held_worth
from kotsim.bots.mind import TINY_WORTH, Mind
from kotsim.bots.side_effects import TOKEN_HEALTH, wins_by_waiting
from kotsim.bots.stakes import harm_worth, loss_cost, turns_left, unspent_energy_worth
from kotsim.engine.seats import in_tokyo
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE, Move
from kotsim.native.jit import kernel
from kotsim.vocabulary import Action

_DIE_POINTS = 0.6
"""What one more die is worth in a turn."""
_SWITCHING_MARGIN = 1.2
"""Worths are rough, so a card is given up only for clearly more."""


@kernel
def best_target(table: Table, me: Monster, mind: Mind) -> int:
    """R54."""
    turns = turns_left(table, me, mind) + 1
    fee = table.options[0].price * unspent_energy_worth(table, me, mind)
    best, best_worth = NONE, _SWITCHING_MARGIN * held_worth(table, mind, table.copier, turns) + fee
    for index in range(table.option_count):
        worth = fresh_worth(table, me, mind, table.options[index].card, turns)
        if worth > best_worth:
            best, best_worth = index, worth
    return best


@kernel
def best_use_of_heart(table: Table, me: Monster, mind: Mind) -> int:
    """T6. A heart that is put to no other use heals its roller."""
    healing = 0.0
    if not in_tokyo(me) and me.health + table.hearts_left <= me.max_health:
        healing = loss_cost(table, me, mind, 1 - table.hearts_left) - loss_cost(table, me, mind, -table.hearts_left)
    if me.poison >= me.health:
        healing = max(healing, TOKEN_HEALTH * mind.health_worth[1])
    best, best_worth = NONE, healing
    for index in range(table.option_count):
        option = table.options[index]
        if option.move == Move.CURE_POISON:
            # A cure saves as much health in this turn as healing would, and more later, but it earns no bonus.
            healed = min(me.health + 1 + me.amounts[Action.HEALING_BONUS], me.max_health)
            return NONE if table.hearts_left == 1 and me.health < me.poison < healed else index
        if option.move == Move.CURE_SHRINK:
            worth = _DIE_POINTS * mind.point_worth[me.points] * turns_left(table, me, mind)
        else:
            rival = table.monsters[option.seat]
            paid = max(0, min(table.effects[option.effect].fee, rival.energy - rival.gift_fee))
            worth = paid * unspent_energy_worth(table, me, mind) * (1 + mind.rivalry[table.players])
            worth += harm_worth(table, rival, mind, -1)
        if worth > best_worth:
            best, best_worth = index, worth
    return best


@kernel
def _cheapest(table: Table) -> int:
    best = 0
    for index in range(table.option_count):
        if table.options[index].price < table.options[best].price:
            best = index
    return best


@kernel
def best_immunity(table: Table, me: Monster, mind: Mind) -> int:
    """D4."""
    best = _cheapest(table)
    fee = table.options[best].price * unspent_energy_worth(table, me, mind)
    return best if me.hit >= me.health or loss_cost(table, me, mind, me.hit) > fee else NONE


@kernel
def best_healing(table: Table, me: Monster, mind: Mind) -> int:
    """D5. Against a lethal hit it heals if that can save it, and otherwise keeps its energy."""
    best = _cheapest(table)
    option = table.options[best]
    healed = table.effects[option.effect].amount + me.amounts[Action.HEALING_BONUS]
    if me.hit >= me.health:
        most = me.health + healed * (me.energy // option.price) if option.price else me.max_health
        return best if min(most, me.max_health) > me.hit else NONE
    gain = loss_cost(table, me, mind, me.hit) - loss_cost(table, me, mind, me.hit - healed)
    return best if gain > option.price * unspent_energy_worth(table, me, mind) else NONE


@kernel
def best_sale(table: Table, me: Monster, mind: Mind) -> int:
    """R48. The card that allows selling goes last."""
    if wins_by_waiting(table, me):
        return NONE
    turns, energy = turns_left(table, me, mind), unspent_energy_worth(table, me, mind)
    best, best_gain = NONE, 0.0
    for index in range(table.option_count):
        option = table.options[index]
        card = table.cards[option.card]
        gain = card.cost * energy - _SWITCHING_MARGIN * held_worth(table, mind, option.card, turns)
        gain -= max(0.0, mind.cards[option.card].liking)
        if card.hooks >> Action.EXTRA_HEALTH & 1:
            gain -= loss_cost(table, me, mind, max(0, me.health - table.rules.health))
        if card.design == table.effects[option.effect].card:
            gain = min(gain, TINY_WORTH)
        if gain > best_gain and me.poison < min(me.health, table.rules.health):
            best, best_gain = index, gain
    return best


@kernel
def takes_extra_turn(table: Table, me: Monster) -> int:
    """R51. It declines only where the poison might then kill it."""
    return 0 if me.health > me.poison else NONE
