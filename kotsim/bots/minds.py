"""Plain Python that fills a `Mind` from a strategy's weights, the rules and the deck."""

import pickle
from functools import lru_cache
from math import floor
from typing import Any

import numpy as np

from kotsim.bots.appraisal import Rates, income, lifetime
from kotsim.bots.mind import GAME_WORTH, GREED_STEPS, TINY_WORTH, Appraisal, Mind
from kotsim.bots.outlooks import outlooks
from kotsim.bots.shopping import NEVER_SWEEPS
from kotsim.bots.stakes import LONG_GAME
from kotsim.lattice import face_chances
from kotsim.limits import MAX_PLAYERS, MIN_PLAYERS
from kotsim.native.records import SETUPS_REMEMBERED, address, copy_record, field_hints, layout_of, new_records
from kotsim.study.model import Card, Rules, Strategy, every_copy
from kotsim.study.weights import Weights
from kotsim.vocabulary import OPTIONAL_MECHANICS, Action, Target, Trigger

_LEADERS_PACE = 2.3
"""Points that the leader gains in a round."""
_TURNS_PER_HEALTH = 0.6
"""Own turns that a monster can expect to live for each health that it has."""
_USUAL_HIT = 2
_CROWD = 3
"""With fewer monsters it is a duel."""
_EARLY = 0.25
"""The share of the goal that a monster has when it buys most of its cards."""
_MIDDLE = 0.6
"""The share of its health that a monster has on average."""
_NEVER = -1e12
"""A liking that no win and no weights can make up for."""
_SAVED_FOR = 0.3 * GAME_WORTH
"""A liking that beats any ordinary purchase and any further saving, but not a win."""
_PLAIN_ACTIONS = (Action.GAIN_POINTS, Action.HIT, Action.HEAL)
_USED_UP = {Action.CHARGED_ROLL, Action.SET_DIE_EACH_TURN, Action.SET_DIE_ONCE, Action.COPY_CARD}
_NO_BETTER_TWICE = OPTIONAL_MECHANICS - _USED_UP
_NO_BETTER_TWICE |= {Action.EXTRA_HEALTH, Action.ARMOR, Action.ATTACK_ALL, Action.REVIVE, Action.REPEAT_TURN}  # R55


def new_mind(strategy: Strategy, rules: Rules, cards: tuple[Card, ...]) -> Mind:
    """Return the mind for three or more monsters, which points to its twin for when two are left."""
    crowd = copy_record(_blank_minds(pickle.dumps(strategy), rules, cards))
    crowd.duel = address(crowd) + layout_of(Mind).itemsize
    return crowd


@lru_cache(maxsize=SETUPS_REMEMBERED)
def _blank_minds(pickled: bytes, rules: Rules, cards: tuple[Card, ...]) -> Mind:
    """A strategy holds dicts, so it is remembered as a pickle."""
    strategy = pickle.loads(pickled)
    minds, weights = new_records(Mind, 2), Weights(**strategy.weights)
    crowd: Mind = minds[0]
    _fill(crowd, strategy, weights, rules, cards, range(_CROWD, MAX_PLAYERS + 1))
    _fill(minds[1], strategy, weights.in_duel(), rules, cards, range(MIN_PLAYERS, _CROWD))
    return crowd


def _fill(
    mind: Mind, strategy: Strategy, weights: Weights, rules: Rules, cards: tuple[Card, ...], sizes: range
) -> None:
    mind.face_chance[:] = face_chances(rules.faces)
    mind.outlooks[:] = outlooks(rules.faces, rules.triple_score == "flat")
    for name, value in weights:
        if name in field_hints(Mind):
            setattr(mind, name, value)
    if not (rules.market_size and any(card.copies for card in cards)):  # energy buys nothing
        mind.energy = 0
    if not strategy.buys:
        mind.sweep_reserve = NEVER_SWEEPS
    _draw_curves(mind, weights, rules)
    mind.shaky_health = floor(weights.yield_health + weights.yield_per_attacker) + _USUAL_HIT
    rates = {living: _rates(mind, rules, living) for living in sizes}
    mind.turn_worth = rates[sizes[0]].turn
    for appraisal, card in zip(mind.cards, every_copy(cards), strict=False):
        for living in rates:
            appraisal.income[living] = weights.keep_cards * income(card, rules, rates[living], living)
        appraisal.turns = min(lifetime(card), 2 * LONG_GAME)
        appraisal.saves_for = strategy.saves_for(card)
        liking = strategy.liking(card) + _SAVED_FOR * strategy.saves_for(card)
        appraisal.liking = liking if strategy.may_buy(card) else _NEVER
        _note_sure_effects(appraisal, card)
        mind.most_card_points = max(mind.most_card_points, appraisal.points)


def _draw_curves(mind: Any, weights: Weights, rules: Rules) -> None:
    points = np.minimum(np.arange(len(mind.progress)), rules.points_to_win)
    mind.progress[:] = np.square(points / rules.points_to_win)
    mind.point_worth[:] = weights.points * (1 + weights.sprint * mind.progress)
    mind.threat[:] = 1 + weights.envy * mind.progress
    mind.race_turns[:] = (rules.points_to_win - points) / _LEADERS_PACE
    mind.life_turns[:] = _TURNS_PER_HEALTH * (1 + np.arange(len(mind.life_turns)))
    mind.greed_steps[:] = GREED_STEPS / np.maximum(mind.point_worth, TINY_WORTH)

    mind.frailty[:2] = 1
    mind.frailty[2:] = np.full(len(mind.frailty) - 2, weights.danger_reach).cumprod()
    mind.health_worth[1:] = (weights.hearts + weights.danger * mind.frailty[1:]).cumsum()
    mind.heal_worth[:-1] = np.diff(mind.health_worth)
    mind.harm_worth[1:] = (weights.smashes * (1 + weights.finishing * mind.frailty[1:])).cumsum()
    mind.smash_worth[1:] = np.diff(mind.harm_worth)
    mind.tokyo_cost[2:] = weights.tokyo_risk * np.arange(MAX_PLAYERS - 1)
    mind.rivalry[:_CROWD] = 1
    mind.rivalry[_CROWD:] = weights.crowd / np.arange(2, MAX_PLAYERS)


def _rates(mind: Mind, rules: Rules, living: int) -> Rates:
    points, health = int(_EARLY * rules.points_to_win), max(1, round(_MIDDLE * rules.health))
    return Rates(
        point=float(mind.point_worth[points]),
        smash=float(mind.smash_worth[health] * mind.rivalry[living] * mind.threat[points]),
        heart=float(mind.health_worth[health] - mind.health_worth[health - 1]),
        energy=float(mind.thrift),
    )


def _note_sure_effects(appraisal: Appraisal, card: Card) -> None:
    bought = [effect for effect in card.effects if effect.on == Trigger.BUY]
    sure = [effect for effect in bought if not effect.when and effect.per is None]

    def total(action: Action, *targets: Target) -> int:
        return sum(effect.amount for effect in sure if effect.do == action and effect.target in targets)

    if len(sure) == len(bought) and not total(Action.LOSE_POINTS, Target.SELF, Target.ALL):
        appraisal.points = total(Action.GAIN_POINTS, Target.SELF)
        appraisal.own_hit = total(Action.HIT, Target.SELF, Target.ALL)
        appraisal.healing = total(Action.HEAL, Target.SELF)
        appraisal.others_hit = total(Action.HIT, Target.OTHERS, Target.ALL)
    plain = [effect.do for effect in sure if effect.target == Target.SELF and effect.do in _PLAIN_ACTIONS]
    actions = [effect.do for effect in card.effects]
    appraisal.only_energy = total(Action.GAIN_ENERGY, Target.SELF) * (actions == [Action.GAIN_ENERGY])
    hurts = Action.HIT in plain and (Action.HEAL in plain or plain.count(Action.HIT) > 1)
    appraisal.is_intricate = len(plain) < len(bought) or hurts or Action.COPY_CARD in actions
    is_single = bool(actions) and all(action in _NO_BETTER_TWICE for action in actions)
    appraisal.needless_with = sum({1 << action for action in actions}) if is_single else -1
