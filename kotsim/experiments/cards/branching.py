"""The compiled loop of a card study: play trunk games, and branch each at its focus seat's offers.

Trunks and branches have a queue each. A branch's result comes later, so a row names its two playouts by number.
"""

from enum import IntEnum
from typing import Annotated

from kotsim.engine.deal import copy_position
from kotsim.engine.gains import change_energy, gain_points
from kotsim.engine.luck import Stream, below, stream_bits
from kotsim.engine.market import finish_shop_move
from kotsim.engine.mechanics.modifiers import price_of
from kotsim.engine.piles import add_to_discards, turn_up
from kotsim.engine.seats import includes, is_alive
from kotsim.engine.shop import receive_card
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, PAUSE_AT_BUY, PAUSE_AT_START, Source, Step
from kotsim.limits import MAX_CARDS, MAX_PURCHASES, MAX_TRIAL_PRICES
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import record_at
from kotsim.native.records import Flag, Int8, Int16, Int32, Int64, Record
from kotsim.runner.batch import Rows, record_game, takes_another
from kotsim.runner.queue import (
    RING,
    Lineup,
    Queue,
    admit,
    admit_and_deal,
    game_in,
    has_room,
    is_empty,
    launch,
    next_stop,
    place_of,
    resume,
    retire,
)
from kotsim.runner.tallies import luck_of, win_of
from kotsim.study.vocabulary import Action


class Subject(IntEnum):
    """What a trial tests: a design of card, or one of these gifts."""

    ENERGY = MAX_CARDS
    POINT = MAX_CARDS + 1
    HEALTH = MAX_CARDS + 2


_SUBJECTS = Subject.HEALTH.value + 1
_BATCH_GAMES = 128
"""Fewer than in a plain batch, since each is played many times over."""
_GAME_ROWS = MAX_CARDS * MAX_TRIAL_PRICES + len(Subject)
"""The most that one trunk game can add."""
_ENOUGH_ROWS = 4 * _GAME_ROWS
"""After so many, a batch only finishes the trunks that are under way."""
_BATCH_ROWS = _ENOUGH_ROWS + RING * _GAME_ROWS


class Trial(Record):
    wanted: Int64  # branchings still to make, which trunks under way may overshoot
    price_count: Int64
    prices: Annotated[list[Int16], MAX_TRIAL_PRICES]


class Trunk(Record):
    index: Int64
    focus: Int64
    turns_before_gifts: Int64
    first_branch: Int64
    is_branched: Annotated[list[Flag], _SUBJECTS]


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


class BranchState(Record):
    twins: Int64  # the address of the queue that plays the branches
    trials: Annotated[list[Trial], _SUBJECTS]
    trunks: Annotated[list[Trunk], RING]  # by place
    branch_count: Int64
    branches: Annotated[list[Branch], _BATCH_ROWS]
    playouts: Annotated[list[Playout], 2 * _BATCH_ROWS]


_queue_at = record_at(Queue)


@kernel
def _finish_playout(state: BranchState, lineup: Lineup) -> None:
    twins = _queue_at(state.twins)
    twin, playout = game_in(twins, next_stop(twins, lineup)), state.playouts[twins.retired]
    playout.win, playout.luck = (
        win_of(twin.table.winners, twin.focus),
        luck_of(twin, twin.focus) if twin.luck_meter else 0,
    )
    playout.uses, playout.loops_cut = twin.counts[playout.design].used - playout.uses, twin.hidden.loops_cut
    retire(twins)


@kernel
def _fork(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk, design: int) -> tuple[Game, Monster]:
    """Return a twin of the trunk as it stands, and its focus monster."""
    twins = _queue_at(state.twins)
    if not has_room(twins):
        _finish_playout(state, lineup)
    playout = state.playouts[twins.launched]
    twin = game_in(twins, admit(twins, lineup, trunk.index))
    copy_position(twin, game)
    twin.focus, twin.hidden.loops_cut = trunk.focus, 0
    playout.design, playout.uses = design, twin.counts[design].used
    return twin, twin.table.monsters[trunk.focus]


@kernel
def _play_out(state: BranchState, lineup: Lineup) -> int:
    """Launch the latest twin, and return its playout's number."""
    twins = _queue_at(state.twins)
    launch(twins, lineup, place_of(twins, twins.launched - 1), 0)
    return twins.launched - 1


@kernel
def _buy(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk, slot: int, energy_left: int) -> int:
    card = game.table.market[slot]
    twin, me = _fork(state, lineup, game, trunk, game.table.cards[card].design)
    paid = me.energy - energy_left
    change_energy(twin, me, -paid)
    receive_card(twin, me, card, paid, slot)
    finish_shop_move(twin, me)
    return _play_out(state, lineup)


@kernel
def _pass(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk, slot: int, top_up: int) -> int:
    twin, me = _fork(state, lineup, game, trunk, 0)
    change_energy(twin, me, top_up)
    card = twin.table.market[slot]
    turn_up(twin, slot)
    add_to_discards(twin.table, card)
    finish_shop_move(twin, me)
    return _play_out(state, lineup)


@kernel
def _claim(state: BranchState, trunk: Trunk, subject: int) -> bool:
    """Say whether a subject is to be branched now: it is still wanted, and has not been in this game."""
    if state.trials[subject].wanted <= 0 or trunk.is_branched[subject]:
        return False
    trunk.is_branched[subject] = True
    return True


@kernel
def _add_branch(
    state: BranchState, game: Game, trunk: Trunk, subject: int, price: int, bought: int, passed: int
) -> Branch:
    table, branch = game.table, state.branches[state.branch_count]
    state.branch_count += 1
    branch.index, branch.seat, branch.subject, branch.price = trunk.index, trunk.focus, subject, price
    branch.turn, branch.energy = table.turn, table.monsters[trunk.focus].energy
    branch.late = 2 * table.most_points >= table.rules.points_to_win
    branch.bought, branch.passed = bought, passed
    branch.is_own = branch.taken = False
    return branch


@kernel
def _try_prices(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk, slot: int, design: int) -> None:
    """Past the seat's energy both branches are topped up, so the buyer ends at 0. Each price then costs one game."""
    me, trial = game.table.monsters[trunk.focus], state.trials[design]
    passed, spent_all = _pass(state, lineup, game, trunk, slot, 0), NONE
    for index in range(trial.price_count):
        price = trial.prices[index]
        left = me.energy - (max(0, price - me.amounts[Action.DISCOUNT]) if price > 0 else price)
        is_own = left > 0 or spent_all == NONE
        bought = _buy(state, lineup, game, trunk, slot, max(left, 0)) if is_own else spent_all
        spent_all = bought if left <= 0 else spent_all
        without = _pass(state, lineup, game, trunk, slot, -left) if left < 0 else passed
        _add_branch(state, game, trunk, design, price, bought, without).is_own = is_own


@kernel
def _branch_offers(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk) -> None:
    table = game.table
    me = table.monsters[trunk.focus]
    if game.hidden.purchase_count == MAX_PURCHASES:  # nothing is for sale any more
        return
    for slot in range(table.rules.market_size):
        card = table.market[slot]
        if card != NONE and price_of(table, me, card) <= me.energy and _claim(state, trunk, table.cards[card].design):
            _try_prices(state, lineup, game, trunk, slot, table.cards[card].design)


@kernel
def _branch_gifts(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk) -> None:
    me, without = game.table.monsters[trunk.focus], NONE
    for gift in range(Subject.ENERGY.value, _SUBJECTS):
        if (gift == Subject.HEALTH and me.health >= me.max_health) or not _claim(state, trunk, gift):
            continue
        if without == NONE:
            _fork(state, lineup, game, trunk, 0)
            without = _play_out(state, lineup)
        twin, favoured = _fork(state, lineup, game, trunk, 0)
        change_energy(twin, favoured, gift == Subject.ENERGY)
        gain_points(twin, favoured, gift == Subject.POINT, Source.CARDS)
        favoured.health += gift == Subject.HEALTH
        _add_branch(state, game, trunk, gift, 0, _play_out(state, lineup), without)


@kernel
def _branch(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk) -> None:
    me = game.table.monsters[trunk.focus]
    if game.table.active == trunk.focus and is_alive(me):
        if game.hidden.step == Step.BUY:
            _branch_offers(state, lineup, game, trunk)
        elif me.turns == trunk.turns_before_gifts:
            _branch_gifts(state, lineup, game, trunk)


@kernel
def _begin_trunk(queue: Queue, lineup: Lineup, state: BranchState, index: int) -> None:
    place = admit_and_deal(queue, lineup, index)
    game, trunk = game_in(queue, place), state.trunks[place]
    bits = stream_bits(game, Stream.EXPERIMENT, 0)
    trunk.index, trunk.focus, trunk.first_branch = index, below(bits, game.table.players), state.branch_count
    # Drawn without regard to how long the game will be, which would be to peek at its future.
    trunk.turns_before_gifts = below(bits >> 32, game.table.rules.points_to_win)
    for subject in range(_SUBJECTS):
        trunk.is_branched[subject] = False
    _branch(state, lineup, game, trunk)
    launch(queue, lineup, place, (PAUSE_AT_START | PAUSE_AT_BUY) << trunk.focus)


@kernel
def _end_trunk(state: BranchState, game: Game, trunk: Trunk) -> None:
    for subject in range(_SUBJECTS):
        state.trials[subject].wanted -= trunk.is_branched[subject]
    for row in range(trunk.first_branch, state.branch_count):
        branch = state.branches[row]
        for index in range(game.hidden.purchase_count * (branch.index == trunk.index)):
            purchase = game.purchases[index]
            branch.taken |= (
                purchase.seat == trunk.focus and purchase.card == branch.subject and purchase.turn == branch.turn
            )


@entry
def branch_batch(queue: Queue, lineup: Lineup, rows: Rows, state: BranchState, first: int, end: int) -> int:
    """As `play_batch`, with each game's branches."""
    twins = _queue_at(state.twins)
    rows.games = rows.purchases = rows.loops_cut = state.branch_count = twins.launched = twins.retired = 0
    index, end = first, min(end, first + _BATCH_GAMES)
    while not twins.has_failed:
        while index < end and takes_another(queue, rows) and state.branch_count <= _ENOUGH_ROWS:
            _begin_trunk(queue, lineup, state, index)
            index += 1
        if is_empty(queue):
            break
        place = next_stop(queue, lineup)
        game, trunk = game_in(queue, place), state.trunks[place]
        if includes(queue.paused, place):
            _branch(state, lineup, game, trunk)
            resume(queue, lineup, place)
        elif retire(queue):
            _end_trunk(state, game, trunk)
            record_game(game, lineup, rows, trunk.index)
        else:
            break
    while not is_empty(twins):
        _finish_playout(state, lineup)
    return rows.games
