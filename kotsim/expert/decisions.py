"""The decisions of `expert`. Abilities, sweeps and sure things are left to the heuristic bot."""

from kotsim.bots.card_worth import card_worth
from kotsim.bots.stakes import turns_left
from kotsim.bots.sure_buys import first_of_winning_set
from kotsim.engine.powers import carries
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE, Move
from kotsim.expert.judging import chance, mind_for
from kotsim.expert.memory import Expert
from kotsim.expert.rolling import best_keep
from kotsim.expert.sketching import draw, prefers_to_yield, sketch_purchase
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import call
from kotsim.vocabulary import Action

_DOUBT = 0.004
"""The network's errors are about this large, so it departs from the heuristic's purchase only for more."""


@entry
def keep(table: Table, me: Monster, expert: Expert) -> int:
    return best_keep(table, me, expert)


@entry
def yields(table: Table, me: Monster, expert: Expert) -> int:
    draw(table, expert.sketch)
    return prefers_to_yield(table, expert, expert.sketch, me.seat, me.held_hit)


@kernel
def _can_be_sketched(table: Table, me: Monster, expert: Expert, choice: int) -> bool:
    option = table.options[choice]
    if option.move != Move.BUY and option.move != Move.BUY_FROM_DECK:
        return False
    pays = mind_for(expert, table.living).cards[option.card].only_energy > option.price
    return not (pays or carries(table.cards[option.card], Action.COPY_CARD))


@kernel
def _only_harms(table: Table, me: Monster, expert: Expert, card: int) -> bool:
    """The network's errors can make a small loss look like a gain, so it is not asked about such a card."""
    mind = mind_for(expert, table.living)
    if mind.cards[card].points > 0 or mind.cards[card].others_hit > 0:
        return False
    return card_worth(table, me, mind, card, turns_left(table, me, mind)) < 0


@entry
def shop(table: Table, me: Monster, expert: Expert) -> int:
    usual = call(expert.shop, table, me, expert.mind)
    if me.poison >= me.health or (usual != NONE and not _can_be_sketched(table, me, expert, usual)):
        return usual
    if usual != NONE and first_of_winning_set(table, me, mind_for(expert, table.living)) != NONE:
        return usual
    sketch = expert.sketch
    draw(table, sketch)
    best, most = NONE, chance(table, expert, sketch, me.seat) + _DOUBT * (usual == NONE)
    for index in range(table.option_count):
        option = table.options[index]
        if _can_be_sketched(table, me, expert, index) and not _only_harms(table, me, expert, option.card):
            sketch_purchase(table, sketch, me, option.card, option.price)
            survives = sketch.health[me.seat] > me.poison
            value = survives * (chance(table, expert, sketch, me.seat) + _DOUBT * (usual == index))
            if value > most:
                best, most = index, value
    return best


@entry
def use(table: Table, me: Monster, expert: Expert) -> int:
    return call(expert.use, table, me, expert.mind)
