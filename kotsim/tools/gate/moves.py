"""What a change has moved: the figures of the edited cards, and those of the games that stand out."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from kotsim.analysis.intervals import NO_ESTIMATE, Estimate, difference_of
from kotsim.analysis.metrics import unit_of
from kotsim.experiments.compare import text
from kotsim.experiments.compare.analysis import analyse as compare
from kotsim.experiments.run.analysis import Results, analyse
from kotsim.experiments.run.plan import RUN
from kotsim.report.render import write_run_report
from kotsim.store.parts import StoredRun

Move = dict[str, Any]
_NOTABLE = 0.005
"""Of a rate, or as a share of any other figure."""
_LEAST_COUNT = 0.05
"""Of turns and the like, which are shown to one decimal."""


def what_moved(base: StoredRun, head: StoredRun, paired: StoredRun, edited: Collection[str]) -> tuple[list[Move], Path]:
    """Return the moves, the largest first, and the report that it has written of the head."""
    after = analyse(head)
    rows = [row for here in compare(paired).by_table_size() for row in text.worth_showing(here.differences).to_dicts()]
    moves = [
        *(_cards(analyse(base), after, edited) if edited else ()),
        *sorted(_games(rows), key=lambda each: -each["size"]),
    ]
    return moves, write_run_report(head, after, RUN.page(head, after))


def _move(players: int, measure: str, unit: str, before: Estimate, after: Estimate, change: Estimate) -> Move:
    size = abs(change.value or 0) / (1 if unit in ("%", "points") else before.value or 1)
    levels = {
        "before": before.value,
        "after": after.value,
        "change": change.value,
        "low": change.low,
        "high": change.high,
    }
    return {
        "players": players,
        "measure": measure,
        "unit": unit,
        **levels,
        "games": change.games or after.games,
        "size": size,
    }


def _games(rows: list[dict[str, Any]]) -> Iterator[Move]:
    for row in rows:
        before, after = (Estimate(row[key], None, None, 0) for key in ("baseline", "value"))
        unit = unit_of(row["metric"]) or ("points" if row["metric"] in text.GAPS else "%")
        change = Estimate(row["difference"], row["low"], row["high"], row["games"])
        move = _move(row["players"], text.metric_name(row["metric"]), unit, before, after, change)
        shows = unit in ("%", "points") or abs(change.value or 0) >= _LEAST_COUNT
        if row["verdict"] in text.STANDING_OUT and move["size"] >= _NOTABLE and shows:
            yield move


def _gains(results: Results, edited: Collection[str]) -> dict[tuple[int, str], tuple[str, str, Estimate]]:
    if "gain" not in results.cards:
        return {}
    rows = results.cards.drop_nulls("gain").filter(pl.col("card").is_in([*edited]))
    columns = "players", "card", "name", "role", "gain", "gain_low", "gain_high", "gain_games"
    return {(players, card): (name, role, Estimate(*gain)) for players, card, name, role, *gain in rows[columns].rows()}


def _cards(base: Results, head: Results, edited: Collection[str]) -> list[Move]:
    moves, before = [], _gains(base, edited)
    for (players, card), (name, role, gain) in _gains(head, edited).items():
        _, old_role, old = before.get((players, card), ("", "new", NO_ESTIMATE))
        roles = f"still {role}" if role == old_role else f"{old_role}, now {role}"
        change = gain if old.value is None else difference_of(gain, old)
        moves.append(_move(players, f"Gain of {name} ({roles})", "points", old, gain, change))
    return sorted(moves, key=lambda each: -each["size"])
