"""Plain Python that fits a network to some rules and a deck, and seats `expert`. Its sums are of whole numbers."""

import base64
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from kotsim.engine.setup import new_game
from kotsim.engine.terms import NONE
from kotsim.limits import LANES, MAX_DICE, MAX_PLAYERS, MIN_PLAYERS
from kotsim.native.jit import Entry
from kotsim.native.records import SETUPS_REMEMBERED, address, layout_of, new_record
from kotsim.native.vectors import PRODUCT_SHIFT
from kotsim.players.appraisal.worth import needless_with
from kotsim.players.bot import Bot
from kotsim.players.expert import power_up, state
from kotsim.players.expert.cards import card_inputs, most_amount, reads_dice, splits_of, sure_amount, welcomes
from kotsim.players.expert.decisions import appraise, keep, plan_alone, plan_together, shop, use, yields
from kotsim.players.expert.luck import measure_luck
from kotsim.players.expert.state import ONE, STORED_ROWS, Expert, HandValueTables, PreparedNetwork, SharedPlans
from kotsim.players.heuristic.setup import new_bot_state
from kotsim.solver.lattice import hands_up_to, rank_terms
from kotsim.solver.lookahead import most_dice, write_lattice
from kotsim.study.game import Card, Evolution, Rules, designs, every_copy
from kotsim.study.network import BLOCKS, INPUTS, WIDTH
from kotsim.study.players import Strategy
from kotsim.vocabulary import Action, Target, Trigger
from kotsim.vocabulary.effect import sequences

STORED_AS = "<f2"
"""Half precision, little-endian."""
MOST_WEIGHT = 4 - 1 / state.ROW_SCALE
_MULTIPLIED = (1 << PRODUCT_SHIFT) // ONE
"""A row that is multiplied by its input's value is stored so many times larger, which the product undoes."""
_USUAL_EXTRA_HEALTH = 2
"""What a card may add to the most health, and so must still have rows of its own."""
_REACH = np.array([20, 15, 10, 6, 3, 1, 0])
"""What a card in the market counts for, in twentieths, by the energy that a monster lacks for it."""
_WORTH_UNITS, _POINT_UNITS, _HIT_UNITS, _UNSEEN_UNITS = 2 * ONE, ONE // 4, ONE // 3, 2
_MOST_OFFERED = 3 * ONE
_CHOSEN = 5, 4
"""The better of two evolutions is worth this fraction of the mean."""


def living_of(block: int) -> int:
    return next(living for living in range(MIN_PLAYERS, MAX_PLAYERS + 1) if block < living * (living + 1) // 2 - 1)


def decoded(weights: str, inputs: dict[str, int]) -> Any:
    """Return a file's weights by block, row and unit, with the rows where today's inputs have them."""
    rows = [state.FIRST_ROWS[name] + row for name, count in inputs.items() for row in range(count)]
    numbers = np.zeros((BLOCKS, STORED_ROWS, WIDTH), np.float32)
    numbers[:, rows] = np.frombuffer(base64.b64decode(weights), STORED_AS).reshape(BLOCKS, -1, WIDTH)
    return numbers


class ExpertBot(Bot):
    decisions = keep, yields, shop, use
    planning = plan_together, measure_luck

    @classmethod
    def entries(cls, cards: tuple[Card, ...]) -> tuple[Entry, ...]:
        evolving = [power_up.decide] * any(isinstance(card, Evolution) for card in cards)
        return *cls.decisions, plan_together, plan_alone, measure_luck, appraise, *evolving

    def new_state(self, cards: tuple[Card, ...]) -> Expert:
        self.expert = expert = new_record(Expert)
        self._shared_plans, self._hand_values = (
            new_record(SharedPlans),
            (new_record(HandValueTables), new_record(HandValueTables)),
        )
        expert.shared_plans, expert.plan_alone = address(self._shared_plans), self.build_of(plan_alone).address
        expert.no_picks.seat = expert.no_picks.pick = NONE
        expert.alone, expert.spare = map(address, self._hand_values)
        if self.rules.evolutions:
            self._adviser = new_bot_state(Strategy(name="balanced"), self.rules, cards)
            expert.adviser, expert.usual_shop, expert.usual_use = address(self._adviser), shop.address, use.address
            self.decisions = keep, yields, power_up.decide, power_up.decide
        if network := self.strategy.network:
            self.learn(_prepared_network(network.weights, tuple(network.inputs.items()), self.rules, cards))
        return expert

    def learn(self, network: PreparedNetwork) -> None:
        self.network, self.expert.network = network, address(network)

    def meet(self, table: Sequence[Bot]) -> None:
        self._shared_plans = next(bot._shared_plans for bot in table if isinstance(bot, ExpertBot))
        self.expert.shared_plans = address(self._shared_plans)


@lru_cache(maxsize=SETUPS_REMEMBERED)
def _prepared_network(
    weights: str, inputs: tuple[tuple[str, int], ...], rules: Rules, cards: tuple[Card, ...]
) -> PreparedNetwork:
    return prepare_network(decoded(weights, dict(inputs)), rules, cards)


def prepare_network(weights: Any, rules: Rules, cards: tuple[Card, ...]) -> PreparedNetwork:
    known, copies = new_record(PreparedNetwork), every_copy(cards, rules)
    _write_rows(known, weights, rules, copies)
    _write_dice(known, rules, most_dice(rules, cards))
    known.health_rows[:] = _rows("health", len(known.health_rows[0]), rules.health + _USUAL_EXTRA_HEALTH)
    known.point_rows[:] = _rows("points", len(known.point_rows[0]), rules.points_to_win)
    known.lane_numbers.lanes[:] = list(range(LANES))
    for hooks, card in zip(known.needless_with, copies, strict=False):
        hooks.words[:] = needless_with(card)
    known.most_points[: len(copies)] = [most_amount(card, Action.GAIN_POINTS) for card in copies]
    known.most_hits[: len(copies)] = [most_amount(card, Action.HIT, Target.SELF) for card in copies]
    effects = [effect for card in designs(copies) for effect in chain(*sequences(card.effects))]
    known.is_welcome[: len(effects)] = [each for card in designs(copies) for each in welcomes(card.effects, rules)]
    known.splits[: len(effects)] = [*map(splits_of, effects)]
    known.reads_dice[: len(effects)] = [*map(reads_dice, effects)]
    answers = [each for each in effects if each.on in Target.ATTACKER.about.only_on and each.do == Action.HIT]
    known.worst_retaliation = sum(each.amount * (1 if each.per is None else MAX_DICE) for each in answers)
    if copies:
        _appraise(known, rules, cards)
    if dealt := sum(card.copies for card in cards):
        _write_offers(known, copies[:dealt])
    return known


def _write_rows(known: Any, weights: Any, rules: Rules, copies: list[Card]) -> None:
    whole = np.rint(weights.astype(float) * state.ROW_SCALE)
    output, most = state.FIRST_ROWS["output"], MOST_WEIGHT * state.ROW_SCALE
    rows = known.rows["lanes"].reshape(BLOCKS, state.BLOCK_ROWS, WIDTH)
    rows[:, : state.CARD_ROWS] = whole[:, : state.CARD_ROWS].clip(-np.iinfo(np.int16).max, np.iinfo(np.int16).max)
    multiplied = slice(state.FIRST_ROWS["hoard"], output)
    rows[:, multiplied] = whole[:, multiplied].clip(-most, most) * _MULTIPLIED
    rows[:, output] = np.rint(weights[:, output].astype(float) * state.OUTPUT_SCALE).clip(-4 * most, 4 * most)
    inputs = np.zeros((MAX_PLAYERS + 1, len(copies), STORED_ROWS))
    for living in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        for index, card in enumerate(copies):
            values = card_inputs(card.effects, isinstance(card, Evolution), rules, living)
            inputs[living, index, list(values)] = list(values.values())
    for block in range(BLOCKS):
        summed = np.rint(inputs[living_of(block)] @ whole[block] / ONE)
        rows[block, state.CARD_ROWS : state.CARD_ROWS + len(copies)] = summed.clip(-most, most) * _MULTIPLIED
    for row, monster in enumerate(rules.roster, state.DRAW_ROWS):
        first = copies.index(rules.evolutions[0]) + state.CARD_ROWS
        own = [
            card if each.kind == "keep" else state.FIRST_ROWS["hand"]
            for card, each in enumerate(rules.evolutions, first)
            if each.monster == monster
        ]
        drawn = rows[:, own].sum(axis=1, dtype=np.int64) * _CHOSEN[0] // (_CHOSEN[1] * len(own))
        rows[:, row] = drawn.clip(-most * _MULTIPLIED, most * _MULTIPLIED)


def _write_dice(known: Any, rules: Rules, dice: int) -> None:
    write_lattice(known.lattice, dice, rules.faces)
    fewer = known.lattice.fewer[: hands_up_to(dice)]
    fewer[fewer == np.arange(len(fewer))[:, None]] = 0  # No dice are a part of every hand.
    sizes, step = known.lattice.first_of_size[: dice + 2], layout_of(state.Lanes).itemsize
    known.throws["hand"][: len(fewer)] = np.arange(len(fewer)) * step
    known.throws["others"][: len(fewer)] = known.lattice.more[: len(fewer)] * step
    has_many = np.count_nonzero(fewer, axis=1) > state.FEW_FACES
    order = np.argsort(2 * np.repeat(np.arange(dice + 1), np.diff(sizes)) + has_many, kind="stable")
    known.parts["hand"][: len(fewer)] = order * step
    known.parts["others"][: len(fewer)] = np.sort(fewer[order])[:, ::-1] * step
    known.first_of_many_faces[: dice + 1] = sizes[1:] - np.add.reduceat(has_many.astype(int), sizes[:-1])
    known.rank_terms[:] = rank_terms(MAX_DICE)


def _rows(name: str, values: int, most: int) -> Any:
    """Spread an input's values up to `most` over its rows, outside Tokyo and in it. A health of 0 has the row of 1."""
    rows = INPUTS[name] // 2
    spread = np.minimum(-(-np.arange(values).clip(name == "health") // -(-most // (rows - 1))), rows - 1)
    return state.FIRST_ROWS[name] + np.array([spread, rows + spread])


def _appraise(known: PreparedNetwork, rules: Rules, cards: tuple[Card, ...]) -> None:
    game, expert = new_game(rules, cards, MAX_PLAYERS), new_record(Expert)
    game.table.market[:] = [NONE] * len(game.table.market)
    game.table.repeat_effect = game.table.bay = NONE
    for seat, monster in enumerate(game.table.monsters):
        monster.seat, monster.max_health = seat, rules.health
    expert.network, expert.no_picks.seat, expert.no_picks.pick = address(known), NONE, NONE
    appraise.build(extended=bool(game.table.uses_extended_rules))(game, expert)  # A game begins with its table.


def _write_offers(known: Any, copies: list[Card]) -> None:
    lacking = (np.array([card.cost for card in copies])[:, None] - np.arange(state.PURSES)).clip(0, len(_REACH) - 1)
    points = np.array([sure_amount(card, Action.GAIN_POINTS, Target.SELF) for card in copies]) * _POINT_UNITS
    hits = (
        np.array([sure_amount(card, Action.HIT, Target.OTHERS, Target.ALL, Target.CHOSEN) for card in copies])
        * _HIT_UNITS
    )
    is_lasting = np.array([all(effect.on != Trigger.BUY for effect in card.effects) for card in copies])
    for living in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        worths = np.rint(known.worths[living, : len(copies)] * _WORTH_UNITS).astype(np.int64)
        amounts = np.minimum([worths, points, hits], _MOST_OFFERED)[:, :, None]
        offered, affordable = amounts * _REACH[lacking] // _REACH[0], amounts * (lacking == 0)
        offers, unseen, means = known.offers["lanes"][living], known.unseen["lanes"][living], slice(state.BARGAIN)
        offers[: len(copies)] = np.hstack([*offered, affordable[0] * is_lasting[:, None]])
        offers[state.UNSEEN, means] = offered.sum(axis=1).ravel() // len(copies)
        unseen[means] = np.minimum(_UNSEEN_UNITS * affordable.sum(axis=1).ravel() // len(copies), _MOST_OFFERED)
