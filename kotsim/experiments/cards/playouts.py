"""The records of a card study, and its playouts: copies of a trunk game that buy a card, or pass it up.

Trunks and playouts have a queue each. A branch's result comes later, so a row names its two playouts by number.
"""

from enum import IntEnum
from typing import Annotated

from kotsim.engine.deal import copy_position
from kotsim.engine.gains import change_energy
from kotsim.engine.market import finish_shop_move
from kotsim.engine.piles import add_to_discards, turn_up
from kotsim.engine.shop import receive_card
from kotsim.engine.state import Game, Monster
from kotsim.limits import MAX_CARDS, MAX_TRIAL_PRICES
from kotsim.native.jit import kernel
from kotsim.native.machine import record_at
from kotsim.native.records import Flag, Int8, Int16, Int32, Int64, Record
from kotsim.runner.queue import (
    RING,
    Lineup,
    Queue,
    admit,
    game_in,
    has_room,
    launch,
    next_stop,
    place_of,
    retire,
)
from kotsim.runner.tallies import luck_of, win_of


class Subject(IntEnum):
    """What a trial tests: a design of card, or one of these gifts."""

    ENERGY = MAX_CARDS
    POINT = MAX_CARDS + 1
    HEALTH = MAX_CARDS + 2


SUBJECTS = Subject.HEALTH.value + 1
_GAME_ROWS = MAX_CARDS * MAX_TRIAL_PRICES + len(Subject)
"""The most that one trunk game can add."""
ENOUGH_ROWS = 4 * _GAME_ROWS
"""After so many, a batch only finishes the trunks that are under way."""
_BATCH_ROWS = ENOUGH_ROWS + RING * _GAME_ROWS
GAME_OFFERS = 128
"""No more are noted of one trunk game."""
ENOUGH_OFFERS = 16 * GAME_OFFERS
_BATCH_OFFERS = ENOUGH_OFFERS + RING * GAME_OFFERS


class Trial(Record):
    wanted: Int64  # branchings still to make, which trunks under way may overshoot
    price_count: Int64  # with none, only the offers that the strategy takes are played out
    prices: Annotated[list[Int16], MAX_TRIAL_PRICES]


class Trunk(Record):
    index: Int64
    focus: Int64
    turns_before_gifts: Int64
    first_branch: Int64
    noted: Int64  # offers
    is_branched: Annotated[list[Flag], SUBJECTS]


class Playout(Record):
    """One branch, played to its end. The figures are the focus seat's."""

    uses: Int64  # of the card that it bought
    loops_cut: Int64
    design: Int16  # of that card
    luck: Int16  # in sixtieths
    win: Int8  # likewise


class Branch(Record):
    """Both branches of one branching at one price."""

    index: Int64
    bought: Int32  # the playouts' numbers
    passed: Int32
    subject: Int16
    price: Int16
    turn: Int16
    energy: Int16
    seat: Int8
    late: Flag
    is_own: Flag  # no row before it has the playout that bought
    taken: Flag


class Offer(Record):
    """A card that the focus seat can afford as it is asked in the shop. See `offers` in docs/formats.md."""

    index: Int64
    bought: Int32  # the playouts' numbers, or NONE
    passed: Int32
    card: Int16
    turn: Int16
    weight: Int16
    points: Int16
    health: Int16
    energy: Int16
    in_tokyo: Int16
    rival_points: Int16
    rival_health: Int16
    monsters: Int16
    chosen: Flag


class BranchState(Record):
    twins: Int64  # the address of the queue that plays the branches
    spare: Int64  # and of a game in which to ask the strategy what it would buy
    trials: Annotated[list[Trial], SUBJECTS]
    trunks: Annotated[list[Trunk], RING]  # by place
    branch_count: Int64
    branches: Annotated[list[Branch], _BATCH_ROWS]
    offer_count: Int64
    offers: Annotated[list[Offer], _BATCH_OFFERS]
    playouts: Annotated[list[Playout], 2 * (_BATCH_ROWS + _BATCH_OFFERS)]


queue_at = record_at(Queue)


@kernel
def finish_playout(state: BranchState, lineup: Lineup) -> None:
    twins = queue_at(state.twins)
    twin, playout = game_in(twins, next_stop(twins, lineup)), state.playouts[twins.retired]
    playout.win, playout.luck = (
        win_of(twin.table.winners, twin.focus),
        luck_of(twin, twin.focus) if twin.luck_meter else 0,
    )
    playout.uses, playout.loops_cut = twin.counts[playout.design].used - playout.uses, twin.hidden.loops_cut
    retire(twins)


@kernel
def fork(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk, design: int) -> tuple[Game, Monster]:
    """Return a twin of the trunk as it stands, and its focus monster."""
    twins = queue_at(state.twins)
    if not has_room(twins):
        finish_playout(state, lineup)
    playout = state.playouts[twins.launched]
    twin = game_in(twins, admit(twins, lineup, trunk.index))
    copy_position(twin, game)
    twin.focus, twin.hidden.loops_cut = trunk.focus, 0
    playout.design, playout.uses = design, twin.counts[design].used
    return twin, twin.table.monsters[trunk.focus]


@kernel
def play_out(state: BranchState, lineup: Lineup) -> int:
    """Launch the latest twin, and return its playout's number."""
    twins = queue_at(state.twins)
    launch(twins, lineup, place_of(twins, twins.launched - 1), 0)
    return twins.launched - 1


@kernel
def play_buying(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk, slot: int, energy_left: int) -> int:
    card = game.table.market[slot]
    twin, me = fork(state, lineup, game, trunk, game.table.cards[card].design)
    paid = me.energy - energy_left
    change_energy(twin, me, -paid)
    receive_card(twin, me, card, paid, slot)
    finish_shop_move(twin, me)
    return play_out(state, lineup)


@kernel
def play_passing(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk, slot: int, top_up: int) -> int:
    twin, me = fork(state, lineup, game, trunk, 0)
    change_energy(twin, me, top_up)
    card = twin.table.market[slot]
    turn_up(twin, slot)
    add_to_discards(twin.table, card)
    finish_shop_move(twin, me)
    return play_out(state, lineup)
