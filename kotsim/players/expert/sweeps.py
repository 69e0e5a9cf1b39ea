"""From the chances of the final hands to those of every keep, exactly, for a game in each lane of the tables.

With r rolls left, table 2r holds what a hand or a part of one is worth at best. Table 2r + 1 holds the mean of that
over a throw of the dice that a part lacks. The watcher's chance follows whatever is best for the roller.
"""

from kotsim.engine.hands import FACES, count, running_totals
from kotsim.limits import MAX_DICE
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import address_of, members
from kotsim.native.records import offset_of
from kotsim.native.vectors import load, store, where_above
from kotsim.players.expert.state import FEW_FACES, Chances, HandValueTables, PreparedNetwork, lanes_at

_TO_WATCHED = offset_of(HandValueTables, "watched") - offset_of(HandValueTables, "mine")


@kernel
def number_of(known: PreparedNetwork, hand: int) -> int:
    """Return a hand's place in a table. See `solver/lattice.py`."""
    totals, number = running_totals(hand), 0
    for face in range(FACES):
        number += known.rank_terms[face][count(totals, face)]
    return number


@kernel
def best_table(hand_values: HandValueTables, rolls_left: int) -> int:
    return 2 * rolls_left * hand_values.stride


@kernel
def mean_table(hand_values: HandValueTables, rolls_left: int) -> int:
    return (2 * rolls_left + 1) * hand_values.stride


@kernel
def _average_throws(
    known: PreparedNetwork, hand_values: HandValueTables, chances: Chances, rolls_left: int, fewest: int, most: int
) -> None:
    """The missing dice are thrown one at a time."""
    sizes, weights = known.lattice.first_of_size, known.lattice.face_chance
    best, means = (
        address_of(chances.of[best_table(hand_values, rolls_left)]),
        address_of(chances.of[mean_table(hand_values, rolls_left)]),
    )
    for size in range(most - 1, -1, -1):
        larger = best if size == most - 1 else means
        for hand in range(sizes[size], sizes[size + 1]):
            step = known.throws[hand]
            mean = load(lanes_at(larger + step.others[0])) * weights[0]
            for face in range(1, FACES):
                mean += load(lanes_at(larger + step.others[face])) * weights[face]
            if size >= fewest:  # in some lanes this hand is full
                mean = where_above(load(hand_values.dice), size, mean, load(lanes_at(best + step.hand)))
            store(lanes_at(means + step.hand), mean)


@inline_kernel
def _raise_to_parts(
    known: PreparedNetwork, own: int, best: int, first: int, end: int, faces: int, is_watched: bool
) -> None:
    """`own` and `best` are the addresses of two of the roller's tables."""
    for index in range(first, end):
        step = known.parts[index]
        chance, theirs = load(lanes_at(own + step.hand)), load(lanes_at(own + step.hand + _TO_WATCHED))
        for face in range(faces):
            part = load(lanes_at(best + step.others[face]))
            theirs = where_above(part, chance, load(lanes_at(best + step.others[face] + _TO_WATCHED)), theirs)
            chance = where_above(part, chance, part, chance)
        store(lanes_at(best + step.hand), chance)
        if is_watched:
            store(lanes_at(best + step.hand + _TO_WATCHED), theirs)


@inline_kernel
def _take_best_parts(
    known: PreparedNetwork, hand_values: HandValueTables, rolls_left: int, most: int, is_watched: bool
) -> None:
    """Dice are picked up one at a time. A full hand may also stand as it would with a roll less."""
    sizes, best = known.lattice.first_of_size, address_of(hand_values.mine.of[best_table(hand_values, rolls_left)])
    for size in range(most + 1):
        own = best_table(hand_values, rolls_left - 1) if size == most else mean_table(hand_values, rolls_left - 1)
        own, many = address_of(hand_values.mine.of[own]), known.first_of_many_faces[size]
        if size == 0:
            _raise_to_parts(known, own, best, 0, 1, 0, is_watched)
        else:
            _raise_to_parts(known, own, best, sizes[size], many, FEW_FACES, is_watched)
            _raise_to_parts(known, own, best, many, sizes[size + 1], FACES, is_watched)


@kernel
def mean_of_one_die(known: PreparedNetwork, chances: Chances, table: int, lane: int, rest: int, faces: int) -> float:
    """Return the mean over one more die beside some others, which is thrown until it shows one of some faces."""
    total = weight = 0.0
    for face in members(faces):
        total += known.lattice.face_chance[face] * chances.of[table + known.lattice.more[rest][face]].lanes[lane]
        weight += known.lattice.face_chance[face]
    return total / weight if weight else 0.0


@kernel
def all_but(face: int) -> int:
    return (1 << FACES) - 1 & ~(1 << face)


@rare_kernel
def allow_rethrows(
    known: PreparedNetwork, hand_values: HandValueTables, table: int, lane: int, dice: int, faces: int
) -> None:
    """R17. Raise each full hand to what throwing one of some faces again makes of it, those with fewest first."""
    for face in members(faces):
        for showing in range(dice):
            for rest in range(known.lattice.first_of_size[dice - 1], known.lattice.first_of_size[dice]):
                if count(known.lattice.hands[rest], face) == showing:
                    hand = table + known.lattice.more[rest][face]
                    chance = mean_of_one_die(known, hand_values.mine, table, lane, rest, all_but(face))
                    if chance > hand_values.mine.of[hand].lanes[lane]:
                        theirs = mean_of_one_die(known, hand_values.watched, table, lane, rest, all_but(face))
                        hand_values.mine.of[hand].lanes[lane], hand_values.watched.of[hand].lanes[lane] = chance, theirs


@kernel
def sweep(known: PreparedNetwork, hand_values: HandValueTables, lanes: int, depth: int, is_watched: bool) -> None:
    """Fill the tables for up to `depth` rolls left, in a set of lanes. No lane's figures depend on another's."""
    fewest, most = MAX_DICE, 0
    for lane in members(lanes):
        fewest, most = min(fewest, int(hand_values.dice.lanes[lane])), max(most, int(hand_values.dice.lanes[lane]))
    hand_values.stride = known.lattice.first_of_size[most + 1]
    for rolls_left in range(depth + 1):
        if rolls_left and is_watched:
            _take_best_parts(known, hand_values, rolls_left, most, True)
        elif rolls_left:
            _take_best_parts(known, hand_values, rolls_left, most, False)
        for lane in members(lanes * (rolls_left > 0)):
            if hand_values.rethrown[lane]:
                table, dice = best_table(hand_values, rolls_left), int(hand_values.dice.lanes[lane])
                allow_rethrows(known, hand_values, table, lane, dice, hand_values.rethrown[lane])
        _average_throws(known, hand_values, hand_values.mine, rolls_left, fewest, most)
        if is_watched:
            _average_throws(known, hand_values, hand_values.watched, rolls_left, fewest, most)
