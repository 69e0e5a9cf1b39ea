"""The estimates of a plain run, as tidy frames. docs/formats.md gives the meaning of each column."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from kotsim.analysis.card_values import is_counted
from kotsim.analysis.counts import Counts, count_games
from kotsim.analysis.frames import Columns, Frames, Row, bounded_columns, estimate_columns
from kotsim.analysis.habits import HABIT_COLUMNS, habit_rows
from kotsim.analysis.health import HEALTH_COLUMNS, health_rows
from kotsim.analysis.intervals import mean, proportion, win_rate
from kotsim.analysis.metrics import METRIC_COLUMNS, metric_rows
from kotsim.analysis.played import Played
from kotsim.analysis.tallies import Tallies, add_up_tallies
from kotsim.store.parts import StoredRun
from kotsim.study.model import Card, Study

_MOST_BINS = 80
"""As many bars as the chart of lengths has room for."""
_TAIL_SHARE = 1000
"""The longest game in this many falls in the last bin, so that one stalled game cannot squash the chart."""


@dataclass(frozen=True)
class Results(Frames):
    seats: pl.DataFrame
    strategies: pl.DataFrame
    length: pl.DataFrame
    length_bins: pl.DataFrame
    endings: pl.DataFrame
    cards: pl.DataFrame
    habits: pl.DataFrame
    seat_advantage: pl.DataFrame
    knockouts: pl.DataFrame
    first_knockouts: pl.DataFrame
    half_time: pl.DataFrame
    tokyo: pl.DataFrame
    point_sources: pl.DataFrame
    race: pl.DataFrame
    examples: pl.DataFrame
    metrics: pl.DataFrame | None = field(default=None, kw_only=True)
    """Only if one of `METRICS` is reported in runs."""
    ladder: pl.DataFrame | None = field(default=None, kw_only=True)
    """Only if the study has a skill ladder."""


def analyse_run(run: StoredRun) -> Results:
    return Results.of(_COLUMNS, {series.players: _table_size(run, series.players) for series in run.manifest.series})


_COLUMNS: dict[str, Columns] = {
    "tables": {"games": int, "loops_cut": int},
    "seats": {"seat": int, **estimate_columns("win_rate")},
    "strategies": {"strategy": str, "seats": int, **estimate_columns("win_rate")},
    "length": {"shortest": int, "longest": int, **estimate_columns("mean_turns")},
    "length_bins": {"from_turns": int, "to_turns": int, **estimate_columns("share")},
    "endings": {"ending": str, "count": int, **estimate_columns("share")},
    "cards": {
        **{"card": str, "name": str, "cost": int, "seen": int, "affordable": int, "bought": int, "used": int},
        **{**bounded_columns("buy_rate"), "buy_rate_games": int, **bounded_columns("bought_on")},
        **estimate_columns("win_rate"),
    },
    "habits": HABIT_COLUMNS,
    **HEALTH_COLUMNS,
    "metrics": METRIC_COLUMNS,
}


def _table_size(run: StoredRun, players: int) -> dict[str, list[Row]]:
    study, parts = run.manifest.study, run.parts_at(players)
    counts, tallies = count_games(study, (Played(run, part) for part in parts)), add_up_tallies(run, parts)
    return {
        "tables": [(counts.games, tallies.loops_cut)],
        "seats": [(seat, *win_rate(counts.seats[seat])) for seat in sorted(counts.seats)],
        "strategies": list(_strategy_rows(counts, study)),
        "length": [(min(counts.turns), max(counts.turns), *mean(counts.turns, floor=1.0))],
        "length_bins": list(_length_bins(counts.turns)),
        "endings": [(ending, count, *proportion(count, counts.games)) for ending, count in counts.endings.items()],
        "cards": list(_card_rows(counts, tallies, study)),
        "habits": list(habit_rows(run.manifest, players, tallies)),
        **health_rows(counts, tallies, players),
        **({"metrics": list(metric_rows(counts.metrics, players))} if counts.metrics else {}),
    }


def _strategy_rows(counts: Counts, study: Study) -> Iterator[Row]:
    for name in dict.fromkeys(strategy.name for strategy in study.strategies):
        outcomes = counts.strategies[name]
        seats = min(outcome.seats for outcome in outcomes)
        yield name, seats, *win_rate(outcomes, ceiling=1 / seats)


def _card_rows(counts: Counts, tallies: Tallies, study: Study) -> Iterator[Row]:
    for card in study.cards:
        if card.copies:
            seen, affordable, used = (tallies.of_cards[each, card.id] for each in ("seen", "affordable", "used"))
            buyers = win_rate(counts.buyers[card.id])
            times = seen, affordable, counts.purchases[card.id], None if _is_standing(card, used) else used
            when = counts.first_bought[card.id].mean(floor=1.0)[:3]
            yield card.id, card.name, card.cost, *times, *proportion(buyers.games, counts.games), *when, *buyers


def _is_standing(card: Card, used: int) -> bool:
    """Say whether the card has a standing modifier, whose uses are not counted, and nothing else to show."""
    return not used and not all(map(is_counted, card.effects))


def _length_bins(turns: Counter[int]) -> Iterator[Row]:
    """Yield bins of equal width. The last also takes the long tail, and ends at the longest game."""
    games, shortest, longest = turns.total(), min(turns), max(turns)
    tail = _tail_start(turns)
    width = (tail - shortest) // _MOST_BINS + 1
    starts = range(shortest, tail + 1, width)
    for start in starts:
        end = longest if start == starts[-1] else start + width - 1
        count = sum(games_so for length, games_so in turns.items() if start <= length <= end)
        yield start, end, *proportion(count, games)


def _tail_start(turns: Counter[int]) -> int:
    spare = turns.total() // _TAIL_SHARE
    for length in sorted(turns, reverse=True):
        spare -= turns[length]
        if spare < 0:
            break
    return length
