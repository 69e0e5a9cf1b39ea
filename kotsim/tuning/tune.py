"""The search from start to confirmation."""

from collections.abc import Callable, Sequence
from functools import partial

from kotsim.limits import MAX_GAMES, WHOLE_WIN
from kotsim.runner.compile import compile_engine
from kotsim.runner.pool import Pool, local_pool
from kotsim.runner.progress import Progress
from kotsim.tuning.outcome import Outcome, confirm
from kotsim.tuning.request import CANDIDATES, Request
from kotsim.tuning.search import Search
from kotsim.tuning.trials import play_candidates
from kotsim.wording import counted

_FIRST_DEAL = MAX_GAMES
"""Past the deals of any run, so that a later run of the same seed is a fair test of the tuned strategy."""


def tune(request: Request, workers: int, progress: Progress, keep: Callable[[dict[str, float], int], None]) -> Outcome:
    """Search, calling `keep` with the best weights so far and the generations done after each one."""
    start, sizes = request.strategy.weights, request.study.players
    compile_engine([request.arm(start, sizes[0])], progress.compiling)

    def games_in(games: int) -> int:
        return sum(request.deals(games, players) * players for players in sizes)

    total = request.generations * CANDIDATES * games_in(request.games) + 2 * games_in(request.confirm_games)
    generations = counted(request.generations, "generation")
    progress.note(f"Trying {generations} of {CANDIDATES} candidates: {total:,} games in all.")
    search, stride = Search(request), request.deals(request.games, min(sizes))
    with local_pool(workers) as pool, progress.counting(0, total) as advance:
        for generation in range(request.generations):
            search.advance(partial(_win_rates, pool, request, _FIRST_DEAL + generation * stride, advance))
            keep(search.best, generation + 1)
        fresh = _FIRST_DEAL + request.generations * stride
        wins = play_candidates(pool, request, [start, search.best], fresh, request.confirm_games, advance)
    return Outcome(search.best, [confirm(players, *wins[players]) for players in sizes])


def _win_rates(
    pool: Pool, request: Request, first_deal: int, advance: Callable[[int], object], tried: Sequence[dict[str, float]]
) -> list[float]:
    """Return each candidate's mean win rate over the table sizes."""
    wins = play_candidates(pool, request, tried, first_deal, request.games, advance)
    rates = [[each.mean() / (WHOLE_WIN * players) for each in wins[players]] for players in wins]
    return [float(sum(by_size)) / len(wins) for by_size in zip(*rates, strict=True)]
