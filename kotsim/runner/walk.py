"""Walking through games: a visitor is called as each begins, pauses and ends, and may branch it there.

A *trunk* is a game that is walked through. A *twin* is a copy of it, which is changed and played out in a queue of its
own. Its result comes later, so the visitor knows it by the number of its *playout*.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated, Any, Protocol

from kotsim.engine.deal import copy_position
from kotsim.engine.seats import includes, recount_lead
from kotsim.engine.state import Game
from kotsim.native.jit import Entry, entry, kernel
from kotsim.native.machine import call, record_at
from kotsim.native.records import Flag, Int8, Int16, Int64, Record, address
from kotsim.runner.batch import Rows, record_game, takes_another
from kotsim.runner.match import Match
from kotsim.runner.plan import Arm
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

BATCH_TRUNKS = 128
"""Fewer than the games of a plain batch, since each may be played many times over."""
MAX_PLAYOUTS = 1 << 18


class Stop(IntEnum):
    BEGIN = 0  # the visitor returns the pauses that it wants, as in `Game.pauses`
    PAUSE = 1
    END = 2


class Playout(Record):
    """One twin, played to its end. The figures are the focus seat's."""

    index: Int64  # of its trunk
    uses: Int64  # of a card
    loops_cut: Int64
    design: Int16  # of that card
    luck: Int16  # in sixtieths
    win: Int8  # likewise
    seat: Int8


class Walk(Record):
    visit: Int64  # the address of an entry (state, lineup, game, place, stop)
    state: Int64
    twins: Int64  # the address of their queue
    is_full: Flag  # the visitor has no room for more trunks in this batch
    wanted: Annotated[list[Int64], BATCH_TRUNKS]  # indices in the arm
    indices: Annotated[list[Int64], RING]  # by place
    playout_count: Int64
    playouts: Annotated[list[Playout], MAX_PLAYOUTS]


_queue_at = record_at(Queue)


@kernel
def _finish_playout(walk: Walk, lineup: Lineup) -> None:
    twins = _queue_at(walk.twins)
    twin, playout = game_in(twins, next_stop(twins, lineup)), walk.playouts[twins.retired]
    playout.win = win_of(twin.table.winners, twin.focus)
    playout.luck = luck_of(twin, twin.focus) if twin.luck_meter else 0
    playout.uses, playout.loops_cut = twin.counts[playout.design].used - playout.uses, twin.hidden.loops_cut
    retire(twins)


@kernel
def fork(walk: Walk, lineup: Lineup, game: Game, index: int, focus: int, design: int) -> Game:
    """Return a twin of a trunk as it stands. Its playout will have the number `walk.playout_count`."""
    twins = _queue_at(walk.twins)
    if not has_room(twins):
        _finish_playout(walk, lineup)
    playout = walk.playouts[twins.launched]
    twin = game_in(twins, admit(twins, lineup, index))
    copy_position(twin, game)
    twin.focus, twin.hidden.loops_cut = focus, 0
    playout.index, playout.seat, playout.design, playout.uses = index, focus, design, twin.counts[design].used
    return twin


@kernel
def play_out(walk: Walk, lineup: Lineup) -> int:
    """Launch the latest twin, and return its playout's number."""
    twins = _queue_at(walk.twins)
    launch(twins, lineup, place_of(twins, walk.playout_count), 0)
    walk.playout_count += 1
    return walk.playout_count - 1


@entry
def walk_batch(queue: Queue, lineup: Lineup, rows: Rows, walk: Walk, count: int) -> int:
    """As `play_batch`, for the first so many of the wanted games."""
    twins, begun = _queue_at(walk.twins), 0
    rows.games = rows.purchases = rows.stages = rows.loops_cut = twins.launched = twins.retired = walk.playout_count = 0
    walk.is_full = False
    while not twins.has_failed:
        while begun < count and takes_another(queue, rows) and not walk.is_full:
            place = admit_and_deal(queue, lineup, walk.wanted[begun])
            walk.indices[place], begun = walk.wanted[begun], begun + 1
            recount_lead(game_in(queue, place).table)
            pauses = call(walk.visit, walk.state, lineup, game_in(queue, place), place, Stop.BEGIN.value)
            launch(queue, lineup, place, pauses)
        if is_empty(queue):
            break
        place = next_stop(queue, lineup)
        game = game_in(queue, place)
        if includes(queue.paused, place):
            call(walk.visit, walk.state, lineup, game, place, Stop.PAUSE.value)
            resume(queue, lineup, place)
        elif retire(queue):
            call(walk.visit, walk.state, lineup, game, place, Stop.END.value)
            record_game(game, lineup, rows, walk.indices[place])
        else:
            break
    while not is_empty(twins):
        _finish_playout(walk, lineup)
    return rows.games


class Visitor(Protocol):
    """A record, with what the visitor notes."""

    walk: Walk


class WalkingMatch(Match):
    def __init__(self, arm: Arm, visit: Entry, state: Visitor) -> None:
        super().__init__(arm)
        self.state: Any = state
        twins, _ = self.new_queue()
        twins.ends_with_focus = True
        state.walk.visit, state.walk.state, state.walk.twins = visit.address, address(state), address(twins)

    def play(self, first: int, end: int) -> int:
        return self.walk(range(first, end))

    def walk(self, indices: Sequence[int]) -> int:
        """Play the first of these games, and as many more as fit a batch. Return how many were played."""
        batch, walk = indices[:BATCH_TRUNKS], self.state.walk
        walk.wanted[: len(batch)] = batch
        played = self.call(walk_batch, self.rows, walk, len(batch))
        self.collect(walk.playouts[: walk.playout_count])
        return played

    def collect(self, playouts: Any) -> None:
        """Take a batch's notes, which the next one writes over."""
