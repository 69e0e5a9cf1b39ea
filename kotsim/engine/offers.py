"""Listing what a monster can afford, and asking it to choose."""

from kotsim.engine.decisions import add_option, add_option_if, choose
from kotsim.engine.events import cut_loop, note_affordable
from kotsim.engine.mechanics.modifiers import price_of
from kotsim.engine.state import Game, Monster, Option, Table
from kotsim.engine.terms import NONE, Move
from kotsim.limits import MAX_AMOUNT, MAX_PURCHASES
from kotsim.native.jit import inline_kernel, kernel
from kotsim.native.machine import at_most, members
from kotsim.vocabulary import Action


@inline_kernel
def add_market_cards(game: Game, buyer: Monster, slots: int, effect: int) -> None:
    """List those cards in some slots that a buyer can pay for. One comparison covers the whole market."""
    table = game.table
    means = min(buyer.energy + buyer.amounts[Action.DISCOUNT], MAX_AMOUNT)
    for slot in members(slots & at_most(game.hidden.market_costs, means)):
        _add_affordable(game, buyer, Move.BUY, table.market[slot], effect).slot = slot


@kernel
def add_offer(game: Game, buyer: Monster, move: int, card: int, effect: int, seller: int) -> None:
    """List a card that is not in the market, if the buyer can pay for it."""
    if price_of(game.table, buyer, card) <= buyer.energy:
        _add_affordable(game, buyer, move, card, effect).seat = seller


@inline_kernel
def _add_affordable(game: Game, buyer: Monster, move: int, card: int, effect: int) -> Option:
    note_affordable(game, card)
    return add_option(game.table, move, card, price_of(game.table, buyer, card), effect)


@inline_kernel
def add_sweep(table: Table, me: Monster) -> None:
    may_sweep = (table.rules.sweep_cost <= me.energy) & (table.rules.market_size > 0)
    table.sweep_option = table.option_count if may_sweep else NONE
    add_option_if(table, may_sweep, Move.SWEEP, NONE, table.rules.sweep_cost, NONE)


@inline_kernel
def choose_in_shop(game: Game, buyer: Monster) -> int:
    hidden = game.hidden
    if hidden.purchase_count == MAX_PURCHASES:
        cut_loop(game)
        choice = NONE
    else:
        choice = choose(game, buyer, game.table.shop_moves)
    game.table.shop_moves += choice != NONE
    game.table.top_card = NONE  # only the buyer may see it
    return choice
