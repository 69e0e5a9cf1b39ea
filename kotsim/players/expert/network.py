"""From a position to a monster's chance of winning."""

from kotsim.engine.hooks import MECHANIC_WORDS, WORD_BITS, lacks_some
from kotsim.engine.mechanics.modifiers import price_of
from kotsim.engine.seats import includes
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_PLAYERS
from kotsim.native.jit import inline_kernel, kernel
from kotsim.native.machine import bit_count, clockwise, larger, members, record_at, smaller
from kotsim.players.expert import state
from kotsim.players.expert.state import Expert, Features, Network, PredictedPosition
from kotsim.players.expert.vectors import Vector, add_ungated, rectified_dot
from kotsim.players.heuristic.card_worth import card_worth
from kotsim.players.heuristic.state import BotState, bot_among, bot_at
from kotsim.players.heuristic.valuation import turns_left, unspent_energy_worth
from kotsim.study.network import DISTANCES, ENERGIES, HEALTHS, WIDTH

_USUAL_TURNS = 4.0
"""Own turns over which a card's income is counted."""
_WORTH_PER_UNIT = 10.0
"""The heuristic's worths are divided by this, to be about 1 as inputs."""
_MOST_UNITS = 3.0
"""Larger inputs are cut to this, since training has seen none."""
_SUREST = 12.0
"""The largest log-odds that the network may give, so that a sure win always ranks higher."""
_SQUARINGS = 5
"""exp(x) is taken as (1 + x / 32) ** 32."""

network_at = record_at(Network)


@kernel
def heuristic_for(expert: Expert, living: int) -> BotState:
    return bot_among(bot_at(expert.bot_state), living)


@inline_kernel
def add_row(expert: Expert, target: Vector, start: Vector, row: int, value: float) -> None:
    add_ungated(target, start, start, network_at(expert.network).rows[row], value)


@inline_kernel
def output(expert: Expert, sums: Vector, row: int) -> float:
    """A logistic curve, with powers in place of `exp`, which differs between maths libraries."""
    log_odds = rectified_dot(sums, network_at(expert.network).rows[row])
    odds = 1 + larger(-_SUREST, smaller(log_odds, _SUREST)) / (1 << _SQUARINGS)
    for _ in range(_SQUARINGS):
        odds *= odds
    return odds / (1 + odds)


@kernel
def health_row(expert: Expert, in_tokyo: int, health: int) -> int:
    return state.HEALTH_ROWS + in_tokyo * HEALTHS + expert.health_rows[health]


@kernel
def point_row(table: Table, expert: Expert, in_tokyo: int, points: int) -> int:
    distance = max(0, table.rules.points_to_win - points)
    return state.POINT_ROWS + in_tokyo * DISTANCES + expert.distance_rows[distance]


@kernel
def energy_row(table: Table, energy: int) -> int:
    has_market = table.card_count > 0 and table.rules.market_size > 0
    return state.ENERGY_ROWS + min(energy, ENERGIES - 1) if has_market else state.NO_MARKET_ROW


@kernel
def _note(features: Features, row: int, value: float) -> None:
    features.rows[features.count], features.values[features.count] = row, value
    features.count += value != 0


@kernel
def _note_cards(
    table: Table, expert: Expert, position: PredictedPosition, monster: Monster, block: int, features: Features
) -> None:
    """Cards count by their mechanics, and by the income that the heuristic finds in their effects."""
    bot, living = heuristic_for(expert, position.living), bit_count(position.living)
    gained = position.card if monster.seat == position.buyer else NONE
    income = 0.0
    for index in range(monster.card_count):
        holding = table.holdings[monster.cards[index]]
        if holding.acts_as != NONE:
            card, charges = bot.cards[holding.acts_as], table.cards[holding.acts_as].charges
            turns = card.turns * holding.charges / charges if charges else card.turns
            income += card.income[living] * smaller(turns, _USUAL_TURNS)
    gains = gained != NONE and lacks_some(monster.hooks, bot.cards[gained].needless_with)
    if gains:
        income += bot.cards[gained].income[living] * smaller(bot.cards[gained].turns, _USUAL_TURNS)
    _note(features, block + state.INCOME_ROW, larger(-_MOST_UNITS, smaller(income / _WORTH_PER_UNIT, _MOST_UNITS)))
    for word in range(MECHANIC_WORDS):
        owned, new = monster.hooks.words[word], table.cards[gained].hooks.words[word] if gains else 0
        for bit in members(owned | new):
            _note(features, block + expert.mechanic_rows[word * WORD_BITS + bit], (owned >> bit & 1) + (new >> bit & 1))


@kernel
def list_features(
    table: Table, expert: Expert, position: PredictedPosition, features: Features, open_seat: int
) -> None:
    """List a position's rows. Of `open_seat`, only the cards are listed."""
    living = bit_count(position.living)
    block = (living * (living - 1) // 2 - 1) * state.BLOCK_ROWS
    features.count = 0
    for seat in range(MAX_PLAYERS):
        features.outputs[seat] = NONE
    for seat in clockwise(position.living, position.next):
        features.outputs[seat] = block + state.OUTPUT_ROW
        if seat != open_seat:
            in_tokyo = includes(position.tokyo, seat)
            _note(features, block + health_row(expert, in_tokyo, position.health[seat]), 1)
            _note(features, block + point_row(table, expert, in_tokyo, position.points[seat]), 1)
            _note(features, block + energy_row(table, position.energy[seat]), 1)
            _note(features, block + state.POISON_ROW, min(position.poison[seat], state.MOST_TOKENS))
            _note(features, block + state.SHRINK_ROW, min(position.shrink[seat], state.MOST_TOKENS))
            _note(features, block + state.BARGAIN_ROW, position.bargain * (seat == position.buyer))
        if table.monsters[seat].card_count or (seat == position.buyer and position.card != NONE):
            _note_cards(table, expert, position, table.monsters[seat], block, features)
        block += state.BLOCK_ROWS


@kernel
def add_up(expert: Expert, features: Features, sums: Vector) -> None:
    for lane in range(WIDTH):
        sums.lanes[lane] = 0
    for index in range(features.count):
        add_row(expert, sums, sums, features.rows[index], features.values[index])


@kernel
def winners_of(table: Table, position: PredictedPosition) -> int:
    """Return the seats that have won, which may be none, or NONE if play goes on."""
    winners = 0
    for seat in members(position.living):
        winners |= (position.points[seat] >= table.rules.points_to_win) << seat
    return winners if winners else position.living if bit_count(position.living) <= 1 else NONE


@kernel
def chance(table: Table, expert: Expert, position: PredictedPosition, seat: int) -> float:
    winners = winners_of(table, position)
    if winners != NONE or not includes(position.living, seat):
        return 1 / bit_count(winners) if winners != NONE and includes(winners, seat) else 0.0
    list_features(table, expert, position, expert.features, NONE)
    add_up(expert, expert.features, expert.sums)
    return output(expert, expert.sums, expert.features.outputs[seat])


@kernel
def look_at_market(table: Table, me: Monster, expert: Expert) -> None:
    """Note by how much the heuristic finds each card for sale worth more than its price."""
    bot = heuristic_for(expert, table.living)
    turns, energy = turns_left(table, me, bot), unspent_energy_worth(table, me, bot)
    for slot in range(table.rules.market_size):
        card = table.market[slot]
        expert.prices[slot] = price = 0 if card == NONE else price_of(table, me, card)
        gain = 0.0 if card == NONE else card_worth(table, me, bot, card, turns) - price * energy
        expert.bargains[slot] = smaller(gain / _WORTH_PER_UNIT, _MOST_UNITS)


@kernel
def best_bargain(table: Table, expert: Expert, energy: int) -> float:
    best = 0.0
    for slot in range(table.rules.market_size):
        best = larger(best, expert.bargains[slot] * (expert.prices[slot] <= energy))
    return best
