"""The look-ahead has its own short account of a turn, and its own sums. Each is held to an independent one."""

from collections import Counter
from functools import cache, cached_property
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from playing import new_match, watch

from kotsim.engine.hands import faces_in
from kotsim.engine.state import Table
from kotsim.engine.terms import Event, Step
from kotsim.native.jit import Entry
from kotsim.native.loading import load
from kotsim.players.expert import positions, prediction, state
from kotsim.players.expert.cards import card_inputs
from kotsim.players.expert.network import find_chances, take_notes
from kotsim.players.expert.setup import decoded
from kotsim.players.expert.state import Expert, Split
from kotsim.runner.match import Match
from kotsim.runner.plan import run_arms
from kotsim.study.load import load_study
from kotsim.tools.train.decks import made_up_card
from kotsim.vocabulary import MECHANICS, Action, Face

EVERY_SPLIT = sum(Split)


class Probe(Entry):
    """It is not of the package, so it has no place in the cache."""

    @cached_property
    def address(self):
        return load(self.compiled())


@Probe
def foresee(table: Table, expert: Expert) -> int:
    """Play the dice out in `expert.trial`, and judge the table as it stands."""
    start = positions.see_table(table, expert)
    take_notes(table, expert, start)
    find_chances(table, expert, start)
    position = positions.copy(expert.trial, start)
    prediction.resolve_dice(table, expert, position, table.monsters[table.active], table.dice, EVERY_SPLIT)
    return 0


def leaves_no_choice(card):
    chancy = (Action.CAMOUFLAGE, Action.POISON_ATTACK, Action.SHRINK_ATTACK, Action.GIVE_POISON, Action.GIVE_SHRINK)
    return not any(each.do in chancy or (each.do in MECHANICS and MECHANICS[each.do].optional) for each in card.effects)


def cheap_match(players, made_up):
    study, luck = load_study(None, strategies="expert", players=players), np.random.default_rng(players)
    cards = [*study.cards, *(made_up_card(f"new_{number}", luck) for number in range(made_up))]
    cheap = tuple(card.model_copy(update={"cost": 1}) for card in cards if leaves_no_choice(card))
    return Match(run_arms(study.model_copy(update={"cards": cheap}))[0])


@pytest.mark.parametrize(("players", "made_up", "least"), [(2, 0, 0.99), (4, 0, 0.99), (6, 0, 0.98), (4, 40, 0.98)])
def test_a_turn_goes_as_it_foresees(players, made_up, least):
    """The few misses are rivals that choose otherwise when the time comes, and the order of tangled effects."""
    assert share_foreseen(cheap_match(players, made_up), players) >= least


def share_foreseen(match, players):
    foreseen, hits = [], Counter()
    table, expert = match.game.table, match.bots[0].state

    def observe(event, _seat, step, _b):
        if event == Event.FINAL_DICE:
            foresee(table, expert)
            foreseen.append(expert.trial.copy())
        elif event == Event.SETTLED and step == Step.BUY and foreseen:
            position, alive = foreseen.pop(), [seat for seat in range(players) if table.living >> seat & 1]
            same = [position["living"] == table.living, position["tokyo"] == table.tokyo]
            for seat, (key, most) in product(alive, {"health": 999, "points": 20, "energy": 999}.items()):
                same.append(position[key][seat] == min(table.monsters[seat][key], most))
            hits[all(same)] += 1

    watch(match, 150, observe)
    assert hits.total() > 800
    return hits[True] / hits.total()


def test_its_whole_numbers_give_the_chances_that_numpy_works_out_from_the_file():
    match, gaps = new_match("expert", 3), []
    table, expert, network = match.game.table, match.bots[0].state, match.arm.strategies[0].network
    weights = decoded(network.weights, network.inputs).astype(float)

    def row(number):
        block, place = divmod(int(number), state.BLOCK_ROWS)
        if place < state.CARD_ROWS:
            return weights[block, place]
        inputs = card_inputs(match.cards[place - state.CARD_ROWS].effects, False, match.arm.rules, 3)
        return sum(weights[block, each] * value / state.ONE for each, value in inputs.items())

    def observe(event, *_):
        if event == Event.FINAL_DICE and table.living == 0b111 and table.most_points < 20:
            foresee(table, expert)
            notes = expert.notes
            sums = sum(row(notes.rows[each]) * notes.values[each] / state.ONE for each in range(notes.count))
            for seat in range(3):
                gaps.append(expert.chances[seat] - 1 / (1 + np.exp(-sums.clip(0) @ row(notes.outputs[seat]))))

    watch(match, 20, observe)
    assert len(gaps) > 500 and np.abs(gaps).max() < 0.015


def test_its_keeps_are_the_best_by_a_plain_recursion_over_its_final_hands():
    match, losses = new_match("expert", 2, "deck=none", "rules.dice=4", "rules.rolls=4"), []
    bot, table = match.bots[0], match.game.table
    lattice = bot.network.lattice
    hands = range(lattice.first_of_size[4], lattice.first_of_size[5])

    @cache
    def best(hand, rolls_left):
        return max(after(kept, rolls_left) for kept in parts(hand)) if rolls_left else final[hand]

    @cache
    def after(kept, rolls_left):
        if len(kept) == 4:
            return final[kept]
        throws = product(Face, repeat=4 - len(kept))
        return np.mean([best(tuple(sorted(kept + throw)), rolls_left - 1) for throw in throws])

    def parts(hand):
        return {part for size in range(5) for part in combinations_with_replacement(Face, size) if within(part, hand)}

    def within(part, hand):
        return not Counter(part) - Counter(hand)

    def observe(event, _seat, kept, _b):
        if event == Event.TURN:
            best.cache_clear(), after.cache_clear()
        elif event == Event.KEEP and table.turn % 4 == 0:
            chances = bot._shared_plans.together.mine.of["lanes"][:, 0]
            final.update({tuple(faces_in(lattice.hands[hand])): float(chances[hand]) for hand in hands})
            left = int(table.rolls_left)
            losses.append(best(tuple(faces_in(table.dice)), left) - after(tuple(faces_in(kept)), left))

    final = {}
    watch(match, 1, observe)
    assert len(losses) > 10 and max(losses) < 2e-5


def test_a_turn_with_the_gallerys_cards_goes_as_it_foresees():
    """It sees an astronaut with more points and a zombie with full health, and only guesses at offers."""
    study = load_study(None, strategies="expert", players=4, sets=["deck=gallery"])
    plain = [card for card in study.cards if leaves_no_choice(card) and card.id not in ("astronaut", "zombie")]
    cheap = tuple(card.model_copy(update={"cost": 2}) for card in plain if not any(each.may for each in card.effects))
    assert share_foreseen(Match(run_arms(study.model_copy(update={"cards": cheap}))[0]), 4) >= 0.93


def test_it_foresees_that_devil_adds_only_to_a_hit_that_gets_past_armor():
    rule = 'rules.everybody=[{ do = "armor" }, { on = "pierce", when = "own_turn", do = "enlarge_hit" }]'
    assert share_foreseen(new_match("expert", 2, "deck=none", rule), 2) >= 0.99
