"""Training a network from nothing, on its own games. With a roster, a trained one learns only about evolutions."""

import base64
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.random import Generator

from kotsim.engine.terms import Decision
from kotsim.limits import MAX_GAMES, MIN_PLAYERS
from kotsim.native.records import address, new_record
from kotsim.players.expert import state
from kotsim.players.expert.cards import card_inputs
from kotsim.players.expert.setup import MOST_WEIGHT, STORED_AS, ExpertBot, decoded, prepare_network
from kotsim.runner.match import Match, compile_engine
from kotsim.runner.plan import Arm, distinct_seatings
from kotsim.runner.pool import local_pool
from kotsim.runner.progress import Progress
from kotsim.study.game import Card, Evolution
from kotsim.study.model import Study
from kotsim.study.network import BLOCKS, DISTANCES, HEALTHS, INPUTS, POWER_UP_INPUTS, WIDTH
from kotsim.study.players import Network, Strategy
from kotsim.tools.train.checkpoint import Checkpoint
from kotsim.tools.train.decks import training_deck
from kotsim.tools.train.learning import Learner, learn
from kotsim.tools.train.lessons import Teacher, TrainingBuffer, shop, teach, use
from kotsim.wording import counted

_LEARNERS = 2
"""Each round, so many copies learn apart and are then averaged. It is fixed, so that workers change nothing."""
_LESSONS = 4
"""That each learner has in a round. All the games of one are played with the same weights."""
_TABLES = ((2, 0, 900), (3, 0, 300), (4, 0, 700), (4, 2, 600), (5, 2, 400), (6, 0, 250), (6, 4, 1500))
"""Of a lesson: the players, how many of them are `balanced`, and the games. Each has a deck of its own.

In a crowd, what pays depends on the others' habits. Among only itself, it would learn to lean on its own.
"""
_CARDLESS_DUELS = (MIN_PLAYERS, 0, 400)
_PASSES = 2
_RATES = 2e-3, 2e-5
"""The learning rate in the first round and the last."""
_SLOPE_ENDS, _SLOPE_SPREAD, _OFFSET_SPREAD, _OUTPUT_SPREAD = (-0.8, 1.2), 0.8, 0.15, 0.2
"""Of the first weights. Each spread is the most by which a uniform draw differs from 0."""
_PUPIL, _SPARRING_PARTNER = Strategy(name="expert", bot="expert"), Strategy(name="balanced")


@dataclass(frozen=True)
class _Task:
    study: Study
    number: int
    rate: float
    weights: Any


def _arm(study: Study, players: int, partners: int, cards: tuple[Card, ...]) -> Arm:
    strategies = (_PUPIL, _SPARRING_PARTNER) if partners else (_PUPIL,)
    seatings = distinct_seatings((0,) * (players - partners) + (1,) * partners)
    return Arm(0, players, study.seed, study.rules, cards, strategies, seatings)


def train(
    study: Study, start: Network | None, rounds: int, workers: int, progress: Progress, checkpoint: Checkpoint
) -> Network:
    """The learning rate falls steadily."""
    rates, weights, done = np.linspace(*_RATES, rounds), _first_weights(study.seed), checkpoint.done
    if start:
        weights = decoded(start.weights, start.inputs) * ~_of_power_up()[:, None]
    if done:
        weights = np.frombuffer(base64.b64decode(checkpoint.weights), "<f4").reshape(weights.shape)
        progress.note(f"Carrying on from {counted(done, 'round')} of {rounds:,}, in {checkpoint.file}.")
    compile_engine([_arm(study, MIN_PLAYERS, 1, study.cards)], progress.compiling, also=[shop, use, teach, learn])
    games = _LEARNERS * _LESSONS * sum(games for *_, games in _tables(study))
    with local_pool(min(workers, _LEARNERS)) as pool, progress.counting(done * games, rounds * games) as advance:
        for index in range(done, rounds):
            learnt: list[Any] = []
            tasks = [_Task(study, index * _LEARNERS + each, float(rates[index]), weights) for each in range(_LEARNERS)]
            pool.run(_learn, tasks, lambda _task, result: learnt.append(result))  # noqa: B023
            weights = sum(learnt) / np.float32(_LEARNERS)  # of two, so their order is no matter
            checkpoint.save(index + 1, _as_text(weights, "<f4"))
            advance(games)
    is_used = weights.astype(STORED_AS).any(axis=(0, 2)) | ~_of_power_up()
    inputs = {name: rows for name, rows in INPUTS.items() if is_used[state.FIRST_ROWS[name]]}
    return Network(rules=(start or study).rules, inputs=inputs, weights=_as_text(weights[:, is_used], STORED_AS))


def _of_power_up() -> Any:
    """Tell for each row of a block whether only a roster gives it a value."""
    return np.isin(np.arange(state.STORED_ROWS), [state.FIRST_ROWS[name] for name in POWER_UP_INPUTS])


def _tables(study: Study) -> list[tuple[int, int, int]]:
    monsters = len(study.rules.roster)
    return [each for each in _TABLES if each[0] <= monsters] if monsters else [*_TABLES, _CARDLESS_DUELS]


def _as_text(weights: Any, kind: Any) -> str:
    return base64.b64encode(weights.astype(kind).tobytes()).decode()


def _first_weights(seed: int) -> Any:
    """Health and points start as random slopes, since neighbouring values are much alike. Cards start at nothing."""
    luck = np.random.default_rng(seed)

    def drawn(spread: float) -> Any:
        return luck.uniform(-spread, spread, (BLOCKS, 1, WIDTH))

    weights = np.zeros((BLOCKS, state.STORED_ROWS, WIDTH), np.float32)
    for first, rows in ((state.FIRST_ROWS["health"], HEALTHS), (state.FIRST_ROWS["points"], DISTANCES)):
        slopes = np.linspace(*_SLOPE_ENDS, rows)[:, None] * drawn(_SLOPE_SPREAD)
        for run in (first, first + rows):
            weights[:, run : run + rows] = slopes + drawn(_OFFSET_SPREAD)
    weights[:, state.FIRST_ROWS["output"]] = drawn(_OUTPUT_SPREAD)[:, 0]
    return weights


def _learn(task: _Task) -> Any:
    study, learner, lesson = task.study, new_record(Learner), new_record(TrainingBuffer)
    weights = cast(Any, learner.weights)["lanes"].reshape(task.weights.shape)
    weights[:], learner.rate = task.weights, task.rate
    learner.is_fixed[:] = _of_power_up() != bool(study.rules.evolutions)
    luck = np.random.default_rng([study.seed, task.number])
    for _ in range(_LESSONS):
        lesson.count = lesson.input_count = 0
        tables = [
            (_arm(study, *each[:2], () if each is _CARDLESS_DUELS else _deck(study, luck)), each[2])
            for each in _tables(study)
        ]
        for arm, games in tables:
            first = MAX_GAMES + int(luck.random() * MAX_GAMES)  # past the games of any run
            _teach(arm, weights, lesson, first, first + games)
        for _ in range(_PASSES):
            learn(learner, lesson, int(luck.random() * MAX_GAMES))
        weights.clip(-MOST_WEIGHT, MOST_WEIGHT, out=weights)
    return weights


def _deck(study: Study, luck: Generator) -> tuple[Card, ...]:
    return study.cards if study.rules.evolutions else training_deck(study.cards, study.rules, luck)


def _teach(arm: Arm, weights: Any, lesson: TrainingBuffer, first: int, end: int) -> None:
    match, teacher = Match(arm), new_record(Teacher)
    pupil = cast(ExpertBot, match.bots[0])
    pupil.learn(prepare_network(weights, arm.rules, arm.cards))
    teacher.lesson, teacher.expert, teacher.queue = address(lesson), address(pupil.expert), address(match.queue)
    pupil.expert.teacher, pupil.expert.usual_shop = address(teacher), shop.address
    decisions = match.lineup.strategies[0].decisions
    if arm.rules.evolutions:
        teacher.use, decisions[Decision.USE] = decisions[Decision.USE], use.address
    else:
        decisions[Decision.SHOP] = shop.address
    cards: Any = teacher.cards
    counts, inputs = cards["count"], cards["inputs"]
    for living in range(MIN_PLAYERS, arm.players + 1):
        for index, card in enumerate(match.cards):
            values = list(card_inputs(card.effects, isinstance(card, Evolution), arm.rules, living).items())
            counts[living, index], inputs[living, index, : len(values)] = len(values), values
    match.call(teach, teacher, first, end)
