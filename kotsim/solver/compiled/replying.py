"""The best reply to a known strategy: value iteration in which only one side chooses."""

from kotsim.engine.hands import die
from kotsim.engine.state import Game
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import larger
from kotsim.solver.compiled.duel import HOLDERS, RIVAL, Duel, go_to, lowest_health, may_yield, number_of, successor
from kotsim.solver.compiled.following import ENERGY, NOTHING, Flow, rival_yields, set_table, study
from kotsim.solver.compiled.perfect import SETTLED
from kotsim.solver.compiled.planning import plan_turn
from kotsim.vocabulary import Face


@entry
def reply_at_score(game: Game, duel: Duel, flow: Flow, seat: int, points: int, rival_points: int) -> int:
    """Solve a seat's positions with this score, given those with more points. Return whether they settled."""
    rules = duel.rules
    flow.move_count = 0
    for health in range(1, rules.health + 1):
        for rival_health in range(1, rules.health + 1):
            _note_yield(game, duel, flow, seat, number_of(rules, points, rival_points, RIVAL, health, rival_health))
    for _ in range(rules.turn_limit):
        change = 0.0
        for holder in range(HOLDERS):
            lowest = lowest_health(rules, holder)
            for health in range(lowest, rules.health + 1):
                for rival_health in range(lowest, rules.health + 1):
                    own = number_of(rules, points, rival_points, holder, health, rival_health)
                    rivals = number_of(rules, rival_points, points, holder, health, rival_health)
                    change = larger(change, _improve(game, duel, flow, seat, own, rivals))
        if change < SETTLED:
            return 1
    return 0


@kernel
def _note_yield(game: Game, duel: Duel, flow: Flow, seat: int, position: int) -> None:
    """Ask whether the rival leaves when a hit has led to this position. The size of the hit must not sway it."""
    for changed in range(ENERGY + 1):
        smashes = min(1 + changed, duel.rules.dice)
        go_to(duel, position)
        duel.at.rival_health += smashes
        flow.changed = changed
        set_table(game, duel, flow, seat)
        answer = rival_yields(game, duel, flow, seat, smashes * die(Face.SMASH))
        if changed == NOTHING:
            duel.rival_yields[position] = answer
        flow.swayed_by[1 - seat] |= (answer != duel.rival_yields[position]) << changed


@kernel
def _improve(game: Game, duel: Duel, flow: Flow, seat: int, own: int, rivals: int) -> float:
    """Improve the value of a position of each side's, and return the larger change."""
    own_value = plan_turn(duel, own)
    moves = flow.seats[1 - seat]
    if moves.end_move[rivals] == 0:
        study(game, duel, flow, 1 - seat, rivals)
    go_to(duel, rivals)
    value = 0.0
    for index in range(moves.first_move[rivals], moves.end_move[rivals]):
        dice = flow.moves[index].dice
        staying = duel.own_values[successor(duel, dice, False)]
        best = larger(staying, duel.own_values[successor(duel, dice, may_yield(duel, dice))])
        value += flow.moves[index].chance * (1 - best)
    change = larger(abs(own_value - duel.own_values[own]), abs(value - duel.values[rivals]))
    duel.own_values[own], duel.values[rivals] = own_value, value
    return change
