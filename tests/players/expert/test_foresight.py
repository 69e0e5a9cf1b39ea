"""The look-ahead has its own short account of a turn, and its own sums. Each is held to an independent one."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
import pytest
from playing import deciding, new_match, watch

from kotsim.engine.hands import faces_in
from kotsim.engine.state import Table
from kotsim.engine.terms import NONE, Decision, Event, Moment, Move, Step
from kotsim.limits import MAX_PLAYERS
from kotsim.native.interpreter import c_function
from kotsim.native.jit import Entry
from kotsim.native.loading import load
from kotsim.players.expert import positions, prediction, state
from kotsim.players.expert.cards import card_inputs
from kotsim.players.expert.network import find_chances, take_notes
from kotsim.players.expert.setup import decoded
from kotsim.players.expert.state import Expert, Split
from kotsim.runner.match import Match
from kotsim.runner.plan import run_arms
from kotsim.study.game import Card, Evolution
from kotsim.study.load import load_study
from kotsim.tools.train.decks import made_up_card
from kotsim.vocabulary import Action, Face, Quantity, Target, Trigger

EVERY_SPLIT = sum(Split)
FIGURES = ("in Tokyo", "health", "points", "energy", "poison", "shrink")
"""Of each living monster."""


class Probe(Entry):
    """It is not of the package, so it has no place in the cache."""

    @cached_property
    def address(self):
        return load(self.compiled())


@Probe
def foresee(table: Table, expert: Expert, is_turn_end: int) -> int:
    """Play the dice or the turn's end out in `expert.trial`, and judge the table as it stands."""
    start = positions.see_table(table, expert)
    take_notes(table, expert, start)
    find_chances(table, expert, start)
    position = positions.copy(expert.trial, start)
    if is_turn_end:
        prediction.end_turn(table, expert, position)
    else:
        prediction.resolve_dice(table, expert, position, table.monsters[table.active], table.dice, EVERY_SPLIT)
    return 0


class Offer(NamedTuple):
    """A choice that was put to a monster, with the option that it took, or else the first."""

    moment: Moment
    move: Move
    action: Action | None
    is_taken: bool
    is_usually_taken: bool


@dataclass
class Stretch:
    """The resolving of one turn's dice (T5 to T10), or its end (T12): as it was foreseen, and as it went."""

    active: int
    cards: list[list[Card]]
    """Those that acted for each seat at the start."""
    foreseen: dict[tuple[str, int], int]
    """By figure and seat."""
    played: dict[tuple[str, int], int] = field(default_factory=dict)
    events: list[tuple] = field(default_factory=list)
    """Each with its seat and two details. Those of an effect are its card and its trigger."""
    offers: list[Offer] = field(default_factory=list)
    has_head_start: bool = False
    is_won_on_the_spot: bool = False

    def differs(self, figures=FIGURES, seats=range(MAX_PLAYERS)):
        """Return those of some figures that went otherwise than foreseen."""
        return [key for key in product(figures, seats) if self.foreseen.get(key) != self.played.get(key)]

    def seats_with(self, *actions):
        return self.seats_having(lambda effect: effect.do in actions)

    def seats_having(self, is_wanted):
        return {seat for seat, own in enumerate(self.cards) for card in own if any(map(is_wanted, card.effects))}

    def seats_of(self, event, *details):
        return {seat for kind, seat, *rest in self.events if kind == event and rest[: len(details)] == [*details]}

    def cards_used(self):
        return [card for event, _, card, _ in self.events if event == Event.EFFECT]

    def offered(self, *moments):
        return [offer for offer in self.offers if offer.moment in moments]

    def took(self, **wanted):
        return any(offer.is_taken and wanted.items() <= offer._asdict().items() for offer in self.offers)

    def misjudged_yields(self):
        stayers = {seat for seat in self.seats_of(Event.YIELD) if self.foreseen.get(("in Tokyo", seat))}
        return stayers ^ self.seats_of(Event.YIELD, 0)

    def has_rival_effects(self):
        """Say whether an effect resolved while another card of its owner had a condition or count on that trigger."""
        return any(
            other.on == trigger and (other.when or other.per is not None)
            for event, seat, card, trigger in self.events
            if event == Event.EFFECT
            for own in self.cards[seat]
            if own.id != card.id
            for other in own.effects
        )


def figures_of(living, tokyo, figure):
    seats = [seat for seat in range(MAX_PLAYERS) if living >> seat & 1]
    places = {("in Tokyo", seat): int(tokyo >> seat & 1) for seat in seats}
    return places | {(name, seat): int(figure(name, seat)) for name in FIGURES[1:] for seat in seats}


def stretches_of(match, games):
    """Play some games, and have the look-ahead foresee each stretch as it begins."""
    table, expert, done, under_way = match.game.table, match.bots[0].state, [], []

    def as_it_is_seen(name, seat):
        """The look-ahead counts a nearer goal as more points, and stops counting at the goal."""
        monster = table.monsters[seat]
        return (
            min(monster.points + monster.head_start, table.rules.points_to_win) if name == "points" else monster[name]
        )

    def cards_of(seat):
        powers = table.monsters[seat].powers["effect"][: table.monsters[seat].power_count]
        return [match.cards[card] for card in np.unique(table.effects["card"][powers])]

    def begin(is_turn_end):
        foresee(table, expert, is_turn_end)
        trial = expert.trial
        foreseen = figures_of(trial["living"], trial["tokyo"], lambda name, seat: trial[name][seat])
        under_way[:] = [Stretch(int(table.active), [*map(cards_of, range(table.players))], foreseen)]
        under_way[0].has_head_start = any(table.monsters[seat].head_start for seat in range(table.players))

    def finish(stretch):
        monsters = [table.monsters[seat] for seat in range(table.players)]
        stretch.played = figures_of(table.living, table.tokyo, as_it_is_seen)
        stretch.is_won_on_the_spot = any(monster.amounts[Action.WIN] for monster in monsters)
        done.append(stretch)

    def observe(event, seat, a, b):
        if event == Event.FINAL_DICE:
            begin(is_turn_end=False)
        elif event == Event.SETTLED:
            if under_way:
                finish(under_way.pop())
            if a == Step.BUY:
                begin(is_turn_end=True)
        elif event == Event.CHOICE and table.moment == Moment.BUYING:
            under_way.clear()  # The turn does not end yet.
        elif under_way:
            details = (
                (match.cards[table.effects[a].card], table.effects[a].trigger) if event == Event.EFFECT else (a, b)
            )
            under_way[0].events.append((Event(event), seat, *details))

    def note_offer(*addresses):
        answer = decide(*addresses)
        option = table.options[max(answer, 0)]
        action = None if option.action == NONE else Action(option.action)
        is_usually_taken = action is not None and bool(match.bots[0].network.is_welcome[option.effect])
        for stretch in under_way:
            stretch.offers.append(
                Offer(Moment(table.moment), Move(option.move), action, answer != NONE, is_usually_taken)
            )
        return answer

    decide = c_function(3)(int(match.lineup.strategies[0].decisions[Decision.USE]))
    with deciding(match, Decision.USE, note_offer):
        watch(match, games, observe)
    return done


GUESSES = {
    "dice are thrown for a card, such as Camouflage": lambda s: s.seats_of(Event.THROW) and s.differs(["health"]),
    "a monster yields where it was expected to stay, or the reverse": Stretch.misjudged_yields,
    "a monster pays for immunity or healing otherwise than expected": lambda s: (
        s.offered(Moment.IMMUNITY, Moment.HEALING)
        and s.differs(["health", "energy"], s.seats_with(Action.PAID_IMMUNITY, Action.PAID_HEALING))
    ),
    "hearts cure other tokens than expected": lambda s: (
        s.offered(Moment.HEARTS) and s.differs(["poison", "shrink"], [s.active])
    ),
    "an optional effect is answered otherwise than it usually is": lambda s: any(
        offer.is_taken != offer.is_usually_taken for offer in s.offered(Moment.EFFECT)
    ),
    "hearts are given to a rival": lambda s: s.took(action=Action.HEAL_OTHERS),
    "cards are sold": lambda s: s.took(move=Move.SELL),
    "an evolution is played from a hand": lambda s: s.took(move=Move.PLAY),
    "the ability of an evolution in play is used": lambda s: (
        s.took(moment=Moment.ABILITY) or s.took(moment=Moment.ENTER)
    ),
}
"""Luck and choices, which the look-ahead guesses at or leaves out. Each kind says whether it is in a stretch."""

SHORTCUTS = {
    "a monster with Jets that stays gets no tokens from the attack": lambda s: (
        s.differs() == s.differs(["poison", "shrink"], s.seats_with(Action.DODGE) & s.seats_of(Event.TOKENS))
    ),
    "effects of one cause are judged one by one, and not all at first": Stretch.has_rival_effects,
    "a burn from Fire Breathing counts as an attack": lambda s: (
        s.active in s.seats_with(Action.BURN_NEIGHBOURS)
        and s.seats_of(Event.WOUND) & s.seats_having(lambda e: Quantity.BY_ATTACK in [c.quantity for c in e.when])
    ),
    "monsters yield to an attacker that has fallen": lambda s: (
        s.active in s.seats_of(Event.ELIMINATE) and s.differs(["in Tokyo"])
    ),
    "a monster with an effect for its fall can still be robbed as it falls": lambda s: (
        s.seats_of(Event.ELIMINATE) & s.seats_having(lambda effect: effect.on == Trigger.FALL)
        and s.active in s.seats_with(Action.STEAL_ENERGY)
    ),
    "of the effects that have had their `once`, only the last is remembered": lambda s: (
        len({card.id for card in s.cards_used() if any(effect.once is not None for effect in card.effects)}) > 1
    ),
    "a card that changes hands does not act for its new owner": lambda s: s.took(action=Action.SWAP_CARD),
    "the turn goes on after a card has won the game": lambda s: s.is_won_on_the_spot,
    "a nearer goal counts as points in telling who leads": lambda s: (
        s.has_head_start and s.differs(["points"]) and s.active in s.seats_having(lambda e: e.target == Target.LEADERS)
    ),
    "a monster that lives at 0 health has full health, and is never wounded": lambda s: s.differs(
        ["health"], s.seats_with(Action.UNDYING)
    ),
    "health is set before its cap is raised": lambda s: s.differs(
        ["health"], s.seats_of(Event.HEALTH) & s.seats_of(Event.GRANT)
    ),
    "an evolution's second life is not foreseen": lambda s: s.seats_of(Event.SECOND_LIFE),
    "an evolution's splash is not foreseen": lambda s: s.seats_of(Event.MECHANIC, Action.SPLASH),
}
"""Where the look-ahead's account of the rules differs from the engine's. Each is worded as the look-ahead has it."""


def unexplained(stretches):
    kinds = [*GUESSES.values(), *SHORTCUTS.values()]
    return [each for each in stretches if each.differs() and not any(applies(each) for applies in kinds)]


def cheap_match(players, made_up, *sets):
    """Every card costs 1, so that monsters own many."""
    study, luck = load_study(None, strategies="expert", players=players, sets=sets), np.random.default_rng(players)
    cards = [*study.cards, *(made_up_card(f"new_{number}", luck) for number in range(made_up))]
    cheap = tuple(card.model_copy(update={"cost": 1}) for card in cards)
    return Match(run_arms(study.model_copy(update={"cards": cheap}))[0])


GAMES = {
    "duels": (2, 0),
    "four players": (4, 0),
    "six players": (6, 0),
    "made-up cards": (4, 40),
    "the gallery": (4, 0, "deck=gallery"),
    "the gallery without zombies": (4, 0, "deck=gallery", "cards.zombie.copies=0", "cards.zombify.copies=0"),
    "Power Up!": (4, 0, "roster=all"),
    "Power Up! without cards": (2, 0, "roster=all", "deck=none"),
}
"""The players, the made-up cards and the settings of each."""


@cache
def stretches_in(name):
    return stretches_of(cheap_match(*GAMES[name]), 50)


@pytest.mark.parametrize("name", GAMES)
def test_a_turn_goes_exactly_as_it_foresees_but_for_known_causes(name):
    stretches = stretches_in(name)
    assert len(stretches) > 500
    assert not unexplained(stretches)


def test_the_games_hold_what_is_hard_to_foresee():
    """Each of these must occur where nothing excuses a mismatch, or the test above would say nothing of it."""
    exact = [each for name in GAMES for each in stretches_in(name) if not each.differs()]
    found = {
        "tokens": sum(bool(s.seats_of(Event.TOKENS)) for s in exact),
        "poison": sum(s.seats_of(Event.HIT) == {s.active} and bool(s.played.get(("poison", s.active))) for s in exact),
        "optional effects": sum(s.took(moment=Moment.EFFECT) for s in exact),
        "immunity": sum(s.took(moment=Moment.IMMUNITY) for s in exact),
        "evolutions": sum(isinstance(card, Evolution) for s in exact for card in s.cards_used()),
    }
    assert min(found.values()) >= 5, found


def test_it_mostly_guesses_who_yields():
    """A wrong guess is a known cause of mismatches, so it must not become the rule."""
    stretches = [each for name in GAMES for each in stretches_in(name) if each.seats_of(Event.YIELD)]
    assert sum(bool(each.misjudged_yields()) for each in stretches) < len(stretches) / 20


def test_it_foresees_that_devil_adds_only_to_a_hit_that_gets_past_armor():
    rule = 'rules.everybody=[{ do = "armor" }, { on = "pierce", when = "own_turn", do = "enlarge_hit" }]'
    stretches = stretches_of(new_match("expert", 2, "deck=none", rule), 20)
    assert any(each.seats_of(Event.RESIZE) for each in stretches) and not unexplained(stretches)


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
            foresee(table, expert, False)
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
