"""BATTERY: a card that releases its energy turn by turn (R40, R56)."""

from kotsim.engine.events import note_use, tell
from kotsim.engine.gains import change_energy
from kotsim.engine.ownership import discard_card, is_copier
from kotsim.engine.powers import carries, works_as
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Event
from kotsim.native.jit import kernel, rare_kernel
from kotsim.vocabulary import Action


@rare_kernel
def drain_batteries(game: Game, me: Monster) -> None:
    for index in range(me.power_count):
        if me.powers[index].hook == Action.BATTERY:
            _draw_on_batteries(game, me, me.powers[index].effect)
    _discard_empty_batteries(game, me, True)  # copies first, since losing the original would blank them
    _discard_empty_batteries(game, me, False)


@kernel
def _draw_on_batteries(game: Game, me: Monster, effect_index: int) -> None:
    table = game.table
    effect = table.effects[effect_index]
    for index in range(me.card_count):
        if works_as(table, me.cards[index], effect.card):
            holding = table.holdings[me.cards[index]]
            released = min(holding.charges, effect.amount)
            holding.charges -= released
            note_use(game, effect_index)
            tell(game, Event.EFFECT, me.seat, effect_index, 0)
            change_energy(game, me, released)


@kernel
def _discard_empty_batteries(game: Game, me: Monster, copies: bool) -> None:
    table = game.table
    for index in range(me.card_count - 1, -1, -1):
        card = me.cards[index]
        holding = table.holdings[card]
        is_battery = holding.acts_as != NONE and carries(table.cards[holding.acts_as], Action.BATTERY)
        if is_battery and holding.charges == 0 and is_copier(table, card) == copies:
            discard_card(game, me, card)
