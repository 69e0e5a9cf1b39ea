"""Answering an effect that is optional or leaves a choice, and the draft. Each option is played to the turn's end."""

from kotsim.engine.hooks import TRIGGER_HOOKS, hook_set, is_among
from kotsim.engine.seats import in_tokyo, includes
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE
from kotsim.engine.triggers import victim_of
from kotsim.native.jit import kernel, rare_kernel
from kotsim.players.expert import effects, positions, prediction
from kotsim.players.expert.network import LOSS, ODDS_SCALE, log_odds
from kotsim.players.expert.state import Expert, Position, Split, network_at
from kotsim.vocabulary import Trigger

_DOUBT = ODDS_SCALE // 8
"""An offer that is usually bad must seem so much better in log-odds, since the network has its quirks."""
_EVERY_SPLIT = sum(Split)
_BEFORE_KEEPING = hook_set(Trigger.TURN_START, Trigger.ROLL)
_BEFORE_RESOLVING = hook_set(Trigger.LAST_ROLL, Trigger.BEFORE_DICE)
_BEFORE_ATTACKING = hook_set(Trigger.DICE, Trigger.AFTER_DICE, Trigger.ATTACK)
_BEFORE_ENTERING = hook_set(Trigger.YIELD, Trigger.STAY, Trigger.LEAVE, Trigger.AFTER_ATTACK)
_BEFORE_A_HIT = hook_set(Trigger.STRIKE, Trigger.HIT, Trigger.PIERCE)
_LAST = hook_set(Trigger.TURN_END, Trigger.AFTER_TURN)


@kernel
def _finish_hit(table: Table, expert: Expert, position: Position, trigger: int) -> None:
    subject, other = table.occasion.subject, table.occasion.other
    victim = victim_of(trigger, subject, other)
    if trigger != Trigger.FALL:
        hit = max(0, table.monsters[victim].hit + position.resized)
        effects.take_sized_hit(table, expert, position, victim, hit, other if victim == subject else subject)
    elif includes(position.living, victim) and not position.health[victim]:
        effects.fall(table, expert, position, victim)
    effects.resolve(table, expert, position)


@kernel
def after_the_turn(table: Table, me: Monster, expert: Expert, position: Position, trigger: int) -> int:
    """Return a monster's log-odds once what is left of the turn after a trigger has been played."""
    hook, roller = TRIGGER_HOOKS + trigger, table.monsters[table.active]
    if is_among(hook, _BEFORE_KEEPING):  # The network judges a turn's start before Tokyo's reward.
        positions.play_next(position, roller.seat, table.dice_penalty)
        positions.change_points(table, position, roller.seat, -table.rules.hold_points * in_tokyo(roller))
    elif is_among(hook, _BEFORE_RESOLVING):
        prediction.resolve_dice(table, expert, position, roller, table.dice, _EVERY_SPLIT)
    elif is_among(hook, _BEFORE_ATTACKING):
        prediction.attack_and_enter(table, expert, position, roller)
    elif is_among(hook, _BEFORE_ENTERING):
        prediction.enter(table, expert, position)
    elif is_among(hook, _BEFORE_A_HIT) or trigger == Trigger.FALL:
        _finish_hit(table, expert, position, trigger)
    if not (is_among(hook, _BEFORE_KEEPING) or is_among(hook, _LAST)):
        prediction.end_turn(table, expert, position)
    return log_odds(table, expert, position, me.seat)


@rare_kernel
def best_offer(table: Table, me: Monster, expert: Expert) -> int:
    start, occasion = positions.see_table(table, expert), table.occasion
    trigger, start.excess = table.effects[table.options[0].effect].trigger, table.monsters[occasion.subject].excess
    is_welcome = network_at(expert.network).is_welcome[table.options[0].effect]
    best, most = NONE, LOSS - 1
    for index in range(0 if occasion.is_forced else NONE, table.option_count):
        position = positions.copy(expert.steps[0], start)
        if index != NONE:
            option = table.options[index]
            positions.change_energy(position, me.seat, -option.price)
            position.spent, position.is_no_attack = option.effect, occasion.is_no_attack
            firing = effects.occasion_of(expert, occasion.subject, occasion.other, occasion.loss)
            effects.carry_out(table, expert, position, me.seat, option.effect, occasion.copies, firing, option)
            effects.resolve(table, expert, position)
        odds = after_the_turn(table, me, expert, position, trigger)
        odds -= _DOUBT * (index != NONE and not is_welcome)
        if odds > most:
            best, most = index, odds
    return best


@rare_kernel
def best_of_draft(table: Table, me: Monster, expert: Expert) -> int:
    start = positions.see_table(table, expert)
    start.buyer, start.next = me.seat, 0
    best, most = NONE, LOSS - 1
    for index in range(table.option_count):
        position = positions.copy(expert.steps[0], start)
        prediction.gain_card(table, expert, position, table.options[index].card)
        odds = log_odds(table, expert, position, me.seat)
        if odds > most:
            best, most = index, odds
    return best
