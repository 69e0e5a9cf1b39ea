"""Other ways to come by a card: BUY_FROM_DECK, _OTHERS and _DISCARDS, and BUY_OUT_OF_TURN (R43 to R45)."""

from kotsim.engine.conditions import holds
from kotsim.engine.decisions import add_ability, open_options
from kotsim.engine.deeds import open_to_cards
from kotsim.engine.events import note_seen
from kotsim.engine.expansion import Timing, power_up_hook
from kotsim.engine.hooks import TRIGGER_HOOKS, hook_set
from kotsim.engine.mechanics.hits import add_healing
from kotsim.engine.ownership import can_use
from kotsim.engine.piles import top_card
from kotsim.engine.powers import effect_with, has
from kotsim.engine.seats import others
from kotsim.engine.shop import add_market_cards, add_offer, carry_out, choose_in_shop
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Moment, Move
from kotsim.native.jit import rare_kernel
from kotsim.native.machine import clockwise
from kotsim.vocabulary import Action, Trigger

SHOP_ABILITIES = hook_set(
    Action.BUY_FROM_DECK, Action.BUY_FROM_OTHERS, Action.BUY_FROM_DISCARDS, Action.PAID_HEALING, Trigger.BUYING
)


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
        for seat in clockwise(others(table, me) & open_to_cards(table), me.seat):
            for index in range(table.monsters[seat].card_count):
                add_offer(game, me, Move.BUY_FROM_MONSTER, table.monsters[seat].cards[index], effect, seat)
    if has(me, Action.BUY_FROM_DISCARDS):
        effect = effect_with(table, me, Action.BUY_FROM_DISCARDS)
        for index in range(table.discard_size):
            add_offer(game, me, Move.BUY_FROM_DISCARDS, table.discards[index], effect, NONE)
    add_healing(table, me)
    if has(me, TRIGGER_HOOKS + Trigger.BUYING):
        for index in range(me.power_count):
            effect = me.powers[index].effect
            is_offered = me.powers[index].hook == TRIGGER_HOOKS + Trigger.BUYING and can_use(table, me, effect)
            if is_offered and holds(table, me, table.effects[effect], table.dice, NONE, 0):
                add_ability(table, effect)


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
            power_up_hook(game, Timing.OFFER, table.monsters[seat])
            choice = choose_in_shop(game, holder)
            if choice != NONE:
                carry_out(game, holder, choice)
                return True
    return False
