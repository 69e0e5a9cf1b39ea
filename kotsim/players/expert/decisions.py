"""The decisions of `expert`. Abilities, sweeps and sure things are left to the heuristic bot."""

from kotsim.engine.powers import carries
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE, Move
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import call
from kotsim.players.expert.network import chance, heuristic_for
from kotsim.players.expert.prediction import copy_table, predict_purchase, prefers_to_yield
from kotsim.players.expert.rolling import best_keep
from kotsim.players.expert.state import Expert
from kotsim.players.heuristic.card_worth import card_worth
from kotsim.players.heuristic.shopping import first_of_winning_set
from kotsim.players.heuristic.valuation import turns_left
from kotsim.study.vocabulary import Action

_DOUBT = 0.004
"""The network's errors are about this large, so it departs from the heuristic's purchase only for more."""


@entry
def keep(table: Table, me: Monster, expert: Expert) -> int:
    return best_keep(table, me, expert)


@entry
def yields(table: Table, me: Monster, expert: Expert) -> int:
    copy_table(table, expert.position)
    return prefers_to_yield(table, expert, expert.position, me.seat, me.held_hit)


@kernel
def _is_predictable(table: Table, me: Monster, expert: Expert, choice: int) -> bool:
    option = table.options[choice]
    if option.move != Move.BUY and option.move != Move.BUY_FROM_DECK:
        return False
    pays = heuristic_for(expert, table.living).cards[option.card].only_energy > option.price
    return not (pays or carries(table.cards[option.card], Action.COPY_CARD))


@kernel
def _only_harms(table: Table, me: Monster, expert: Expert, card: int) -> bool:
    """The network's errors can make a small loss look like a gain, so it is not asked about such a card."""
    bot = heuristic_for(expert, table.living)
    if bot.cards[card].points > 0 or bot.cards[card].others_hit > 0:
        return False
    return card_worth(table, me, bot, card, turns_left(table, me, bot)) < 0


@entry
def shop(table: Table, me: Monster, expert: Expert) -> int:
    usual = call(expert.shop, table, me, expert.bot_state)
    if me.poison >= me.health or (usual != NONE and not _is_predictable(table, me, expert, usual)):
        return usual
    if usual != NONE and first_of_winning_set(table, me, heuristic_for(expert, table.living)) != NONE:
        return usual
    position = expert.position
    copy_table(table, position)
    best, most = NONE, chance(table, expert, position, me.seat) + _DOUBT * (usual == NONE)
    for index in range(table.option_count):
        option = table.options[index]
        if _is_predictable(table, me, expert, index) and not _only_harms(table, me, expert, option.card):
            predict_purchase(table, position, me, option.card, option.price)
            survives = position.health[me.seat] > me.poison
            value = survives * (chance(table, expert, position, me.seat) + _DOUBT * (usual == index))
            if value > most:
                best, most = index, value
    return best


@entry
def use(table: Table, me: Monster, expert: Expert) -> int:
    return call(expert.use, table, me, expert.bot_state)
