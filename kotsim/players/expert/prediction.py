"""What a turn, or a choice in it, would make of a position. It follows `engine/turn.py`, without choices or luck.

Rivals are taken to yield as `expert` would, to pay for immunity against any hit that is dear, and to pay for healing
only to live.
"""

from kotsim.engine.conditions import dice_quantity, is_of_dice
from kotsim.engine.hands import count, number_points
from kotsim.engine.hooks import TRIGGER_HOOKS, any_of, has_hook, hook_set
from kotsim.engine.luck import mix
from kotsim.engine.mechanics.modifiers import smash_total, with_energy_bonus, with_healing_bonus
from kotsim.engine.powers import anyone_has, carries, effect_with, has
from kotsim.engine.seats import first_from, includes, neighbours_among
from kotsim.engine.state import Effect, Monster, Table
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_PLAYERS, MAX_POINTS, MAX_STOCK
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import bit_count, clockwise, copy_bytes, members
from kotsim.native.records import layout_of
from kotsim.players.expert.network import log_odds
from kotsim.players.expert.state import MOST_EVENTS, Expert, Position, Split
from kotsim.study.vocabulary import (
    BAY_OPEN_FROM,
    DEEDS,
    DICE_QUANTITIES,
    Action,
    Face,
    Quantity,
    Target,
    Trigger,
    exhaustive,
)

_POSITION_SIZE = layout_of(Position).itemsize
_DEAR_HIT = 2
_FRAIL = 4
"""With no more health than this, a heart heals before it cures a shrink token."""
_WOUND_TRIGGERS = hook_set(Trigger.WOUND, Trigger.WOUNDED)
_BUY = TRIGGER_HOOKS + Trigger.BUY


@inline_kernel
def copy(target: Position, source: Position) -> Position:
    copy_bytes(target, source, 0, _POSITION_SIZE)
    return target


@kernel
def next_in_order(table: Table) -> int:
    owed = table.owed_turns & table.living
    return first_from(owed, table.active) if owed else table.last_regular + 1


@kernel
def see_table(table: Table, expert: Expert) -> Position:
    """Return the table as it stands, with the active monster's turn all but over."""
    position = expert.start
    expert.stamp = expert.holdings_key = NONE
    position.hand, position.smashes, position.buyer = table.dice, table.smashes, table.active
    position.living, position.tokyo = table.living, table.tokyo
    position.immune, position.wounded = table.immune, table.wounded_by_active
    position.next = next_in_order(table)
    position.stamp = position.revived = position.fewer_dice = position.by_yield = position.blocked = 0
    position.at_goal = position.is_shopping = position.sold = position.gained_count = 0
    position.used = position.lost = NONE
    for seat in range(MAX_PLAYERS):
        monster = table.monsters[seat]
        position.health[seat], position.max_health[seat] = monster.health, monster.max_health
        position.points[seat], position.energy[seat] = monster.points, monster.energy
        position.poison[seat], position.shrink[seat] = monster.poison, monster.shrink
        position.at_goal |= (monster.points >= table.rules.points_to_win) << seat
        expert.yielded[seat].key = NONE
    if table.repeat_effect != NONE:
        repeat_turn(table, position, table.effects[table.repeat_effect].amount)
    return position


# Single changes.


@kernel
def stir(position: Position, kind: int, seat: int, value: int) -> None:
    """Give a position a new stamp, which like changes share."""
    position.stamp = mix(position.stamp, (value * MAX_PLAYERS + seat) * TRIGGER_HOOKS + kind)


@kernel
def change_energy(position: Position, seat: int, change: int) -> None:
    if change:
        position.energy[seat] = max(0, min(position.energy[seat] + change, MAX_STOCK))
        stir(position, Action.GAIN_ENERGY, seat, change)


@kernel
def change_tokens(position: Position, seat: int, poison: int, shrink: int) -> None:
    position.poison[seat] = min(position.poison[seat] + poison, MAX_STOCK)
    position.shrink[seat] = min(position.shrink[seat] + shrink, MAX_STOCK)
    stir(position, Action.GIVE_POISON, seat, position.poison[seat] * (MAX_STOCK + 1) + position.shrink[seat])


@kernel
def change_points(table: Table, position: Position, seat: int, change: int) -> None:
    position.points[seat] = points = max(0, min(position.points[seat] + change, table.rules.points_to_win))
    position.at_goal = position.at_goal & ~(1 << seat) | (points == table.rules.points_to_win) << seat


@kernel
def heal(table: Table, position: Position, seat: int, amount: int) -> None:
    healed = position.health[seat] + with_healing_bonus(table.monsters[seat], amount)
    position.health[seat] = min(healed, position.max_health[seat])


@kernel
def play_next(position: Position, seat: int, fewer_dice: int) -> None:
    position.next, position.fewer_dice = seat, fewer_dice
    stir(position, Action.EXTRA_TURN, seat, fewer_dice)


@kernel
def repeat_turn(table: Table, position: Position, fewer_dice: int) -> None:
    play_next(position, table.active, min(table.dice_penalty + fewer_dice, table.rules.dice))


@kernel
def use_up(position: Position, card: int) -> None:
    position.used = card
    stir(position, Action.CHARGED_ROLL, 0, card)


@kernel
def lose_card(table: Table, position: Position, card: int) -> None:
    holding, position.lost = table.holdings[card], card
    stir(position, Action.SELL_CARDS, 0, card)
    if holding.acts_as != NONE and carries(table.cards[holding.acts_as], Action.EXTRA_HEALTH):
        position.max_health[holding.owner] = table.rules.health
        heal(table, position, holding.owner, 0)


@kernel
def fire(table: Table, expert: Expert, owner: int, trigger: int, other: int, loss: int) -> None:
    if has(table.monsters[owner], TRIGGER_HOOKS + trigger) and expert.firing_count < MOST_EVENTS:
        firing = expert.firings[expert.firing_count]
        firing.owner, firing.trigger, firing.other, firing.loss = owner, trigger, other, loss
        expert.firing_count += 1


@inline_kernel
def enter_if_free(table: Table, expert: Expert, position: Position, seat: int) -> None:
    places = 1 + (table.rules.bay & (bit_count(position.living) >= BAY_OPEN_FROM))
    if bit_count(position.tokyo) < places and includes(position.living & ~position.tokyo, seat):
        position.tokyo |= 1 << seat
        change_points(table, position, seat, table.rules.enter_points)
        change_energy(position, seat, with_energy_bonus(table.monsters[seat], table.rules.tokyo_energy))
        fire(table, expert, seat, Trigger.ENTER, NONE, 0)


# Hits.


@rare_kernel
def _defend(table: Table, position: Position, victim: Monster, hit: int) -> int:
    """D1 to D5. Return what is left of a hit."""
    seat = victim.seat
    if includes(position.revived, seat):
        return hit
    hit = max(0, hit - position.blocked * victim.amounts[Action.CAMOUFLAGE])
    hit *= hit > victim.amounts[Action.ARMOR] and not includes(position.immune, seat)
    if hit >= min(_DEAR_HIT, position.health[seat]) and has(victim, Action.PAID_IMMUNITY):
        fee = table.effects[effect_with(table, victim, Action.PAID_IMMUNITY)].fee
        if fee <= position.energy[seat]:
            change_energy(position, seat, -fee)
            position.immune |= 1 << seat
            return 0
    if position.health[seat] <= hit < position.max_health[seat] and has(victim, Action.PAID_HEALING):
        effect = table.effects[effect_with(table, victim, Action.PAID_HEALING)]
        times = (hit - position.health[seat]) // with_healing_bonus(victim, effect.amount) + 1
        if times * effect.fee <= position.energy[seat]:
            change_energy(position, seat, -times * effect.fee)
            for _ in range(times):
                heal(table, position, seat, effect.amount)
    return hit


@kernel
def _fall(table: Table, expert: Expert, position: Position, seat: int) -> None:
    """D8 to D10."""
    position.tokyo &= ~(1 << seat)
    stir(position, Action.REVIVE, seat, 0)
    if has(table.monsters[seat], Action.REVIVE) and not includes(position.revived, seat):
        position.revived |= 1 << seat
        position.health[seat] = position.max_health[seat] = table.rules.health
        change_points(table, position, seat, -position.points[seat])
    else:
        position.living &= ~(1 << seat)
    if table.bay != NONE and bit_count(position.living) < BAY_OPEN_FROM:
        is_promoted = table.rules.promote_from_bay and bit_count(position.tokyo) == 1
        position.tokyo &= ~((not is_promoted) << table.bay)
    if anyone_has(table, TRIGGER_HOOKS + Trigger.OTHER_FALLS):
        for other in members(position.living & ~(1 << seat)):
            fire(table, expert, other, Trigger.OTHER_FALLS, NONE, 0)


@inline_kernel
def lose_health(table: Table, expert: Expert, position: Position, seat: int, hit: int, cause: int) -> bool:
    """D6 to D10. Return whether the monster is wounded."""
    loss = min(hit, position.health[seat])
    position.health[seat] -= loss
    position.wounded |= (loss > 0 and cause == table.active) << seat
    if loss and any_of(table.hooks, _WOUND_TRIGGERS):
        attacker = NONE if cause == seat else cause
        if position.health[seat]:
            fire(table, expert, seat, Trigger.WOUNDED, attacker, loss)
        if attacker != NONE:
            fire(table, expert, attacker, Trigger.WOUND, seat, loss)
    if loss and not position.health[seat]:
        _fall(table, expert, position, seat)
    return loss > 0


@inline_kernel
def take_hit(table: Table, expert: Expert, position: Position, seat: int, hit: int, cause: int) -> bool:
    if includes(table.defended | position.immune, seat):
        hit = _defend(table, position, table.monsters[seat], hit)
    return lose_health(table, expert, position, seat, hit, cause)


# Effects.


@kernel
def _with_points(position: Position, seats: int, at_least: int) -> int:
    found = 0
    for seat in members(seats):
        found |= (position.points[seat] >= at_least) << seat
    return found


@kernel
@exhaustive({*Quantity} - DICE_QUANTITIES, rest=[Quantity.LEADING])
def _quantity(table: Table, position: Position, seat: int, quantity: int, other: int, loss: int) -> int:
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
    return rivals != 0 and not _with_points(position, rivals, position.points[seat])


@kernel
def _holds(table: Table, position: Position, owner: int, effect: Effect, other: int, loss: int) -> bool:
    for index in range(effect.condition_count):
        condition = effect.conditions[index]
        if not condition.low <= _quantity(table, position, owner, condition.quantity, other, loss) <= condition.high:
            return False
    return True


@kernel
@exhaustive(Target, rest=[Target.ATTACKER, Target.VICTIM])
def _targets(position: Position, owner: int, target: int, other: int) -> int:
    rivals = position.living & ~(1 << owner)
    if target == Target.SELF:
        return position.living & 1 << owner
    if target == Target.OTHERS:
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
    return 0 if other == NONE else rivals & 1 << other


@inline_kernel
@exhaustive(DEEDS, rest=[Action.EXTRA_TURN])
def _act(table: Table, expert: Expert, position: Position, seat: int, action: int, amount: int, owner: int) -> None:
    if action == Action.GAIN_POINTS or action == Action.LOSE_POINTS:
        change_points(table, position, seat, amount if action == Action.GAIN_POINTS else -amount)
    elif action == Action.HIT:
        take_hit(table, expert, position, seat, amount, owner)
    elif action == Action.HEAL:
        heal(table, position, seat, amount)
    elif action == Action.GAIN_ENERGY:
        change_energy(position, seat, with_energy_bonus(table.monsters[seat], amount))
    elif action == Action.LOSE_ENERGY:
        change_energy(position, seat, -amount)
    elif action == Action.GIVE_POISON:
        change_tokens(position, seat, amount, 0)
    elif action == Action.GIVE_SHRINK:
        change_tokens(position, seat, 0, amount)
    elif action == Action.TAKE_TOKYO:
        position.tokyo &= 1 << seat
        enter_if_free(table, expert, position, seat)
    else:
        play_next(position, seat, 0)


@kernel
def _apply(
    table: Table, expert: Expert, position: Position, owner: int, effect: Effect, copies: int, other: int, loss: int
) -> None:
    if not includes(position.living, owner) or not _holds(table, position, owner, effect, other, loss):
        return
    for seat in members(_targets(position, owner, effect.target, other)):
        amount = effect.amount * copies
        if effect.per != NONE:
            amount *= _quantity(table, position, seat, effect.per, NONE, loss) // effect.every
        if amount:
            _act(table, expert, position, seat, effect.action, min(amount, MAX_STOCK), owner)


@kernel
def _apply_card(table: Table, expert: Expert, position: Position, card: int, hook: int) -> None:
    """Apply those effects of one of the buyer's new cards that have a hook."""
    for index in range(table.cards[card].first_effect, table.cards[card].end_effect):
        if table.effects[index].hook == hook:
            _apply(table, expert, position, position.buyer, table.effects[index], 1, NONE, 0)


@rare_kernel
def _resolve_firings(table: Table, expert: Expert, position: Position) -> None:
    done = 0
    while done < expert.firing_count:
        firing = expert.firings[done]
        owner = table.monsters[firing.owner]
        for index in range(owner.power_count * (not includes(position.revived, owner.seat))):
            power = owner.powers[index]
            effect = table.effects[power.effect]
            if power.hook == TRIGGER_HOOKS + firing.trigger and effect.card != position.lost:
                _apply(table, expert, position, owner.seat, effect, power.copies, firing.other, firing.loss)
        done += 1
    expert.firing_count = 0


@inline_kernel
def resolve(table: Table, expert: Expert, position: Position) -> None:
    if expert.firing_count:
        _resolve_firings(table, expert, position)


@inline_kernel
def trigger(table: Table, expert: Expert, position: Position, owner: int, when: int) -> None:
    fire(table, expert, owner, when, NONE, 0)
    resolve(table, expert, position)


# The steps of a turn.


@inline_kernel
def _enter(table: Table, expert: Expert, position: Position) -> None:
    """T10."""
    if position.smashes or not table.rules.enter_needs_smash:
        enter_if_free(table, expert, position, table.active)
        resolve(table, expert, position)


@inline_kernel
def _stay(table: Table, expert: Expert, position: Position, seat: int, held_hit: int) -> None:
    if held_hit:
        take_hit(table, expert, position, seat, held_hit, table.active)
        resolve(table, expert, position)


@inline_kernel
def _leave(table: Table, expert: Expert, position: Position, seat: int) -> None:
    position.tokyo &= ~(1 << seat)
    fire(table, expert, seat, Trigger.YIELD, table.active, 0)
    resolve(table, expert, position)


@kernel
def weigh_yielding(table: Table, expert: Expert, position: Position, seat: int, held_hit: int) -> tuple[int, int]:
    """Return a monster's log-odds if it stays, and if it leaves. It takes `held_hit` only if it stays (R31)."""
    staying, leaving = copy(expert.staying, position), copy(expert.leaving, position)
    _stay(table, expert, staying, seat, held_hit)
    _enter(table, expert, staying)
    _leave(table, expert, leaving, seat)
    _enter(table, expert, leaving)
    return log_odds(table, expert, staying, seat), log_odds(table, expert, leaving, seat)


@inline_kernel
def _would_yield(table: Table, expert: Expert, position: Position, seat: int, held_hit: int) -> bool:
    """A monster that yields to one attack is taken to yield to a harder one, if all else is the same."""
    last, health = expert.yielded[seat], position.health[seat] - held_hit
    key = (position.stamp * (MAX_POINTS + 1) + position.points[table.active]) << MAX_PLAYERS | position.tokyo
    if last.key == key and health <= last.health:
        return True
    staying, leaving = weigh_yielding(table, expert, position, seat, held_hit)
    if leaving > staying:
        last.key, last.health = key, health
        last.by_yield = expert.leaving.points[table.active] - expert.staying.points[table.active]
    return leaving > staying


@inline_kernel
def _attack(table: Table, expert: Expert, position: Position, me: Monster) -> None:
    """T8 and T9."""
    trigger(table, expert, position, me.seat, Trigger.ATTACK)
    rivals = (position.living & ~(1 << me.seat)) * includes(position.living, me.seat)
    across = ~position.tokyo if includes(position.tokyo, me.seat) else position.tokyo
    targets = rivals if has(me, Action.ATTACK_ALL) else rivals & across
    burn = me.amounts[Action.BURN_NEIGHBOURS]
    burned = neighbours_among(rivals, me.seat) if burn else 0
    poison, shrink = me.amounts[Action.POISON_ATTACK], me.amounts[Action.SHRINK_ATTACK]
    entitled = dodgers = 0
    for seat in members(targets | burned):
        hit = includes(targets, seat) * position.smashes + includes(burned, seat) * burn
        if has(table.monsters[seat], Action.DODGE) and includes(targets & position.tokyo, seat):
            dodgers |= 1 << seat
        elif take_hit(table, expert, position, seat, hit, me.seat) and includes(targets, seat):
            entitled |= 1 << seat
            if poison | shrink:
                change_tokens(position, seat, poison, shrink)
    resolve(table, expert, position)
    for seat in clockwise((entitled | dodgers) & position.tokyo, max(table.city, 0)):
        held_hit = includes(dodgers, seat) * (position.smashes + includes(burned, seat) * burn)
        if _would_yield(table, expert, position, seat, held_hit):
            position.by_yield = expert.yielded[seat].by_yield
            _leave(table, expert, position, seat)
        else:
            _stay(table, expert, position, seat, held_hit)


@rare_kernel
def _cure_tokens(position: Position, seat: int, hearts: int) -> int:
    """Return the hearts that are left for healing."""
    poison = min(hearts, position.poison[seat])
    needed = max(0, min(_FRAIL + 1, position.max_health[seat]) - position.health[seat])
    shrink = max(0, min(hearts - poison - needed, position.shrink[seat]))
    change_tokens(position, seat, -poison, -shrink)
    return hearts - poison - shrink


@rare_kernel
def _note_earned_repeat(table: Table, position: Position, me: Monster) -> None:
    for index in range(me.power_count):
        effect = table.effects[me.powers[index].effect]
        if effect.hook == Action.REPEAT_TURN and _holds(table, position, me.seat, effect, NONE, 0):
            repeat_turn(table, position, effect.amount)


@inline_kernel
def spend_hearts(table: Table, position: Position, seat: int, hearts: int) -> None:
    """T6."""
    if hearts and includes(position.living & ~position.tokyo, seat):
        if position.poison[seat] | position.shrink[seat]:
            hearts = _cure_tokens(position, seat, hearts)
        heal(table, position, seat, hearts)


@inline_kernel
def attack_and_enter(table: Table, expert: Expert, position: Position, me: Monster) -> None:
    """T8 to T10."""
    if position.smashes:
        _attack(table, expert, position, me)
    _enter(table, expert, position)


@kernel
def resolve_dice(table: Table, expert: Expert, position: Position, me: Monster, hand: int, splits: int) -> None:
    """T5 to T10. Of the roller's own points, hearts and energy, only those that `splits` names are added."""
    position.hand, position.smashes = hand, smash_total(table, me, hand)
    if splits & Split.POINTS:
        change_points(table, position, me.seat, number_points(table.rules, hand))
    if has(me, Action.REPEAT_TURN):
        _note_earned_repeat(table, position, me)
    trigger(table, expert, position, me.seat, Trigger.DICE)
    if splits & Split.HEARTS:
        spend_hearts(table, position, me.seat, count(hand, Face.HEART))
    if splits & Split.ENERGY:
        change_energy(position, me.seat, with_energy_bonus(me, count(hand, Face.ENERGY)))
    attack_and_enter(table, expert, position, me)


@kernel
def gain_card(table: Table, expert: Expert, position: Position, card: int) -> None:
    """The buyer gets a card, or copies one."""
    design, seat = table.cards[card], position.buyer
    if design.keep:
        position.gained[position.gained_count] = card
        position.gained_count += 1
        stir(position, Action.COPY_CARD, seat, card)
    for index in range(design.first_effect, design.end_effect * carries(design, Action.EXTRA_HEALTH)):
        if table.effects[index].hook == Action.EXTRA_HEALTH:
            position.max_health[seat] = max(position.max_health[seat], table.rules.health + table.effects[index].amount)
    if has_hook(design.hooks, _BUY):
        _apply_card(table, expert, position, card, _BUY)
    resolve(table, expert, position)


@kernel
def refill(position: Position, slots: int) -> None:
    position.sold |= slots
    stir(position, Action.BUY_FROM_DECK, 0, slots)


@kernel
def buy(table: Table, expert: Expert, position: Position, card: int, slot: int) -> None:
    """R14, once the card is paid for. `slot` is the market's, or NONE."""
    trigger(table, expert, position, position.buyer, Trigger.BUY_ANOTHER)
    if slot != NONE:
        refill(position, 1 << slot)
    gain_card(table, expert, position, card)


@inline_kernel
def end_turn(table: Table, expert: Expert, position: Position) -> None:
    """T12, after any sales."""
    seat = table.active
    fire(table, expert, seat, Trigger.TURN_END, NONE, 0)
    for index in range(position.gained_count * (position.buyer == seat)):
        _apply_card(table, expert, position, position.gained[index], TRIGGER_HOOKS + Trigger.TURN_END)
    resolve(table, expert, position)
    if position.poison[seat]:
        _suffer_poison(table, expert, position)


@rare_kernel
def _suffer_poison(table: Table, expert: Expert, position: Position) -> None:
    take_hit(table, expert, position, table.active, position.poison[table.active], NONE)
    resolve(table, expert, position)


@kernel
def at_turn_end(table: Table, expert: Expert, position: Position, seat: int) -> int:
    """Return a monster's log-odds if the turn ends here. `expert.trial` is left as the position then."""
    trial = copy(expert.trial, position)
    end_turn(table, expert, trial)
    return log_odds(table, expert, trial, seat)
