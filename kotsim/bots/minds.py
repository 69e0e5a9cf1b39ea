"""Plain Python that fills a `Mind` from a strategy's weights, the rules and the deck."""

from functools import lru_cache
from typing import Any

import numpy as np

from kotsim.bots.appraisal import Rates, income, lifetime
from kotsim.bots.mind import HALF_HAND_BITS, Appraisal, Mind, Plans
from kotsim.bots.stakes import LONG_GAME
from kotsim.engine.hands import FACE_BITS, FACE_MASK, FACES
from kotsim.engine.setup import every_copy
from kotsim.lattice import hands_up_to, lattice, rank_terms
from kotsim.limits import MAX_DICE, MAX_PLAYERS
from kotsim.native.records import address, field_hints, new_record
from kotsim.study.model import Card, Effect, Rules, Strategy
from kotsim.study.weights import Weights
from kotsim.vocabulary import Action, Target, Trigger

_LEADERS_PACE = 2.3
"""Points that the leader gains in a round."""
_MIDDLE = 0.6
"""The share of its health that a monster has on average."""


@lru_cache(maxsize=1)
def shared_plans(rules: Rules, cards: tuple[Card, ...]) -> Plans:
    """Return the plans for some rules and effects. Most of the record is never touched, and then takes no memory."""
    plans: Any = new_record(Plans)
    extra = sum(effect.amount * card.copies for card in cards for effect in card.effects if effect.do == Action.EXTRA_DICE)
    copiers = sum(card.copies for card in cards for effect in card.effects if effect.do == Action.COPY_CARD)
    hands = lattice(min(rules.dice + extra * (1 + copiers), MAX_DICE))
    size = len(hands.counts)
    plans.first_of_size[:] = [hands_up_to(dice - 1) for dice in range(MAX_DICE + 2)]
    plans.hands[:size] = hands.counts @ (1 << FACE_BITS * np.arange(FACES))
    plans.more[:size], plans.fewer[:size] = hands.more, hands.fewer
    half = np.arange(FACES // 2)
    totals = np.arange(1 << HALF_HAND_BITS)[:, None] >> FACE_BITS * half & FACE_MASK
    terms = rank_terms(MAX_DICE)
    plans.low_rank[:], plans.high_rank[:] = (terms[first + half, totals].sum(axis=1) for first in (0, len(half)))
    typed: Plans = plans
    return typed


def new_mind(strategy: Strategy, rules: Rules, cards: tuple[Card, ...], plans: Plans) -> Mind:
    mind = new_record(Mind)
    mind.plans = address(plans)
    weights = Weights(**strategy.weights)
    for name, value in weights:
        if name in field_hints(Mind):
            setattr(mind, name, value)
    _draw_curves(mind, weights, rules)
    rates = {living: _rates(mind, rules, living) for living in range(2, MAX_PLAYERS + 1)}
    for appraisal, card in zip(mind.cards, every_copy(cards), strict=False):
        for living in rates:
            appraisal.income[living] = weights.keep_cards * income(card, rules, rates[living], living)
        appraisal.turns = min(lifetime(card), 2 * LONG_GAME)
        _note_sure_effects(appraisal, card)
        mind.most_card_points = max(mind.most_card_points, appraisal.points)
    return mind


def _draw_curves(mind: Any, weights: Weights, rules: Rules) -> None:
    points = np.minimum(np.arange(len(mind.progress)), rules.points_to_win)
    mind.progress[:] = np.square(points / rules.points_to_win)
    mind.point_worth[:] = weights.points * (1 + weights.sprint * mind.progress)
    mind.threat[:] = 1 + weights.envy * mind.progress
    mind.race_turns[:] = (rules.points_to_win - points) / _LEADERS_PACE

    mind.frailty[:2] = 1
    mind.frailty[2:] = np.full(len(mind.frailty) - 2, weights.danger_reach).cumprod()
    mind.health_worth[1:] = (weights.hearts + weights.danger * mind.frailty[1:]).cumsum()
    mind.harm_worth[1:] = (weights.smashes * (1 + weights.finishing * mind.frailty[1:])).cumsum()
    mind.rivalry[:3] = 1
    mind.rivalry[3:] = weights.crowd / np.arange(2, MAX_PLAYERS)


def _rates(mind: Mind, rules: Rules, living: int) -> Rates:
    points, health = rules.points_to_win // 2, max(1, round(_MIDDLE * rules.health))
    harm = mind.harm_worth[health] - mind.harm_worth[health - 1]
    return Rates(
        point=float(mind.point_worth[points]),
        smash=float(harm * mind.rivalry[living] * mind.threat[points]),
        heart=float(mind.health_worth[health] - mind.health_worth[health - 1]),
        energy=float(mind.thrift),
    )


def _note_sure_effects(appraisal: Appraisal, card: Card) -> None:
    bought = [effect for effect in card.effects if effect.on == Trigger.BUY]
    sure = [effect for effect in bought if not effect.when and effect.per is None]

    def total(effects: list[Effect], action: Action, *targets: Target) -> int:
        return sum(effect.amount for effect in effects if effect.do == action and effect.target in targets)

    if len(sure) == len(bought) and not total(sure, Action.LOSE_POINTS, Target.SELF, Target.ALL):
        appraisal.points = total(sure, Action.GAIN_POINTS, Target.SELF)
        appraisal.own_hit = total(sure, Action.HIT, Target.SELF, Target.ALL)
        appraisal.others_hit = total(sure, Action.HIT, Target.OTHERS, Target.ALL)
