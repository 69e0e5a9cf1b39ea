"""What a card is worth to a monster in a position, from its effects."""

from kotsim.bots.mind import Mind
from kotsim.bots.side_effects import effects_worth
from kotsim.engine.powers import carries, has
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE, TRIGGER_HOOKS
from kotsim.native.jit import inline_kernel, kernel
from kotsim.native.machine import bit_count, clockwise
from kotsim.vocabulary import Action, Trigger

_BUY = TRIGGER_HOOKS + Trigger.BUY
_NO_BETTER_TWICE = sum(
    1 << action
    for action in Action
    if action >= Action.EXTRA_HEALTH
    and action
    not in (Action.BATTERY, Action.CHARGED_ROLL, Action.SET_DIE_EACH_TURN, Action.SET_DIE_ONCE, Action.COPY_CARD)
) | (1 << Action.REPEAT_TURN)


@kernel
def lasting_worth(table: Table, mind: Mind, card: int, turns: float) -> float:
    """Return the worth of owning a card for some more own turns."""
    appraisal = mind.cards[card]
    return appraisal.income[bit_count(table.living)] * min(turns, appraisal.turns)


@inline_kernel
def fresh_worth(table: Table, me: Monster, mind: Mind, card: int, turns: float) -> float:
    """Return the worth of getting a card that copies no other, by purchase or by aiming at it."""
    design = table.cards[card]
    is_needless = (design.hooks & _NO_BETTER_TWICE != 0) & (design.hooks & ~(me.hooks & _NO_BETTER_TWICE) == 0)
    worth = lasting_worth(table, mind, card, turns) * (not is_needless)
    if carries(design, _BUY) or has(me, TRIGGER_HOOKS + Trigger.BUY_ANOTHER):
        worth += effects_worth(table, me, mind, design.first_effect, design.end_effect, _BUY, NONE)
    return worth


@kernel
def _best_copy(table: Table, me: Monster, mind: Mind, turns: float) -> float:
    best = 0.0
    for seat in clockwise(table.living, 0):
        owner = table.monsters[seat]
        for index in range(owner.card_count):
            best = max(best, fresh_worth(table, me, mind, owner.cards[index], turns))
    return best


@kernel
def card_worth(table: Table, me: Monster, mind: Mind, card: int, turns: float) -> float:
    worth = fresh_worth(table, me, mind, card, turns) + mind.cards[card].liking
    if carries(table.cards[card], Action.COPY_CARD):
        worth += _best_copy(table, me, mind, turns)
    return worth


@kernel
def held_worth(table: Table, mind: Mind, card: int, turns: float) -> float:
    """Return what an owned card is still worth, with the charges that it has left."""
    holding = table.holdings[card]
    if holding.acts_as == NONE:
        return 0.0
    charges = table.cards[holding.acts_as].charges
    lasts = mind.cards[holding.acts_as].turns * holding.charges / charges if charges else turns
    return lasting_worth(table, mind, holding.acts_as, min(turns, lasts))
