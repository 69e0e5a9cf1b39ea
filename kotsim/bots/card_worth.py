"""What a card is worth to a monster in a position, from its effects."""

from kotsim.bots.mind import DEATH_COST, Mind
from kotsim.bots.side_effects import effects_worth, trigger_points
from kotsim.bots.stakes import points_worth
from kotsim.engine.powers import carries
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE, TRIGGER_HOOKS
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import bit_count, members, smaller
from kotsim.vocabulary import Action, Trigger

_BUY = TRIGGER_HOOKS + Trigger.BUY
_COMPLICATIONS = 1 << TRIGGER_HOOKS + Trigger.BUY_ANOTHER | 1 << Action.REVIVE


@kernel
def lasting_worth(table: Table, mind: Mind, card: int, turns: float) -> float:
    """Return the worth of owning a card for some more own turns."""
    appraisal = mind.cards[card]
    return appraisal.income[bit_count(table.living)] * smaller(turns, appraisal.turns)


@inline_kernel
def _new_lasting_worth(table: Table, me: Monster, mind: Mind, card: int, turns: float) -> float:
    return lasting_worth(table, mind, card, turns) * (mind.cards[card].needless_with & ~me.hooks != 0)


@kernel
def fresh_worth(table: Table, me: Monster, mind: Mind, card: int, turns: float) -> float:
    """Return the worth of getting a card that copies no other, by purchase or by aiming at it."""
    design = table.cards[card]
    worth = _new_lasting_worth(table, me, mind, card, turns)
    if carries(design, _BUY):
        worth += effects_worth(table, me, mind, design.first_effect, design.end_effect, _BUY, NONE, 0)
    return worth


@rare_kernel
def _intricate_worth(table: Table, me: Monster, mind: Mind, card: int, turns: float) -> float:
    design, best_copy = table.cards[card], 0.0
    for seat in members(table.living if carries(design, Action.COPY_CARD) else 0):
        owner = table.monsters[seat]
        for index in range(owner.card_count):
            best_copy = max(best_copy, fresh_worth(table, me, mind, owner.cards[index], turns))
    points = trigger_points(table, me, Trigger.BUY_ANOTHER)
    return best_copy + effects_worth(table, me, mind, design.first_effect, design.end_effect, _BUY, NONE, points)


@inline_kernel
def card_worth(table: Table, me: Monster, mind: Mind, card: int, turns: float) -> float:
    appraisal = mind.cards[card]
    worth = _new_lasting_worth(table, me, mind, card, turns) + appraisal.liking
    if appraisal.is_intricate | (me.hooks & _COMPLICATIONS | me.poison != 0):
        return worth + _intricate_worth(table, me, mind, card, turns)
    # What `effects_worth` would find, without a branch to mispredict.
    health = max(0, min(me.health + appraisal.healing - appraisal.own_hit, me.max_health))
    worth += mind.health_worth[health] - mind.health_worth[me.health] - (health == 0) * DEATH_COST
    return worth + points_worth(table, me, mind, me.points, appraisal.points)


@kernel
def held_worth(table: Table, mind: Mind, card: int, turns: float) -> float:
    """Return what an owned card is still worth, with the charges that it has left."""
    holding = table.holdings[card]
    if holding.acts_as == NONE:
        return 0.0
    charges = table.cards[holding.acts_as].charges
    lasts = mind.cards[holding.acts_as].turns * holding.charges / charges if charges else turns
    return lasting_worth(table, mind, holding.acts_as, smaller(turns, lasts))
