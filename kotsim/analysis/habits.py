"""How each strategy plays. A habit is a ratio of two sums, such as smashes over turns, from the `tallies` table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import inf, sqrt

from kotsim.analysis.frames import Columns, Row, estimate_columns
from kotsim.analysis.intervals import Estimate, student_margin
from kotsim.store.parts import StoredRun

HABITS = (
    *("dice_points", "smashes", "hearts", "energy"),
    *("in_tokyo", "yield_rate", "purchases", "sweeps", "knockout_wins"),
)
SHARES = ("in_tokyo", "yield_rate", "knockout_wins")
HABIT_COLUMNS: Columns = {"strategy": str, "habit": str, **estimate_columns("value")}

Sums = Counter[str]
"""Over the deals of one arm: `top`, `bottom`, `top_squared`, `bottom_squared` and `product`."""


def habit_rows(run: StoredRun, players: int) -> Iterator[Row]:
    sums: defaultdict[tuple[str, str], defaultdict[int, Sums]] = defaultdict(lambda: defaultdict(Counter))
    for part in run.parts:
        if part.players == players:
            tallies = run.read(part, "tallies", ["measure", "strategy", "value"]).drop_nulls()
            for measure, strategy, value in tallies.iter_rows():
                habit, _, kind = measure.partition(".")
                sums[strategy, habit][part.arm][kind] += value
    series = {each.arm: each for each in run.manifest.series if each.players == players}
    deals = min(each.games // each.games_per_deal for each in series.values())
    for strategy in dict.fromkeys(each.name for each in run.manifest.study.strategies):
        for habit in HABITS:
            arms = sums[strategy, habit]
            games = sum(series[arm].games for arm in arms)
            yield strategy, habit, *ratio(arms.values(), deals, games, 1.0 if habit in SHARES else inf)


def ratio(arms: Iterable[Sums], deals: int, games: int, ceiling: float = inf) -> Estimate:
    """Return all tops over all bottoms, with the delta method's interval.

    The arms share their deals, and tallies cannot say how closely they move together. Their errors are therefore
    added up, which is exact for one arm and never too narrow for several.
    """
    arms = list(arms)
    top, bottom = (sum(arm[kind] for arm in arms) for kind in ("top", "bottom"))
    if not bottom:
        return Estimate(None, None, None, games)
    value = top / bottom
    if deals == 1:
        return Estimate(value, None, None, games)
    error = 0.0
    for arm in arms:
        # A deal's residual is its top less the ratio times its bottom. Scaled by `bottom`, that is an exact integer.
        total = arm["top"] * bottom - arm["bottom"] * top
        squares = arm["top_squared"] * bottom**2 - 2 * arm["product"] * top * bottom + arm["bottom_squared"] * top**2
        error += sqrt((deals * squares - total**2) / (deals - 1)) / bottom**2
    margin = student_margin(error, deals)
    if top == 0 or value == ceiling:
        margin = _unseen_share(arms)
    return Estimate(value, max(0.0, value - margin), min(ceiling, value + margin), games)


def _unseen_share(arms: list[Sums]) -> float:
    """Bound what never happened by the rule of three, counting deals by their weight in the best-observed arm."""
    return 3 / max(arm["bottom"] ** 2 / arm["bottom_squared"] for arm in arms if arm["bottom"])
