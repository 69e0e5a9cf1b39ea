"""One queued effect: asking its owner what it leaves open, and doing it. Its hits are only aimed here."""

from kotsim.engine.builds import is_extended, uses_extended_rules
from kotsim.engine.decisions import add_option, choose, open_options
from kotsim.engine.events import emit_event, note_use
from kotsim.engine.expansion import Timing, power_up_hook_for
from kotsim.engine.gains import aim_hit, change_energy, gain_energy, gain_points, give_tokens, heal, lose_points
from kotsim.engine.hooks import TRIGGER_HOOKS, hook_set, is_among, is_of_power_up
from kotsim.engine.mechanics.modifiers import meets_requirements
from kotsim.engine.ownership import can_use, card_to_spend, discard_all, discard_card, hand_over
from kotsim.engine.powers import copies_of, is_banned, recheck_conditions, refresh_powers
from kotsim.engine.seats import includes, is_alive
from kotsim.engine.spans import add_mark, note_limited_use
from kotsim.engine.state import Effect, Game, Monster, Pending, Table
from kotsim.engine.terms import NONE, Event, Moment, Move, Source
from kotsim.engine.tokyo import leave, seize_city
from kotsim.engine.triggers import hide_occasion, judge, show_occasion, victim_of
from kotsim.limits import MAX_STOCK
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import address_of, clockwise, members
from kotsim.vocabulary import (
    DEEDS,
    INTERRUPTS,
    POWER_UP,
    Action,
    Ban,
    Target,
    Trigger,
    basic,
    exhaustive,
)

PICK_A_CARD = hook_set(*(action for action, deed in DEEDS.items() if deed.picks_a_card))
HITTING = hook_set(Action.HIT, Action.LOSE_HEALTH)
_INTERRUPTS = hook_set(*INTERRUPTS)
_ON_CARDS = [action for action, deed in DEEDS.items() if deed.picks_a_card or deed.needs_card]


@kernel
def open_to_cards(table: Table) -> int:
    """Return the living monsters that cards can affect."""
    seats = int(table.living)
    if uses_extended_rules(table):
        for seat in members(table.living):
            seats &= ~(is_banned(table.monsters[seat], Ban.EFFECTS) << seat)
    return seats


@kernel
def may_pick(table: Table, owner: Monster, effect: Effect, holder: Monster, card: int) -> bool:
    """Say whether an effect may act on a holder's card. Whoever would get a card must meet its requirements."""
    is_swap_barred = effect.action == Action.SWAP_CARD and not meets_requirements(table, holder, effect.card)
    return effect.action == Action.DISCARD_CARD or (meets_requirements(table, owner, card) and not is_swap_barred)


@kernel
def _list_choices(table: Table, pending: Pending, effect: Effect, fee: int) -> None:
    picks_a_card = is_among(effect.action, PICK_A_CARD)
    open_options(table, Moment.EFFECT)
    if not picks_a_card and (effect.target != Target.CHOSEN or pending.occasion.chosen != NONE):
        add_option(table, Move.USE, effect.card, fee, pending.effect)
        return
    for seat in clockwise(pending.targets, pending.owner + 1):
        target = table.monsters[seat]
        for index in range(target.card_count if picks_a_card else 1):
            card = target.cards[index] if picks_a_card else NONE
            if card == NONE or may_pick(table, table.monsters[pending.owner], effect, target, card):
                option = add_option(table, Move.USE, effect.card, fee, pending.effect)
                option.seat, option.pick = seat, card


@kernel
def _ask_owner(game: Game, pending: Pending, effect: Effect, is_optional: bool) -> bool:
    """A choice that must be made, and is not, falls on the first option. So does one of an owner that is gone."""
    table, owner = game.table, game.table.monsters[pending.owner]
    _list_choices(table, pending, effect, effect.fee * is_optional)
    show_occasion(table, pending.occasion)
    table.occasion.is_forced = not is_optional
    choice = choose(game, owner, 0) if is_alive(owner) else NONE
    hide_occasion(table)
    if choice == NONE and (is_optional or not table.option_count):
        return False
    if choice == NONE:
        note_use(game, pending.effect)
        note_limited_use(game, owner.seat, pending.effect)
    option = table.options[max(choice, 0)]
    if option.seat != NONE:
        pending.targets, pending.pick, pending.occasion.chosen = 1 << option.seat, option.pick, option.seat
    return True


@rare_kernel
def _settle_terms(game: Game, pending: Pending, effect: Effect) -> bool:
    owner, is_optional = game.table.monsters[pending.owner], effect.is_optional and not pending.is_paid
    if not pending.is_paid and not can_use(game.table, owner, pending.effect):
        return False
    has_choice = is_among(effect.action, PICK_A_CARD) or (
        effect.target == Target.CHOSEN and pending.occasion.chosen == NONE
    )
    if is_optional or has_choice:
        return _ask_owner(game, pending, effect, is_optional)
    if not pending.is_paid:
        note_use(game, pending.effect)
        note_limited_use(game, owner.seat, pending.effect)
    return True


@kernel
def goes_ahead(game: Game, pending: Pending) -> bool:
    """Say whether an effect happens. What a monster's fall sets off outlives it, and nothing else does (R10).

    Nor does anything outlive its evolution.
    """
    table, effect = game.table, game.table.effects[pending.effect]
    pending.targets &= table.living if effect.is_house_rule else open_to_cards(table)
    if not pending.targets or not (includes(table.living, pending.owner) or effect.trigger == Trigger.FALL):
        return False
    is_in_play = (
        uses_extended_rules(table) and effect.is_evolution and effect.trigger != Trigger.BUY and not effect.follows
    )
    if is_in_play and not copies_of(table.monsters[pending.owner], pending.effect):
        return False
    if not is_extended(effect) and not (uses_extended_rules(table) and pending.is_agreed):
        note_use(game, pending.effect)
    return not is_extended(effect) or pending.is_agreed or _settle_terms(game, pending, effect)


@kernel
@exhaustive(_ON_CARDS, rest=[Action.STEAL_CARD])
def _move_cards(game: Game, pending: Pending, target: Monster, action: int) -> None:
    owner = game.table.monsters[pending.owner]
    own = card_to_spend(game.table, owner, pending.effect)
    if action == Action.DISCARD_THIS:
        discard_card(game, owner, own)
    elif action == Action.DISCARD_CARD or not is_alive(owner):
        discard_card(game, target, pending.pick)
    else:
        hand_over(game, pending.pick, owner)
        if action == Action.SWAP_CARD:
            hand_over(game, own, target)


@rare_kernel
@exhaustive(DEEDS.keys() - basic(DEEDS), rest=[*_ON_CARDS, *POWER_UP])
def _act_further(game: Game, pending: Pending, target: Monster, action: int, amount: int) -> None:
    table, effect, owner = game.table, game.table.effects[pending.effect], game.table.monsters[pending.owner]
    if effect.lasts != NONE:
        for _ in range(pending.occasion.copies):
            add_mark(game, target.seat, owner.seat, effect.lasts, effect.grants, NONE)
        refresh_powers(table, target)
        emit_event(game, Event.GRANT, target.seat, pending.effect, 0)
    elif action == Action.STEAL_POINTS:
        amount = min(amount, target.points)
        lose_points(game, target, amount)
        gain_points(game, owner, amount * is_alive(owner), Source.CARDS)
    elif action == Action.STEAL_ENERGY:
        amount = min(amount, target.energy)
        change_energy(game, target, -amount)
        gain_energy(game, owner, amount * is_alive(owner))
    elif action == Action.LOSE_HEALTH:
        target.hit = amount
    elif action == Action.SET_HEALTH:
        target.health = min(amount, target.max_health)
        emit_event(game, Event.HEALTH, target.seat, target.health, 0)
    elif action == Action.ENLARGE_HIT or action == Action.SHRINK_HIT:
        victim = table.monsters[victim_of(effect.trigger, pending.occasion.subject, pending.occasion.other)]
        change = min(amount, MAX_STOCK - victim.hit) if action == Action.ENLARGE_HIT else -min(amount, victim.hit)
        victim.hit += change
        emit_event(game, Event.RESIZE, victim.seat, change, 0)
    elif action == Action.LEAVE_TOKYO:
        place = target.place
        leave(game, target)
        table.vacated &= ~((target.seat == owner.seat) << place)  # E30
    elif action == Action.SKIP_TURN:
        target.skips = min(target.skips + amount, MAX_STOCK)
        emit_event(game, Event.SKIP, target.seat, amount, 0)
    elif action == Action.DISCARD_ALL:
        discard_all(game, target)
    elif is_of_power_up(action):
        power_up_hook_for(game, Timing.DEED, target, address_of(pending))
    else:
        _move_cards(game, pending, target, action)


@kernel
@exhaustive(basic(DEEDS))
def _act_on(game: Game, pending: Pending, target: Monster, action: int, amount: int) -> None:
    if action == Action.GAIN_POINTS:
        gain_points(game, target, amount, Source.CARDS)
    elif action == Action.LOSE_POINTS:
        lose_points(game, target, amount)
    elif action == Action.GAIN_ENERGY:
        gain_energy(game, target, amount)
    elif action == Action.LOSE_ENERGY:
        change_energy(game, target, -amount)
    elif action == Action.HEAL:
        heal(game, target, amount)
    elif action == Action.HIT:
        aim_hit(game, target, amount)
    elif action == Action.GIVE_POISON:
        give_tokens(game, target, amount, 0)
    elif action == Action.GIVE_SHRINK:
        give_tokens(game, target, 0, amount)
    elif action == Action.TAKE_TOKYO:
        seize_city(game, target)
    elif action == Action.EXTRA_TURN:
        target.extra_turns = min(target.extra_turns + amount, MAX_STOCK)
        game.table.owed_turns |= 1 << target.seat
    elif uses_extended_rules(game.table):
        _act_further(game, pending, target, action, amount)


@rare_kernel
def _spend_charge(game: Game, owner: Monster, effect: int) -> None:
    card = card_to_spend(game.table, owner, effect)
    if card != NONE:
        game.table.holdings[card].charges -= 1
        if game.table.holdings[card].charges == 0:
            discard_card(game, owner, card)


@kernel
def act(game: Game, pending: Pending) -> None:
    table, effect = game.table, game.table.effects[pending.effect]
    emit_event(game, Event.EFFECT, pending.owner, pending.effect, pending.targets)
    for seat in clockwise(pending.targets, table.active + 1):
        _act_on(game, pending, table.monsters[seat], effect.action, pending.amounts[seat])
    if is_extended(effect) and effect.spends:
        _spend_charge(game, table.monsters[pending.owner], pending.effect)


@kernel
def move_on(table: Table, pending: Pending, has_happened: bool) -> None:
    """Turn a record into that of the effect that follows, if any does. One that is declined ends its sequence."""
    effect = table.effects[pending.effect]
    if is_extended(effect) and effect.is_followed and (has_happened or (effect.follows and not effect.is_optional)):
        pending.effect += 1
        pending.is_paid = pending.is_agreed = False
        judge(table, pending)
    else:
        pending.effect = NONE


@rare_kernel
def resolve_at_once(game: Game, place: int) -> None:
    """Resolve a queued effect in the middle of a batch of hits. A sequence waits at a hit of its own."""
    table, pending, resolving = game.table, game.queue[place], game.resolving
    if pending.effect == NONE or pending.is_agreed:
        return
    trigger, occasion, game.resolving = table.effects[pending.effect].trigger, pending.occasion, place
    if is_among(TRIGGER_HOOKS + trigger, _INTERRUPTS):
        if trigger != Trigger.FALL:
            occasion.loss = table.monsters[victim_of(trigger, occasion.subject, occasion.other)].hit
        judge(table, pending)
        pending.targets *= trigger == Trigger.FALL or occasion.loss > 0
    while pending.effect != NONE:
        pending.is_agreed = has_happened = goes_ahead(game, pending)
        if has_happened and is_among(table.effects[pending.effect].action, HITTING):
            break
        if has_happened:
            act(game, pending)
            recheck_conditions(table)
        move_on(table, pending, has_happened)
    game.resolving = resolving


@kernel
def interrupt(game: Game, first: int) -> None:
    """Likewise for all that is queued from some place on."""
    for place in range(first, game.queue_size):
        resolve_at_once(game, place)
