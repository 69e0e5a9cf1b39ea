"""The mechanics that change one number of the rules, or whom an attack reaches.

They are EXTRA_DICE, EXTRA_ROLLS, ENERGY_BONUS, HEALING_BONUS, ADD_SMASHES, BOOST_SMASHES, ATTACK_ALL and DISCOUNT.
Nothing here changes the game, so bots use it to look ahead.
"""

from kotsim.engine.conditions import holds
from kotsim.engine.hands import count
from kotsim.engine.powers import has
from kotsim.engine.seats import in_tokyo, others
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_DICE, MAX_STOCK
from kotsim.native.jit import kernel, rare_kernel
from kotsim.study.vocabulary import Action, Face


@kernel
def dice_for(table: Table, monster: Monster, penalty: int) -> int:
    """R2."""
    return max(0, min(table.rules.dice + monster.amounts[Action.EXTRA_DICE] - monster.shrink - penalty, MAX_DICE))


@kernel
def rolls_for(table: Table, monster: Monster) -> int:
    return table.rules.rolls + monster.amounts[Action.EXTRA_ROLLS]


@kernel
def with_energy_bonus(monster: Monster, energy: int) -> int:
    """R39."""
    return energy + (energy > 0) * monster.amounts[Action.ENERGY_BONUS]


@kernel
def with_healing_bonus(monster: Monster, healing: int) -> int:
    """R36."""
    return healing + (healing > 0) * monster.amounts[Action.HEALING_BONUS]


@rare_kernel
def _added(table: Table, monster: Monster, mechanic: int, hand: int) -> int:
    total = 0
    for index in range(monster.power_count):
        power = monster.powers[index]
        effect = table.effects[power.effect]
        if power.hook == mechanic and holds(table, monster, effect, hand, NONE, 0):
            total += effect.amount * power.copies
    return total


@kernel
def smash_total(table: Table, monster: Monster, hand: int) -> int:
    """R21."""
    total = count(hand, Face.SMASH)
    if has(monster, Action.ADD_SMASHES):
        total += _added(table, monster, Action.ADD_SMASHES, hand)
    if has(monster, Action.BOOST_SMASHES) and total:
        total += _added(table, monster, Action.BOOST_SMASHES, hand)
    return min(total, MAX_STOCK)


@kernel
def attack_targets(table: Table, monster: Monster) -> int:
    """R4, R23."""
    across = ~table.tokyo if in_tokyo(monster) else table.tokyo
    return others(table, monster) & (table.living if has(monster, Action.ATTACK_ALL) else across)


@kernel
def price_of(table: Table, buyer: Monster, card: int) -> int:
    """R41."""
    return max(0, table.cards[card].cost - buyer.amounts[Action.DISCOUNT])
