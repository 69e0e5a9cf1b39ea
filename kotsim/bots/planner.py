"""Keeping dice: the keep with the best expected worth, worked out exactly and remembered.

A *plan* holds, for one set of wishes, a row for each number of rolls left with every hand's best keep, and a last row
with what one more roll would gain. Making one takes as long as fifty turns, but nearly all turns find theirs made.
"""

from kotsim.bots.mind import HALF_HAND_BITS, PLAN_CELLS, PLAN_SLOTS, Mind, Plans, Wishes
from kotsim.bots.wishes import WIN_LEVELS, hand_levels, make_wishes
from kotsim.engine.hands import FACES, running_totals
from kotsim.engine.luck import mix
from kotsim.engine.state import Monster, Table
from kotsim.native.jit import inline_kernel, kernel
from kotsim.native.machine import record_at
from kotsim.vocabulary import Action

_DEEPEST = 4
"""With more rolls left than this, it keeps as it would with this many."""
_HAND_BITS = 16
_STEPS_PER_LEVEL = 256
"""Expected worths that differ by less count as equal, and then more dice are kept."""
_EXTRA_ROLLS = 1 << Action.PAID_ROLL | 1 << Action.CHARGED_ROLL

_plans_at = record_at(Plans)


@kernel
def _rank(plans: Plans, hand: int) -> int:
    """Return a hand's number in the lattice."""
    totals = running_totals(hand)
    return plans.low_rank[totals & (1 << HALF_HAND_BITS) - 1] + plans.high_rank[totals >> HALF_HAND_BITS]


@kernel
def _depth(table: Table, me: Monster) -> int:
    return max(1, min(table.rules.rolls + me.amounts[Action.EXTRA_ROLLS] - 1, _DEEPEST))


@inline_kernel
def _key(wishes: Wishes, depth: int, with_gains: bool) -> int:
    """Return 64 bits that stand for everything that a plan depends on. They are never 0, which marks a free slot."""
    faces = wishes.point | wishes.smash << 4 | wishes.heart << 8 | wishes.energy << 12
    bonuses = wishes.attack & 0xFF | wishes.kill << 8
    counts = wishes.points_to_win & 0xF | wishes.hearts_wanted << 4 | wishes.hearts_to_live << 8 | wishes.dice << 12
    key = mix(faces | bonuses << 16 | counts << 32 | wishes.smashes_to_kill << 48 | depth << 56, with_gains)
    for index in range(wishes.pattern_count):
        key = mix(key, wishes.patterns[index].effect << 32 | wishes.patterns[index].amount)
    return key | 1 << 62


@kernel
def _steps(levels: float) -> int:
    """Round a worth. A plan adds WIN_LEVELS to every worth, so none is negative."""
    return int(levels * _STEPS_PER_LEVEL + 0.5)


@kernel
def _look_one_roll_back(table: Table, plans: Plans, first: int, end: int) -> None:
    """Given `expected` for full hands after a roll, find the `best` keep of each before it."""
    sides = table.rules.face_sides
    each = 1 / table.rules.sides
    for kept in range(first - 1, -1, -1):
        total = 0.0
        for face in range(FACES):
            total += sides[face] * plans.expected[plans.more[kept][face]]
        plans.expected[kept] = total * each
    for hand in range(end):
        worth = plans.expected[hand] if hand < first else plans.final[hand]  # keeping all ends the rolling
        plans.best[hand] = best = _steps(worth) << _HAND_BITS | hand
        for face in range(FACES):
            best = max(best, plans.best[plans.fewer[hand][face]])
        plans.best[hand] = best


@kernel
def _make_plan(table: Table, wishes: Wishes, plans: Plans, depth: int, with_gains: bool) -> int:
    first, end = plans.first_of_size[wishes.dice], plans.first_of_size[wishes.dice + 1]
    start, hands = plans.cells_used - first, end - first
    plans.cells_used += hands * (depth + with_gains)
    for hand in range(first, end):
        plans.expected[hand] = plans.final[hand] = WIN_LEVELS + hand_levels(table, wishes, plans.hands[hand])
    for row in range(depth):
        _look_one_roll_back(table, plans, first, end)
        for hand in range(first, end):
            plans.cells[start + row * hands + hand] = plans.best[hand] & (1 << _HAND_BITS) - 1
            steps = plans.best[hand] >> _HAND_BITS
            plans.expected[hand] = steps * (1 / _STEPS_PER_LEVEL)
            if with_gains and row == 0:
                plans.cells[start + depth * hands + hand] = steps - _steps(plans.final[hand])
    return start


@kernel
def _add_plan(table: Table, wishes: Wishes, plans: Plans, key: int, depth: int, with_gains: bool) -> int:
    most_cells = plans.first_of_size[wishes.dice + 1] * (_DEEPEST + 1)
    if plans.plan_count == PLAN_SLOTS // 2 or plans.cells_used + most_cells > PLAN_CELLS:
        plans.plan_count = plans.cells_used = 0
        for slot in range(PLAN_SLOTS):
            plans.slots[slot].key = 0
    free = plans.slots[_slot_of(plans, key)]
    free.key, free.start = key, _make_plan(table, wishes, plans, depth, with_gains)
    plans.plan_count += 1
    return free.start


@kernel
def _slot_of(plans: Plans, key: int) -> int:
    """Return the slot that holds a key, or else the free one where it belongs."""
    slot = key & PLAN_SLOTS - 1
    while plans.slots[slot].key != key and plans.slots[slot].key != 0:
        slot = slot + 1 & PLAN_SLOTS - 1
    return slot


@kernel
def _plan_afresh(table: Table, me: Monster, mind: Mind) -> None:
    plans = _plans_at(mind.plans)
    make_wishes(table, me, mind, mind.wishes)
    depth, with_gains = _depth(table, me), me.hooks & _EXTRA_ROLLS != 0
    key = _key(mind.wishes, depth, with_gains)
    slot = plans.slots[_slot_of(plans, key)]
    mind.plan = slot.start if slot.key else _add_plan(table, mind.wishes, plans, key, depth, with_gains)
    mind.plan_depth, mind.planned_turn = depth, table.serial


@kernel
def plan_turn(table: Table, me: Monster, mind: Mind) -> None:
    """Make sure that `mind.wishes` and `mind.plan` are this turn's."""
    if mind.planned_turn != table.serial:
        _plan_afresh(table, me, mind)


@kernel
def _cell(table: Table, mind: Mind, row: int) -> int:
    plans = _plans_at(mind.plans)
    hands = plans.first_of_size[mind.wishes.dice + 1] - plans.first_of_size[mind.wishes.dice]
    return plans.cells[mind.plan + row * hands + _rank(plans, table.dice)]


@inline_kernel
def best_keep(table: Table, me: Monster, mind: Mind) -> int:
    plan_turn(table, me, mind)
    return _plans_at(mind.plans).hands[_cell(table, mind, min(table.rolls_left, mind.plan_depth) - 1)]


@kernel
def extra_roll_gain(table: Table, me: Monster, mind: Mind) -> float:
    """Return the expected worth that one more roll adds, for a monster that can get one."""
    plan_turn(table, me, mind)
    return _cell(table, mind, mind.plan_depth) * mind.wishes.level / _STEPS_PER_LEVEL
