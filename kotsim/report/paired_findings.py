"""The findings of a comparison and of a tournament."""

from collections.abc import Iterator

import polars as pl

from kotsim.analysis.comparison import Comparison
from kotsim.analysis.metrics import IN_TURNS
from kotsim.analysis.tournament import TournamentResults
from kotsim.report import comparison_text
from kotsim.report.commands import MORE_GAMES, replay_command, reproduce_command, study_command
from kotsim.report.page import Finding, Section
from kotsim.store.manifest import Manifest
from kotsim.store.tables import game_number
from kotsim.study.messages import listed
from kotsim.wording import counted, number, percent, points

_MOST_FINDINGS = 5


def _ranked(manifest: Manifest, findings: list[Finding], nothing: str) -> list[Finding]:
    if findings:
        return sorted(findings, key=lambda each: -each.importance)[:_MOST_FINDINGS]
    more = str(max(10 * manifest.study.games, MORE_GAMES))
    sentence = f"Nothing can be told yet: {nothing} in {counted(manifest.games, 'game')}."
    return [Finding(sentence, 0.0, command=reproduce_command(manifest, "--games", more), purpose="Play more games")]


def comparison_findings(manifest: Manifest, results: Comparison, sections: list[Section]) -> list[Finding]:
    """Tell each variant's largest difference. One in turns counts by its share of a game's length."""
    if (results.differences["verdict"].drop_nulls() == "same").all():
        return [Finding(f"Every one of these {counted(manifest.games, 'game')} came out as in the study itself.", 0.0)]
    length = pl.col("baseline").filter(pl.col("metric") == "turns").first().over("players", "variant")
    size = pl.col("difference").abs() / pl.when(pl.col("metric").is_in(IN_TURNS)).then(length).otherwise(1)
    rows = comparison_text.worth_showing(results.differences.with_columns(size=size))
    rows = rows.filter(pl.col("verdict").is_in(comparison_text.STANDING_OUT))
    rows = rows.sort("size", descending=True, maintain_order=True).unique("variant", keep="first", maintain_order=True)
    findings = []
    for row in rows.join(results.variants, on=["players", "variant"], maintain_order="left").to_dicts():
        before, after = (comparison_text.level(row, key, with_bounds=False) for key in ("baseline", "value"))
        change = number(row, "difference") if row["metric"] in IN_TURNS else points(row, "difference")
        metric = comparison_text.metric_name(row["metric"])
        sentence = (
            f'With {row["players"]} players, {row["variant"]} does most to "{metric}'
            f'": from {before} to {after}, a change of {change}, in {counted(row["games"], "game")}.'
        )
        command = replay_command(manifest, game_number(row["players"], row["arm"], 0))
        chart = _chart_of(sections, row["players"], row["key"])
        findings.append(Finding(sentence, row["size"], chart, command, "Watch a game of this variant"))
    return _ranked(manifest, findings, "no variant's difference stands out from luck")


def _chart_of(sections: list[Section], players: int, key: str | None) -> str:
    """A swept key has a chart of its own, and the other variants share the last."""
    charts = [
        (topic.title, topic.chart.name)
        for section in sections
        for topic in section.topics
        if topic.chart and topic.chart.name.endswith(f"-{players}p")
    ]
    return next((name for title, name in charts if title == f"What {key} changes"), charts[-1][1])


def tournament_findings(manifest: Manifest, results: TournamentResults) -> list[Finding]:
    findings = [each for players in results.tables["players"] for each in _at_table(manifest, results.at(players))]
    return _ranked(manifest, findings, "no two strategies can be told apart")


def _at_table(manifest: Manifest, results: TournamentResults) -> Iterator[Finding]:
    players, standings = results.tables["players"].item(), results.standings
    if (standings["rank"] == 1).all():
        return
    best, last = standings.row(0, named=True), standings.row(-1, named=True)
    level = standings.filter(rank=1)["strategy"].to_list()[1:]
    rivals = f" It cannot be told from {listed(level, 'or')}." if level else ""
    safe = " No other can invade its table." if best["invasion"] == "resists" else ""
    for row, verb, rest in ((best, "leads", rivals + safe), (last, "comes last", "")):
        sentence = (
            f"With {players} players, {row['strategy']} {verb}. It wins {percent(row, 'win_rate')} for each seat, "
            f"against a fair share of {1 / players:.1%}, in {counted(row['games'], 'game')}.{rest}"
        )
        # A strategy that is too strong spoils a game more than one that is too weak.
        importance = (best["win_rate"] - 1 / players) / (1 if row is best else 2)
        command = study_command(manifest, "tournament", "--players", str(players), "--set", "deck=none")
        yield Finding(sentence, importance, f"standings-{players}p", command, "See how much the cards decide it")
