"""The decisions of `balanced`, and of every strategy that is a file of weights."""

from kotsim.bots import abilities, dice_abilities
from kotsim.bots.keeping import best_keep
from kotsim.bots.mind import Mind, mind_among
from kotsim.bots.shopping import best_purchase
from kotsim.bots.wishes import wishes_of_turn
from kotsim.bots.yielding import should_yield
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import Moment
from kotsim.native.jit import entry


@entry
def keep(table: Table, me: Monster, mind: Mind) -> int:
    mind = mind_among(mind, table.living)
    return best_keep(table, mind, wishes_of_turn(table, me, mind), table.rolls_left)


@entry
def yields(table: Table, me: Monster, mind: Mind) -> int:
    return should_yield(table, me, mind_among(mind, table.living))


@entry
def shop(table: Table, me: Monster, mind: Mind) -> int:
    return best_purchase(table, me, mind_among(mind, table.living))


@entry
def use(table: Table, me: Monster, mind: Mind) -> int:
    mind, moment = mind_among(mind, table.living), table.moment
    if moment == Moment.ROLLING or moment == Moment.CHANGING:
        return dice_abilities.best_dice_ability(table, me, mind)
    if moment == Moment.PROBING:
        return dice_abilities.best_probe(table, me, mind)
    if moment == Moment.AFTER_PROBE:
        return dice_abilities.best_rethrow_after_probe(table, me, mind)
    if moment == Moment.AFTER_CAMOUFLAGE:
        return dice_abilities.best_rethrow_for_camouflage(table)
    if moment == Moment.AIMING:
        return abilities.best_target(table, me, mind)
    if moment == Moment.HEARTS:
        return abilities.best_use_of_heart(table, me, mind)
    if moment == Moment.IMMUNITY:
        return abilities.best_immunity(table, me, mind)
    if moment == Moment.HEALING:
        return abilities.best_healing(table, me, mind)
    if moment == Moment.SELLING:
        return abilities.best_sale(table, me, mind)
    return abilities.takes_extra_turn(table, me)
