"""Purchases that decide the game: cards that win together, and the energy that it needs to outlive its poison."""

from kotsim.bots.mind import GAME_WORTH, Mind
from kotsim.bots.side_effects import effect_points, trigger_points
from kotsim.bots.stakes import hit_after_armor, surely_kills
from kotsim.engine.powers import effect_with, has
from kotsim.engine.seats import in_tokyo, others
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE, TRIGGER_HOOKS, Move
from kotsim.limits import MAX_STOCK
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import bit_count, members
from kotsim.vocabulary import Action, Target, Trigger

_MOST_COMBINED = 8
"""It tries every set of the first so many options."""
_BUY, _TURN_END = TRIGGER_HOOKS + Trigger.BUY, TRIGGER_HOOKS + Trigger.TURN_END


@rare_kernel
def fee_to_survive(table: Table, me: Monster) -> int:
    """Return the price of immunity for this turn, or more than it can have if it owns none."""
    if not has(me, Action.PAID_IMMUNITY):
        return MAX_STOCK + 1
    return table.effects[effect_with(table, me, Action.PAID_IMMUNITY)].fee


@rare_kernel
def first_of_winning_set(table: Table, me: Monster, mind: Mind) -> int:
    """Return the first of some cards that win together, and can all be paid for, or NONE. Healing goes first."""
    each, fee = trigger_points(table, me, Trigger.BUY_ANOTHER), fee_to_survive(table, me)
    for chosen in range(1, 1 << min(table.option_count, _MOST_COMBINED)):
        price = points = own_hit = others_hit = healing = 0
        first = NONE
        for index in members(chosen):
            option = table.options[index]
            if option.move > Move.BUY_FROM_DECK or mind.cards[option.card].liking <= -GAME_WORTH:
                price = me.energy + 1
                break
            card = mind.cards[option.card]
            price, healing = price + option.price, healing + card.healing
            points += card.points + each + _side_points(table, me, option.card, bit_count(chosen) == 1)
            own_hit, others_hit = own_hit + hit_after_armor(me, card.own_hit), others_hit + card.others_hit
            first = index if first == NONE or (card.healing and not card.own_hit) else first
        if price > me.energy:
            continue
        lives = own_hit + hit_after_armor(me, me.poison) < min(me.health + healing, me.max_health)
        wins = me.points + points >= table.rules.points_to_win or _kills_all(table, me, others_hit)
        if wins and (lives or price + fee <= me.energy):
            return first
    return NONE


@kernel
def _side_points(table: Table, me: Monster, card: int, is_alone: bool) -> int:
    """Return what a card brings by entering Tokyo, or at the turn's end, which another purchase might spoil."""
    points = 0
    for index in range(table.cards[card].first_effect, table.cards[card].end_effect):
        effect = table.effects[index]
        if effect.hook == _BUY and effect.action == Action.TAKE_TOKYO and effect.target == Target.SELF:
            points += table.rules.enter_points * (effect.condition_count == 0 and not in_tokyo(me))
        elif effect.hook == _TURN_END and is_alone and effect.per == NONE and table.active == me.seat:
            points += effect_points(table, me, effect, 1)
    return points


@kernel
def _kills_all(table: Table, me: Monster, hit: int) -> bool:
    kills = True
    for seat in members(others(table, me)):
        kills &= surely_kills(table, table.monsters[seat], hit)
    return kills
