"""Playing candidates against the field, all on the same deals."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from kotsim.limits import WHOLE_WIN
from kotsim.runner.games import play_columns, win_shares
from kotsim.runner.match import Match
from kotsim.runner.pool import Pool
from kotsim.runner.shard import Shard
from kotsim.tuning.request import Request

_TASK_DEALS = 5_000
"""The most in one task, so that the two long series of a confirmation keep every worker busy."""

Wins = NDArray[np.int64]
"""For each deal, a candidate's wins over its rotations, in sixtieths."""


def play_candidates(
    pool: Pool,
    request: Request,
    candidates: Sequence[dict[str, float]],
    first_deal: int,
    games: int,
    advance: Callable[[int], object],
) -> dict[int, list[Wins]]:
    """Return, for each table size, each candidate's wins."""
    tasks = []
    for players in request.study.players:
        end = first_deal + request.deals(games, players)
        for number, weights in enumerate(candidates):
            arm = request.arm(weights, players)
            for first in range(first_deal, end, _TASK_DEALS):
                tasks.append((number, Shard(arm, first * players, min(_TASK_DEALS, end - first) * players)))
    pieces: defaultdict[tuple[int, int], dict[int, Wins]] = defaultdict(dict)

    def note(task: tuple[int, Shard], wins: Wins) -> None:
        number, shard = task
        pieces[shard.arm.players, number][shard.first] = wins
        advance(shard.games)

    pool.run(_wins_by_deal, tasks, note)
    return {
        players: [
            np.concatenate([wins for _, wins in sorted(pieces[players, number].items())])
            for number in range(len(candidates))
        ]
        for players in request.study.players
    }


def _wins_by_deal(task: tuple[int, Shard]) -> Wins:
    _, shard = task
    arm, end = shard.arm, shard.first + shard.games
    shares = win_shares(play_columns(Match(arm), shard.first, end)["winners"], arm.players)
    seated = np.array(arm.seatings)[np.arange(shard.first, end) % len(arm.seatings)] == 0
    wins: Wins = np.rint(shares[seated] * WHOLE_WIN).astype(np.int64).reshape(-1, arm.players).sum(axis=1)
    return wins
