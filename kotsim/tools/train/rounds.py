"""Training a network: first on games of `balanced`, which are quick, and then on its own."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from kotsim.engine.turn import play_unwatched
from kotsim.limits import MAX_GAMES
from kotsim.native.records import new_record
from kotsim.players.expert import state
from kotsim.players.expert.setup import STORED_AS, ExpertBot
from kotsim.runner.match import Match, compile_engine
from kotsim.runner.plan import Arm
from kotsim.runner.pool import local_pool
from kotsim.runner.progress import Progress
from kotsim.study.model import Network, Strategy, Study
from kotsim.study.network import BLOCKS, DISTANCES, HEALTHS, INPUTS, WIDTH
from kotsim.tools.train.checkpoint import Checkpoint
from kotsim.tools.train.learning import TrainingBuffer, learn
from kotsim.wording import counted

_LEARNERS = 2
"""Each round, so many copies learn apart and are then averaged. It is fixed, so that workers change nothing."""
_GAMES = {2: 9_000, 3: 2_500, 4: 6_000, 5: 1_500, 6: 1_500}
"""For each learner in a round of `balanced`. A duel is played as often again without cards."""
_SELF_PLAY_SHARE = 0.2
"""Its own games take much longer, so its rounds have fewer."""
_BATCH = 250
"""The most games at one table before the next has its turn."""
_TAUGHT_RATES, _SELF_PLAY_RATES = (0.03, 0.003), (0.012, 0.001)
"""The learning rate in the first round and the last of each half."""
_SLOPE_ENDS, _SLOPE_SPREAD, _OFFSET_SPREAD, _OUTPUT_SPREAD = (-0.8, 1.2), 0.8, 0.15, 0.2
"""Of the first weights. Each spread is the most by which a uniform draw differs from 0."""
_TEACHER, _PUPIL = Strategy(name="balanced"), Strategy(name="expert", bot="expert")


@dataclass(frozen=True)
class _Task:
    study: Study
    number: int
    rate: float
    self_play: bool
    weights: Any

    def arms(self) -> Iterator[tuple[Arm, int]]:
        """Yield each table to learn from, with its number of games."""
        study, player = self.study, _PUPIL if self.self_play else _TEACHER
        for players, cards in [*((size, study.cards) for size in _GAMES), *([(2, ())] if study.cards else [])]:
            games = round(_GAMES[players] * (_SELF_PLAY_SHARE if self.self_play else 1))
            yield Arm(0, players, study.seed, study.rules, cards, (player,), ((0,) * players,)), games


def train(study: Study, rounds: int, workers: int, progress: Progress, checkpoint: Checkpoint) -> Network:
    """Half the rounds are of `balanced`. The learning rate falls steadily within each half."""
    taught = rounds // 2
    rates = [*np.linspace(*_TAUGHT_RATES, taught), *np.linspace(*_SELF_PLAY_RATES, rounds - taught)]
    weights, done = _first_weights(study.seed), checkpoint.done
    if done:
        weights = np.frombuffer(base64.b64decode(checkpoint.weights), "<f4").reshape(weights.shape)
        progress.note(f"Carrying on from {counted(done, 'round')} of {rounds:,}, in {checkpoint.file}.")

    def tasks(index: int) -> list[_Task]:
        numbers = range(index * _LEARNERS, (index + 1) * _LEARNERS)
        return [_Task(study, number, float(rates[index]), index >= taught, weights) for number in numbers]

    arms = [arm for index in (0, rounds - 1) for arm, _ in tasks(index)[0].arms()]
    compile_engine(arms, progress.compiling, also=[learn])
    games = [_LEARNERS * sum(games for _, games in tasks(index)[0].arms()) for index in range(rounds)]
    with local_pool(min(workers, _LEARNERS)) as pool, progress.counting(sum(games[:done]), sum(games)) as advance:
        for index in range(done, rounds):
            learnt: list[Any] = []
            pool.run(_learn, tasks(index), lambda _task, result: learnt.append(result))  # noqa: B023
            weights = sum(learnt) / np.float32(_LEARNERS)  # of two, so their order is no matter
            checkpoint.save(index + 1, _as_text(weights, "<f4"))
            advance(games[index])
    return Network(rules=study.rules, inputs=INPUTS, weights=_as_text(weights, STORED_AS))


def _as_text(weights: Any, kind: Any) -> str:
    return base64.b64encode(weights.astype(kind).tobytes()).decode()


def _first_weights(seed: int) -> Any:
    """Health and points start as random slopes, since neighbouring values are much alike. Cards start at nothing."""
    luck = np.random.default_rng(seed)

    def drawn(spread: float) -> Any:
        return luck.uniform(-spread, spread, (BLOCKS, 1, WIDTH))

    weights = np.zeros((BLOCKS, state.BLOCK_ROWS, WIDTH), np.float32)
    for first, rows in ((state.HEALTH_ROWS, HEALTHS), (state.POINT_ROWS, DISTANCES)):
        slopes = np.linspace(*_SLOPE_ENDS, rows)[:, None] * drawn(_SLOPE_SPREAD)
        for run in (first, first + rows):
            weights[:, run : run + rows] = slopes + drawn(_OFFSET_SPREAD)
    weights[:, state.OUTPUT_ROW] = drawn(_OUTPUT_SPREAD)[:, 0]
    return weights


def _learn(task: _Task) -> Any:
    weights, buffer = task.weights.copy(), new_record(TrainingBuffer)
    buffer.rate = task.rate
    tables = []
    for arm, games in task.arms():
        match = Match(arm)
        match.lineup.play = play_unwatched.address
        pupil: Any = match.bots[0] if task.self_play else ExpertBot(_PUPIL, arm.rules, arm.cards)
        pupil.state.network = weights.ctypes.data
        tables.append((match, pupil, games))
    # The tables take turns, since they all end in duels and would undo each other's work there.
    turns = max(games for _, _, games in tables) // _BATCH + 1
    for turn in range(turns):
        for match, pupil, games in tables:
            start = MAX_GAMES + task.number * max(_GAMES.values())  # past the games of any run
            first, end = (start + games * each // turns for each in (turn, turn + 1))
            match.check(first + learn(match.game, match.lineup, pupil.state, buffer, first, end))
    return weights
