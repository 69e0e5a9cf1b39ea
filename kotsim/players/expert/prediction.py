"""What an attack, a yield or a purchase would make of the position. Luck, such as Camouflage, is left out."""

from kotsim.engine.conditions import amount_for, holds, targets_of
from kotsim.engine.hooks import TRIGGER_HOOKS
from kotsim.engine.mechanics.modifiers import attack_targets
from kotsim.engine.powers import has
from kotsim.engine.seats import first_from, includes, neighbours
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE
from kotsim.native.jit import kernel
from kotsim.native.machine import bit_count, copy_bytes, members
from kotsim.native.records import layout_of
from kotsim.players.expert.network import chance
from kotsim.players.expert.state import Expert, PredictedPosition
from kotsim.players.heuristic.card_worth import trigger_points
from kotsim.players.heuristic.shopping import fee_to_survive
from kotsim.players.heuristic.valuation import hit_after_armor
from kotsim.study.vocabulary import BAY_OPEN_FROM, DEEDS, Action, Trigger, exhaustive

_POSITION_SIZE = layout_of(PredictedPosition).itemsize
_DEAR_HIT = 2
"""A monster that can pay for immunity is expected to, against a hit of this size."""


@kernel
def copy_table(table: Table, position: PredictedPosition) -> None:
    """PredictedPosition the table as it stands, with the active monster's turn all but over."""
    position.living, position.tokyo, position.buyer = table.living, table.tokyo, table.active
    owed = table.owed_turns & table.living
    position.next = first_from(owed, table.active) if owed else table.last_regular + 1
    position.card, position.bargain = NONE, 0.0
    for seat in range(table.players):
        monster = table.monsters[seat]
        position.health[seat], position.points[seat], position.energy[seat] = (
            monster.health,
            monster.points,
            monster.energy,
        )
        position.poison[seat], position.shrink[seat] = monster.poison, monster.shrink


@kernel
def wound(table: Table, position: PredictedPosition, seat: int, hit: int) -> bool:
    """Return whether a hit wounds a monster."""
    victim, hit = table.monsters[seat], hit_after_armor(table.monsters[seat], hit)
    if hit == 0 or includes(table.immune | ~position.living, seat):
        return False
    fee = fee_to_survive(table, victim) if has(victim, Action.PAID_IMMUNITY) else position.energy[seat] + 1
    if hit >= min(_DEAR_HIT, position.health[seat]) and fee <= position.energy[seat]:
        position.energy[seat] -= fee
        return False
    position.health[seat] -= hit
    if position.health[seat] <= 0:
        position.tokyo &= ~(1 << seat)
        if has(victim, Action.REVIVE):
            position.health[seat], position.points[seat] = table.rules.health, 0
        else:
            position.living &= ~(1 << seat)
        if table.bay != NONE and bit_count(position.living) < BAY_OPEN_FROM:
            position.tokyo &= ~(1 << table.bay)
    return True


@kernel
def enter_if_free(table: Table, position: PredictedPosition, seat: int) -> None:
    places = 1 + (table.rules.bay and bit_count(position.living) >= BAY_OPEN_FROM)
    if bit_count(position.tokyo) < places and not includes(position.tokyo, seat):
        position.tokyo |= 1 << seat
        position.points[seat] += table.rules.enter_points


@kernel
def prefers_to_yield(table: Table, expert: Expert, position: PredictedPosition, seat: int, held_hit: int) -> bool:
    """`held_hit` is one that it takes only if it stays (R31)."""
    other = expert.other
    copy_bytes(other, position, 0, _POSITION_SIZE)
    wound(table, other, seat, held_hit)
    enter_if_free(table, other, table.active)
    staying = chance(table, expert, other, seat)
    copy_bytes(other, position, 0, _POSITION_SIZE)
    other.tokyo &= ~(1 << seat)
    enter_if_free(table, other, table.active)
    return chance(table, expert, other, seat) > staying


@kernel
def predict_attack(table: Table, expert: Expert, me: Monster, smashes: int) -> None:
    """PredictedPosition T8 to T10. Rivals are expected to yield as it would."""
    position = expert.position
    copy_table(table, position)
    targets = attack_targets(table, me) if smashes else 0
    burn = me.amounts[Action.BURN_NEIGHBOURS]
    burned = neighbours(table, me) if burn and smashes else 0
    entitled = dodgers = 0
    for seat in members(targets | burned):
        if includes(targets & table.tokyo, seat) and has(table.monsters[seat], Action.DODGE):
            dodgers |= 1 << seat
        elif wound(table, position, seat, includes(targets, seat) * smashes + includes(burned, seat) * burn):
            entitled |= targets & 1 << seat
    for seat in members(entitled):
        position.poison[seat] += me.amounts[Action.POISON_ATTACK]
        position.shrink[seat] += me.amounts[Action.SHRINK_ATTACK]
    for seat in members((entitled | dodgers) & position.tokyo):
        held_hit = includes(dodgers, seat) * (smashes + includes(burned, seat) * burn)
        if prefers_to_yield(table, expert, position, seat, held_hit):
            position.tokyo &= ~(1 << seat)
        else:
            wound(table, position, seat, held_hit)
    if smashes or not table.rules.enter_needs_smash:
        enter_if_free(table, position, me.seat)


@kernel
@exhaustive(DEEDS, rest=[Action.EXTRA_TURN])
def _act(table: Table, position: PredictedPosition, seat: int, action: int, amount: int) -> None:
    monster = table.monsters[seat]
    if action == Action.GAIN_POINTS or action == Action.LOSE_POINTS:
        position.points[seat] = max(0, position.points[seat] + (amount if action == Action.GAIN_POINTS else -amount))
    elif action == Action.GAIN_ENERGY or action == Action.LOSE_ENERGY:
        position.energy[seat] = max(0, position.energy[seat] + (amount if action == Action.GAIN_ENERGY else -amount))
    elif action == Action.HEAL:
        position.health[seat] = min(
            position.health[seat] + amount + monster.amounts[Action.HEALING_BONUS], monster.max_health
        )
    elif action == Action.HIT:
        wound(table, position, seat, amount)
    elif action == Action.GIVE_POISON:
        position.poison[seat] += amount
    elif action == Action.GIVE_SHRINK:
        position.shrink[seat] += amount
    elif action == Action.TAKE_TOKYO:
        position.tokyo &= 1 << seat
        enter_if_free(table, position, seat)
    else:
        position.next = seat


@kernel
def predict_purchase(table: Table, position: PredictedPosition, me: Monster, card: int, price: int) -> None:
    copy_table(table, position)
    position.buyer, position.card = me.seat, card if table.cards[card].keep else NONE
    position.energy[me.seat] -= price
    position.points[me.seat] += trigger_points(table, me, Trigger.BUY_ANOTHER)
    for index in range(table.cards[card].first_effect, table.cards[card].end_effect):
        effect = table.effects[index]
        if effect.hook == TRIGGER_HOOKS + Trigger.BUY and holds(table, me, effect, table.dice, NONE, 0):
            for seat in members(targets_of(table, me, effect, NONE) & position.living):
                _act(table, position, seat, effect.action, amount_for(table, table.monsters[seat], effect, 1, 0))
