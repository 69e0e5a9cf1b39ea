"""SELL_CARDS: discarding keep cards for their cost (R48)."""

from kotsim.engine.decisions import add_option, choose, open_options
from kotsim.engine.gains import gain_energy
from kotsim.engine.ownership import discard_card
from kotsim.engine.powers import effect_with, has
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Moment, Move
from kotsim.native.jit import rare_kernel
from kotsim.vocabulary import Action


@rare_kernel
def offer_sales(game: Game, me: Monster) -> None:
    table = game.table
    while has(me, Action.SELL_CARDS):
        open_options(table, Moment.SELLING)
        for index in range(me.card_count):
            add_option(table, Move.SELL, me.cards[index], 0, effect_with(table, me, Action.SELL_CARDS))
        choice = choose(game, me, 0)
        if choice == NONE:
            return
        card = table.options[choice].card
        discard_card(game, me, card)
        gain_energy(game, me, table.cards[card].cost)
