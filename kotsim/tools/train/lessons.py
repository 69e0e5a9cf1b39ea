"""Playing games to learn from: each position's inputs, and the chances that it should have given.

The target is TD(λ)'s: a mix of the estimates that followed and the result, each less the luck that came between.
"""

from typing import Annotated

from kotsim.engine.luck import below, random_bits
from kotsim.engine.seats import includes, others
from kotsim.engine.state import Game, Monster, Table
from kotsim.engine.terms import EVERY_SEAT, NONE, PAUSE_AT_START, Moment, Move
from kotsim.limits import MAX_CARDS, MAX_PLAYERS
from kotsim.native.jit import compiled_entry, kernel
from kotsim.native.machine import address_of, bit_count, call, lowest_member, record_at
from kotsim.native.records import Flag, Int16, Int32, Int64, Record, Single
from kotsim.players.expert import positions, prediction, shopping
from kotsim.players.expert.hands import acts_at_once, see_turn
from kotsim.players.expert.network import LOSS, find_chances, take_notes, winners_of
from kotsim.players.expert.state import BLOCK_ROWS, CARD_ROWS, ONE, STORED_ROWS, Expert, Position, expert_at
from kotsim.runner.queue import (
    RING,
    Lineup,
    Queue,
    admit_and_deal,
    game_in,
    has_room,
    is_empty,
    launch,
    next_stop,
    resume,
    retire,
)

MOST_EXAMPLES = 1 << 19
_MOST_INPUTS = 48 * MOST_EXAMPLES
_ROOM_FOR_ONE = 1 << 15
MOST_CARD_INPUTS = 64
_TRACE = 0.8
"""λ: how much of a position's target is the next one's target, and not its estimate."""
_EXPLORING = 16
"""One choice in the shop in so many is made at random, or it would never learn the worth of what it shuns."""

Chances = Annotated[list[Single], MAX_PLAYERS]


class Example(Record):
    first: Int32  # of its inputs
    end: Int32
    previous: Int32  # in its game, or NONE
    living: Int16
    is_learnt: Flag  # it has a target
    outputs: Annotated[list[Int16], MAX_PLAYERS]  # the rows of those whom `expert` plays, else NONE
    chances: Chances  # as estimated, and then the targets
    luck: Chances  # so far in its game
    is_abandoned: Flag  # the best choice led here, and another was made


class Input(Record):
    row: Int16  # among the weights of the file
    value: Int16


class CardInputs(Record):
    count: Int64
    inputs: Annotated[list[Input], MOST_CARD_INPUTS]


class TrainingBuffer(Record):
    count: Int64
    input_count: Int64
    examples: Annotated[list[Example], MOST_EXAMPLES]
    inputs: Annotated[list[Input], _MOST_INPUTS]


class Teacher(Record):
    """What one table needs to add to a lesson."""

    lesson: Int64  # addresses
    expert: Int64
    queue: Int64
    use: Int64
    latest: Annotated[list[Int64], RING]  # each game's example, or NONE
    cards: Annotated[list[list[CardInputs]], MAX_PLAYERS + 1, MAX_CARDS]  # by living monsters


_buffer_at, _queue_at, _teacher_at = record_at(TrainingBuffer), record_at(Queue), record_at(Teacher)


@kernel
def _add_input(lesson: TrainingBuffer, row: int, value: int) -> None:
    lesson.inputs[lesson.input_count].row, lesson.inputs[lesson.input_count].value = row, value
    lesson.input_count += 1


@kernel
def _add_example(teacher: Teacher, place: int, position: Position, is_abandoned: bool) -> None:
    lesson, expert, game = (
        _buffer_at(teacher.lesson),
        expert_at(teacher.expert),
        game_in(_queue_at(teacher.queue), place),
    )
    is_full = lesson.count == MOST_EXAMPLES or lesson.input_count > _MOST_INPUTS - _ROOM_FOR_ONE
    if is_full or not (is_abandoned or winners_of(game.table, position) == NONE):
        return
    example, notes = lesson.examples[lesson.count], expert.notes
    example.previous, teacher.latest[place], lesson.count = teacher.latest[place], lesson.count, lesson.count + 1
    example.living, example.is_abandoned, example.is_learnt = bit_count(position.living), is_abandoned, False
    example.first, notes.count = lesson.input_count, 0
    if not is_abandoned:
        take_notes(game.table, expert, position)
    for index in range(notes.count):
        first, row = notes.rows[index] // BLOCK_ROWS * STORED_ROWS, notes.rows[index] % BLOCK_ROWS
        if row < CARD_ROWS:
            _add_input(lesson, first + row, notes.values[index])
            continue
        card = teacher.cards[example.living][row - CARD_ROWS]
        for each in range(card.count):
            _add_input(lesson, first + card.inputs[each].row, card.inputs[each].value * notes.values[index] // ONE)
    example.end = lesson.input_count
    find_chances(game.table, expert, position)
    for seat in range(MAX_PLAYERS):
        row = notes.outputs[seat]
        is_pupil = row != NONE and game.players[seat].planner != 0
        example.outputs[seat] = NONE if not is_pupil else row // BLOCK_ROWS * STORED_ROWS + row % BLOCK_ROWS
        example.chances[seat], example.luck[seat] = expert.chances[seat], game.luck[seat]


@kernel
def _set_targets(teacher: Teacher, place: int, game: Game) -> None:
    """Go back from the end. `game.luck` is room for the next position's mix of target and estimate, less its luck."""
    winners, ahead, index = game.table.winners, game.luck, teacher.latest[place]
    for seat in range(MAX_PLAYERS):
        ahead[seat] = (1 / bit_count(winners) if includes(winners, seat) else 0.0) - game.luck[seat]
    while index != NONE:
        example = _buffer_at(teacher.lesson).examples[index]
        trace = _TRACE * (not example.is_abandoned)
        for seat in range(MAX_PLAYERS):
            target = (ahead[seat] + example.luck[seat]) * (example.is_abandoned or example.outputs[seat] != NONE)
            ahead[seat] = trace * target + (1 - trace) * example.chances[seat] - example.luck[seat]
            example.chances[seat] = target
        example.is_learnt, index = not example.is_abandoned, example.previous


@kernel
def _after(table: Table, me: Monster, expert: Expert, choice: int) -> Position:
    """Return the position by which a choice in the shop is judged."""
    position = positions.see_table(table, expert)
    position.buyer = me.seat
    if choice != NONE:
        shopping.take(table, expert, position, table.options[choice])
    prediction.end_turn(table, expert, position)
    return position


@kernel
def _is_followed(table: Table, me: Monster, expert: Expert, choice: int) -> bool:
    positions.see_table(table, expert).buyer = me.seat
    alone, followed = shopping.weigh_option(table, me, expert, choice, LOSS)
    return followed > alone


@kernel
def _place_of(queue: Queue, table: Table) -> int:
    place = 0
    while address_of(game_in(queue, place).table) != address_of(table):
        place += 1
    return place


@compiled_entry
def shop(table: Table, me: Monster, expert: Expert) -> int:
    """Choose as `expert` does, or at random, and note the positions that its look-ahead would judge."""
    teacher = _teacher_at(expert.teacher)
    place = _place_of(_queue_at(teacher.queue), table)
    best, bits = shopping.best_purchase(table, me, expert), random_bits(table)
    choice = below(bits >> 32, table.option_count + 1) - 1 if below(bits, _EXPLORING) == 0 else best
    if me.seat != table.active:
        return best
    is_played_out = (
        best != NONE and table.options[best].move == Move.BUY and acts_at_once(table, table.options[best].card)
    )
    if not (table.shop_moves or is_played_out):
        position = see_turn(table, expert)
        prediction.end_turn(table, expert, position)
        _add_example(teacher, place, position, False)
    if choice != best:
        _add_example(teacher, place, _after(table, me, expert, best), True)
    if choice != NONE and not _is_followed(table, me, expert, choice):
        _add_example(teacher, place, _after(table, me, expert, choice), False)
    return choice


@compiled_entry
def use(table: Table, me: Monster, expert: Expert) -> int:
    """With a roster: keep half of its evolutions at random."""
    bits = random_bits(table)
    if table.moment == Moment.PICKING and bits >> 32 & 1:
        return below(bits, table.option_count)
    return call(_teacher_at(expert.teacher).use, table, me, expert)


@kernel
def _begin_turn(teacher: Teacher, place: int, game: Game) -> None:
    """Those in Tokyo have most at stake in a roll, so luck is measured most closely for one of them."""
    table, expert = game.table, expert_at(teacher.expert)
    rivals = others(table, table.monsters[table.active])
    game.focus = lowest_member(rivals & table.tokyo) if rivals & table.tokyo else NONE
    table.repeat_effect = NONE  # as the turn is about to
    position = positions.see_table(table, expert)
    positions.play_next(position, table.active, min(table.dice_penalty, table.rules.dice))
    _add_example(teacher, place, position, False)


@compiled_entry
def teach(queue: Queue, lineup: Lineup, teacher: Teacher, first: int, end: int) -> int:
    """Play some games, and add their positions to the lesson."""
    while first < end or not is_empty(queue):
        if first < end and has_room(queue):
            place = admit_and_deal(queue, lineup, first)
            teacher.latest[place], first = NONE, first + 1
            _begin_turn(teacher, place, game_in(queue, place))
            launch(queue, lineup, place, EVERY_SEAT * PAUSE_AT_START)
            continue
        place = next_stop(queue, lineup)
        game = game_in(queue, place)
        if includes(queue.paused, place):
            _begin_turn(teacher, place, game)
            resume(queue, lineup, place)
        elif retire(queue):
            _set_targets(teacher, place, game)
        else:
            break
    return 0
