"""The visitor of a card study, which branches each trunk game at its focus seat's offers."""

from kotsim.engine.deal import copy_position
from kotsim.engine.gains import change_energy, gain_points
from kotsim.engine.luck import Stream, below, stream_bits
from kotsim.engine.market import ask_in_shop
from kotsim.engine.mechanics.modifiers import may_buy, price_of
from kotsim.engine.seats import in_tokyo, others, plays_on
from kotsim.engine.state import Game, game_at
from kotsim.engine.terms import NONE, PAUSE_AT_BUY, PAUSE_AT_START, Move, Source, Step
from kotsim.experiments.cards.playouts import (
    ENOUGH_OFFERS,
    ENOUGH_ROWS,
    GAME_OFFERS,
    SUBJECTS,
    Branch,
    BranchState,
    Offer,
    Subject,
    Trunk,
    play_buying,
    play_passing,
    twin_of,
)
from kotsim.limits import MAX_MARKET, MAX_PURCHASES, MAX_STOCK
from kotsim.native.jit import entry, kernel
from kotsim.native.machine import bit_count, members
from kotsim.runner.queue import (
    Lineup,
    copy_player,
)
from kotsim.runner.walk import Stop, play_out
from kotsim.vocabulary import Action

_SAMPLED = 5
"""Of the later offers that the strategy itself turns down, one in so many is noted, and counts for them all."""


@kernel
def _claim(state: BranchState, trunk: Trunk, subject: int) -> bool:
    """Say whether a subject is to be branched now: it is still wanted, and has not been in this game."""
    if state.trials[subject].wanted <= 0 or trunk.is_branched[subject]:
        return False
    trunk.is_branched[subject] = True
    return True


@kernel
def _add_branch(
    state: BranchState, game: Game, trunk: Trunk, subject: int, price: int, bought: int, passed: int
) -> Branch:
    table, branch = game.table, state.branches[state.branch_count]
    state.branch_count += 1
    branch.index, branch.seat, branch.subject, branch.price = trunk.index, trunk.focus, subject, price
    branch.turn, branch.energy = table.turn, table.monsters[trunk.focus].energy
    branch.late = 2 * table.most_points >= table.rules.points_to_win
    branch.bought, branch.passed = bought, passed
    branch.is_own = branch.taken = False
    return branch


@kernel
def _try_prices(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk, slot: int, design: int) -> None:
    """Past the seat's energy both branches are topped up, so the buyer ends at 0. Each price then costs one game."""
    me, trial = game.table.monsters[trunk.focus], state.trials[design]
    passed, spent_all = play_passing(state, lineup, game, trunk, slot, 0), NONE
    for index in range(trial.price_count):
        price = trial.prices[index]
        left = me.energy - (max(0, price - me.amounts[Action.DISCOUNT]) if price > 0 else price)
        is_own = left > 0 or spent_all == NONE
        bought = play_buying(state, lineup, game, trunk, slot, max(left, 0)) if is_own else spent_all
        spent_all = bought if left <= 0 else spent_all
        without = play_passing(state, lineup, game, trunk, slot, -left) if left < 0 else passed
        _add_branch(state, game, trunk, design, price, bought, without).is_own = is_own


@kernel
def _own_choice(state: BranchState, game: Game) -> int:
    """Return the slot from which the active monster is about to buy, or NONE."""
    spare, seat = game_at(state.spare), game.table.active
    copy_position(spare, game)
    copy_player(spare.players[seat], game.players[seat])
    choice = ask_in_shop(spare, spare.table.monsters[seat])
    return spare.table.options[choice].slot if choice != NONE and spare.table.options[choice].move == Move.BUY else NONE


@kernel
def _add_offer(state: BranchState, game: Game, trunk: Trunk, design: int, is_chosen: bool, weight: int) -> Offer:
    table, offer, me = game.table, state.offers[state.offer_count], game.table.monsters[trunk.focus]
    state.offer_count, trunk.noted = state.offer_count + 1, trunk.noted + 1
    offer.index, offer.card, offer.turn, offer.chosen, offer.weight = trunk.index, design, table.turn, is_chosen, weight
    offer.points, offer.health, offer.energy, offer.in_tokyo = me.points, me.health, me.energy, in_tokyo(me)
    offer.rival_points, offer.rival_health, offer.monsters = 0, MAX_STOCK, bit_count(table.living)
    for seat in members(others(table, me)):
        offer.rival_points = max(offer.rival_points, table.monsters[seat].points)
        offer.rival_health = min(offer.rival_health, table.monsters[seat].health)
    offer.bought = offer.passed = NONE
    return offer


@kernel
def _branch_offer(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk, slot: int, is_chosen: bool) -> None:
    """A card's first offer tries its prices. Any may be played out at the listed one, to learn when buying pays."""
    table, first = game.table, state.branch_count
    me, card = table.monsters[trunk.focus], table.market[slot]
    design = table.cards[card].design
    is_priced = state.trials[design].price_count > 0
    is_first = is_priced and _claim(state, trunk, design)
    if is_first:
        _try_prices(state, lineup, game, trunk, slot, design)
    weight = 1 if is_first or is_chosen else _SAMPLED
    draw = ((table.turn * MAX_PURCHASES + table.shop_moves) * MAX_MARKET + slot) + 1
    if trunk.noted == GAME_OFFERS or below(stream_bits(game, Stream.EXPERIMENT, draw), weight):
        return
    offer = _add_offer(state, game, trunk, design, is_chosen, weight)
    if is_first:
        offer.bought, offer.passed = state.branches[first].bought, state.branches[first].passed
    elif is_priced or is_chosen:
        offer.bought = play_buying(state, lineup, game, trunk, slot, me.energy - price_of(table, me, card))
        offer.passed = play_passing(state, lineup, game, trunk, slot, 0)


@kernel
def _branch_offers(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk) -> None:
    table, slots = game.table, 0
    me = table.monsters[trunk.focus]
    if game.hidden.purchase_count == MAX_PURCHASES:  # nothing is for sale any more
        return
    for slot in range(table.rules.market_size):
        card = table.market[slot]
        if card != NONE and price_of(table, me, card) <= me.energy and may_buy(table, me, card):
            slots |= (state.trials[table.cards[card].design].wanted > 0) << slot
    chosen = _own_choice(state, game) if slots else NONE
    for slot in members(slots):
        is_chosen = (
            chosen != NONE and table.cards[table.market[chosen]].design == table.cards[table.market[slot]].design
        )
        _branch_offer(state, lineup, game, trunk, slot, is_chosen)


@kernel
def _branch_gifts(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk) -> None:
    me, without = game.table.monsters[trunk.focus], NONE
    for gift in range(Subject.ENERGY.value, SUBJECTS):
        if (gift == Subject.HEALTH and me.health >= me.max_health) or not _claim(state, trunk, gift):
            continue
        if without == NONE:
            twin_of(state, lineup, game, trunk, 0)
            without = play_out(state.walk, lineup)
        twin, favoured = twin_of(state, lineup, game, trunk, 0)
        change_energy(twin, favoured, gift == Subject.ENERGY)
        gain_points(twin, favoured, gift == Subject.POINT, Source.CARDS)
        favoured.health += gift == Subject.HEALTH
        _add_branch(state, game, trunk, gift, 0, play_out(state.walk, lineup), without)


@kernel
def _branch(state: BranchState, lineup: Lineup, game: Game, trunk: Trunk) -> None:
    me = game.table.monsters[trunk.focus]
    if game.table.active == trunk.focus and plays_on(game.table, me):
        if game.hidden.step == Step.BUY:
            _branch_offers(state, lineup, game, trunk)
        elif me.turns == trunk.turns_before_gifts:
            _branch_gifts(state, lineup, game, trunk)


@kernel
def _begin_trunk(state: BranchState, game: Game, trunk: Trunk, index: int) -> None:
    bits = stream_bits(game, Stream.EXPERIMENT, 0)
    trunk.index, trunk.focus, trunk.first_branch = index, below(bits, game.table.players), state.branch_count
    # Drawn without regard to how long the game will be, which would be to peek at its future.
    trunk.turns_before_gifts = below(bits >> 32, game.table.rules.points_to_win)
    trunk.noted = 0
    for subject in range(SUBJECTS):
        trunk.is_branched[subject] = False


@kernel
def _end_trunk(state: BranchState, game: Game, trunk: Trunk) -> None:
    for subject in range(SUBJECTS):
        state.trials[subject].wanted -= trunk.is_branched[subject]
    for row in range(trunk.first_branch, state.branch_count):
        branch = state.branches[row]
        for index in range(game.hidden.purchase_count * (branch.index == trunk.index)):
            purchase = game.purchases[index]
            branch.taken |= (
                purchase.seat == trunk.focus and purchase.card == branch.subject and purchase.turn == branch.turn
            )


@entry
def branch_trunk(state: BranchState, lineup: Lineup, game: Game, place: int, stop: int) -> int:
    trunk = state.trunks[place]
    if stop == Stop.BEGIN:
        _begin_trunk(state, game, trunk, state.walk.indices[place])
    if stop == Stop.END:
        _end_trunk(state, game, trunk)
    else:
        _branch(state, lineup, game, trunk)
    state.walk.is_full = state.branch_count > ENOUGH_ROWS or state.offer_count > ENOUGH_OFFERS
    return (PAUSE_AT_START | PAUSE_AT_BUY) << trunk.focus
