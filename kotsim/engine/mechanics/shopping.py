"""BUY_FROM_DECK, BUY_FROM_OTHERS and BUY_OUT_OF_TURN: other ways to come by a card (R43 to R45)."""

from kotsim.engine.decisions import open_options
from kotsim.engine.events import note_seen
from kotsim.engine.hooks import hook_set
from kotsim.engine.mechanics.hits import add_healing
from kotsim.engine.piles import top_card
from kotsim.engine.powers import effect_with, has
from kotsim.engine.seats import others
from kotsim.engine.shop import add_market_cards, add_offer, carry_out, choose_in_shop
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Moment, Move
from kotsim.native.jit import rare_kernel
from kotsim.native.machine import clockwise
from kotsim.study.vocabulary import Action

SHOP_ABILITIES = hook_set(Action.BUY_FROM_DECK, Action.BUY_FROM_OTHERS, Action.PAID_HEALING)


@rare_kernel
def add_shop_abilities(game: Game, me: Monster) -> None:
    table = game.table
    if has(me, Action.BUY_FROM_DECK) and table.draw_size:  # R43
        table.top_card = top_card(game)
        note_seen(game, table.top_card)
        effect = effect_with(table, me, Action.BUY_FROM_DECK)
        add_offer(game, me, Move.BUY_FROM_DECK, table.top_card, effect, NONE)
    if has(me, Action.BUY_FROM_OTHERS):  # R45
        effect = effect_with(table, me, Action.BUY_FROM_OTHERS)
        for seat in clockwise(others(table, me), me.seat):
            for index in range(table.monsters[seat].card_count):
                add_offer(game, me, Move.BUY_FROM_MONSTER, table.monsters[seat].cards[index], effect, seat)
    add_healing(table, me)


@rare_kernel
def offer_fresh_cards(game: Game, me: Monster) -> bool:
    """R44: offer the cards just turned up to each holder in turn. Return whether one bought, which starts it over."""
    table = game.table
    for seat in clockwise(others(table, me), me.seat):
        holder = table.monsters[seat]
        if has(holder, Action.BUY_OUT_OF_TURN):
            open_options(table, Moment.OPPORTUNITY)
            effect = effect_with(table, holder, Action.BUY_OUT_OF_TURN)
            add_market_cards(game, holder, game.hidden.fresh_slots, effect)
            choice = choose_in_shop(game, holder)
            if choice != NONE:
                carry_out(game, holder, choice)
                return True
    return False
