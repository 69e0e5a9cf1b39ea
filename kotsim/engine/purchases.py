"""Carrying out what a monster has chosen, and paid for, in the shop."""

from kotsim.engine.effects import resolve, trigger
from kotsim.engine.gains import gain_energy, heal
from kotsim.engine.mechanics.copying import offer_targets
from kotsim.engine.ownership import give_up_card, is_copier, take_card
from kotsim.engine.piles import add_to_discards, take_from_pile, turn_up
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Move
from kotsim.engine.triggers import fire, fire_purchase
from kotsim.native.jit import kernel, rare_kernel
from kotsim.vocabulary import Trigger


@rare_kernel
def carry_out(game: Game, buyer: Monster, choice: int) -> None:
    table = game.table
    option = table.options[choice]
    if option.move == Move.SWEEP:
        _sweep(game, buyer)
    elif option.move == Move.USE:
        heal(game, buyer, table.effects[option.effect].amount)
    else:
        if option.move == Move.BUY_FROM_DECK:
            take_from_pile(game, option.card)
        elif option.move == Move.BUY_FROM_MONSTER:
            give_up_card(table, table.monsters[option.seat], option.card)
            gain_energy(game, table.monsters[option.seat], option.price)
        receive_card(game, buyer, option.card, option.price, option.slot)


@kernel
def _sweep(game: Game, me: Monster) -> None:
    """R14, R15."""
    table = game.table
    me.story.sweeps += 1
    for slot in range(table.rules.market_size):
        if table.market[slot] != NONE:
            add_to_discards(table, table.market[slot])
    for slot in range(table.rules.market_size):
        turn_up(game, slot)
    trigger(game, me, Trigger.SWEEP)


@kernel
def receive_card(game: Game, buyer: Monster, card: int, price: int, slot: int) -> None:
    """R14: a purchase from the moment that it is paid for. `slot` is the market's, or NONE."""
    table = game.table
    _log_purchase(game, buyer, card, price)
    fire(game, buyer, Trigger.BUY_ANOTHER, NONE, 0)  # R42
    if table.cards[card].keep:
        take_card(table, buyer, card)
    if slot != NONE:
        turn_up(game, slot)
    if is_copier(table, card):
        offer_targets(game, buyer, card, 0)
    fire_purchase(game, buyer, card)
    resolve(game)
    if not table.cards[card].keep:
        add_to_discards(table, card)


@kernel
def _log_purchase(game: Game, buyer: Monster, card: int, price: int) -> None:
    design = game.table.cards[card].design
    purchase = game.purchases[game.hidden.purchase_count]
    purchase.seat, purchase.card, purchase.turn, purchase.price = buyer.seat, design, game.table.turn, price
    game.hidden.purchase_count += 1
    game.counts[design].bought += 1
    buyer.story.purchases += 1
