"""Whether a card's effect depends on who plays: a direct test of the difference between two strategies' effects."""

from itertools import combinations
from math import erfc, hypot, sqrt

import polars as pl

from kotsim.analysis.frames import Row, estimate_columns
from kotsim.analysis.intervals import z_score
from kotsim.analysis.paired import holm

DIFFERENCES = {
    "players": int,
    "card": str,
    "strategy": str,
    "other": str,
    **estimate_columns("difference"),
    "verdict": str,
}


def differences(effects: pl.DataFrame, by: str) -> pl.DataFrame:
    """Return a row for each card and pair of the strategies in the column `by`. A table size's tests are one family."""
    rows: list[Row] = []
    for (players,), here in effects.drop_nulls("effect").group_by("players", maintain_order=True):
        pairs = [
            pair for _, card in here.group_by("card", maintain_order=True) for pair in combinations(card.to_dicts(), 2)
        ]
        gaps = [(one["effect"] - other["effect"], hypot(one["error"], other["error"])) for one, other in pairs]
        shown = holm([erfc(abs(gap) / error / sqrt(2)) for gap, error in gaps])
        for (one, other), (gap, error), is_shown in zip(pairs, gaps, shown, strict=True):
            verdict = "undecided" if not is_shown else "higher" if gap > 0 else "lower"
            estimate = gap, gap - z_score() * error, gap + z_score() * error, one["games"] + other["games"]
            rows.append((players, one["card"], one[by], other[by], *estimate, verdict))
    return pl.DataFrame(rows, DIFFERENCES, orient="row")


def depends(found: pl.DataFrame) -> pl.Expr:
    """Tell for each row of a frame of cards whether one of these differences is shown."""
    shown = found.filter(pl.col("verdict") != "undecided").select(pl.struct("players", "card")).to_series()
    return pl.struct("players", "card").is_in(shown.implode())
