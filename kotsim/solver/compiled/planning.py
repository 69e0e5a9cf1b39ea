"""The best turn in a position, given the values of the positions that it can lead to."""

from kotsim.engine.lookahead import average_throws, copy_worths, take_best_parts
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import larger
from kotsim.solver.compiled.duel import RIVAL, Duel, after_dice, go_to, may_yield, number_of, successor


@rare_kernel
def plan_turn(duel: Duel, position: int) -> float:
    """Work out what every keep is worth in a position, and return the mover's chance to win."""
    plan_turns(duel, position, 1)
    duel.planned = position
    return duel.chances[0]


@inline_kernel
def plan_turns(duel: Duel, first: int, width: int) -> None:
    """Likewise for some positions in a row, side by side. The mover's chances are left in `duel.chances`."""
    lattice, first_full, end = duel.lattice, duel.first_full, duel.hand_count
    for lane in range(width):
        go_to(duel, first + lane)
        for hand in range(first_full, end):
            duel.best[0].of[hand * width + lane] = _chance_after(duel, lattice.hands[hand])
    for rolls in range(1, duel.rules.rolls):
        copy_worths(duel.keeping[rolls], duel.best[rolls - 1], first_full, end, width)
        average_throws(lattice, duel.keeping[rolls], first_full, width)
        copy_worths(duel.best[rolls], duel.keeping[rolls], 0, end, width)
        take_best_parts(lattice, duel.best[rolls], end, width)
    for lane in range(width):
        duel.chances[lane] = 0
    for hand in range(first_full, end):
        for lane in range(width):
            duel.chances[lane] += duel.first_roll[hand] * duel.best[duel.rules.rolls - 1].of[hand * width + lane]


@inline_kernel
def _chance_after(duel: Duel, dice: int) -> float:
    """Return the mover's chance to win with these final dice."""
    rivals = duel.values[successor(duel, dice, False)]
    if may_yield(duel, dice):
        left = duel.values[successor(duel, dice, True)]
        if not duel.knows_rival:
            rivals = larger(rivals, left)
        elif _is_known_to_yield(duel, dice):
            rivals = left
    return 1 - rivals


@kernel
def _is_known_to_yield(duel: Duel, dice: int) -> bool:
    points, health, rival_health = after_dice(duel, dice)
    points = min(points, duel.rules.points_to_win - 1)  # with more, the answer changes nothing
    return duel.rival_yields[number_of(duel.rules, points, duel.at.rival_points, RIVAL, health, rival_health)]
