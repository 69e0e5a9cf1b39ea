"""Reading effects against a position. Nothing here changes the game, so bots use it to look ahead."""

from kotsim.engine.hands import FACES, count
from kotsim.engine.seats import in_tokyo, includes, most_points, neighbours, others, with_points
from kotsim.engine.state import Effect, Monster, Table
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_STOCK
from kotsim.native.jit import kernel
from kotsim.native.machine import bit_count
from kotsim.study.vocabulary import DICE_QUANTITIES, FACES_COUNTED, Face, Quantity, Target, exhaustive

_OF_DICE = sum(2 << quantity for quantity in DICE_QUANTITIES)
"""Bit 0 is that of NONE."""
_OF_THE_TRIGGER = (Quantity.LOSS, Quantity.ATTACKER_IN_TOKYO)


@kernel
def is_of_dice(quantity: int) -> bool:
    """Say whether a quantity, which may be NONE, describes the owner's dice."""
    return _OF_DICE >> quantity + 1 & 1 != 0


@kernel
@exhaustive(DICE_QUANTITIES, rest=FACES_COUNTED)
def dice_quantity(quantity: int, hand: int, smashes: int) -> int:
    if quantity == Quantity.SMASHES:
        return smashes
    if quantity == Quantity.FACES:
        faces = int(smashes > 0)  # R20
        for face in range(FACES):
            faces += (face != Face.SMASH) & (count(hand, face) > 0)
        return faces
    return count(hand, quantity)


@kernel
@exhaustive({*Quantity} - {*DICE_QUANTITIES, *_OF_THE_TRIGGER}, rest=[Quantity.LEADING])
def monster_quantity(table: Table, monster: Monster, quantity: int) -> int:
    if quantity == Quantity.IN_TOKYO:
        return in_tokyo(monster)
    if quantity == Quantity.HEALTH:
        return monster.health
    if quantity == Quantity.POINTS:
        return monster.points
    if quantity == Quantity.ENERGY:
        return monster.energy
    if quantity == Quantity.CARDS:
        return monster.card_count
    if quantity == Quantity.MONSTERS:
        return bit_count(table.living)
    if quantity == Quantity.CAUSED_LOSS:
        return table.wounded_by_active != 0
    rivals = others(table, monster)
    if quantity == Quantity.LAST:
        return rivals != 0 and with_points(table, rivals, monster.points + 1) == rivals
    return rivals != 0 and most_points(table, rivals) < monster.points


@kernel
@exhaustive(_OF_THE_TRIGGER)
def _quantity(table: Table, monster: Monster, quantity: int, hand: int, other: int, loss: int) -> int:
    if is_of_dice(quantity):
        return dice_quantity(quantity, hand, table.smashes)
    if quantity == Quantity.LOSS:
        return loss
    if quantity == Quantity.ATTACKER_IN_TOKYO:
        return other != NONE and includes(table.tokyo, other)
    return monster_quantity(table, monster, quantity)


@kernel
def holds(table: Table, owner: Monster, effect: Effect, hand: int, other: int, loss: int) -> bool:
    """Test an effect's conditions. `other` is the attacker or victim of its trigger, and `loss` the wound."""
    for index in range(effect.condition_count):
        condition = effect.conditions[index]
        value = _quantity(table, owner, condition.quantity, hand, other, loss)
        if value < condition.low or value > condition.high:
            return False
    return True


@kernel
@exhaustive(Target, rest=[Target.ATTACKER, Target.VICTIM])
def targets_of(table: Table, owner: Monster, effect: Effect, other: int) -> int:
    if effect.target == Target.SELF:
        return 1 << owner.seat
    rivals = others(table, owner)
    if effect.target == Target.OTHERS:
        return rivals
    if effect.target == Target.ALL:
        return table.living
    if effect.target == Target.NEIGHBOURS:
        return neighbours(table, owner)
    if effect.target == Target.OTHERS_IN_TOKYO:
        return rivals & table.tokyo
    if effect.target == Target.OTHERS_OUTSIDE:
        return rivals & ~table.tokyo
    if effect.target == Target.LEADERS:
        return with_points(table, rivals, most_points(table, rivals))
    return 0 if other == NONE else rivals & 1 << other


@kernel
def amount_for(table: Table, target: Monster, effect: Effect, copies: int, loss: int) -> int:
    amount = effect.amount * copies
    if effect.per != NONE:
        amount *= _quantity(table, target, effect.per, table.dice, NONE, loss) // effect.every
    return min(amount, MAX_STOCK)
