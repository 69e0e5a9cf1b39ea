"""What a turn, or a choice in it, would make of a position. It follows `engine/turn.py`, without choices or luck.

Rivals are taken to yield as `expert` would.
"""

from kotsim.engine.builds import uses_extended_rules
from kotsim.engine.expansion import has_roster
from kotsim.engine.hands import count, number_points
from kotsim.engine.hooks import TRIGGER_HOOKS, has_hook
from kotsim.engine.mechanics.modifiers import counted_dice, dice_factor, smash_total, with_energy_bonus
from kotsim.engine.powers import carries, has
from kotsim.engine.seats import includes, neighbours_among
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_PLAYERS, MAX_POINTS, MAX_STOCK
from kotsim.native.jit import inline_kernel, kernel, rare_kernel
from kotsim.native.machine import clockwise, members
from kotsim.players.expert.effects import apply_card, reach, resolve, take_hit, trigger
from kotsim.players.expert.network import log_odds
from kotsim.players.expert.positions import (
    change_energy,
    change_points,
    change_tokens,
    copy,
    enter_if_free,
    fire,
    heal,
    holds,
    is_barred,
    note_terms,
    repeat_turn,
    update_hash,
)
from kotsim.players.expert.state import Expert, Position, Split
from kotsim.vocabulary import TRIPLE, Action, Ban, Face, Trigger

_FRAIL = 4
"""With no more health than this, a heart heals before it cures a shrink token."""
_BUY = TRIGGER_HOOKS + Trigger.BUY


@inline_kernel
def enter(table: Table, expert: Expert, position: Position) -> None:
    """T10."""
    if position.smashes or not table.rules.enter_needs_smash:
        enter_if_free(table, expert, position, table.active)
        resolve(table, expert, position)


@inline_kernel
def _stay(table: Table, expert: Expert, position: Position, seat: int, held_hit: int) -> None:
    if held_hit:
        take_hit(table, expert, position, seat, held_hit, table.active)
        resolve(table, expert, position)
    if uses_extended_rules(table) and not is_barred(position, seat, Ban.YIELD):
        fire(table, expert, seat, Trigger.STAY, table.active, 0)
        resolve(table, expert, position)


@inline_kernel
def leave(table: Table, expert: Expert, position: Position, seat: int) -> None:
    position.tokyo &= ~(1 << seat)
    fire(table, expert, seat, Trigger.YIELD, table.active, 0)
    if uses_extended_rules(table):
        fire(table, expert, seat, Trigger.LEAVE, NONE, 0)
    resolve(table, expert, position)


@kernel
def weigh_yielding(table: Table, expert: Expert, position: Position, seat: int, held_hit: int) -> tuple[int, int]:
    """Return a monster's log-odds if it stays, and if it leaves. It takes `held_hit` only if it stays (R31)."""
    staying, leaving = copy(expert.staying, position), copy(expert.leaving, position)
    _stay(table, expert, staying, seat, held_hit)
    enter(table, expert, staying)
    leave(table, expert, leaving, seat)
    enter(table, expert, leaving)
    return log_odds(table, expert, staying, seat), log_odds(table, expert, leaving, seat)


@inline_kernel
def _would_yield(table: Table, expert: Expert, position: Position, seat: int, held_hit: int) -> bool:
    """A monster that yields to one attack is taken to yield to a harder one, if all else is the same."""
    last, health = expert.yielded[seat], position.health[seat] - held_hit
    if is_barred(position, seat, Ban.YIELD) or is_barred(position, seat, Ban.STAY):
        last.key, last.by_yield = NONE, 0
        return not is_barred(position, seat, Ban.YIELD)
    key = (position.hash * (MAX_POINTS + 1) + position.points[table.active]) << MAX_PLAYERS | position.tokyo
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
            leave(table, expert, position, seat)
        else:
            _stay(table, expert, position, seat, held_hit)
    if targets:
        reach(table, expert, position, me.seat, Trigger.AFTER_ATTACK)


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
        if effect.hook == Action.REPEAT_TURN and holds(table, position, me.seat, effect, me.seat, NONE, 0):
            repeat_turn(table, position, effect.amount)


@inline_kernel
def spend_hearts(table: Table, position: Position, me: Monster, hearts: int) -> None:
    """T6."""
    seat = me.seat
    if hearts and includes(position.living & ~(position.tokyo * (not has(me, Action.HEAL_IN_TOKYO))), seat):
        if position.poison[seat] | position.shrink[seat]:
            hearts = _cure_tokens(position, seat, hearts)
        heal(table, position, seat, hearts * dice_factor(me))


@inline_kernel
def attack_and_enter(table: Table, expert: Expert, position: Position, me: Monster) -> None:
    """T8 to T10."""
    if position.smashes:
        _attack(table, expert, position, me)
    enter(table, expert, position)


@kernel
def draws(me: Monster, hand: int) -> bool:
    """E2."""
    return count(hand, Face.HEART) >= TRIPLE and me.evolutions.deck_size | me.evolutions.discard_size != 0


@kernel
def _draw_and_settle_bet(table: Table, expert: Expert, position: Position, me: Monster) -> None:
    if draws(me, position.hand):
        position.drawn = True
        update_hash(position, Action.COPY_EVOLUTION, me.seat, 0)
    bet = table.effects[max(table.power_up.bet, 0)]
    if table.power_up.bet != NONE and count(position.hand, Face.SMASH) >= TRIPLE:
        position.smashes += bet.amount
        change_energy(position, me.seat, bet.fee)
    elif table.power_up.bet != NONE:
        expert.is_no_attack = True
        take_hit(table, expert, position, me.seat, bet.amount, me.seat)
        expert.is_no_attack = False


@kernel
def resolve_dice(table: Table, expert: Expert, position: Position, me: Monster, hand: int, splits: int) -> None:
    """T5 to T10. Of the roller's own points, hearts and energy, only those that `splits` names are added."""
    hand = counted_dice(table, me, hand, position.bans[me.seat]) if uses_extended_rules(table) else hand
    smashes = min(smash_total(table, me, hand) + position.more_smashes, MAX_STOCK)
    position.hand, position.smashes = hand, smashes * (not is_barred(position, me.seat, Ban.ATTACK))
    if splits & Split.POINTS:
        change_points(table, position, me.seat, number_points(table.rules, hand) * dice_factor(me))
    if has(me, Action.REPEAT_TURN):
        _note_earned_repeat(table, position, me)
    trigger(table, expert, position, me.seat, Trigger.DICE)
    if splits & Split.HEARTS:
        spend_hearts(table, position, me, count(hand, Face.HEART))
    if splits & Split.ENERGY:
        change_energy(position, me.seat, with_energy_bonus(me, count(hand, Face.ENERGY) * dice_factor(me)))
    reach(table, expert, position, me.seat, Trigger.AFTER_DICE)
    if has_roster(table):
        _draw_and_settle_bet(table, expert, position, me)
    attack_and_enter(table, expert, position, me)
    reach(table, expert, position, me.seat, Trigger.BEFORE_BUYING)


@kernel
def gain_card(table: Table, expert: Expert, position: Position, card: int) -> None:
    """The buyer gets a card, or copies one."""
    design, seat = table.cards[card], position.buyer
    if design.keep:
        position.gained[position.gained_count] = card
        position.gained_count += 1
        update_hash(position, Action.COPY_CARD, seat, card)
    for index in range(design.first_effect, design.end_effect * carries(design, Action.EXTRA_HEALTH)):
        if table.effects[index].hook == Action.EXTRA_HEALTH:
            position.max_health[seat] = max(position.max_health[seat], table.rules.health + table.effects[index].amount)
    if uses_extended_rules(table):
        note_terms(table, position, seat, card, 1)
    if has_hook(design.hooks, _BUY):
        apply_card(table, expert, position, card, _BUY)
    resolve(table, expert, position)


@kernel
def refill(position: Position, slots: int) -> None:
    position.sold |= slots
    update_hash(position, Action.BUY_FROM_DECK, 0, slots)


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
        apply_card(table, expert, position, position.gained[index], TRIGGER_HOOKS + Trigger.TURN_END)
    resolve(table, expert, position)
    if position.poison[seat]:
        _suffer_poison(table, expert, position)
    reach(table, expert, position, seat, Trigger.AFTER_TURN)


@rare_kernel
def _suffer_poison(table: Table, expert: Expert, position: Position) -> None:
    expert.is_no_attack = True
    take_hit(table, expert, position, table.active, position.poison[table.active], NONE)
    expert.is_no_attack = False
    resolve(table, expert, position)


@kernel
def at_turn_end(table: Table, expert: Expert, position: Position, seat: int) -> int:
    """Return a monster's log-odds if the turn ends here. `expert.trial` is left as the position then."""
    trial = copy(expert.trial, position)
    end_turn(table, expert, trial)
    return log_odds(table, expert, trial, seat)
