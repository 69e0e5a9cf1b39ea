"""Before the first turn: the cards that monsters start with, and the draft."""

from kotsim.engine.decisions import add_option, choose, open_options
from kotsim.engine.effects import resolve
from kotsim.engine.expansion import Timing, power_up_table_hook
from kotsim.engine.luck import Stream, below, stream_bits
from kotsim.engine.ownership import take_card
from kotsim.engine.seats import includes, is_alive
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, Moment, Move
from kotsim.engine.triggers import fire_purchase
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import bit_count, lowest_member, members

_DRAWN = 2
_FIRST_DRAW = 1 << 30
"""Its place in the deck's stream, beyond any shuffle's."""


@rare_kernel
def hand_out_cards(game: Game) -> None:
    table = game.table
    game.hidden.is_set_up = True
    for card in range(table.card_count, table.first_draft):
        if includes(table.living, table.cards[card].starts_with):
            _give(game, table.monsters[table.cards[card].starts_with], card)
    pile = untaken = (1 << table.end_draft - table.first_draft) - 1
    for seat in members(table.living):
        open_options(table, Moment.DRAFT)
        drawn = 0
        for draw in range(min(_DRAWN, bit_count(untaken)) * is_alive(table.monsters[seat])):
            pile = pile if pile else untaken & ~drawn  # the rejected cards are shuffled
            place = _draw(game, pile, seat * _DRAWN + draw)
            pile, drawn = pile & ~(1 << place), drawn | 1 << place
            add_option(table, Move.TAKE, table.first_draft + place, 0, NONE)
        if drawn:
            card = table.options[max(choose(game, table.monsters[seat], 0), 0)].card
            untaken &= ~(1 << card - table.first_draft)
            _give(game, table.monsters[seat], card)
    power_up_table_hook(game, Timing.SET_UP, seats=0, among_those=0)


@kernel
def _draw(game: Game, pile: int, number: int) -> int:
    """In a scenario the pile lies as it is listed."""
    depth = 0 if game.dice_script else below(stream_bits(game, Stream.DECK, _FIRST_DRAW + number), bit_count(pile))
    for _ in range(depth):
        pile &= pile - 1
    return lowest_member(pile)


@kernel
def _give(game: Game, monster: Monster, card: int) -> None:
    """It does what it does when bought, but is no purchase."""
    take_card(game.table, monster, card)
    fire_purchase(game, monster, card)
    resolve(game)
