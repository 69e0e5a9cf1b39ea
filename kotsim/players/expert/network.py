"""From a position to each monster's chance of winning.

The hidden layer is a sum of rows. Each living monster has a block of rows, chosen by the number of monsters and by its
place in their order of play, and each block has an output. Health, points and Tokyo change with nearly every choice.
The rest seldom does, so its sum is kept for as long as the position's hash stays the same.
"""

from kotsim.engine.builds import uses_extended_rules
from kotsim.engine.expansion import has_roster
from kotsim.engine.hooks import lacks_some
from kotsim.engine.seats import includes
from kotsim.engine.state import Monster, Table
from kotsim.engine.terms import NONE
from kotsim.limits import MAX_CARDS, MAX_PLAYERS
from kotsim.native.jit import inline_kernel, kernel
from kotsim.native.machine import bit_count, clockwise, larger, members, smaller
from kotsim.native.vectors import Vector, dot, load, store, where_above, zeros_like
from kotsim.players.expert import state
from kotsim.players.expert.state import ONE, Expert, Position, Units, network_at
from kotsim.study.network import ENERGIES
from kotsim.vocabulary import Action, Span

ODDS_SCALE = state.ROW_SCALE * state.OUTPUT_SCALE
"""Log-odds are whole numbers, so many times the true ones."""
WIN, LOSS = 1 << 30, -1 << 30
"""The log-odds of what is sure."""
SUREST = 12.0
"""The largest log-odds that count, so that a sure win always ranks higher."""
SQUARINGS = 5
"""exp(x) is taken as (1 + x / 32) ** 32."""
_MOST_TOKENS = 3
"""More of one token look the same."""
_MOST_MARKS, _USUAL_TURNS = 16, 4
_MOST_VALUE = 4 * ONE - 1
_HOARD_UNIT, _UNSEEN_UNIT = ONE // 8, ONE // 3
_CARD_KEYS = MAX_CARDS + 1

_ENERGY, OUTPUT = state.FIRST_ROWS["energy"], state.FIRST_ROWS["output"]
_NO_MARKET, _HOARD, _BARGAIN = (state.FIRST_ROWS[name] for name in ("no_market", "hoard", "bargain"))
_EVOLVING, _HAND = state.FIRST_ROWS["evolving"], state.FIRST_ROWS["hand"]
_POISON, _SHRINK, _FEWER_DICE = (state.FIRST_ROWS[name] for name in ("poison", "shrink", "fewer_dice"))
_WORTH_FOR_SALE, _POINTS_FOR_SALE, _HITS_FOR_SALE = (
    state.FIRST_ROWS[f"{name}_for_sale"] for name in ("worth", "points", "hits")
)
_UNSEEN_WORTH, _UNSEEN_POINTS, _UNSEEN_CARDS = (
    state.FIRST_ROWS[f"unseen_{name}"] for name in ("worth", "points", "cards")
)

Sums = Vector[Units]


@kernel
def _note(expert: Expert, row: int, value: int) -> None:
    notes = expert.notes
    notes.rows[notes.count], notes.values[notes.count] = row, value
    notes.count = min(notes.count + (value != 0), state.MOST_NOTES - 1)


@inline_kernel
def _row(expert: Expert, row: int, noting: bool) -> Sums:
    """With `noting`, the row is also listed for training."""
    if noting:
        _note(expert, row, ONE)
    return load(network_at(expert.network).rows[row])


@inline_kernel
def _times(expert: Expert, row: int, value: int, noting: bool) -> Sums:
    """`value` is a fraction of ONE."""
    if noting:
        _note(expert, row, value)
    return load(network_at(expert.network).rows[row]) * value


@inline_kernel
def _purse(table: Table, expert: Expert, position: Position, seat: int, energy: int, noting: bool) -> Sums:
    """Return the rows of a monster's energy, and of what that may buy."""
    block, market = expert.blocks[seat], expert.market.lanes
    if not (table.card_count and table.rules.market_size):
        return _row(expert, block + _NO_MARKET, noting)
    means = min(energy + table.monsters[seat].amounts[Action.DISCOUNT], state.PURSES - 1)
    sums = _row(expert, block + _ENERGY + min(energy, ENERGIES - 1), noting)
    sums += _times(expert, block + _WORTH_FOR_SALE, market[state.WORTH + means], noting)
    sums += _times(expert, block + _POINTS_FOR_SALE, market[state.POINTS + means], noting)
    sums += _times(expert, block + _HITS_FOR_SALE, market[state.HITS + means], noting)
    if energy >= ENERGIES:
        sums += _times(expert, block + _HOARD, min((energy - ENERGIES + 1) * _HOARD_UNIT, _MOST_VALUE), noting)
    return sums


@inline_kernel
def _active_purse(table: Table, expert: Expert, position: Position, energy: int, noting: bool) -> Sums:
    """The active monster may still buy: what is there, or what has just been turned up."""
    sums, block = _purse(table, expert, position, table.active, energy, noting), expert.blocks[table.active]
    means = min(energy + table.monsters[table.active].amounts[Action.DISCOUNT], state.PURSES - 1)
    if position.is_shopping:
        sums += _times(expert, block + _BARGAIN, expert.best_offers.lanes[state.BARGAIN + means], noting)
    if position.sold:
        unseen, cards = (
            network_at(expert.network).unseen[bit_count(position.living)].lanes,
            bit_count(position.sold),
        )
        sums += _times(expert, block + _UNSEEN_WORTH, min(cards * unseen[state.WORTH + means], _MOST_VALUE), noting)
        sums += _times(expert, block + _UNSEEN_POINTS, min(cards * unseen[state.POINTS + means], _MOST_VALUE), noting)
        sums += _times(expert, block + _UNSEEN_CARDS, min(cards * _UNSEEN_UNIT, _MOST_VALUE), noting)
    return sums


@inline_kernel
def _look_at_market(table: Table, expert: Expert, position: Position) -> None:
    offers = network_at(expert.network).offers[bit_count(position.living)]
    total = best = zeros_like(expert.market)
    for slot in range(table.rules.market_size):
        card = state.UNSEEN if includes(position.sold, slot) else table.market[slot]
        if card != NONE:
            total, best = total + load(offers[card]), where_above(best, load(offers[card]), best, load(offers[card]))
    store(expert.market, total)
    store(expert.best_offers, best)


@inline_kernel
def _held_card(table: Table, expert: Expert, position: Position, block: int, card: int, noting: bool) -> Sums:
    """A card with charges counts by the share of them that is left. A copier counts beside what it copies."""
    acts_as, sums = table.holdings[card].acts_as, zeros_like(expert.cached_sum)
    if acts_as != card:
        sums = _times(expert, block + state.CARD_ROWS + card, ONE * (card != position.lost), noting)
        if acts_as == NONE:
            return sums
    share = ONE * (card != position.used)
    if table.cards[acts_as].charges:
        share = ONE * max(0, table.holdings[card].charges - (card == position.used)) // table.cards[acts_as].charges
    share *= (card != position.lost) & (acts_as != position.lost)
    return sums + _times(expert, block + state.CARD_ROWS + acts_as, share, noting)


@inline_kernel
def _evolved_rows(table: Table, expert: Expert, position: Position, owner: Monster, noting: bool) -> Sums:
    """It goes by what all can see: those in play, and the size of the hand."""
    block, shown = expert.blocks[owner.seat], owner.evolutions
    sums = _times(expert, block + _EVOLVING, ONE, noting)
    sums += _times(expert, block + _HAND, min(shown.hand_size, _MOST_TOKENS) * ONE, noting)
    for place in members(shown.in_play):
        sums += _held_card(table, expert, position, block, shown.first + place, noting)
    return sums


@inline_kernel
def _seat_monsters(table: Table, expert: Expert, position: Position, noting: bool) -> None:
    """Give each its block, and add up the cards that they hold."""
    living = bit_count(position.living)
    block, sums = (living * (living - 1) // 2 - 1) * state.BLOCK_ROWS, zeros_like(expert.cached_sum)
    for seat in clockwise(position.living, position.next):
        owner, expert.blocks[seat] = table.monsters[seat], block
        for index in range(owner.card_count * (not includes(position.revived, seat))):
            sums += _held_card(table, expert, position, block, owner.cards[index], noting)
        if has_roster(table):
            sums += _evolved_rows(table, expert, position, owner, noting)
        block += state.BLOCK_ROWS
    store(expert.held, sums)


@kernel
def span_share(span: int) -> int:
    """Return the part of a card's row that a mechanic is worth, if it lasts for a span from the next turn on."""
    return ONE if span == Span.GAME else 0 if span == Span.TURN else ONE // _USUAL_TURNS


@inline_kernel
def _passing_rows(table: Table, expert: Expert, position: Position, noting: bool) -> Sums:
    """Return those of the mechanics that last for a span, of a draw, and of the cards that an effect has moved."""
    sums = zeros_like(expert.cached_sum)
    for index in range(min(table.mark_count, _MOST_MARKS)):
        mark = table.marks[index]
        if mark.card != NONE and includes(position.living, mark.seat):
            sums += _times(
                expert, expert.blocks[mark.seat] + state.CARD_ROWS + mark.card, span_share(mark.span), noting
            )
    if position.drawn and includes(position.living, table.active):
        row = state.DRAW_ROWS + table.monsters[table.active].evolutions.monster
        sums += _times(expert, expert.blocks[table.active] + row, ONE, False)
    for index in range(position.change_count):
        change = position.changes[index]
        if includes(position.living, change.seat):
            sums += _times(expert, expert.blocks[change.seat] + state.CARD_ROWS + change.card, change.share, noting)
    return sums


@inline_kernel
def _add_still_rows(table: Table, expert: Expert, position: Position, noting: bool) -> None:
    key = (position.living << MAX_PLAYERS | position.revived) << MAX_PLAYERS | position.next
    key = (key * _CARD_KEYS + position.lost + 1) * _CARD_KEYS + position.used + 1
    if noting or key != expert.holdings_key:
        _seat_monsters(table, expert, position, noting)
    _look_at_market(table, expert, position)
    sums, tokens = load(expert.held), 0
    for seat in members(position.living & ~(1 << table.active)):
        sums += _purse(table, expert, position, seat, position.energy[seat], noting)
    for seat in range(MAX_PLAYERS):
        tokens |= (position.poison[seat] | position.shrink[seat] != 0) << seat
    for seat in members(tokens & position.living):
        sums += _times(expert, expert.blocks[seat] + _POISON, min(position.poison[seat], _MOST_TOKENS) * ONE, noting)
        sums += _times(expert, expert.blocks[seat] + _SHRINK, min(position.shrink[seat], _MOST_TOKENS) * ONE, noting)
    for index in range(position.gained_count * includes(position.living & ~position.revived, position.buyer)):
        card, hooks = position.gained[index], table.monsters[position.buyer].hooks
        share = ONE * lacks_some(hooks, network_at(expert.network).needless_with[card])
        sums += _times(expert, expert.blocks[position.buyer] + state.CARD_ROWS + card, share, noting)
    if position.fewer_dice and includes(position.living, position.next):
        sums += _times(
            expert, expert.blocks[position.next] + _FEWER_DICE, min(position.fewer_dice, _MOST_TOKENS) * ONE, noting
        )
    if uses_extended_rules(table):
        sums += _passing_rows(table, expert, position, noting)
    store(expert.cached_sum, sums)
    if includes(position.living, table.active):
        store(expert.purse, _active_purse(table, expert, position, position.energy[table.active], noting))
    else:
        store(expert.purse, zeros_like(expert.purse))
    expert.position_hash, expert.holdings_key, expert.energy_judged = position.hash, key, NONE


@kernel
def _renew(table: Table, expert: Expert, position: Position) -> None:
    _add_still_rows(table, expert, position, False)


@inline_kernel
def own_rows(expert: Expert, block: int, in_tokyo: int, health: int, points_to_go: int, noting: bool) -> Sums:
    known = network_at(expert.network)
    sums = _row(expert, block + known.health_rows[in_tokyo][health], noting)
    return sums + _row(expert, block + known.point_rows[in_tokyo][points_to_go], noting)


@inline_kernel
def _add_moving_rows(table: Table, expert: Expert, position: Position, seats: int, noting: bool) -> Sums:
    sums = load(expert.cached_sum)
    for seat in members(seats):
        in_tokyo, to_go = includes(position.tokyo, seat), table.rules.points_to_win - position.points[seat]
        sums += own_rows(expert, expert.blocks[seat], in_tokyo, position.health[seat], to_go, noting)
    return sums


@inline_kernel
def sums_but_the_roller(table: Table, expert: Expert, position: Position) -> Sums:
    """Return the hidden layer without the active monster's health, points and purse."""
    if expert.position_hash != position.hash:
        _renew(table, expert, position)
    return _add_moving_rows(table, expert, position, position.living & ~(1 << table.active), False)


@inline_kernel
def purse_with(table: Table, expert: Expert, position: Position, more: int) -> Sums:
    """Return the active monster's rows with more energy, in the position last summed."""
    return _active_purse(table, expert, position, position.energy[table.active] + more, False)


@inline_kernel
def winners_of(table: Table, position: Position) -> int:
    """Return the seats that have won, which may be none, or NONE if play goes on."""
    winners = (
        position.at_goal & position.living & (1 << table.active if table.rules.win_on_own_turn else position.living)
    )
    return winners if winners else position.living if bit_count(position.living) <= 1 else NONE


@inline_kernel
def output_of(expert: Expert, seat: int) -> Sums:
    return _row(expert, expert.blocks[seat] + OUTPUT, False)


@inline_kernel
def active_units(sums: Sums) -> Sums:
    return where_above(sums, 0, sums, 0)


@inline_kernel
def _units(table: Table, expert: Expert, position: Position) -> Sums:
    if expert.position_hash != position.hash:
        _renew(table, expert, position)
    return active_units(_add_moving_rows(table, expert, position, position.living, False) + load(expert.purse))


@kernel
def log_odds(table: Table, expert: Expert, position: Position, seat: int) -> int:
    """Return a monster's log-odds of winning. A shared win counts as even odds."""
    winners = winners_of(table, position)
    if winners != NONE or not includes(position.living, seat):
        return LOSS if winners == NONE or not includes(winners, seat) else WIN * (winners == 1 << seat)
    return int(dot(_units(table, expert, position), output_of(expert, seat)))


@inline_kernel
def logistic(log_odds: float) -> float:
    """It has powers in place of `exp`, which differs between maths libraries."""
    odds = 1 + larger(-SUREST, smaller(log_odds, SUREST)) / (1 << SQUARINGS)
    for _ in range(SQUARINGS):
        odds *= odds
    return odds / (1 + odds)


@inline_kernel
def chance_of(log_odds: int) -> float:
    chance = logistic(log_odds / ODDS_SCALE)
    return 1.0 if log_odds == WIN else 0.0 if log_odds == LOSS else chance


@kernel
def find_chances(table: Table, expert: Expert, position: Position) -> None:
    """Fill `expert.chances` for every seat."""
    winners = winners_of(table, position)
    for seat in range(MAX_PLAYERS):
        expert.chances[seat] = 1 / bit_count(winners) if winners != NONE and includes(winners, seat) else 0.0
    if winners == NONE:
        units = _units(table, expert, position)
        for seat in members(position.living):
            expert.chances[seat] = logistic(dot(units, output_of(expert, seat)) / ODDS_SCALE)


@kernel
def take_notes(table: Table, expert: Expert, position: Position) -> None:
    """List the inputs of a position in which play goes on."""
    expert.notes.count = 0
    _add_still_rows(table, expert, position, True)
    _add_moving_rows(table, expert, position, position.living, True)
    for seat in range(MAX_PLAYERS):
        expert.notes.outputs[seat] = expert.blocks[seat] + OUTPUT if includes(position.living, seat) else NONE
