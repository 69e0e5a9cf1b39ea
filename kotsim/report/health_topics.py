"""The topics on how games unfold. Each takes one table size's frames, and is None with nothing to show."""

from math import ceil

import polars as pl

from kotsim.analysis.metrics import METRICS
from kotsim.analysis.results import Results
from kotsim.report.charts import RACERS, Panel, race_chart
from kotsim.report.layout import captioned, chart_names, rates
from kotsim.report.page import Table, Topic
from kotsim.wording import counted, number, percent

_QUARTERS = ["First quarter", "Second quarter", "Third quarter", "Last quarter", "Nobody falls"]
_BANDS = ["None", "Up to a quarter", "Up to half", "Up to three quarters", "More"]
_SOURCES = {"dice": "Dice", "tokyo": "Tokyo", "cards": "Cards"}
_KNOCKOUTS = {
    "knocked_out": ("Monsters knocked out", percent),
    "turn": ("Mean turn of a knockout", number),
    "wait": ("Mean turns that the monster then waits", number),
    "long_wait": ("Games of which somebody sits out half or more", percent),
}
_RACE_ROWS = 8
"""The table samples the race at about so many turns."""


def health_topics(results: Results) -> list[Topic]:
    makers = (_knockouts, _half_time, _race, _point_sources, _tokyo, _metrics)
    return [topic for make in makers if (topic := make(results))]


def _table(labels: list[str], rows: pl.DataFrame, key: str) -> list[list[str]]:
    return [[label, percent(row, key), f"{row['games']:,}"] for label, row in zip(labels, rows.to_dicts(), strict=True)]


def _knockouts(results: Results) -> Topic:
    rows = []
    for row in results.knockouts.to_dicts():
        label, write = _KNOCKOUTS[row["measure"]]
        rows.append([label, write(row, "value"), f"{row['games']:,}"])
    labels = [f"First knockout in the {each.lower()}" for each in _QUARTERS[:-1]] + ["No knockout"]
    rows += _table(labels, results.first_knockouts, "share")
    panel = Panel("share", "Share of games")
    chart = rates("knockouts", "When in the game the first monster falls", _QUARTERS, results.first_knockouts, panel)
    text = "A monster that is knocked out waits for the turns that the others still play."
    is_duel = results.players == 2
    if is_duel:
        text = "A duel ends with its first knockout, so nobody waits."
    table = Table(["Measure", "Estimate", "Games"], rows)
    return Topic("Knockouts and waiting", [text], None if is_duel else chart, table)


def _half_time(results: Results) -> Topic | None:
    leader = results.half_time
    if not leader["games"][0]:
        return None
    text = (
        "The leader is the living monster with the most points once half of the game's turns are played. Games with "
        "a tie for the lead are left out. Near a fair share, the first half decides little; near 100%, the second."
    )
    labels, title = ["Leader at half time"], "How often the leader at half time wins"
    chart = rates("half-time", title, labels, leader, Panel("win_rate", "Win rate", 1 / results.players))
    table = Table(["Monster", "Win rate", "Games"], _table(labels, leader, "win_rate"))
    return Topic("The leader at half time", [text], chart, table)


def _race(results: Results) -> Topic | None:
    if results.race.is_empty():
        return None
    name, title = chart_names("race", "The points race", results.race)
    svg = race_chart(title, results.race, results.length["mean_turns"][0])
    winner, others = (results.race.filter(group=group).to_dicts() for group in RACERS)
    rows = [
        [str(row["turn"]), number(row, "points"), number(other, "points"), f"{row['playing']:,}"]
        for row, other in zip(winner, others, strict=True)
    ]
    text = (
        f"From the {counted(winner[0]['games'], 'game')} with a single winner. A finished game keeps its final score, "
        "as does a monster that is knocked out, so every turn rests on the same games. The winner's line ends below "
        "the goal where games are won by knockout."
    )
    table = Table(["Turns played", *RACERS.values(), "Games still going"], rows[:: ceil(len(rows) / _RACE_ROWS)])
    return Topic("The points race", [text], captioned(name, title, svg), table)


def _point_sources(results: Results) -> Topic | None:
    sources = results.point_sources.drop_nulls("share")
    if sources.is_empty():
        return None
    labels, title = [_SOURCES[source] for source in sources["source"]], "Where winners' points come from"
    text = "Of all the points that winners gained, before any that they lost. Tokyo pays for entering and holding."
    chart = rates("point-sources", title, labels, sources, Panel("share", "Share of winners' points"))
    return Topic(title, [text], chart, Table(["Source", "Share", "Games"], _table(labels, sources, "share")))


def _tokyo(results: Results) -> Topic | None:
    if not results.tokyo["games"].sum():
        return None
    panel = Panel("win_rate", "Win rate (description, not cause)", 1 / results.players)
    return Topic(
        "Time in Tokyo",
        ["Monsters are grouped by the share of their own turns that they began in Tokyo."],
        rates("tokyo", "Win rate by share of turns begun in Tokyo", _BANDS, results.tokyo, panel),
        Table(["Turns begun in Tokyo", "Win rate", "Games"], _table(_BANDS, results.tokyo, "win_rate")),
        "This is description, not cause. A monster stays in Tokyo when it is healthy and the dice spare it.",
    )


def _metrics(results: Results) -> Topic | None:
    if results.metrics is None:
        return None
    rows = []
    for row in results.metrics.to_dicts():
        metric = METRICS[row["metric"]]
        rows.append([metric.title, (number if metric.unit else percent)(row, "value"), f"{row['games']:,}"])
    return Topic("Other measures", [], table=Table(["Measure", "Estimate", "Games"], rows))
