"""The skill ladder in a report: how much a better player gains, and so how much is left to luck."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from kotsim.experiments.ladder.analysis import LadderResults
from kotsim.experiments.run.analysis import Results
from kotsim.report.charts import Panel, rates_chart
from kotsim.report.layout import captioned, chart_names, opening
from kotsim.report.page import Finding, Page, Section, Table, Topic
from kotsim.store.manifest import Manifest
from kotsim.wording import counted, percent

_MEANING = (
    "Each rung plays alone among the rung below it, and alone among the top rung. In a game of pure luck every one "
    "would win a fair share. In a game of pure skill a weaker rung would never win. Every deal is played with the "
    "lone strategy in every seat, and is one observation. A stronger top rung would leave less to luck."
)
_AXES = {"below": "Wins alone among the rung below", "top": "Wins alone among the top rung"}
_IMPORTANCE = 0.01
"""It calls for no fix, so it follows the findings that do."""
MEANINGS = {
    "Alone among": "The strategy in all the other seats.",
    "Rung": "The strategy of the skill ladder that holds one seat.",
}


def page(manifest: Manifest, results: LadderResults) -> Page:
    return Page(f"Skill ladder: {manifest.study.name}", opening(manifest), [ladder_section(results.ladder)])


def ladder_section(ladder: pl.DataFrame) -> Section:
    sizes = [_table_size(rows) for rows in ladder.partition_by("players")]
    return Section("skill-ladder", "Skill and luck", [Topic("The skill ladder", [_MEANING]), *sizes])


def headlines(results: LadderResults | Results) -> list[Topic]:
    rows = results.ladder
    return [] if rows is None else [Topic(_names(rows)[1], [_luck(rows)], table=_table(rows))]


def ladder_finding(ladder: pl.DataFrame) -> Finding:
    """Tell of the middle table size."""
    sizes = ladder.partition_by("players")
    rows = sizes[len(sizes) // 2]
    return Finding(_luck(rows), _IMPORTANCE, _names(rows)[0])


def _names(rows: pl.DataFrame) -> tuple[str, str]:
    return chart_names("ladder", "Skill ladder", rows)


def _table_size(rows: pl.DataFrame) -> Topic:
    name, title = _names(rows)
    rungs = pl.DataFrame({"strategy": [*rows.filter(against="top")["strategy"], rows["opponent"][-1]][::-1]})
    for key in _AXES:
        own = rows.filter(against=key).select(
            "strategy", **{key: "win_rate", f"{key}_low": "low", f"{key}_high": "high"}
        )
        rungs = rungs.join(own, on="strategy", how="left", maintain_order="left")
    panels = [Panel(key, label, 1 / rows["players"][0]) for key, label in _AXES.items()]
    svg = rates_chart(title, rungs["strategy"].to_list(), rungs, panels)
    return Topic(title, [_luck(rows)], captioned(name, title, svg), _table(rows))


def _table(rows: pl.DataFrame) -> Table:
    cells = [
        [row["strategy"], row["opponent"], percent(row, "win_rate"), f"{row['games']:,}", row["verdict"]]
        for against in _AXES
        for row in rows.filter(against=against).reverse().to_dicts()
    ]
    return Table(["Rung", "Alone among", "Win rate (95% interval)", "Games", "It does"], cells)


def _luck(rows: pl.DataFrame) -> str:
    """Luck is measured by how much of a fair share the second-best rung keeps among the best."""
    among_top = rows.filter(against="top").to_dicts()
    weakest, second = among_top[0], among_top[-1]
    players, top = second["players"], second["opponent"]
    bottom = f" The bottom rung, {weakest['strategy']}, wins {percent(weakest, 'win_rate')}." * (weakest is not second)
    return (
        f"With {players} players, {_reading(second)}. Alone among {top}, {second['strategy']} wins "
        f"{percent(second, 'win_rate')} of {counted(second['games'], 'game')}, where pure luck would give it "
        f"{1 / players:.1%} and pure skill nothing.{bottom}"
    )


def _reading(row: Mapping[str, Any]) -> str:
    pair = f"{row['opponent']} and {row['strategy']}"
    if row["verdict"] == "undecided":
        return f"these games show nothing but luck between {pair}"
    if row["verdict"] == "better":
        return f"the ladder is out of order, since {row['strategy']} beats its top rung"
    kept, low, high = (min(1, row[key] * row["players"]) for key in ("win_rate", "low", "high"))
    share = f"{kept:.0%} ({low * 100:.0f} to {high * 100:.0f})"
    return f"luck leaves the second-best rung {share} of a fair share of wins against the best"
