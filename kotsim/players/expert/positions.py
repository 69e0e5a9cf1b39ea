"""A position that might come about: making one of the table, changing it, and reading effects against it."""

from kotsim.engine.builds import uses_extended_rules
from kotsim.engine.conditions import dice_quantity, is_of_dice, named_seat, tally
from kotsim.engine.hooks import TRIGGER_HOOKS
from kotsim.engine.luck import mix
from kotsim.engine.mechanics.modifiers import with_energy_bonus, with_healing_bonus
from kotsim.engine.powers import carries, has, lives_at_zero_health
from kotsim.engine.seats import first_from, includes, neighbours_among
from kotsim.engine.state import Effect, Table
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_PLAYERS, MAX_STOCK
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import bit_count, copy_bytes, extended_build, members
from kotsim.native.records import layout_of, offset_of
from kotsim.players.expert.state import MOST_CHANGES, MOST_EVENTS, ONE, Expert, Position
from kotsim.vocabulary import (
    BAY_OPEN_FROM,
    DICE_QUANTITIES,
    NAMED,
    Action,
    Ban,
    Quantity,
    Target,
    Trigger,
    basic,
    exhaustive,
)

_POSITION_SIZE, _BASIC_SIZE = layout_of(Position).itemsize, offset_of(Position, "is_no_attack")


@inline_kernel
def copy(target: Position, source: Position) -> Position:
    copy_bytes(target, source, 0, _POSITION_SIZE if extended_build() else _BASIC_SIZE)
    return target


@kernel
def next_in_order(table: Table) -> int:
    owed = table.owed_turns & table.living
    return first_from(owed, table.active) if owed else table.last_regular + 1


@rare_kernel
def _see_intricacies(table: Table, position: Position) -> None:
    """A monster with a nearer goal is seen with more points, and one that cannot be hurt with full health."""
    position.is_no_attack = position.excess = position.more_rolls = position.resized = position.more_smashes = (
        position.change_count
    ) = 0
    position.spent, position.drawn, position.skips_step = NONE, False, False
    for seat in range(table.players):
        monster = table.monsters[seat]
        position.lost_health[seat] = min(monster.this_turn.lost, MAX_STOCK)
        position.dealt[seat], position.bans[seat] = min(monster.this_turn.dealt, MAX_STOCK), monster.bans
        position.health[seat] = monster.max_health if lives_at_zero_health(monster) else monster.health
        change_points(table, position, seat, monster.head_start)
    for _ in range(table.players):
        seat = first_from(table.living | (table.living == 0), position.next)
        position.next += (seat - position.next) % table.players + 1 if table.monsters[seat].skips else 0
        position.next %= table.players


@kernel
def see_table(table: Table, expert: Expert) -> Position:
    """Return the table as it stands, with the active monster's turn all but over."""
    position = expert.start
    expert.position_hash = expert.holdings_key = NONE
    position.hand, position.smashes, position.buyer = table.dice, table.smashes, table.active
    position.living, position.tokyo = table.living, table.tokyo
    position.immune, position.wounded = table.immune, table.wounded_by_active
    position.next = next_in_order(table)
    position.hash = position.revived = position.fewer_dice = position.by_yield = position.blocked = 0
    position.at_goal = position.is_shopping = position.sold = position.gained_count = 0
    position.used = position.lost = NONE
    for seat in range(MAX_PLAYERS):
        monster = table.monsters[seat]
        position.health[seat], position.max_health[seat] = monster.health, monster.max_health
        position.points[seat], position.energy[seat] = monster.points, monster.energy
        position.poison[seat], position.shrink[seat] = monster.poison, monster.shrink
        position.at_goal |= (monster.points >= table.rules.points_to_win) << seat
        expert.yielded[seat].key = NONE
    if uses_extended_rules(table):
        _see_intricacies(table, position)
    if table.repeat_effect != NONE:
        repeat_turn(table, position, table.effects[table.repeat_effect].amount)
    return position


# Single changes.


@kernel
def update_hash(position: Position, kind: int, seat: int, value: int) -> None:
    """Give a position a new hash. The same change to the same position gives the same one."""
    position.hash = mix(position.hash, (value * MAX_PLAYERS + seat) * TRIGGER_HOOKS + kind)


@kernel
def is_barred(position: Position, seat: int, ban: int) -> bool:
    return extended_build() and position.bans[seat] >> ban & 1 != 0


@kernel
def change_cards(position: Position, seat: int, card: int, share: int) -> None:
    change = position.changes[min(position.change_count, MOST_CHANGES - 1)]
    change.seat, change.card, change.share = seat, card, share
    position.change_count = min(position.change_count + 1, MOST_CHANGES)
    update_hash(position, Action.STEAL_CARD, seat, card * 4 * ONE + share)


@kernel
def change_energy(position: Position, seat: int, change: int) -> None:
    if change:
        position.energy[seat] = max(0, min(position.energy[seat] + change, MAX_STOCK))
        update_hash(position, Action.GAIN_ENERGY, seat, change)


@kernel
def change_tokens(position: Position, seat: int, poison: int, shrink: int) -> None:
    position.poison[seat] = min(position.poison[seat] + poison, MAX_STOCK)
    position.shrink[seat] = min(position.shrink[seat] + shrink, MAX_STOCK)
    update_hash(position, Action.GIVE_POISON, seat, position.poison[seat] * (MAX_STOCK + 1) + position.shrink[seat])


@kernel
def change_points(table: Table, position: Position, seat: int, change: int) -> None:
    position.points[seat] = points = max(0, min(position.points[seat] + change, table.rules.points_to_win))
    wins = points == table.rules.points_to_win and not is_barred(position, seat, Ban.WINNING)
    position.at_goal = position.at_goal & ~(1 << seat) | wins << seat


@kernel
def heal(table: Table, position: Position, seat: int, amount: int) -> None:
    amount *= not is_barred(position, seat, Ban.HEALING)
    healed = position.health[seat] + with_healing_bonus(table.monsters[seat], amount)
    position.health[seat] = min(healed, position.max_health[seat])


@kernel
def play_next(position: Position, seat: int, fewer_dice: int) -> None:
    position.next, position.fewer_dice = seat, fewer_dice
    update_hash(position, Action.EXTRA_TURN, seat, fewer_dice)


@kernel
def repeat_turn(table: Table, position: Position, fewer_dice: int) -> None:
    play_next(position, table.active, min(table.dice_penalty + fewer_dice, table.rules.dice))


@kernel
def use_up(position: Position, card: int) -> None:
    position.used = card
    update_hash(position, Action.CHARGED_ROLL, 0, card)


@rare_kernel
def note_terms(table: Table, position: Position, seat: int, card: int, change: int) -> None:
    """Allow for the bans and the goal of a card that a monster gets, with a `change` of 1, or loses, with -1."""
    for index in range(table.cards[card].first_effect, table.cards[card].end_effect):
        effect = table.effects[index]
        if effect.hook == Action.FORBID and not effect.is_conditional:
            position.bans[seat] = position.bans[seat] & ~effect.bans | effect.bans * (change > 0)
        own = table.monsters[seat].head_start
        change_points(table, position, seat, max(0, effect.head_start - own) if change > 0 else -effect.head_start)


@kernel
def lose_card(table: Table, position: Position, card: int) -> None:
    holding, position.lost = table.holdings[card], card
    update_hash(position, Action.SELL_CARDS, 0, card)
    if holding.acts_as != NONE and carries(table.cards[holding.acts_as], Action.EXTRA_HEALTH):
        position.max_health[holding.owner] = table.rules.health
        heal(table, position, holding.owner, 0)
    if uses_extended_rules(table) and holding.acts_as != NONE:
        note_terms(table, position, holding.owner, holding.acts_as, -1)


@kernel
def fire(table: Table, expert: Expert, subject: int, trigger: int, other: int, loss: int) -> None:
    if has(table.monsters[subject], TRIGGER_HOOKS + trigger) and expert.firing_count < MOST_EVENTS:
        firing = expert.firings[expert.firing_count]
        firing.subject, firing.trigger, firing.other, firing.loss = subject, trigger, other, loss
        firing.is_no_attack = expert.is_no_attack
        expert.firing_count += 1


@inline_kernel
def enter_if_free(table: Table, expert: Expert, position: Position, seat: int) -> None:
    places = 1 + (table.rules.bay & (bit_count(position.living) >= BAY_OPEN_FROM))
    is_free = bit_count(position.tokyo) < places and not is_barred(position, seat, Ban.ENTER)
    if is_free and includes(position.living & ~position.tokyo, seat):
        position.tokyo |= 1 << seat
        change_points(table, position, seat, table.rules.enter_points)
        change_energy(position, seat, with_energy_bonus(table.monsters[seat], table.rules.tokyo_energy))
        fire(table, expert, seat, Trigger.ENTER, NONE, 0)


# Reading a position.


@kernel
def _with_points(position: Position, seats: int, at_least: int) -> int:
    found = 0
    for seat in members(seats):
        found |= (position.points[seat] >= at_least) << seat
    return found


@rare_kernel
@exhaustive([Quantity.HIT, Quantity.HEALED, Quantity.BY_ATTACK])
def _tally(table: Table, position: Position, seat: int, quantity: int, size: int) -> int:
    """What the look-ahead does not follow is read from the table."""
    if quantity == Quantity.HIT or quantity == Quantity.HEALED:
        return size
    if quantity == Quantity.BY_ATTACK:
        return not position.is_no_attack
    if quantity == Quantity.LOST or quantity == Quantity.DEALT:
        return position.lost_health[seat] if quantity == Quantity.LOST else position.dealt[seat]
    if quantity == Quantity.POISON or quantity == Quantity.SHRINK:
        return position.poison[seat] if quantity == Quantity.POISON else position.shrink[seat]
    if quantity == Quantity.EXCESS:
        return position.excess
    return tally(table, table.monsters[seat], quantity) + position.more_rolls * (quantity == Quantity.ROLLS)


@kernel
@exhaustive({*basic(Quantity)} - DICE_QUANTITIES)
def quantity_of(table: Table, position: Position, seat: int, quantity: int, other: int, loss: int) -> int:
    rivals = position.living & ~(1 << seat)
    if is_of_dice(quantity):
        return dice_quantity(quantity, position.hand, position.smashes)
    if quantity == Quantity.IN_TOKYO:
        return includes(position.tokyo, seat)
    if quantity == Quantity.HEALTH:
        return position.health[seat]
    if quantity == Quantity.POINTS:
        return position.points[seat]
    if quantity == Quantity.ENERGY:
        return position.energy[seat]
    if quantity == Quantity.CARDS:
        return table.monsters[seat].card_count + position.gained_count * (seat == position.buyer)
    if quantity == Quantity.MONSTERS:
        return bit_count(position.living)
    if quantity == Quantity.CAUSED_LOSS:
        return position.wounded != 0
    if quantity == Quantity.LOSS:
        return loss
    if quantity == Quantity.ATTACKER_IN_TOKYO:
        return other != NONE and includes(position.tokyo, other)
    if quantity == Quantity.LAST:
        return rivals != 0 and _with_points(position, rivals, position.points[seat] + 1) == rivals
    if quantity == Quantity.LEADING:
        return rivals != 0 and not _with_points(position, rivals, position.points[seat])
    return _tally(table, position, seat, quantity, loss)


@kernel
def holds(table: Table, position: Position, owner: int, effect: Effect, subject: int, other: int, loss: int) -> bool:
    for index in range(effect.condition_count):
        condition = effect.conditions[index]
        seat = named_seat(table, owner, condition.who, subject, other)
        if seat == NONE:
            return False
        if not condition.low <= quantity_of(table, position, seat, condition.quantity, other, loss) <= condition.high:
            return False
    return True


@kernel
@exhaustive(Target, rest=NAMED)
def targets(table: Table, position: Position, owner: int, target: int, subject: int, other: int) -> int:
    rivals = position.living & ~(1 << owner)
    if target == Target.SELF:
        return position.living & 1 << owner
    if target == Target.OTHERS or target == Target.CHOSEN:
        return rivals
    if target == Target.ALL:
        return position.living
    if target == Target.NEIGHBOURS:
        return neighbours_among(rivals, owner)
    if target == Target.OTHERS_IN_TOKYO:
        return rivals & position.tokyo
    if target == Target.OTHERS_OUTSIDE:
        return rivals & ~position.tokyo
    if target == Target.LEADERS:
        most = 0
        for seat in members(rivals):
            most = max(most, position.points[seat])
        return _with_points(position, rivals, most)
    seat = named_seat(table, owner, target, subject, other)
    return 0 if seat == NONE else position.living & 1 << seat
