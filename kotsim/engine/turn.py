"""The turn, step by step, and the loop that plays turns until the game ends."""

from kotsim.engine.attack import attack
from kotsim.engine.conditions import smash_total
from kotsim.engine.copying import offer_new_targets
from kotsim.engine.effects import resolve, trigger
from kotsim.engine.events import tell
from kotsim.engine.gains import gain_energy, gain_points
from kotsim.engine.hands import count, number_points
from kotsim.engine.hearts import resolve_hearts
from kotsim.engine.market import shop_once
from kotsim.engine.piles import note_costs
from kotsim.engine.powers import anyone_has, has
from kotsim.engine.rolling import DICE_CHANGERS, change_dice, opponents_probe, roll
from kotsim.engine.seats import in_tokyo, is_alive, next_after, recount_lead, with_points
from kotsim.engine.state import Game, Monster, Table
from kotsim.engine.terms import NONE, Event, Source, Step
from kotsim.engine.tokyo import enter, free_place, pay_for_tokyo
from kotsim.engine.upkeep import drain_batteries, note_earned_repeat, offer_sales, suffer_poison, takes_repeat
from kotsim.limits import MAX_TURNS
from kotsim.native.jit import entry, inline_kernel, kernel
from kotsim.native.machine import bit_count, clockwise, never_watched
from kotsim.vocabulary import Action, Ending, Face, Place, Trigger

PAUSE_BITS_PER_STEP = 8


@entry
def play(game: Game) -> int:
    """Play on until the game is over, or reaches a step and seat that `game.pauses` names."""
    return _play(game)


@entry
def play_unwatched(game: Game) -> int:
    """The same, compiled without the observer and scripted dice."""
    never_watched()
    return _play(game)


@inline_kernel
def _play(game: Game) -> int:
    table, hidden = game.table, game.hidden
    recount_lead(table)  # the position may have been set by hand
    note_costs(game)
    while True:
        me = table.monsters[table.active]
        if hidden.step == Step.START:
            _log_standings(game)
            open_turn(game, me)
            _start(game, me)
            if _reach(game, Step.ROLL):
                return 0
        if hidden.step == Step.ROLL:
            if is_alive(me):
                _throw_and_resolve_dice(game, me)
            if _reach(game, Step.BUY):
                return 0
        while table.card_count and is_alive(me) and shop_once(game, me):  # T11
            if _reach(game, Step.BUY):
                return 0
        _end(game, me)
        if _reach(game, Step.START) | table.over:
            return 0


@kernel
def _reach(game: Game, step: int) -> bool:
    """Arrive at a step, and say whether to pause there."""
    game.hidden.step = step
    tell(game, Event.SETTLED, game.table.active, step, 0)
    return game.pauses >> step * PAUSE_BITS_PER_STEP + game.table.active & 1 != 0


@kernel
def _log_standings(game: Game) -> None:
    table, total = game.table, 0
    standings = game.standings[min(table.turn, MAX_TURNS - 1)]
    for seat in range(table.players):
        standings.points[seat] = points = table.monsters[seat].points
        total += points
    standings.total, standings.living = total, table.living


@kernel
def open_turn(game: Game, me: Monster) -> None:
    """Count a new turn, and clear what lasted for the one before."""
    table = game.table
    table.turn += 1
    table.serial += 1
    table.dice = table.smashes = table.immune = table.shop_moves = 0
    table.caused_loss, table.repeat_effect = False, NONE
    me.turns += 1
    me.throws = me.decisions = 0
    me.story.tokyo_turns += in_tokyo(me)
    tell(game, Event.TURN, me.seat, 0, 0)


@inline_kernel
def _start(game: Game, me: Monster) -> None:
    """T1."""
    if has(me, Action.BATTERY):
        drain_batteries(game, me)
    pay_for_tokyo(game, me, game.table.rules.hold_points)
    trigger(game, me, Trigger.TURN_START)
    if has(me, Action.COPY_CARD):
        offer_new_targets(game, me)


@inline_kernel
def _throw_and_resolve_dice(game: Game, me: Monster) -> None:
    """T2 to T10."""
    table = game.table
    roll(game, me)  # T2
    if anyone_has(table, Action.PROBE):
        opponents_probe(game, me)  # T3
    if me.hooks & DICE_CHANGERS:
        change_dice(game, me)  # T4
    _score_numbers(game, me)  # T5
    if not is_alive(me):
        return
    resolve_hearts(game, me)  # T6
    gain_energy(game, me, count(table.dice, Face.ENERGY))  # T7
    if table.smashes:
        attack(game, me)  # T8, T9
    if me.place == Place.OUTSIDE and (table.smashes or not table.rules.enter_needs_smash):  # T10
        place = free_place(table)
        if place != Place.OUTSIDE:
            enter(game, me, place)
            resolve(game)


@inline_kernel
def _score_numbers(game: Game, me: Monster) -> None:
    """T5."""
    table = game.table
    table.smashes = smash_total(table, me, table.dice)
    me.story.smashes += count(table.dice, Face.SMASH)
    me.story.hearts += count(table.dice, Face.HEART)
    me.story.energy_dice += count(table.dice, Face.ENERGY)
    tell(game, Event.FINAL_DICE, me.seat, 0, 0)
    gain_points(game, me, number_points(table.rules, table.dice), Source.DICE)
    if has(me, Action.REPEAT_TURN):
        note_earned_repeat(table, me)
    trigger(game, me, Trigger.DICE)


@inline_kernel
def _end(game: Game, me: Monster) -> None:
    """T12 and T13. An eliminated monster has no cards or tokens, so T12 passes it by."""
    if has(me, Action.SELL_CARDS):
        offer_sales(game, me)
    trigger(game, me, Trigger.TURN_END)
    if me.poison:
        suffer_poison(game, me)
    _check_for_winners(game.table, me)
    if not game.table.over:
        _pass_the_dice(game, me)


@inline_kernel
def _check_for_winners(table: Table, me: Monster) -> None:
    """R11 to R13. A sole survivor that also has the points counts as winning on points."""
    winners = 0
    if table.most_points >= table.rules.points_to_win:
        winners = with_points(table, table.living, table.rules.points_to_win)
        winners &= 1 << me.seat if table.rules.win_on_own_turn else table.living
    if winners:
        _finish(table, Ending.POINTS, winners)
    elif bit_count(table.living) <= 1:
        _finish(table, Ending.KNOCKOUT if table.living else Ending.NOBODY, table.living)
    elif table.turn >= table.rules.turn_limit:
        _finish(table, Ending.TURN_LIMIT, 0)


@kernel
def _finish(table: Table, ending: int, winners: int) -> None:
    table.over, table.ending, table.winners = True, ending, winners


@inline_kernel
def _pass_the_dice(game: Game, me: Monster) -> None:
    """R53."""
    table = game.table
    if table.repeat_effect != NONE and is_alive(me) and takes_repeat(game, me):
        table.dice_penalty += table.effects[table.repeat_effect].amount
        return
    table.dice_penalty = 0
    for seat in clockwise(table.owed_turns & table.living, me.seat):
        owed = table.monsters[seat]
        owed.extra_turns -= 1
        table.owed_turns &= ~((owed.extra_turns == 0) << seat)
        table.active = seat
        return
    table.active = table.last_regular = next_after(table.living, table.last_regular)
