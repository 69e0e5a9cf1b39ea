"""What an attack, a yield or a purchase would make of the position. Luck, such as Camouflage, is left out."""

from kotsim.bots.side_effects import trigger_points
from kotsim.bots.stakes import hit_after_armor
from kotsim.bots.sure_buys import fee_to_survive
from kotsim.engine.conditions import amount_for, holds, targets_of
from kotsim.engine.mechanics.modifiers import attack_targets
from kotsim.engine.powers import has
from kotsim.engine.seats import first_from, includes, neighbours
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE, TRIGGER_HOOKS
from kotsim.expert.judging import chance
from kotsim.expert.memory import Expert, Sketch
from kotsim.native.jit import kernel
from kotsim.native.machine import bit_count, copy_bytes, members
from kotsim.native.records import layout_of
from kotsim.vocabulary import BAY_OPEN_FROM, Action, Trigger

_SKETCH_SIZE = layout_of(Sketch).itemsize
_DEAR_HIT = 2
"""A monster that can pay for immunity is expected to, against a hit of this size."""


@kernel
def draw(table: Table, sketch: Sketch) -> None:
    """Sketch the table as it stands, with the active monster's turn all but over."""
    sketch.living, sketch.tokyo, sketch.buyer = table.living, table.tokyo, table.active
    owed = table.owed_turns & table.living
    sketch.next = first_from(owed, table.active) if owed else table.last_regular + 1
    sketch.card, sketch.bargain = NONE, 0.0
    for seat in range(table.players):
        monster = table.monsters[seat]
        sketch.health[seat], sketch.points[seat], sketch.energy[seat] = monster.health, monster.points, monster.energy
        sketch.poison[seat], sketch.shrink[seat] = monster.poison, monster.shrink


@kernel
def wound(table: Table, sketch: Sketch, seat: int, hit: int) -> bool:
    """Return whether a hit wounds a monster."""
    victim, hit = table.monsters[seat], hit_after_armor(table.monsters[seat], hit)
    if hit == 0 or includes(table.immune | ~sketch.living, seat):
        return False
    fee = fee_to_survive(table, victim) if has(victim, Action.PAID_IMMUNITY) else sketch.energy[seat] + 1
    if hit >= min(_DEAR_HIT, sketch.health[seat]) and fee <= sketch.energy[seat]:
        sketch.energy[seat] -= fee
        return False
    sketch.health[seat] -= hit
    if sketch.health[seat] <= 0:
        sketch.tokyo &= ~(1 << seat)
        if has(victim, Action.REVIVE):
            sketch.health[seat], sketch.points[seat] = table.rules.health, 0
        else:
            sketch.living &= ~(1 << seat)
        if table.bay != NONE and bit_count(sketch.living) < BAY_OPEN_FROM:
            sketch.tokyo &= ~(1 << table.bay)
    return True


@kernel
def enter_if_free(table: Table, sketch: Sketch, seat: int) -> None:
    places = 1 + (table.rules.bay and bit_count(sketch.living) >= BAY_OPEN_FROM)
    if bit_count(sketch.tokyo) < places and not includes(sketch.tokyo, seat):
        sketch.tokyo |= 1 << seat
        sketch.points[seat] += table.rules.enter_points


@kernel
def prefers_to_yield(table: Table, expert: Expert, sketch: Sketch, seat: int, held_hit: int) -> bool:
    """`held_hit` is one that it takes only if it stays (R31)."""
    other = expert.other
    copy_bytes(other, sketch, 0, _SKETCH_SIZE)
    wound(table, other, seat, held_hit)
    enter_if_free(table, other, table.active)
    staying = chance(table, expert, other, seat)
    copy_bytes(other, sketch, 0, _SKETCH_SIZE)
    other.tokyo &= ~(1 << seat)
    enter_if_free(table, other, table.active)
    return chance(table, expert, other, seat) > staying


@kernel
def sketch_attack(table: Table, expert: Expert, me: Monster, smashes: int) -> None:
    """Sketch T8 to T10. Rivals are expected to yield as it would."""
    sketch = expert.sketch
    draw(table, sketch)
    targets = attack_targets(table, me) if smashes else 0
    burn = me.amounts[Action.BURN_NEIGHBOURS]
    burned = neighbours(table, me) if burn and smashes else 0
    entitled = dodgers = 0
    for seat in members(targets | burned):
        if includes(targets & table.tokyo, seat) and has(table.monsters[seat], Action.DODGE):
            dodgers |= 1 << seat
        elif wound(table, sketch, seat, includes(targets, seat) * smashes + includes(burned, seat) * burn):
            entitled |= targets & 1 << seat
    for seat in members(entitled):
        sketch.poison[seat] += me.amounts[Action.POISON_ATTACK]
        sketch.shrink[seat] += me.amounts[Action.SHRINK_ATTACK]
    for seat in members((entitled | dodgers) & sketch.tokyo):
        held_hit = includes(dodgers, seat) * (smashes + includes(burned, seat) * burn)
        if prefers_to_yield(table, expert, sketch, seat, held_hit):
            sketch.tokyo &= ~(1 << seat)
        else:
            wound(table, sketch, seat, held_hit)
    if smashes or not table.rules.enter_needs_smash:
        enter_if_free(table, sketch, me.seat)


@kernel
def _act(table: Table, sketch: Sketch, seat: int, action: int, amount: int) -> None:
    monster = table.monsters[seat]
    if action == Action.GAIN_POINTS or action == Action.LOSE_POINTS:
        sketch.points[seat] = max(0, sketch.points[seat] + (amount if action == Action.GAIN_POINTS else -amount))
    elif action == Action.GAIN_ENERGY or action == Action.LOSE_ENERGY:
        sketch.energy[seat] = max(0, sketch.energy[seat] + (amount if action == Action.GAIN_ENERGY else -amount))
    elif action == Action.HEAL:
        sketch.health[seat] = min(
            sketch.health[seat] + amount + monster.amounts[Action.HEALING_BONUS], monster.max_health
        )
    elif action == Action.HIT:
        wound(table, sketch, seat, amount)
    elif action == Action.GIVE_POISON:
        sketch.poison[seat] += amount
    elif action == Action.GIVE_SHRINK:
        sketch.shrink[seat] += amount
    elif action == Action.TAKE_TOKYO:
        sketch.tokyo &= 1 << seat
        enter_if_free(table, sketch, seat)
    else:
        sketch.next = seat


@kernel
def sketch_purchase(table: Table, sketch: Sketch, me: Monster, card: int, price: int) -> None:
    draw(table, sketch)
    sketch.buyer, sketch.card = me.seat, card if table.cards[card].keep else NONE
    sketch.energy[me.seat] -= price
    sketch.points[me.seat] += trigger_points(table, me, Trigger.BUY_ANOTHER)
    for index in range(table.cards[card].first_effect, table.cards[card].end_effect):
        effect = table.effects[index]
        if effect.hook == TRIGGER_HOOKS + Trigger.BUY and holds(table, me, effect, table.dice, NONE, 0):
            for seat in members(targets_of(table, me, effect, NONE) & sketch.living):
                _act(table, sketch, seat, effect.action, amount_for(table, table.monsters[seat], effect, 1, 0))
