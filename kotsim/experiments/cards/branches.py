"""Playing a card study's task: the usual tables for its trunk games, and `branches`."""

from typing import Any

import numpy as np
import polars as pl

from kotsim.engine.turn import play_unwatched
from kotsim.experiments.cards.branching import BranchState, Subject, branch_batch
from kotsim.experiments.cards.scope import CardTask
from kotsim.limits import WHOLE_WIN
from kotsim.native.records import address, new_record
from kotsim.players.plugins.watchdog import call_watched
from kotsim.runner.games import named, play_frames
from kotsim.runner.match import Match
from kotsim.store.layout import BRANCHES, GIFTS, game_number


class _BranchingMatch(Match):
    def __init__(self, task: CardTask) -> None:
        super().__init__(task.arm)
        self.twin, self.state = Match(task.arm), new_record(BranchState)
        self.lineup.play = self.twin.lineup.play = play_unwatched.address
        self.state.twin, self.state.twin_lineup = address(self.twin.game), address(self.twin.lineup)
        ids = [card.id for card in self.cards]
        for trial in task.trials:
            record = self.state.trials[
                ids.index(trial.card) if trial.card else Subject.ENERGY + GIFTS.index(trial.gift)
            ]
            record.wanted, record.price_count = trial.wanted, len(trial.prices)
            record.prices[: len(trial.prices)] = trial.prices
        self.batches: list[Any] = []

    def play(self, first: int, end: int) -> int:
        bots = *self.bots, *self.twin.bots
        played = call_watched(bots, branch_batch, self.game, self.lineup, self.rows, self.state, first, end)
        self.check(first + played)
        self.twin.check(first + played)
        self.batches.append(self.state.branches[: self.state.branch_count].copy())
        return played


def play_branches(task: CardTask) -> dict[str, pl.DataFrame]:
    match = _BranchingMatch(task)
    return play_frames(match, task) | {BRANCHES: _branches(match)}


def _branches(match: _BranchingMatch) -> pl.DataFrame:
    arm, rows = match.arm, np.concatenate(match.batches)
    subjects = rows["subject"].astype(np.uint32)
    ids = [card.id for card in match.cards]
    cards = pl.Series(ids + [None] * (Subject.HEALTH + 1 - len(ids)), dtype=pl.Enum(list(dict.fromkeys(ids))))
    gifts = pl.Series([None] * Subject.ENERGY + list(GIFTS), dtype=pl.Enum(GIFTS))
    seated = np.array(arm.seatings, np.uint32)[rows["index"] % len(arm.seatings), rows["seat"]]
    return pl.DataFrame(
        {
            "game": game_number(arm.players, arm.number, 0) + rows["index"],
            "seat": np.ascontiguousarray(rows["seat"]),
            "strategy": named(seated, [strategy.name for strategy in arm.strategies]),
            "card": cards.gather(subjects),
            "gift": gifts.gather(subjects),
            **{name: np.ascontiguousarray(rows[name]) for name in ("turn", "late", "energy", "price", "taken", "used")},
            **{name: (rows[name] / WHOLE_WIN).astype(np.float32) for name in ("win_with", "win_without")},
        }
    )
