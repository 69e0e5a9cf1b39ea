"""What hits and triggered effects would make of a position. It follows `engine/damage.py` and `engine/deeds.py`.

A monster is taken to pay for immunity against any hit that is dear, to pay for healing only to live, and to take any
offer that is usually worth its fee.
"""

from kotsim.engine.builds import uses_extended_rules
from kotsim.engine.conditions import times_counted
from kotsim.engine.deeds import PICK_A_CARD, may_pick
from kotsim.engine.expansion import has_roster
from kotsim.engine.hands import count
from kotsim.engine.hooks import TRIGGER_HOOKS, any_of, has_hook, hook_set, is_among
from kotsim.engine.mechanics.modifiers import extra_loss, with_energy_bonus, with_healing_bonus
from kotsim.engine.ownership import card_to_spend
from kotsim.engine.powers import anyone_has, effect_with, has, lives_at_zero_health
from kotsim.engine.seats import includes
from kotsim.engine.spans import is_used_up
from kotsim.engine.state import Effect, Monster, Option, Table
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_POINTS, MAX_STOCK
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import bit_count, clockwise, members
from kotsim.players.expert.network import span_share
from kotsim.players.expert.positions import (
    change_cards,
    change_energy,
    change_points,
    change_tokens,
    enter_if_free,
    fire,
    heal,
    holds,
    is_barred,
    lose_card,
    note_terms,
    play_next,
    quantity_of,
    targets,
    update_hash,
)
from kotsim.players.expert.state import MOST_EVENTS, ONE, Expert, Firing, Position, network_at
from kotsim.vocabulary import (
    BAY_OPEN_FROM,
    DEEDS,
    POWER_UP,
    RESIZING,
    Action,
    Ban,
    Face,
    Span,
    Target,
    Trigger,
    Whose,
    basic,
    exhaustive,
)

_DEAR_HIT, _TURN_POINTS = 2, 2
_WOUND_TRIGGERS = hook_set(Trigger.WOUND, Trigger.WOUNDED)
_RESIZING = hook_set(*RESIZING)
_ON_CARDS = [action for action, deed in DEEDS.items() if deed.picks_a_card]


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
def fall(table: Table, expert: Expert, position: Position, seat: int) -> None:
    """D8 to D10."""
    if has(table.monsters[seat], Action.UNDYING):
        return
    position.tokyo &= ~(1 << seat)
    update_hash(position, Action.REVIVE, seat, 0)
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


@rare_kernel
def _follow_wound(table: Table, expert: Expert, position: Position, seat: int, hit: int, loss: int, cause: int) -> None:
    """A monster that has effects for its fall is eliminated only once they have resolved."""
    attacker = NONE if cause == seat else cause
    position.lost_health[seat] = min(position.lost_health[seat] + loss, MAX_STOCK)
    if attacker != NONE:
        position.dealt[attacker] = min(position.dealt[attacker] + loss, MAX_STOCK)
    if hit and not position.health[seat]:
        position.excess, fired = hit - loss, expert.firing_count
        fire(table, expert, seat, Trigger.FALL, attacker, loss)
        if expert.firing_count == fired:
            fall(table, expert, position, seat)
        if attacker != NONE and loss:
            fire(table, expert, attacker, Trigger.KNOCKOUT, seat, loss)


@inline_kernel
def lose_health(table: Table, expert: Expert, position: Position, seat: int, hit: int, cause: int) -> bool:
    """D6 to D10. Return whether the monster is wounded."""
    hit *= not (uses_extended_rules(table) and lives_at_zero_health(table.monsters[seat]))
    loss = min(hit, position.health[seat])
    position.health[seat] -= loss
    position.wounded |= (loss > 0 and cause == table.active) << seat
    if loss and any_of(table.hooks, _WOUND_TRIGGERS):
        attacker = NONE if cause == seat else cause
        if position.health[seat]:
            fire(table, expert, seat, Trigger.WOUNDED, attacker, loss)
        if attacker != NONE:
            fire(table, expert, attacker, Trigger.WOUND, seat, loss)
    if uses_extended_rules(table):
        _follow_wound(table, expert, position, seat, hit, loss, cause)
    elif loss and not position.health[seat]:
        fall(table, expert, position, seat)
    return loss > 0


@kernel
def _is_heard(effect: Effect, owner: int, subject: int, trigger: int) -> bool:
    deaf = Whose.OTHERS if owner == subject else Whose.SELF
    return effect.trigger == trigger and effect.whose != deaf and not effect.follows


@kernel
def _agrees(table: Table, expert: Expert, position: Position, owner: int, index: int) -> bool:
    """Say whether an effect's terms are met, and if so charge its fee."""
    effect = table.effects[index]
    is_used = effect.once != NONE and (position.spent == index or is_used_up(table, owner, index))
    is_declined = effect.is_optional and not network_at(expert.network).is_welcome[index]
    if is_used or is_declined or effect.fee > position.energy[owner]:
        return False
    change_energy(position, owner, -effect.fee)
    position.spent = index if effect.once != NONE else position.spent
    return True


@kernel
def _resized(table: Table, expert: Expert, position: Position, trigger: int, subject: int, other: int, hit: int) -> int:
    if has(table.monsters[subject], TRIGGER_HOOKS + trigger):
        for seat in members(position.living):
            owner = table.monsters[seat]
            for index in range(owner.power_count):
                power = owner.powers[index]
                effect = table.effects[power.effect]
                is_due = hit > 0 and is_among(effect.action, _RESIZING) and _is_heard(effect, seat, subject, trigger)
                if is_due and holds(table, position, seat, effect, subject, other, hit):  # noqa: SIM102
                    if _agrees(table, expert, position, seat, power.effect):
                        amount = _amount(table, position, seat, effect, power.copies, hit)
                        hit = max(0, min(hit + (amount if effect.action == Action.ENLARGE_HIT else -amount), MAX_STOCK))
    fire(table, expert, subject, trigger, other, hit)
    return hit


@kernel
def _amount(table: Table, position: Position, seat: int, effect: Effect, copies: int, loss: int) -> int:
    amount = effect.amount * copies
    if effect.per != NONE:
        amount *= times_counted(effect, quantity_of(table, position, seat, effect.per, NONE, loss))
    return min(amount, MAX_STOCK)


@rare_kernel
def _size_up(table: Table, expert: Expert, position: Position, seat: int, hit: int, cause: int) -> int:
    """Apply D0, and what is added once a hit gets past Armor Plating and Camouflage. `_defend` applies those."""
    if is_barred(position, seat, Ban.HITS) or includes(position.immune, seat):
        return 0
    attacker, position.is_no_attack = NONE if cause == seat else cause, expert.is_no_attack
    if attacker != NONE:
        hit = _resized(table, expert, position, Trigger.STRIKE, attacker, seat, hit)
    hit, victim = _resized(table, expert, position, Trigger.HIT, seat, attacker, hit), table.monsters[seat]
    piercing = hit - position.blocked * victim.amounts[Action.CAMOUFLAGE]
    if attacker != NONE and piercing > victim.amounts[Action.ARMOR]:
        hit += _resized(table, expert, position, Trigger.PIERCE, attacker, seat, piercing) - piercing
    if has_roster(table) and cause != NONE and hit > victim.amounts[Action.ARMOR]:
        hit += extra_loss(table, table.monsters[cause], victim, hit, not expert.is_no_attack)
    return hit


@inline_kernel
def take_hit(table: Table, expert: Expert, position: Position, seat: int, hit: int, cause: int) -> bool:
    if uses_extended_rules(table):
        hit = _size_up(table, expert, position, seat, hit, cause)
    return take_sized_hit(table, expert, position, seat, hit, cause)


@inline_kernel
def take_sized_hit(table: Table, expert: Expert, position: Position, seat: int, hit: int, cause: int) -> bool:
    if includes(table.defended | position.immune, seat):
        hit = _defend(table, position, table.monsters[seat], hit)
    return lose_health(table, expert, position, seat, hit, cause)


# Effects.


@inline_kernel
@exhaustive(basic(DEEDS))
def _act(table: Table, expert: Expert, position: Position, seat: int, action: int, amount: int, owner: int) -> None:
    if action == Action.GAIN_POINTS or action == Action.LOSE_POINTS:
        change_points(table, position, seat, amount if action == Action.GAIN_POINTS else -amount)
    elif action == Action.HIT:
        expert.is_no_attack = True
        take_hit(table, expert, position, seat, amount, owner)
        expert.is_no_attack = False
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
    elif action == Action.EXTRA_TURN:
        play_next(position, seat, 0)


@kernel
@exhaustive([Action.WIN, Action.ADD_SMASHES, Action.BOOST_SMASHES])
def _grant(table: Table, position: Position, seat: int, effect: Effect) -> None:
    """What lasts for this turn alone is played out, as far as the look-ahead can. The rest counts as a card."""
    if effect.action == Action.WIN:
        change_points(table, position, seat, table.rules.points_to_win)
    note_terms(table, position, seat, effect.grants, 1)
    is_rolling = effect.trigger == Trigger.TURN_START or effect.trigger == Trigger.ROLL
    if effect.lasts != Span.TURN or is_rolling:
        change_cards(position, seat, effect.grants, span_share(Span.ROUND if is_rolling else effect.lasts))
    elif seat == table.active and effect.action == Action.ADD_SMASHES:
        position.more_smashes += effect.amount
    elif seat == table.active and (effect.action == Action.BOOST_SMASHES or effect.action == Action.EXTRA_LOSS):
        position.more_smashes += effect.amount * (count(position.hand, Face.SMASH) > 0)
    update_hash(position, Action.FORBID, seat, effect.grants)


@kernel
def _best_card(table: Table, expert: Expert, picker: Monster, effect: Effect, holder: Monster) -> int:
    """Return the card that is usually worth most, or least if it is the picker's own, or NONE."""
    worths, best = network_at(expert.network).worths[max(bit_count(table.living), 2)], NONE
    for index in range(holder.card_count):
        card = holder.cards[index]
        is_better = best == NONE or (worths[card] > worths[best]) != (picker.seat == holder.seat)
        best = card if is_better and may_pick(table, picker, effect, holder, card) else best
    return best


@kernel
@exhaustive(_ON_CARDS, rest=[Action.STEAL_CARD])
def _move_card(table: Table, position: Position, owner: int, index: int, seat: int, item: int) -> None:
    action, own = table.effects[index].action, card_to_spend(table, table.monsters[owner], index)
    lose_card(table, position, item)
    if action != Action.DISCARD_CARD:
        change_cards(position, owner, item, ONE)
        note_terms(table, position, owner, item, 1)
    if action == Action.SWAP_CARD and own != NONE:
        change_cards(position, owner, own, -ONE)
        change_cards(position, seat, own, ONE)


@kernel
@exhaustive(DEEDS.keys() - basic(DEEDS), rest=[*_ON_CARDS, *POWER_UP])
def _act_further(
    table: Table, expert: Expert, position: Position, owner: int, index: int, seat: int, amount: int, item: int
) -> None:
    effect = table.effects[index]
    action = effect.action
    if effect.lasts != NONE:
        _grant(table, position, seat, effect)
    elif action == Action.STEAL_POINTS:
        change_points(table, position, owner, min(amount, position.points[seat]))
        change_points(table, position, seat, -amount)
    elif action == Action.STEAL_ENERGY:
        change_energy(position, owner, with_energy_bonus(table.monsters[owner], min(amount, position.energy[seat])))
        change_energy(position, seat, -amount)
    elif action == Action.LOSE_HEALTH:
        lose_health(table, expert, position, seat, amount, owner)
    elif action == Action.SET_HEALTH:
        position.health[seat] = min(amount, position.max_health[seat])
    elif action == Action.ENLARGE_HIT or action == Action.SHRINK_HIT:
        position.resized = amount if action == Action.ENLARGE_HIT else -amount
    elif action == Action.LEAVE_TOKYO:
        position.tokyo &= ~(1 << seat)
    elif action == Action.SKIP_TURN:  # The network knows no such thing, and takes it for the points of a turn.
        change_points(table, position, seat, -_TURN_POINTS * amount)
    elif action == Action.DISCARD_THIS:
        own = card_to_spend(table, table.monsters[owner], index)
        if own != NONE:
            lose_card(table, position, own)
    elif action == Action.DISCARD_ALL:
        position.revived |= 1 << seat
        update_hash(position, Action.DISCARD_ALL, seat, 0)
    elif is_among(action, PICK_A_CARD):
        item = _best_card(table, expert, table.monsters[owner], effect, table.monsters[seat]) if item == NONE else item
        if item != NONE:
            _move_card(table, position, owner, index, seat, item)
    else:
        _act(table, expert, position, seat, action, amount, owner)


@kernel
def _likely_pick(position: Position, effect: Effect, seats: int) -> int:
    """Return the one of some seats that a hit would fell, or else the one with most points."""
    best, most = NONE, -1
    for seat in members(seats):
        is_felled = effect.action == Action.HIT and position.health[seat] <= effect.amount
        rank = position.points[seat] + MAX_POINTS * is_felled
        best, most = seat if rank > most else best, max(rank, most)
    return best


@rare_kernel
def carry_out(
    table: Table,
    expert: Expert,
    position: Position,
    owner: int,
    first: int,
    copies: int,
    firing: Firing,
    option: Option,
) -> None:
    """Do an effect whose terms are met, and those that follow it. The option has the owner's picks, or NONE."""
    index, chosen = first, int(option.seat)
    while index == first or table.effects[index - 1].is_followed:
        effect, item = table.effects[index], option.pick if index == first else NONE
        is_due = index == first or holds(table, position, owner, effect, firing.subject, firing.other, firing.loss)
        if is_due and index != first and not _agrees(table, expert, position, owner, index):
            return
        seats = targets(table, position, owner, effect.target, firing.subject, firing.other) * is_due
        if seats and (effect.target == Target.CHOSEN or is_among(effect.action, PICK_A_CARD)):
            chosen = chosen if chosen != NONE and includes(seats, chosen) else _likely_pick(position, effect, seats)
            seats = 1 << chosen
        for seat in members(seats):
            amount = _amount(table, position, seat, effect, copies, firing.loss)
            if amount and (effect.is_house_rule or not is_barred(position, seat, Ban.EFFECTS)):
                _act_further(table, expert, position, owner, index, seat, amount, item)
        index += 1


@kernel
def _apply(
    table: Table, expert: Expert, position: Position, owner: int, index: int, copies: int, firing: Firing
) -> None:
    effect, subject, other = table.effects[index], firing.subject, firing.other
    if not includes(position.living, owner) or not holds(table, position, owner, effect, subject, other, firing.loss):
        return
    if uses_extended_rules(table):
        if not is_among(effect.action, _RESIZING) and _agrees(table, expert, position, owner, index):
            carry_out(table, expert, position, owner, index, copies, firing, expert.no_picks)
        return
    for seat in members(targets(table, position, owner, effect.target, subject, other)):
        amount = _amount(table, position, seat, effect, copies, firing.loss)
        if amount:
            _act(table, expert, position, seat, effect.action, amount, owner)


@kernel
def occasion_of(expert: Expert, subject: int, other: int, loss: int) -> Firing:
    """Return a record for effects that are applied without waiting."""
    firing = expert.firings[MOST_EVENTS]
    firing.subject, firing.other, firing.loss = subject, other, loss
    return firing


@kernel
def apply_card(table: Table, expert: Expert, position: Position, card: int, hook: int) -> None:
    """Apply those effects of one of the buyer's new cards that have a hook."""
    for index in range(table.cards[card].first_effect, table.cards[card].end_effect):
        if table.effects[index].hook == hook:
            _apply(table, expert, position, position.buyer, index, 1, occasion_of(expert, position.buyer, NONE, 0))


@rare_kernel
def _resolve_firings(table: Table, expert: Expert, position: Position) -> None:
    done = 0
    while done < expert.firing_count:
        firing = expert.firings[done]
        subject, position.is_no_attack = firing.subject, firing.is_no_attack
        owners = position.living if has_hook(table.watched, TRIGGER_HOOKS + firing.trigger) else 1 << subject
        for seat in clockwise(owners, subject):
            owner = table.monsters[seat]
            for index in range(owner.power_count):
                power = owner.powers[index]
                effect = table.effects[power.effect]
                is_gone = effect.card == position.lost or (
                    includes(position.revived, seat) and not effect.is_house_rule
                )
                if _is_heard(effect, seat, subject, firing.trigger) and not is_gone:
                    _apply(table, expert, position, seat, power.effect, power.copies, firing)
        if firing.trigger == Trigger.FALL and includes(position.living, subject) and not position.health[subject]:
            fall(table, expert, position, subject)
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


@inline_kernel
def reach(table: Table, expert: Expert, position: Position, subject: int, when: int) -> None:
    """Fire a trigger that is not basic."""
    if uses_extended_rules(table):
        trigger(table, expert, position, subject, when)
