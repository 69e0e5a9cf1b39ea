"""T11: buying and sweeping."""

from kotsim.engine.conditions import price_of
from kotsim.engine.copying import offer_targets
from kotsim.engine.decisions import add_option, add_option_if, choose, open_options
from kotsim.engine.defence import add_healing
from kotsim.engine.effects import resolve, trigger
from kotsim.engine.events import cut_loop
from kotsim.engine.gains import gain_energy, heal
from kotsim.engine.ownership import give_up_card, is_copier, take_card
from kotsim.engine.piles import add_to_discards, note_seen, take_from_pile, top_card, turn_up
from kotsim.engine.powers import anyone_has, effect_with, has
from kotsim.engine.seats import others
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Moment, Move
from kotsim.engine.triggers import fire, fire_purchase
from kotsim.engine.upkeep import note_earned_repeat
from kotsim.limits import MAX_MARKET, MAX_PURCHASES
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import clockwise, members
from kotsim.vocabulary import Action, Trigger

_ALL_SLOTS = -1
_SHOP_ABILITIES = 1 << Action.BUY_FROM_DECK | 1 << Action.BUY_FROM_OTHERS | 1 << Action.PAID_HEALING


@inline_kernel
def shop_once(game: Game, me: Monster) -> bool:
    """Put one decision of T11 to the active monster. Return whether it did anything."""
    table = game.table
    open_options(table, Moment.BUYING)
    _add_market_cards(game, me, _ALL_SLOTS, NONE)
    may_sweep = (table.rules.sweep_cost <= me.energy) & (table.rules.market_size > 0)
    add_option_if(table, may_sweep, Move.SWEEP, NONE, table.rules.sweep_cost, NONE)
    if me.hooks & _SHOP_ABILITIES:
        _add_shop_abilities(game, me)
    choice = _choose_in_shop(game, me)
    if choice == NONE:
        return False
    _carry_out(game, me, choice)
    finish_shop_move(game, me)
    return True


@kernel
def finish_shop_move(game: Game, me: Monster) -> None:
    if has(me, Action.REPEAT_TURN):
        note_earned_repeat(game.table, me)
    if anyone_has(game.table, Action.BUY_OUT_OF_TURN):
        while _offer_fresh_cards(game, me):
            pass
    game.hidden.fresh_slots = 0


@inline_kernel
def _add_offer(game: Game, buyer: Monster, move: int, card: int, effect: int, slot: int, seller: int) -> None:
    table = game.table
    price = price_of(table, buyer, card)
    if price <= buyer.energy:
        option = add_option(table, move, card, price, effect)
        option.slot, option.seat = slot, seller
        counts = game.counts[table.cards[card].design]
        counts.affordable += counts.last_affordable != game.hidden.key
        counts.last_affordable = game.hidden.key


@inline_kernel
def _add_market_cards(game: Game, buyer: Monster, slots: int, effect: int) -> None:
    """The slots in reach are found first, without a branch on each."""
    table = game.table
    means, in_reach = buyer.energy + buyer.amounts[Action.DISCOUNT], 0
    for slot in range(MAX_MARKET):
        in_reach |= (game.hidden.market_costs[slot] <= means) << slot
    for slot in members(slots & in_reach):
        _add_offer(game, buyer, Move.BUY, table.market[slot], effect, slot, NONE)


@rare_kernel
def _add_shop_abilities(game: Game, me: Monster) -> None:
    table = game.table
    if has(me, Action.BUY_FROM_DECK) and table.draw_size:  # R43
        table.top_card = top_card(game)
        note_seen(game, table.top_card)
        effect = effect_with(table, me, Action.BUY_FROM_DECK)
        _add_offer(game, me, Move.BUY_FROM_DECK, table.top_card, effect, NONE, NONE)
    if has(me, Action.BUY_FROM_OTHERS):  # R45
        effect = effect_with(table, me, Action.BUY_FROM_OTHERS)
        for seat in clockwise(others(table, me), me.seat):
            for index in range(table.monsters[seat].card_count):
                _add_offer(game, me, Move.BUY_FROM_MONSTER, table.monsters[seat].cards[index], effect, NONE, seat)
    add_healing(table, me)


@inline_kernel
def _choose_in_shop(game: Game, buyer: Monster) -> int:
    hidden = game.hidden
    if hidden.purchase_count == MAX_PURCHASES:
        cut_loop(game)
        choice = NONE
    else:
        choice = choose(game, buyer, game.table.shop_moves)
    game.table.shop_moves += choice != NONE
    game.table.top_card = NONE  # only the buyer may see it
    return choice


@rare_kernel
def _offer_fresh_cards(game: Game, me: Monster) -> bool:
    """R44: offer the cards just turned up to each holder in turn. Return whether one bought, which starts it over."""
    table = game.table
    for seat in clockwise(others(table, me), me.seat):
        holder = table.monsters[seat]
        if has(holder, Action.BUY_OUT_OF_TURN):
            open_options(table, Moment.OPPORTUNITY)
            effect = effect_with(table, holder, Action.BUY_OUT_OF_TURN)
            _add_market_cards(game, holder, game.hidden.fresh_slots, effect)
            choice = _choose_in_shop(game, holder)
            if choice != NONE:
                _carry_out(game, holder, choice)
                return True
    return False


@rare_kernel
def _carry_out(game: Game, buyer: Monster, choice: int) -> None:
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
