"""A comparison's tables and verdicts, as the terminal and the page both give them."""

from typing import Any

import polars as pl

from kotsim.analysis.metrics import METRICS, OVERALL, SEAT_GAP, unit_of
from kotsim.experiments.compare.analysis import Comparison
from kotsim.report.page import Table, Topic
from kotsim.wording import ENDINGS, NOTHING, counted, number, percent, points, seat_name

STANDING_OUT = ("higher", "lower")
ABOUT_SEATS = pl.col("changes").str.split("; ").list.eval(pl.element().str.starts_with("rules.start_")).list.all()
"""Of a variant that only changes what seats start with."""
GAPS = (SEAT_GAP, "gain_spread")
"""These are differences themselves."""
_NOTABLE = 0.005
"""The least rate of an unusual ending that earns it a row."""
_NARROW = 0.04
"""An interval narrower than this needs a third decimal."""


def metric_name(metric: str) -> str:
    match metric.split(".", 1):
        case ["ending", ending]:
            return f"Ending: {ENDINGS[ending].lower()}"
        case ["seat", seat]:
            return f"{seat_name(int(seat))} wins"
        case ["strategy", strategy]:
            return f"{strategy} wins"
        case ["bought", card]:
            return f"{card} is bought"
    return METRICS[metric].title if metric in METRICS else OVERALL[metric][0]


def worth_showing(differences: pl.DataFrame) -> pl.DataFrame:
    """Leave out endings that hardly occur, a lone strategy's win rate, and waiting in a duel, where nobody waits."""
    metric = pl.col("metric")
    is_strategy = metric.str.starts_with("strategy.")
    is_alone = is_strategy & (is_strategy.sum().over("variant") == 1)
    is_rare = metric.is_in(["ending.nobody", "ending.turn_limit"]) & (
        pl.max_horizontal("baseline", "value").max().over("metric") < _NOTABLE
    )
    is_duel_wait = (metric == "turns_eliminated") & (pl.col("players") == 2)
    return differences.filter(~is_alone & ~is_rare & ~is_duel_wait)


def how_to_read(results: Comparison) -> str:
    return (
        "A difference is the variant less the study, in its own unit or in percentage points. It stands out if luck is "
        f"unlikely to explain it, allowing for {counted(results.tables['comparisons'].item(), 'comparison')}."
    )


def differences_table(results: Comparison, variant: str, *, with_bounds: bool) -> Table:
    """`with_bounds` is for the page, which has room for the intervals of both sides."""
    rows = []
    for row in worth_showing(results.differences).filter(variant=variant).to_dicts():
        levels = [level(row, key, with_bounds=with_bounds) for key in ("baseline", "value")]
        verdict = row["verdict"] if row["verdict"] in STANDING_OUT else ""
        rows.append([metric_name(row["metric"]), *levels, difference(row), verdict])
    return Table(["Measure", "Study", "Variant", "Difference (95% interval)", "Stands out"], rows)


def seats_ranking(results: Comparison) -> Topic | None:
    """Rank the variants by how level they leave the seats, if there are several and one of them moves the gap."""
    gaps = results.differences.filter(metric=SEAT_GAP).join(results.variants, on="variant").sort("seat_rank")
    if gaps.height < 2 or not gaps.select(pl.col("verdict").is_in(STANDING_OUT) | ABOUT_SEATS).to_series().any():
        return None
    rows = [[row["variant"], points(row, "value"), difference(row), f"{row['games']:,}"] for row in gaps.to_dicts()]
    note = f"The most level comes first. In the study itself the gap is {points(gaps.row(0, named=True), 'baseline')}."
    table = Table(["Variant", "Best seat less worst", "Difference (95% interval)", "Games"], rows)
    return Topic(f"How level the seats are, {results.players} players", [note], table=table)


def level(row: dict[str, Any], key: str, *, with_bounds: bool) -> str:
    unit = unit_of(row["metric"])
    if with_bounds or row[key] is None:
        return number(row, key) if unit else (points if row["metric"] in GAPS else percent)(row, key)
    if row["metric"] in GAPS:
        return f"{row[key] * 100:.2f} points"
    return f"{row[key]:.2f}" if unit else f"{row[key]:.2%}"


def variant_verdicts(results: Comparison, variant: dict[str, Any]) -> list[str]:
    rows = worth_showing(results.differences).filter(variant=variant["variant"])
    if (rows["verdict"] == "same").all():
        return ["This variant is the study itself, and every game came out the same."]
    verdicts = []
    if not rows["verdict"].is_in(STANDING_OUT).any():
        verdicts.append("No difference stands out. The intervals say how large one could still be.")
    turns, wins = (rows.filter(metric=metric)["variance_saved"].item() for metric in ("turns", "seat.0"))
    if turns is not None and wins is not None:
        verdicts.append(
            f"Pairing saved {_saving(turns)} of the variance in length, and {_saving(wins)} in seat 0's wins."
        )
    return verdicts


def _saving(share: float) -> str:
    """Rounding must not give "0%", or "100%" for less than all."""
    if share < 0.005:
        return "none"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def difference(row: dict[str, Any]) -> str:
    if row["difference"] is None:
        return NOTHING
    if row["verdict"] == "same":
        return "0"
    scale = 1 if unit_of(row["metric"]) else 100
    if row["low"] is None:
        return f"{row['difference'] * scale:+.2f} (no interval)"
    value, low, high = (row[key] * scale for key in ("difference", "low", "high"))
    places = 3 if high - low < _NARROW else 2
    return f"{value:+.{places}f} ({low:+.{places}f} to {high:+.{places}f})"
