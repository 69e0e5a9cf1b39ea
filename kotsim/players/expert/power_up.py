"""Evolutions. Each choice is played to the turn's end, where the look-ahead can follow it.

The network sees only the size of a hand, so what holding one evolution is worth is taken from the heuristic bot, as is
the worth of what the look-ahead cannot follow. Its worths are turned into log-odds at the rate of the position.
"""

from kotsim.engine.hands import count, die
from kotsim.engine.hooks import TRIGGER_HOOKS, hook_set, is_among, is_of_power_up
from kotsim.engine.power_up.steps import flipped
from kotsim.engine.seats import includes
from kotsim.engine.state import Monster, Option, Table
from kotsim.engine.terms import FORCED_MOMENTS, NONE, POWER_UP_MOMENTS, POWER_UP_MOVES, Moment, Move
from kotsim.native.jit import compiled_entry, kernel
from kotsim.native.machine import address_of, bit_count, larger
from kotsim.players.expert import effects, positions, prediction
from kotsim.players.expert.network import LOSS, ODDS_SCALE, WIN, log_odds
from kotsim.players.expert.offers import after_the_turn
from kotsim.players.expert.positions import change_energy, change_points, copy, see_table
from kotsim.players.expert.state import ONE, Expert, Position, Split
from kotsim.players.heuristic import power_up as adviser
from kotsim.players.heuristic.state import BotState, bot_among, bot_at
from kotsim.players.heuristic.valuation import unspent_energy_worth
from kotsim.vocabulary import Action, Span, Trigger, exhaustive

_BUY, _EVERY_SPLIT = TRIGGER_HOOKS + Trigger.BUY, sum(Split)
_FOLLOWED_ACTIONS = (
    *(Action.BECOME_IMMUNE, Action.YIELD_TOKYO, Action.ENTER_TOKYO, Action.END_TURN, Action.SET_ALL_DICE),
    *(Action.FLIP_DICE, Action.ENTER_INSTEAD, Action.TRADE_HIT, Action.DRIVE_OUT),
)
_FOLLOWED = hook_set(*_FOLLOWED_ACTIONS)
_LEAST_RATE = ODDS_SCALE / 30
"""Log-odds for a unit of worth. A network may find that a point and an energy do next to nothing."""


@kernel
def _after_hit(table: Table, me: Monster, expert: Expert, position: Position) -> None:
    """The window comes after the defences that cost nothing."""
    is_attack = table.smashes > 0 and not table.shop_moves and table.active != me.seat
    hit = me.hit * (not includes(position.immune, me.seat))
    is_wounded = effects.lose_health(table, expert, position, me.seat, hit, table.active)
    effects.resolve(table, expert, position)
    if is_attack and is_wounded and includes(position.tokyo, me.seat):
        staying, leaving = prediction.weigh_yielding(table, expert, position, me.seat, 0)
        copy(position, expert.leaving if leaving > staying else expert.staying)
    elif is_attack:
        prediction.enter(table, expert, position)


@kernel
@exhaustive(POWER_UP_MOMENTS, rest=[Moment.VETO, Moment.ABILITY, *FORCED_MOMENTS])
def _at_the_end(table: Table, me: Monster, expert: Expert, position: Position, action: int) -> int:
    """Return a monster's log-odds once what is left of the turn has been played. `action` is that of an ability."""
    moment, roller = table.moment, table.monsters[table.active]
    if moment == Moment.START and not position.skips_step:
        positions.play_next(position, roller.seat, table.dice_penalty)
    elif moment == Moment.CHANGING:
        prediction.resolve_dice(table, expert, position, roller, position.hand, _EVERY_SPLIT)
    elif moment == Moment.HIT:
        _after_hit(table, me, expert, position)
    elif action == Action.TRADE_HIT:
        prediction.attack_and_enter(table, expert, position, roller)
    elif action == Action.DRIVE_OUT or (moment == Moment.ENTER and not position.skips_step):
        prediction.enter(table, expert, position)
    position.is_shopping = moment == Moment.CHANGING or moment == Moment.BUYING
    positions.update_hash(position, Action.SWEEP, 0, position.is_shopping)
    is_over = moment == Moment.START or moment == Moment.END
    return after_the_turn(table, me, expert, position, Trigger.AFTER_TURN if is_over else Trigger.BUYING)


@kernel
@exhaustive(_FOLLOWED_ACTIONS, rest=[Action.TRADE_HIT])
def _follow(table: Table, me: Monster, expert: Expert, position: Position, option: Option, action: int) -> None:
    if action == Action.BECOME_IMMUNE:
        position.immune |= 1 << me.seat
    elif action == Action.YIELD_TOKYO or action == Action.DRIVE_OUT:
        prediction.leave(table, expert, position, me.seat if option.seat == NONE else option.seat)
    elif action == Action.ENTER_TOKYO or action == Action.ENTER_INSTEAD:
        positions.enter_if_free(table, expert, position, me.seat)
        position.skips_step = action == Action.ENTER_INSTEAD
    elif action == Action.END_TURN:
        position.skips_step = True
    elif action == Action.SET_ALL_DICE:
        position.hand += (die(option.face) - die(option.die)) * count(position.hand, option.die)
    elif action == Action.FLIP_DICE:
        position.hand = flipped(position.hand)
    else:
        position.smashes = max(0, position.smashes - me.amounts[Action.TRADE_HIT])
        _hand_over(
            table,
            position,
            option.seat,
            me.seat,
            min(position.points[option.seat], 1),
            position.energy[option.seat] > 0,
        )


@kernel
def _hand_over(table: Table, position: Position, giver: int, taker: int, points: int, energy: int) -> None:
    change_points(table, position, giver, -points)
    change_points(table, position, taker, points)
    change_energy(position, giver, -energy)
    change_energy(position, taker, energy)


@kernel
def _play(table: Table, me: Monster, expert: Expert, bot: BotState, position: Position, option: Option) -> float:
    """Play a temporary evolution. Return the worth of what cannot be followed, less that of holding it."""
    worth, design = -adviser.holding_worth(table, me, bot, option.card), table.cards[option.card]
    for index in range(design.first_effect, design.end_effect):
        effect, firing = table.effects[index], effects.occasion_of(expert, me.seat, NONE, 0)
        if effect.hook != _BUY or not positions.holds(table, position, me.seat, effect, me.seat, NONE, 0):
            continue
        is_smash = is_among(effect.action, adviser.ENLARGE_ATTACK) and effect.lasts == Span.TURN
        if is_among(effect.action, _FOLLOWED) and effect.lasts == NONE:
            _follow(table, me, expert, position, option, effect.action)
        elif (is_smash and table.moment == Moment.CHANGING) or (
            effect.lasts == NONE and not is_of_power_up(effect.action)
        ):
            effects.carry_out(table, expert, position, me.seat, index, 1, firing, expert.no_picks)
        else:
            worth += adviser.effect_worth(table, me, bot, option, index)
    return worth


@kernel
@exhaustive(POWER_UP_MOVES, rest=[Move.FREEZE])
def _try_option(table: Table, me: Monster, expert: Expert, bot: BotState, position: Position, option: Option) -> float:
    """Make an option's changes to a position. Return the worth of the rest."""
    if option.move == Move.PLAY and not table.cards[option.card].keep:
        return _play(table, me, expert, bot, position, option)
    if option.move == Move.PICK and option.card < table.roster.firsts[0]:
        position.buyer = me.seat
        prediction.gain_card(table, expert, position, option.card)
    elif option.move == Move.GIVE_POINT or option.move == Move.GIVE_ENERGY:
        _hand_over(
            table, position, me.seat, option.seat, option.move == Move.GIVE_POINT, option.move == Move.GIVE_ENERGY
        )
    elif option.move == Move.USE and is_among(option.action, _FOLLOWED):
        _follow(table, me, expert, position, option, option.action)
    else:
        card = option.pick if option.action == Action.COPY_EVOLUTION else option.card
        is_row = option.move == Move.PICK or option.action == Action.COPY_EVOLUTION
        if not (is_row and table.cards[card].keep and bot.timings[card].pace[bit_count(table.living)] == 0):
            return adviser.option_gain(table, me, bot, option)
        if option.move == Move.PLAY and adviser.play_gain(table, me, bot, option) <= 0:
            return -float(WIN)
        positions.change_cards(position, me.seat, card, ONE)
    return 0.0


@kernel
def _rate(table: Table, me: Monster, expert: Expert, bot: BotState) -> float:
    """Return the log-odds that a unit of worth stands for, going by a point and an energy."""
    poorer, richer = copy(expert.steps[0], expert.start), copy(expert.steps[1], expert.start)
    change_points(table, poorer, me.seat, -1)
    change_points(table, richer, me.seat, me.points == 0)
    change_energy(richer, me.seat, 1)
    poorer.at_goal = richer.at_goal = 0
    gain = log_odds(table, expert, richer, me.seat) - log_odds(table, expert, poorer, me.seat)
    return larger(gain / (bot.point_worth[me.points] + unspent_energy_worth(table, me, bot)), _LEAST_RATE)


@kernel
def _best_option(table: Table, me: Monster, expert: Expert, first: int) -> int:
    bot, is_seen = bot_among(bot_at(expert.adviser), table.living), False
    best, most, passing, rate = NONE, 4.0 * LOSS if adviser.is_forced(table) else 0.0, 0, 0.0
    for index in range(first, table.option_count):
        option = table.options[index]
        if adviser.can_wait(table, me, bot, option):
            continue
        action = option.action if table.moment == Moment.ABILITY else NONE
        if not is_seen:
            passing = _at_the_end(table, me, expert, copy(expert.steps[0], see_table(table, expert)), action)
            rate, is_seen = _rate(table, me, expert, bot), True
        position = copy(expert.steps[0], expert.start)
        gain = rate * _try_option(table, me, expert, bot, position, option)
        effects.resolve(table, expert, position)
        gain += _at_the_end(table, me, expert, position, action) - passing
        best, most = index if gain > most else best, larger(gain, most)
    return best


@compiled_entry
def decide(table: Table, me: Monster, expert: Expert) -> int:
    """It stands in for both `shop` and `use`."""
    best = _best_option(table, me, expert, adviser.plain_options(table))
    return (
        best if best != NONE else adviser.as_usual(table, me, address_of(expert), expert.usual_shop, expert.usual_use)
    )
