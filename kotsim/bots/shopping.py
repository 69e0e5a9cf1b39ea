"""Buying: take the card whose worth most exceeds its price, or save for a better one, or sweep."""

from kotsim.bots.card_worth import card_worth, held_worth
from kotsim.bots.mind import DEATH_COST, DECISIVE, GAME_WORTH, Mind
from kotsim.bots.side_effects import wins_by_waiting
from kotsim.bots.stakes import energy_share, loss_cost, next_rival, rivalry, turns_left
from kotsim.bots.sure_buys import fee_to_survive, first_of_winning_set
from kotsim.engine.mechanics.modifiers import price_of
from kotsim.engine.powers import has
from kotsim.engine.seats import others
from kotsim.engine.state import Monster, Option, Table
from kotsim.engine.terms import NONE, TRIGGER_HOOKS, Move
from kotsim.native.jit import inline_kernel, rare_kernel
from kotsim.native.machine import larger, members
from kotsim.vocabulary import Action, Trigger

NEVER_SWEEPS = 10_000
"""With this `sweep_reserve` it does not even sweep away a card that would win for a rival."""
_ENERGY_PER_TURN = 1.5
"""What a monster that saves for a card expects to gain."""
_MOST_PROMISE = GAME_WORTH / 4
"""Of a card that it saves for. That beats any ordinary purchase, and no win."""
_SIDE_POINTS = 1
"""What purchases may bring besides their printed points, as by entering Tokyo."""
_POINTS_PER_PURCHASE = 2
"""What cards that reward buying may bring."""
_PROFIT = 100.0
"""A card that returns more energy than it costs is bought before any other."""
_HOARD = 8
"""Energy beyond this much is hard to spend, and so worth less."""
_MOST_MOVES = 12
"""It sweeps no more after so many purchases and sweeps in a turn, however cheap sweeping is."""


@inline_kernel
def best_purchase(table: Table, me: Monster, mind: Mind) -> int:
    if table.active == me.seat:
        if me.poison >= me.health:
            if fee_to_survive(table, me) <= me.energy:
                return NONE if wins_by_waiting(table, me) else first_of_winning_set(table, me, mind)
        elif wins_by_waiting(table, me):
            return NONE

    sweep, offers = table.sweep_option, table.option_count - (table.sweep_option != NONE)
    is_late = table.most_points + mind.most_card_points >= table.rules.points_to_win
    can_spare = me.energy - table.rules.sweep_cost >= mind.sweep_reserve
    if not (offers | is_late | can_spare):
        return NONE

    turns = turns_left(table, me, mind)
    energy = mind.thrift * energy_share(turns) * (_HOARD / max(me.energy, _HOARD))
    best, best_gain, points, hits = NONE, 0.0, 0, 0
    for offer in range(offers):
        index = offer + ((sweep != NONE) & (sweep <= offer))
        option = table.options[index]
        gain = _option_worth(table, me, mind, option, turns, energy) - option.price * energy
        best = index if gain > best_gain else best
        best_gain = larger(gain, best_gain)
        appraisal = mind.cards[max(option.card, 0)]
        points, hits = points + appraisal.points, hits + appraisal.others_hit
    if best_gain >= DECISIVE:
        return best
    first = first_of_winning_set(table, me, mind) if _might_win_together(table, me, points, hits) else NONE
    if first != NONE:
        return first

    may_sweep = (sweep != NONE) & (table.shop_moves < _MOST_MOVES) & (mind.sweep_reserve < NEVER_SWEEPS)
    if is_late & may_sweep & (best == NONE) and _offers_a_rival_the_win(table, me, mind):
        return sweep
    may_sweep &= can_spare
    if (best == NONE) & (not may_sweep):
        return NONE
    later_gain = _gain_by_saving(table, me, mind, turns, energy)
    if may_sweep and max(best_gain, later_gain) < mind.sweep_below:
        return sweep
    return best if best_gain >= later_gain else NONE


@inline_kernel
def _might_win_together(table: Table, me: Monster, points: int, hits: int) -> bool:
    """A quick test that misses no win, given the points and hits of all the cards on offer."""
    points += _SIDE_POINTS + _POINTS_PER_PURCHASE * has(me, TRIGGER_HOOKS + Trigger.BUY_ANOTHER) * table.option_count
    return me.points + points >= table.rules.points_to_win or (hits > 0 and hits >= next_rival(table, me).health)


@inline_kernel
def _option_worth(table: Table, me: Monster, mind: Mind, option: Option, turns: float, energy: float) -> float:
    if option.move == Move.USE:
        return healing_worth(table, me, mind, option)
    worth = card_worth(table, me, mind, option.card, turns)
    worth += _PROFIT * (mind.cards[option.card].only_energy > option.price)
    if option.move == Move.BUY_FROM_MONSTER:
        taken = held_worth(table, mind, option.card, turns) - option.price * energy
        worth += rivalry(table, table.monsters[option.seat], mind) * taken
    return worth


@rare_kernel
def healing_worth(table: Table, me: Monster, mind: Mind, option: Option) -> float:
    """Return the worth of one paid healing. Against a lethal poison, the first of several counts for them all."""
    healed = table.effects[option.effect].amount + me.amounts[Action.HEALING_BONUS]
    all_healed = healed * (me.energy // max(1, option.price))
    saves = -loss_cost(table, me, mind, -all_healed) >= GAME_WORTH
    return DEATH_COST if saves else -loss_cost(table, me, mind, -healed)


@rare_kernel
def _gain_by_saving(table: Table, me: Monster, mind: Mind, turns: float, energy: float) -> float:
    """Return what the best card that it cannot afford yet promises, allowing for the wait."""
    best = 0.0
    for slot in range(table.rules.market_size):
        card = table.market[slot]
        if card == NONE or price_of(table, me, card) <= me.energy:
            continue
        if mind.cards[card].saves_for:
            return _MOST_PROMISE
        price = price_of(table, me, card)
        wait = max(1.0, (price - me.energy) / _ENERGY_PER_TURN)
        if wait < turns:
            gain = min(card_worth(table, me, mind, card, turns - wait), _MOST_PROMISE) - price * energy
            best = max(best, mind.patience * gain / wait)
    return best


@rare_kernel
def _offers_a_rival_the_win(table: Table, me: Monster, mind: Mind) -> bool:
    """Say whether the market holds a card that a rival can afford, and that gives it the last points."""
    for seat in members(others(table, me)):
        rival = table.monsters[seat]
        short = table.rules.points_to_win - rival.points
        for slot in range(table.rules.market_size if short <= mind.most_card_points else 0):
            card = table.market[slot]
            if card == NONE or mind.cards[card].points < short or mind.cards[card].own_hit >= rival.health:
                continue
            if price_of(table, rival, card) <= rival.energy:
                return True
    return False
