"""Buying, sweeping, selling and copying, and what a card is usually worth."""

from kotsim.engine.builds import uses_extended_rules
from kotsim.engine.luck import below, mix
from kotsim.engine.mechanics.modifiers import meets_requirements, with_energy_bonus
from kotsim.engine.ownership import is_copier
from kotsim.engine.powers import copies_of
from kotsim.engine.seats import in_tokyo, includes
from kotsim.engine.state import Monster, Option, Table
from kotsim.engine.terms import NONE, SHOP_MOVES, Move
from kotsim.limits import MAX_PLAYERS, MIN_PLAYERS
from kotsim.native.jit import kernel, rare_kernel
from kotsim.native.machine import members
from kotsim.players.expert import effects, positions, prediction
from kotsim.players.expert.hands import may_decide
from kotsim.players.expert.network import LOSS, ODDS_SCALE, log_odds
from kotsim.players.expert.positions import change_energy, copy, see_table
from kotsim.players.expert.prediction import at_turn_end
from kotsim.players.expert.state import MOST_GAINED, Expert, Position, network_at
from kotsim.vocabulary import BAY_OPEN_FROM, Trigger, exhaustive

_MOST_MOVES = 12
"""It sweeps no more after so many purchases and sweeps in a turn, however cheap sweeping is."""
_MOST_FOLLOWERS = 16
"""Only the first so many options are tried after another."""
_LATER = 16
"""What follows a purchase counts one part in so many less, so that the better of two cards is bought first."""
_MOST_BOUGHT_POINTS = 8
"""That it expects of the cards that follow another."""
_SAMPLES = 48
_MOST_WORTH = 2 * ODDS_SCALE
_USUAL_ENERGY = 4


@rare_kernel
def _copy_the_best(table: Table, expert: Expert, position: Position) -> None:
    best, most, buyer = NONE, LOSS, table.monsters[position.buyer]
    for seat in members(table.living):
        owner = table.monsters[seat]
        for index in range(owner.card_count):
            if not is_copier(table, owner.cards[index]) and meets_requirements(table, buyer, owner.cards[index]):
                prediction.gain_card(table, expert, copy(expert.staying, position), owner.cards[index])
                odds = at_turn_end(table, expert, expert.staying, position.buyer)
                if odds > most:
                    best, most = owner.cards[index], odds
    if best != NONE:
        prediction.gain_card(table, expert, position, best)


@kernel
@exhaustive(SHOP_MOVES, rest=[Move.BUY, Move.BUY_FROM_DECK, Move.BUY_FROM_DISCARDS])
def take(table: Table, expert: Expert, position: Position, option: Option) -> Position:
    change_energy(position, position.buyer, -option.price)
    if option.move == Move.SWEEP:
        prediction.refill(position, (1 << table.rules.market_size) - 1)
        effects.trigger(table, expert, position, position.buyer, Trigger.SWEEP)
    elif option.move == Move.USE and table.effects[option.effect].trigger != NONE:
        buyer, position.spent = position.buyer, option.effect
        copies, firing = copies_of(table.monsters[buyer], option.effect), effects.occasion_of(expert, buyer, NONE, 0)
        effects.carry_out(table, expert, position, buyer, option.effect, copies, firing, option)
        effects.resolve(table, expert, position)
    elif option.move == Move.USE:
        positions.heal(table, position, position.buyer, table.effects[option.effect].amount)
    else:
        if option.move == Move.BUY_FROM_MONSTER:
            positions.lose_card(table, position, option.card)
            change_energy(position, option.seat, with_energy_bonus(table.monsters[option.seat], option.price))
        prediction.buy(table, expert, position, option.card, option.slot)
        if is_copier(table, option.card):
            _copy_the_best(table, expert, position)
    return position


@kernel
def weigh_option(table: Table, me: Monster, expert: Expert, first: int, passing: int) -> tuple[int, int]:
    """Return the log-odds after an option alone, and at best if it is followed, greedily, by others on the list.

    Nothing is tried after a sweep, or after a card that is a poor buy by itself and cannot help to decide the game.
    """
    position = take(table, expert, copy(expert.steps[0], expert.start), table.options[first])
    alone = best = at_turn_end(table, expert, position, me.seat)
    left = (1 << min(table.option_count, _MOST_FOLLOWERS)) - 1
    taken, card = first, table.options[first].card
    is_followed = first != table.sweep_option and (
        alone > passing or card == NONE or may_decide(table, expert, expert.start, card, _MOST_BOUGHT_POINTS)
    )
    is_followed |= table.options[first].move == Move.USE and table.effects[table.options[first].effect].trigger != NONE
    for _ in range((MOST_GAINED - 1) * is_followed):
        is_repeatable = (
            table.options[taken].move == Move.USE and table.effects[table.options[taken].effect].once == NONE
        )
        left &= ~((not is_repeatable) << min(taken, _MOST_FOLLOWERS))
        taken, most = NONE, LOSS - 1
        for index in members(left * includes(position.living, me.seat)):
            option = table.options[index]
            is_bought = (
                uses_extended_rules(table) and option.card == card and option.move != Move.USE
            )  # at another price
            if option.price <= position.energy[me.seat] and option.move != Move.SWEEP and not is_bought:
                odds = at_turn_end(table, expert, take(table, expert, copy(expert.steps[1], position), option), me.seat)
                if odds > most:
                    taken, most = index, odds
        if taken == NONE:
            break
        take(table, expert, position, table.options[taken])
        best = max(best, most)
    return alone, best


@kernel
def best_purchase(table: Table, me: Monster, expert: Expert) -> int:
    start = see_table(table, expert)
    start.buyer = me.seat
    passing = at_turn_end(table, expert, start, me.seat)
    best, most = NONE, passing
    for index in range(table.option_count):
        is_endless = index == table.sweep_option or (
            table.options[index].move == Move.USE and not table.options[index].price
        )
        if not is_endless or table.shop_moves < _MOST_MOVES:
            alone, followed = weigh_option(table, me, expert, index, passing)
            odds = followed - (followed - alone) // _LATER
            if odds > most:
                best, most = index, odds
    return best


@kernel
def best_sale(table: Table, me: Monster, expert: Expert) -> int:
    """R48. The card that allows selling goes last."""
    start = see_table(table, expert)
    keeping = at_turn_end(table, expert, start, me.seat)
    best, most = NONE, keeping
    for index in range(table.option_count):
        option, position = table.options[index], copy(expert.steps[0], start)
        positions.lose_card(table, position, option.card)
        change_energy(position, me.seat, with_energy_bonus(me, table.cards[option.card].cost))
        odds = at_turn_end(table, expert, position, me.seat)
        if table.cards[option.card].design == table.effects[option.effect].card:
            odds = min(odds, keeping + 1)
        if odds > most:
            best, most = index, odds
    return best


@kernel
def _weigh_target(table: Table, me: Monster, expert: Expert, position: Position) -> int:
    if table.shop_moves:
        return at_turn_end(table, expert, position, me.seat)
    # Its turn is beginning. The network judges such a position before Tokyo's reward.
    positions.play_next(position, me.seat, table.dice_penalty)
    positions.change_points(table, position, me.seat, -table.rules.hold_points * in_tokyo(me))
    return log_odds(table, expert, position, me.seat)


@kernel
def best_target(table: Table, me: Monster, expert: Expert) -> int:
    """R54. Aiming is weighed as losing the copier and gaining it anew, with its target."""
    start = see_table(table, expert)
    start.buyer = me.seat
    is_blank = table.holdings[table.copier].acts_as == NONE and not table.options[0].price
    best, most = NONE, LOSS if is_blank else _weigh_target(table, me, expert, copy(expert.steps[0], start))
    for index in range(table.option_count):
        position = copy(expert.steps[0], start)
        change_energy(position, me.seat, -table.options[index].price)
        positions.lose_card(table, position, table.copier)
        position.gained[0], position.gained_count = table.copier, 1
        prediction.gain_card(table, expert, position, table.options[index].card)
        odds = _weigh_target(table, me, expert, position)
        if odds > most:
            best, most = index, odds
    return best


@kernel
def _imagine(table: Table, expert: Expert, living: int, sample: int) -> Position:
    """Return a position from anywhere in a game, as the first seat's turn ends."""
    position, key = see_table(table, expert), mix(living, sample)
    stage = below(key, table.rules.points_to_win)
    position.living, position.tokyo = (1 << living) - 1, 1 << sample % living
    position.tokyo |= (table.rules.bay and living >= BAY_OPEN_FROM) << (sample + 1) % living
    for seat in range(living):
        bits = mix(key, seat)
        position.points[seat], position.energy[seat] = (
            stage - below(bits, stage * 2 // 3 + 1),
            (bits >> 1) % _USUAL_ENERGY,
        )
        position.health[seat] = table.rules.health - below(bits >> 32, table.rules.health * 2 // 3 + 1)
    return position


@kernel
def find_worths(table: Table, expert: Expert) -> None:
    """Note what the choice of buying each card adds to a monster's log-odds, on average over imagined positions."""
    worths = network_at(expert.network).worths
    for living in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        for sample in range(_SAMPLES):
            start = _imagine(table, expert, living, sample)
            for card in range(table.all_cards):
                rich, bought = copy(expert.steps[0], start), copy(expert.steps[1], start)
                change_energy(rich, 0, table.cards[card].cost)
                prediction.buy(table, expert, bought, card, NONE)
                gain = log_odds(table, expert, bought, 0) - log_odds(table, expert, rich, 0)
                worths[living][card] += max(0, min(gain, _MOST_WORTH)) / (ODDS_SCALE * _SAMPLES)
