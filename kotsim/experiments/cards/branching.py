"""The compiled loop of a card study: play a trunk game, and branch it at the focus seat's offers."""

from enum import IntEnum
from typing import Annotated

from kotsim.engine.deal import copy_position
from kotsim.engine.gains import change_energy, gain_points
from kotsim.engine.luck import Stream, below, stream_bits
from kotsim.engine.market import finish_shop_move
from kotsim.engine.mechanics.modifiers import price_of
from kotsim.engine.piles import add_to_discards, turn_up
from kotsim.engine.seats import is_alive
from kotsim.engine.shop import receive_card
from kotsim.engine.state import Game, Monster
from kotsim.engine.terms import NONE, PAUSE_AT_BUY, PAUSE_AT_START, Source, Step
from kotsim.limits import MAX_CARDS, MAX_PURCHASES, MAX_TRIAL_PRICES
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import call, record_at
from kotsim.native.records import Flag, Int8, Int16, Int32, Int64, Record
from kotsim.runner.batch import Lineup, Rows, begin, record_game, seat_strategies
from kotsim.runner.tallies import win_of
from kotsim.study.vocabulary import Action


class Subject(IntEnum):
    """What a trial tests: a design of card, or one of these gifts."""

    ENERGY = MAX_CARDS
    POINT = MAX_CARDS + 1
    HEALTH = MAX_CARDS + 2


_BATCH_GAMES = 128
"""Fewer than in a plain batch, since each is played many times over."""
_GAME_ROWS = MAX_CARDS * MAX_TRIAL_PRICES + len(Subject)
"""The most that one trunk game can add."""
_BATCH_ROWS = 8 * _GAME_ROWS
"""A batch ends early should the next game's rows not fit."""


class Trial(Record):
    wanted: Int64  # branchings still to make
    last_game: Int64  # the index of the last game branched, plus 1
    price_count: Int64
    prices: Annotated[list[Int16], MAX_TRIAL_PRICES]


class Branch(Record):
    """Both branches of one branching at one price."""

    index: Int64
    subject: Int16
    price: Int16
    turn: Int16
    energy: Int16
    seat: Int8
    win_with: Int8  # in sixtieths
    win_without: Int8
    late: Flag
    used: Flag
    taken: Flag


class BranchState(Record):
    twin: Int64  # the address of the Game that plays the branches
    twin_lineup: Int64  # and of its own Lineup, since a strategy's memory serves one record
    index: Int64  # of the trunk game at hand
    focus: Int32
    loops_cut: Int64
    trials: Annotated[list[Trial], Subject.HEALTH + 1]
    branch_count: Int64
    branches: Annotated[list[Branch], _BATCH_ROWS]


_game_at, _lineup_at = record_at(Game), record_at(Lineup)


@kernel
def _fork(trunk: Game, state: BranchState) -> Monster:
    """Set the twin up as the trunk stands, and return its focus monster."""
    twin = _game_at(state.twin)
    copy_position(twin, trunk)
    twin.hidden.loops_cut = 0
    return twin.table.monsters[state.focus]


@kernel
def _play_out(state: BranchState) -> int:
    """Finish the twin's game, and return the focus seat's win."""
    twin = _game_at(state.twin)
    call(_lineup_at(state.twin_lineup).play, twin)
    state.loops_cut += twin.hidden.loops_cut
    return win_of(twin.table.winners, state.focus)


@kernel
def _buy(trunk: Game, state: BranchState, slot: int, energy_left: int) -> int:
    twin, me = _game_at(state.twin), _fork(trunk, state)
    paid = me.energy - energy_left
    change_energy(twin, me, -paid)
    receive_card(twin, me, twin.table.market[slot], paid, slot)
    finish_shop_move(twin, me)
    return _play_out(state)


@kernel
def _pass(trunk: Game, state: BranchState, slot: int, top_up: int) -> int:
    twin, me = _game_at(state.twin), _fork(trunk, state)
    change_energy(twin, me, top_up)
    card = twin.table.market[slot]
    turn_up(twin, slot)
    add_to_discards(twin.table, card)
    finish_shop_move(twin, me)
    return _play_out(state)


@kernel
def _claim(state: BranchState, subject: int) -> bool:
    """Say whether a subject is to be branched now: it is still wanted, and has not been in this game."""
    trial = state.trials[subject]
    if trial.wanted == 0 or trial.last_game == state.index + 1:
        return False
    trial.wanted, trial.last_game = trial.wanted - 1, state.index + 1
    return True


@kernel
def _add_branch(trunk: Game, state: BranchState, subject: int, price: int, win_with: int, win_without: int) -> Branch:
    table, branch = trunk.table, state.branches[state.branch_count]
    state.branch_count += 1
    branch.index, branch.seat, branch.subject, branch.price = state.index, state.focus, subject, price
    branch.turn, branch.energy = table.turn, table.monsters[state.focus].energy
    branch.late = 2 * table.most_points >= table.rules.points_to_win
    branch.win_with, branch.win_without = win_with, win_without
    branch.used = branch.taken = False
    return branch


@kernel
def _try_prices(trunk: Game, state: BranchState, slot: int, design: int) -> None:
    """Past the seat's energy both branches are topped up, so the buyer ends at 0. Each price then costs one game."""
    me, trial = trunk.table.monsters[state.focus], state.trials[design]
    counts = _game_at(state.twin).counts[design]
    passed, spent_all = _pass(trunk, state, slot, 0), NONE
    for index in range(trial.price_count):
        price = trial.prices[index]
        left = me.energy - (max(0, price - me.amounts[Action.DISCOUNT]) if price > 0 else price)
        uses = counts.used
        bought = spent_all if left <= 0 and spent_all != NONE else _buy(trunk, state, slot, max(left, 0))
        used = counts.used > uses
        spent_all = bought if left <= 0 else spent_all
        without = _pass(trunk, state, slot, -left) if left < 0 else passed
        _add_branch(trunk, state, design, price, bought, without).used = used


@kernel
def _branch_offers(trunk: Game, state: BranchState) -> None:
    table = trunk.table
    me = table.monsters[state.focus]
    if trunk.hidden.purchase_count == MAX_PURCHASES:  # nothing is for sale any more
        return
    for slot in range(table.rules.market_size):
        card = table.market[slot]
        if card != NONE and price_of(table, me, card) <= me.energy and _claim(state, table.cards[card].design):
            _try_prices(trunk, state, slot, table.cards[card].design)


@kernel
def _branch_gifts(trunk: Game, state: BranchState) -> None:
    twin, me = _game_at(state.twin), trunk.table.monsters[state.focus]
    without = NONE
    for gift in range(Subject.ENERGY.value, Subject.HEALTH.value + 1):
        if (gift == Subject.HEALTH and me.health >= me.max_health) or not _claim(state, gift):
            continue
        if without == NONE:
            _fork(trunk, state)
            without = _play_out(state)
        favoured = _fork(trunk, state)
        change_energy(twin, favoured, gift == Subject.ENERGY)
        gain_points(twin, favoured, gift == Subject.POINT, Source.CARDS)
        favoured.health += gift == Subject.HEALTH
        _add_branch(trunk, state, gift, 0, _play_out(state), without)


@kernel
def _note_what_was_taken(trunk: Game, state: BranchState, first_branch: int) -> None:
    for row in range(first_branch, state.branch_count):
        branch = state.branches[row]
        for index in range(trunk.hidden.purchase_count):
            purchase = trunk.purchases[index]
            branch.taken |= (
                purchase.seat == state.focus and purchase.card == branch.subject and purchase.turn == branch.turn
            )


@kernel
def _play_trunk(trunk: Game, lineup: Lineup, state: BranchState) -> None:
    table, twin = trunk.table, _game_at(state.twin)
    bits = stream_bits(trunk, Stream.EXPERIMENT, 0)
    state.focus = below(bits, table.players)
    # Drawn without regard to how long the game will be, which would be to peek at its future.
    turns_before_gifts = below(bits >> 32, table.rules.points_to_win)
    me, first_branch = table.monsters[state.focus], state.branch_count
    trunk.pauses = (1 << state.focus) * (PAUSE_AT_START | PAUSE_AT_BUY)
    while not (table.over or trunk.fault.happened or twin.fault.happened):
        if table.active == state.focus and is_alive(me):
            if trunk.hidden.step == Step.BUY:
                _branch_offers(trunk, state)
            elif me.turns == turns_before_gifts:
                _branch_gifts(trunk, state)
        call(lineup.play, trunk)
    _note_what_was_taken(trunk, state, first_branch)


@entry
def branch_batch(trunk: Game, lineup: Lineup, rows: Rows, state: BranchState, first: int, end: int) -> int:
    """As `play_batch`, with each game's branches."""
    twin = _game_at(state.twin)
    rows.games = rows.purchases = rows.loops_cut = state.branch_count = state.loops_cut = 0
    for index in range(first, min(end, first + _BATCH_GAMES)):
        state.index = index
        begin(trunk, lineup, index)
        seat_strategies(twin, _lineup_at(state.twin_lineup), index)
        _play_trunk(trunk, lineup, state)
        if trunk.fault.happened or twin.fault.happened:
            break
        if not record_game(trunk, lineup, rows, index) or state.branch_count > _BATCH_ROWS - _GAME_ROWS:
            break
    rows.loops_cut += state.loops_cut
    return rows.games
