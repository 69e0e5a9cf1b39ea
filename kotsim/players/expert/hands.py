"""The chance after each final hand: with the attack played out, the best purchase made and the turn ended."""

from typing import Annotated

from kotsim.engine.hands import FACES
from kotsim.engine.hooks import TRIGGER_HOOKS
from kotsim.engine.mechanics.modifiers import attack_targets, price_of, with_energy_bonus
from kotsim.engine.powers import anyone_has, carries, has, is_banned
from kotsim.engine.seats import includes, others
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE
from kotsim.limits import LANES, MAX_STOCK
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import address_of, members, record_at
from kotsim.native.records import Record, Single
from kotsim.native.vectors import Vector, dot, load, store, where_above, zeros_like
from kotsim.players.expert import positions, prediction
from kotsim.players.expert.network import (
    LOSS,
    ODDS_SCALE,
    SQUARINGS,
    SUREST,
    WIN,
    Sums,
    active_units,
    log_odds,
    output_of,
    own_rows,
    purse_with,
    sums_but_the_roller,
    winners_of,
)
from kotsim.players.expert.outcomes import outcomes_of
from kotsim.players.expert.state import (
    MAX_FULL_HANDS,
    Chances,
    Expert,
    Group,
    HandValueTables,
    Lanes,
    Outcomes,
    Position,
    network_at,
)
from kotsim.vocabulary import Action, Ban, Face, Trigger

MOST_BLOCKED = 2
"""It reckons with Camouflage throwing up to so many hearts."""
_MOST_SAVED = 3
"""It does not roll for a card that takes more energy dice than this."""
_RULED_OUT = 4.0 * LOSS
_USUAL_POINTS = 4
"""That a good roll brings."""


class _OutcomeChances(Record):
    """The lanes of all leaves, in one row."""

    of: Annotated[list[Single], MAX_FULL_HANDS * LANES]


_outcome_chances_at = record_at(_OutcomeChances)


@kernel
def _judge_energy(
    table: Table, expert: Expert, position: Position, rest: Sums, most: int, paid: int, watcher: int
) -> None:
    """Note what each number of energy dice adds to the log-odds. It is taken to add as much in every like position."""
    bonus = table.monsters[table.active].amounts[Action.ENERGY_BONUS] * (paid == 0)
    mine, watched = output_of(expert, table.active), output_of(expert, watcher)
    units = active_units(rest + load(expert.purse))
    my_start, their_start = dot(units, mine), dot(units, watched)
    store(expert.my_energy, _unless_paid(expert, paid))
    store(expert.watched_energy, zeros_like(expert.watched_energy))
    for dice in range(paid + 1, most + 1):
        units = active_units(rest + purse_with(table, expert, position, dice - paid + bonus))
        expert.my_energy.lanes[dice] = dot(units, mine) - my_start
        if watcher != table.active:
            expert.watched_energy.lanes[dice] = dot(units, watched) - their_start
    expert.energy_judged = most


@inline_kernel
def _unless_paid(expert: Expert, paid: int) -> Vector[Lanes]:
    """Return log-odds to add, which rule out fewer energy dice than a purchase needs."""
    numbers = load(network_at(expert.network).lane_numbers)
    return where_above(numbers, paid - 1, zeros_like(expert.my_energy), _RULED_OUT)


@inline_kernel
def _raise_leaf(expert: Expert, index: int, mine: Vector[Lanes], theirs: Vector[Lanes], is_watched: bool) -> None:
    """Without the additions, LLVM would store only the lanes that change, which some processors do very slowly."""
    before = load(expert.mine[index]) + 0
    store(expert.mine[index], where_above(mine, before, mine, before))
    if is_watched:
        store(expert.watched[index], where_above(mine, before, theirs, load(expert.watched[index]) + 0))


@inline_kernel
def _judge_leaves(
    table: Table, expert: Expert, position: Position, outcomes: Outcomes, group: Group, paid: int, watcher: int
) -> int:
    seat, others = table.active, sums_but_the_roller(table, expert, position)
    block, in_tokyo = expert.blocks[seat], includes(position.tokyo, seat)
    health, most_health = position.health[seat], position.max_health[seat]
    to_go = table.rules.points_to_win - position.points[seat]
    to_win = to_go + position.by_yield * (to_go > 0)  # nobody yields to a monster that wins by entering
    to_win += MAX_STOCK * positions.is_barred(position, seat, Ban.WINNING)
    is_watching = watcher != NONE and includes(position.living, watcher)
    if expert.energy_judged < group.most_energy:
        rest = others + own_rows(expert, block, in_tokyo, health, to_go, False)
        _judge_energy(table, expert, position, rest, group.most_energy, paid, watcher if is_watching else seat)
    others += load(expert.purse)
    mine, watched = output_of(expert, seat), output_of(expert, watcher if is_watching else seat)
    my_energy, their_energy = load(expert.my_energy), load(expert.watched_energy)
    odds = LOSS
    for index in range(group.end - 1, group.first - 1, -1):
        leaf = expert.outcomes.leaves[outcomes.first_leaf + index]
        healed, left = min(health + leaf.healing, most_health), max(to_go - leaf.points, 1)
        units, wins = (
            active_units(others + own_rows(expert, block, in_tokyo, healed, left, False)),
            leaf.points >= to_win,
        )
        odds, theirs = (
            max(dot(units, mine), WIN if wins else LOSS),
            min(dot(units, watched), WIN if is_watching and not wins else LOSS),
        )
        _raise_leaf(expert, index, my_energy + odds, their_energy + theirs, watcher != NONE)
    return odds


@kernel
def _judge_group(
    table: Table, expert: Expert, position: Position, outcomes: Outcomes, group: Group, paid: int, watcher: int
) -> int:
    """Raise each leaf to what it makes of a position, in which `paid` of its energy dice have been spent.

    Return the log-odds of the first, with no energy dice to spare.
    """
    prediction.end_turn(table, expert, position)
    seat = table.active
    if winners_of(table, position) == NONE and includes(position.living & ~position.revived, seat):
        if watcher == NONE:
            return _judge_leaves(table, expert, position, outcomes, group, paid, NONE)
        return _judge_leaves(table, expert, position, outcomes, group, paid, watcher)
    odds = log_odds(table, expert, position, seat)
    theirs = zeros_like(expert.my_energy) + (LOSS if watcher == NONE else log_odds(table, expert, position, watcher))
    for index in range(group.first, group.end):
        _raise_leaf(expert, index, _unless_paid(expert, paid) + odds, theirs, watcher != NONE)
    return odds


@kernel
def acts_at_once(table: Table, card: int) -> bool:
    return carries(table.cards[card], TRIGGER_HOOKS + Trigger.BUY)


@kernel
def may_decide(table: Table, expert: Expert, position: Position, card: int, more_points: int) -> bool:
    """Tell whether buying a card, with so many more points, may win the game or fell a rival."""
    known = network_at(expert.network)
    points = position.points[position.buyer] + known.most_points[card] + more_points
    decides = known.most_points[card] > 0 and points >= table.rules.points_to_win
    for seat in members(position.living * (known.most_hits[card] > 0) & ~(1 << position.buyer)):
        decides |= position.health[seat] <= known.most_hits[card]
    return decides


@kernel
def _judge_purchase(table: Table, me: Monster, expert: Expert, outcomes: Outcomes, slot: int, watcher: int) -> None:
    """A card that is a poor buy with the first group is tried with another only if it may decide something."""
    card, is_wanted, is_first = table.market[slot], True, True
    price, bonus = price_of(table, me, card), me.amounts[Action.ENERGY_BONUS]
    for index in range(outcomes.group_count):
        group, before = expert.outcomes.groups[outcomes.first_group + index], expert.before_buying[index]
        lacking = price - before.energy[me.seat]
        paid = max(lacking - bonus, 1) * (lacking > 0)
        if paid > min(group.most_energy, _MOST_SAVED) or not includes(before.living, me.seat):
            continue
        if is_wanted or may_decide(table, expert, before, card, _USUAL_POINTS):
            position, best = positions.copy(expert.trial, before), expert.mine[group.first].lanes[paid]
            position.is_shopping = False
            positions.change_energy(position, me.seat, with_energy_bonus(me, paid) - price)
            prediction.buy(table, expert, position, card, slot)
            odds = _judge_group(table, expert, position, outcomes, group, paid, watcher)
            is_wanted, is_first = odds > best if is_first else is_wanted, False


@kernel
def _judge_outcomes(table: Table, me: Monster, expert: Expert, outcomes: Outcomes, splits: int, watcher: int) -> None:
    """A card that acts when it is bought is played out. Any other counts by its usual worth, as the `bargain`."""
    for index in range(outcomes.leaf_count):
        store(expert.mine[index], zeros_like(expert.my_energy) + _RULED_OUT / 2)
    for index in range(outcomes.group_count):
        group = expert.outcomes.groups[outcomes.first_group + index]
        position = positions.copy(expert.before_buying[index], expert.start)
        prediction.resolve_dice(table, expert, position, me, group.hand, splits)
        _judge_group(table, expert, positions.copy(expert.trial, position), outcomes, group, 0, watcher)
    for slot in range(table.rules.market_size):
        if table.market[slot] != NONE and acts_at_once(table, table.market[slot]) and not is_banned(me, Ban.BUY):
            _judge_purchase(table, me, expert, outcomes, slot, watcher)


@kernel
def chance_to_block(table: Table, dice: int, hearts: int) -> float:
    """Return the chance that some dice show so many hearts, or at least so many if that is MOST_BLOCKED."""
    each = table.rules.face_sides[Face.HEART] / table.rules.sides
    none, one = 1.0, 0.0
    for _ in range(dice):
        none, one = none * (1 - each), one * (1 - each) + none * each
    return none if hearts == 0 else one if hearts == 1 else 1 - none - one


@inline_kernel
def _chances(log_odds: Lanes) -> Vector[Lanes]:
    """As `network.chance_of`, lane by lane."""
    given = load(log_odds)
    odds = where_above(given, -SUREST * ODDS_SCALE, given, -SUREST * ODDS_SCALE)
    odds = where_above(odds, SUREST * ODDS_SCALE, zeros_like(log_odds) + SUREST * ODDS_SCALE, odds)
    odds = odds * (1 / (ODDS_SCALE << SQUARINGS)) + 1
    for _ in range(SQUARINGS):
        odds = odds * odds
    chances = where_above(given, WIN / 2, zeros_like(log_odds) + 1, odds / (odds + 1))
    return where_above(given, LOSS / 2, chances, 0)


@rare_kernel
def _judge_camouflaged(
    table: Table, me: Monster, expert: Expert, outcomes: Outcomes, splits: int, watcher: int
) -> None:
    for index in range(outcomes.leaf_count):
        store(expert.my_chances[index], zeros_like(expert.my_energy))
        store(expert.watched_chances[index], zeros_like(expert.my_energy))
    for blocked in range(MOST_BLOCKED + 1):
        expert.start.blocked = blocked
        _judge_outcomes(table, me, expert, outcomes, splits, watcher)
        for place in range(outcomes.group_count):
            group = expert.outcomes.groups[outcomes.first_group + place]
            weight = chance_to_block(table, expert.before_buying[place].smashes, blocked)
            for index in range(group.first, group.end):
                mine, theirs = expert.my_chances[index], expert.watched_chances[index]
                store(mine, load(mine) + _chances(expert.mine[index]) * weight)
                store(theirs, load(theirs) + _chances(expert.watched[index]) * weight)


@kernel
def _may_hit_camouflage(table: Table, me: Monster) -> bool:
    victims = others(table, me) if has(me, Action.BURN_NEIGHBOURS) else attack_targets(table, me)
    may_hit = False
    for seat in members(victims):
        may_hit |= has(table.monsters[seat], Action.CAMOUFLAGE)
    return may_hit


@kernel
def see_turn(table: Table, expert: Expert) -> Position:
    """Return the position from which hands are judged."""
    position = positions.see_table(table, expert)
    position.is_shopping = True
    return position


@kernel
def judge_hands(table: Table, expert: Expert, dice: int, watcher: int, hand_values: HandValueTables, lane: int) -> None:
    """Write into a lane of the tables what each final hand makes of the position of `see_turn`."""
    me = table.monsters[table.active]
    outcomes, splits = outcomes_of(table, me, expert, dice)
    if anyone_has(table, Action.CAMOUFLAGE) and _may_hit_camouflage(table, me):
        _judge_camouflaged(table, me, expert, outcomes, splits, watcher)
    else:
        _judge_outcomes(table, me, expert, outcomes, splits, watcher)
        for index in range(outcomes.leaf_count):
            store(expert.my_chances[index], _chances(expert.mine[index]))
        for index in range(outcomes.leaf_count * (watcher != NONE)):
            store(expert.watched_chances[index], _chances(expert.watched[index]))
    _hand_out(expert, outcomes, expert.my_chances[0], hand_values.mine, dice, lane)
    if watcher != NONE:
        _hand_out(expert, outcomes, expert.watched_chances[0], hand_values.watched, dice, lane)


@inline_kernel
def _hand_out(expert: Expert, outcomes: Outcomes, first_leaf: Lanes, chances: Chances, dice: int, lane: int) -> None:
    """Give each hand the chance of its outcome. Six at a time halves the work, and one die has six hands."""
    sizes = network_at(expert.network).lattice.first_of_size
    first, end, by_outcome = sizes[dice], sizes[dice + 1], _outcome_chances_at(address_of(first_leaf))
    for start in range(first, end, FACES):
        for step in range(FACES):
            hand = min(start, end - FACES) + step
            outcome = expert.outcomes.outcome_of[outcomes.first_hand + hand - first]
            chances.of[hand].lanes[lane] = by_outcome.of[outcome]
