"""T11: buying and sweeping."""

from kotsim.engine.builds import uses_extended_rules
from kotsim.engine.decisions import open_options
from kotsim.engine.effects import resolve
from kotsim.engine.expansion import Timing, power_up_hook
from kotsim.engine.hooks import any_of
from kotsim.engine.mechanics.between_turns import note_earned_repeat
from kotsim.engine.mechanics.shopping import SHOP_ABILITIES, add_shop_abilities, offer_fresh_cards
from kotsim.engine.powers import anyone_has, has
from kotsim.engine.shop import add_market_cards, add_sweep, carry_out, choose_in_shop
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Moment
from kotsim.native.jit import inline_kernel, kernel
from kotsim.vocabulary import Action

_ALL_SLOTS = -1


@inline_kernel
def ask_in_shop(game: Game, me: Monster) -> int:
    """Put one decision of T11 to the active monster, and return the option that it takes, or NONE."""
    open_options(game.table, Moment.BUYING)
    add_market_cards(game, me, _ALL_SLOTS, NONE)
    add_sweep(game.table, me)
    if any_of(me.hooks, SHOP_ABILITIES):
        add_shop_abilities(game, me)
    power_up_hook(game, Timing.OFFER, me)
    return choose_in_shop(game, me)


@inline_kernel
def shop_once(game: Game, me: Monster) -> bool:
    """Return whether it did anything."""
    choice = ask_in_shop(game, me)
    if choice == NONE:
        return False
    carry_out(game, me, choice)
    finish_shop_move(game, me)
    return True


@kernel
def finish_shop_move(game: Game, me: Monster) -> None:
    if uses_extended_rules(game.table):
        resolve(game)
    if has(me, Action.REPEAT_TURN):
        note_earned_repeat(game.table, me)
    if anyone_has(game.table, Action.BUY_OUT_OF_TURN):
        while offer_fresh_cards(game, me):
            pass
    game.hidden.fresh_slots = 0
