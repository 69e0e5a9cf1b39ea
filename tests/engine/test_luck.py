"""The dice and the shuffle are fair, and variants of a game share them."""

from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest
from playing import UNLIKELY, assert_drawn_from, new_match, watch
from scipy import stats

from kotsim.engine.hands import faces_in, hand_of
from kotsim.engine.terms import Event
from kotsim.vocabulary import Face

ONE_TURN = "rules.turn_limit=1"


def hands(match, games, event=Event.ROLL):
    thrown = []
    watch(match, games, lambda told, _seat, hand, _: thrown.append(hand) if told == event else None)
    return thrown


def deck_orders(match, games):
    """Yield each game's cards from the top, by the engine's index."""
    table = match.game.table
    for index in range(games):
        match.play(index, index + 1)
        pile = np.argsort(match.game.hidden.draw_order[: table.card_count])[: table.draw_size]
        yield table.market[:3].tolist() + pile.tolist()


def test_a_roll_of_four_dice_falls_as_four_independent_dice():
    ways = Counter(hand_of(roll) for roll in product(Face, repeat=4))
    thrown = hands(new_match("berserker", 2, "deck=none", "rules.rolls=1", "rules.dice=4"), 2000)
    assert_drawn_from(Counter(thrown), {hand: count / 6**4 for hand, count in ways.items()})


@pytest.mark.parametrize("dice", [1, 6, 7, 12])
def test_each_side_comes_up_equally_often(dice):
    sides = 'rules.faces=["1", "2", "heart", "smash", "smash"]'
    thrown = hands(new_match("random", 3, "deck=none", sides, f"rules.dice={dice}"), 200)
    counts = Counter(face for hand in thrown for face in faces_in(hand))
    assert_drawn_from(counts, {Face.ONE: 0.2, Face.TWO: 0.2, Face.HEART: 0.2, Face.SMASH: 0.4})


def test_one_roll_says_nothing_of_the_next():
    thrown = hands(new_match("random", 2, "deck=none", "rules.dice=1", "rules.rolls=1"), 300)
    pairs = Counter(zip(thrown[::2], thrown[1::2], strict=False))
    assert_drawn_from(pairs, dict.fromkeys(product({*thrown}, repeat=2), 1 / 36))


def test_dice_thrown_for_cards_are_fair():
    thrown = hands(new_match("random", 4, "rules.start_energy=40"), 150, Event.THROW)
    assert_drawn_from(Counter(face for hand in thrown for face in faces_in(hand)), dict.fromkeys(Face, 1 / 6))


def test_the_shuffle_is_uniform():
    orders = np.array(list(deck_orders(new_match("berserker", 2, ONE_TURN), 20_000)))
    by_position = np.array([np.bincount(cards, minlength=orders.shape[1]) for cards in orders.T])
    assert stats.chi2_contingency(by_position).pvalue > UNLIKELY
    among_four = Counter(map(tuple, orders[orders < 4].reshape(-1, 4).tolist()))
    assert_drawn_from(among_four, dict.fromkeys(permutations(range(4)), 1 / 24))


@pytest.mark.parametrize("edit", ["copies=0", "copies=3", "cost=1"])
def test_editing_a_card_leaves_the_others_in_order(edit):
    def others(*sets):
        match = new_match("berserker", 2, ONE_TURN, *sets)
        orders = [[match.cards[card].id for card in order] for order in deck_orders(match, 200)]
        return [[card for card in order if card != "acid_attack"] for order in orders]

    assert others(f"cards.acid_attack.{edit}") == others()
