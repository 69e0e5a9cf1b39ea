"""What Power Up!'s own triggered actions do. Each may be in the middle of the queue, so none resolves anything."""

from kotsim.engine.decisions import add_option_if, open_options
from kotsim.engine.events import emit_event, note_seen
from kotsim.engine.gains import change_energy, gain_energy, gain_points, lose_points
from kotsim.engine.hands import FACES, count, die
from kotsim.engine.mechanics.copying import offer_targets
from kotsim.engine.mechanics.modifiers import meets_requirements, price_of
from kotsim.engine.ownership import is_copier, take_card
from kotsim.engine.piles import add_to_discards, put_under_pile, shuffle_discards, take_from_pile, top_card
from kotsim.engine.power_up.evolutions import choose_one
from kotsim.engine.shop import sweep
from kotsim.engine.state import Game, Monster, Pending, Table
from kotsim.engine.terms import NONE, Event, Moment, Move, Source
from kotsim.engine.tokyo import enter, free_place, may_enter
from kotsim.engine.triggers import fire, fire_purchase
from kotsim.native.jit import kernel
from kotsim.vocabulary import POWER_UP_DEEDS, Action, Trigger, exhaustive


@kernel
def _receive(game: Game, taker: Monster, card: int) -> None:
    """Give a monster a card for nothing (E16)."""
    table = game.table
    note_seen(game, card)
    emit_event(game, Event.RECEIVE, taker.seat, card, 0)
    if table.cards[card].keep:
        take_card(table, taker, card)
    else:
        add_to_discards(table, card)
    if is_copier(table, card):
        offer_targets(game, taker, card, 0)
    fire_purchase(game, taker, card)


@kernel
def _dig_for_card(game: Game, taker: Monster, most: int) -> None:
    table, aside, passed, found = game.table, game.aftermath.set_aside, 0, NONE
    while found == NONE and (table.draw_size or table.discard_size):
        if not table.draw_size:
            shuffle_discards(game)
        card = top_card(game)
        take_from_pile(game, card)
        if table.cards[card].keep and table.cards[card].cost <= most and meets_requirements(table, taker, card):
            found = card
        else:
            aside[passed], passed = card, passed + 1
    for index in range(passed):
        add_to_discards(table, aside[index])
    if found != NONE:
        _receive(game, taker, found)


@kernel
def _pick_from_deck(game: Game, taker: Monster, cards: int) -> None:
    table, seen, count_seen = game.table, game.aftermath.set_aside, min(cards, game.table.draw_size)
    open_options(table, Moment.PICKING)
    for index in range(count_seen):
        seen[index] = card = top_card(game)
        add_option_if(table, meets_requirements(table, taker, card), Move.PICK, card, 0, NONE)
        take_from_pile(game, card)
        emit_event(game, Event.DRAW, taker.seat, card, 0)
    picked = table.options[choose_one(game, taker)].card if table.option_count else NONE
    for index in range(count_seen):
        if seen[index] != picked:
            put_under_pile(game, seen[index])
    if picked != NONE:
        _receive(game, taker, picked)


@kernel
def _pay_tribute(game: Game, giver: Monster, owner: Monster) -> None:
    """The giver chooses between an energy and a point (E23)."""
    table = game.table
    open_options(table, Moment.GIVING)
    add_option_if(table, giver.energy > 0, Move.GIVE_ENERGY, NONE, 0, NONE).seat = owner.seat
    add_option_if(table, giver.points > 0, Move.GIVE_POINT, NONE, 0, NONE).seat = owner.seat
    if not table.option_count:
        return
    if table.options[choose_one(game, giver)].move == Move.GIVE_ENERGY:
        change_energy(game, giver, -1)
        gain_energy(game, owner, 1)
    else:
        lose_points(game, giver, 1)
        gain_points(game, owner, 1, Source.CARDS)


@kernel
def _veto(table: Table, forced: int) -> None:
    """E37. The shop carries out what is then named, if anything."""
    named, buyer = table.named, table.monsters[table.active]
    table.holdings[table.cards[named.card].design].vetoed_on = table.turn
    named.move = named.effect = named.action = named.seat = NONE
    for slot in range(table.rules.market_size * (forced != NONE)):
        if table.market[slot] == forced:
            named.move, named.pick, named.slot, named.price = Move.BUY, forced, slot, price_of(table, buyer, forced)


@kernel
@exhaustive(POWER_UP_DEEDS, rest=[Action.VETO])
def act_on(game: Game, target: Monster, pending: Pending) -> None:
    table = game.table
    action, amount = table.effects[pending.effect].action, pending.amounts[target.seat]
    if action == Action.DIG_FOR_CARD:
        _dig_for_card(game, target, table.effects[pending.effect].amount)
    elif action == Action.PICK_FROM_DECK:
        _pick_from_deck(game, target, amount)
    elif action == Action.SWEEP:
        sweep(game, target)
        fire(game, target, Trigger.SWEEP, NONE, 0)
    elif action == Action.PAY_TRIBUTE:
        _pay_tribute(game, target, table.monsters[pending.owner])
    elif action == Action.BECOME_IMMUNE:
        table.immune |= 1 << target.seat
    elif action == Action.YIELD_TOKYO:
        table.power_up.fleeing |= 1 << target.seat
    elif action == Action.ENTER_TOKYO:
        if may_enter(table, target):
            enter(game, target, free_place(table))
    elif action == Action.END_TURN:
        table.power_up.is_cut_short = True
    elif action == Action.SET_ALL_DICE:
        showing, face = pending.pick // FACES, pending.pick % FACES
        table.dice += (die(face) - die(showing)) * count(table.dice, showing)
    else:
        _veto(table, pending.pick)
