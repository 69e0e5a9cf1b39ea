"""How each strategy plays. A habit is a ratio of two sums, such as smashes over turns, from the `tallies` table."""

from collections.abc import Iterator
from math import inf

from kotsim.analysis.frames import Columns, Row, estimate_columns
from kotsim.analysis.intervals import ratio
from kotsim.analysis.tallies import Tallies
from kotsim.store.manifest import Manifest

HABITS = (
    *("dice_points", "smashes", "hearts", "energy"),
    *("in_tokyo", "yield_rate", "purchases", "sweeps", "knockout_wins"),
)
SHARES = ("in_tokyo", "yield_rate", "knockout_wins")
HABIT_COLUMNS: Columns = {"strategy": str, "habit": str, **estimate_columns("value")}


def habit_rows(manifest: Manifest, players: int, tallies: Tallies) -> Iterator[Row]:
    series = {each.arm: each for each in manifest.series if each.players == players}
    deals = min(each.games // each.games_per_deal for each in series.values())
    for strategy in dict.fromkeys(each.name for each in manifest.study.strategies):
        for habit in HABITS:
            arms = tallies.habits[habit, strategy]
            games = sum(series[arm].games for arm in arms)
            yield strategy, habit, *ratio(arms.values(), deals, games, 1.0 if habit in SHARES else inf)
