"""What a run's page and summary say of its monsters. Each function takes one table size's frames, unless it says so."""

from typing import Any

import polars as pl

from kotsim.experiments.cards.plan import CARDS
from kotsim.experiments.run.analysis import Results
from kotsim.report.charts import Panel, matrix_chart
from kotsim.report.commands import study_command
from kotsim.report.layout import captioned, chart_names, rates
from kotsim.report.page import Finding, Table, Topic
from kotsim.store.manifest import Manifest
from kotsim.study.messages import listed
from kotsim.study.model import monster_name, played_by
from kotsim.wording import NOTHING, counted, percent

MEANINGS = {
    "Drawn": "Times that the evolution was one of the two that its monster looked at.",
    "Evolution": "One of a monster's own cards, in Power Up!",
    "Kept": "Times that it was the one taken into the hand.",
    "Monster": "Which monster, or which of each game, is counted.",
    "Opponent": "Whom it played against.",
    "Played": "Times that it was played from the hand.",
    "Place": "The monster's rank, by its win rate.",
    "Second opinion": "The same at tables of another strategy, with the rank there.",
}
METHOD = (
    "The monsters sit in every order equally often, and each deal is played once with each of its monsters in each "
    "seat. For their win rates a deal is one observation. Other intervals are widened as if its games told the same."
)
_NEVER_PLAYED = 0.005
"""What an evolution that is never played ranks as, in win share."""
_FEWEST_DRAWS = 100


def ranking_topic(results: Results, who: str, *, with_chart: bool) -> Topic | None:
    monsters, second = results.monsters, results.second_opinion
    if monsters is None:
        return None
    columns = ["Monster", "Place", "Win rate", "Games"]
    rows = [
        [row["name"], str(row["rank"]), percent(row, "win_rate"), f"{row['games']:,}"] for row in monsters.to_dicts()
    ]
    panels = [Panel("win_rate", f"Win rate, played by {who}", 1 / results.players)]
    notes = [f"At tables of {who}. A fair share is {1 / results.players:.1%}."]
    if second is not None:
        theirs = {row["monster"]: row for row in second.to_dicts()}
        columns.append("Second opinion")
        for cells, row in zip(rows, map(theirs.__getitem__, monsters["monster"]), strict=True):
            cells.append(f"{percent(row, 'win_rate')}, rank {row['rank']}, {counted(row['games'], 'game')}")
        beside = second.select("monster", second="win_rate", second_low="low", second_high="high")
        monsters = monsters.join(beside, on="monster", maintain_order="left")
        panels.append(Panel("second", f"Played by {second['played_by'][0]}", 1 / results.players))
        notes.append(f"The second opinion is that of {second['played_by'][0]}. {_agreement(second, who)}")
    chart = (
        rates("monsters", "Win rate by monster", monsters["name"].to_list(), monsters, *panels) if with_chart else None
    )
    return Topic(f"Win rate by monster, {results.players} players", notes, chart, Table(columns, rows))


def _agreement(second: pl.DataFrame, who: str) -> str:
    other = second["played_by"][0]
    swaps = [
        f"{row['name']} beats {listed(map(monster_name, row['overtakes'].split(',')), 'and')}"
        for row in second.filter(pl.col("overtakes") != "").to_dicts()
    ]
    if swaps:
        return (
            f"The ranking depends on who plays: with {other}, {'; '.join(swaps)}, and with {who} it is the other way."
        )
    differing = second.filter("differs")["name"].to_list()
    moved = f", though the win rate differs for {listed(differing, 'and')}" if differing else ""
    return f"No two monsters are shown to swap places between {who} and {other}{moved}."


def duels_topic(results: Results) -> Topic | None:
    if results.monsters is None or results.duels is None or results.duels.is_empty():
        return None
    names = dict(results.monsters["monster", "name"].rows())
    duels = results.duels.with_columns(
        strategy=pl.col("monster").replace(names), opponent=pl.col("opponent").replace(names)
    )
    name, title = chart_names("duels", "Each monster against each other", duels)
    rows = [
        [row["strategy"], row["opponent"], percent(row, "win_rate"), f"{row['games']:,}"] for row in duels.to_dicts()
    ]
    chart = captioned(name, title, matrix_chart(title, [*names.values()], duels, 1 / 2))
    table = Table(["Monster", "Opponent", "Win rate", "Games"], rows)
    return Topic("Duels", ["Each deal is played from both seats."], chart, table)


def evolutions_topic(results: Results) -> Topic | None:
    if results.evolutions is None:
        return None
    rows = [
        [row["name"], monster_name(row["monster"])]
        + [NOTHING if row[key] is None else f"{row[key]:,}" for key in ("drawn", "kept", "played", "used")]
        for row in results.evolutions.to_dicts()
    ]
    text = (
        f"These are counts over {counted(results.tables['games'].item(), 'game')}. They tell what the bots choose, and "
        "not what an evolution causes, which `kotsim cards` measures. A temporary or standing one has no uses."
    )
    table = Table(["Evolution", "Monster", "Drawn", "Kept", "Played", "Used"], rows)
    return Topic("Evolutions", [text], None, table, " ".join(_unplayed(results.evolutions)))


def _unplayed(evolutions: pl.DataFrame) -> list[str]:
    """Takes any table sizes."""
    totals = evolutions.group_by("evolution", "name", maintain_order=True).agg(pl.sum("drawn", "played"))
    names = totals.filter(pl.col("drawn") >= _FEWEST_DRAWS, played=0)["name"].to_list()
    return [f"Drawn {_FEWEST_DRAWS} times or more, but never played: {listed(names, 'and')}."] if names else []


def monster_findings(manifest: Manifest, results: Results) -> list[Finding]:
    """Takes all table sizes. Where there is a second opinion, each finding has both."""
    if results.monsters is None or results.evolutions is None:
        return []
    who = played_by(manifest.study.strategies)
    findings = [_gap(manifest, here, who) for here in results.by_table_size()]
    unplayed = [
        Finding(f"{text} These bots see no use for that.", _NEVER_PLAYED) for text in _unplayed(results.evolutions)
    ]
    return [*filter(None, findings), *unplayed]


def _ends(monsters: pl.DataFrame, who: str) -> tuple[str, float]:
    def told(row: dict[str, Any]) -> str:
        return f"{percent(row, 'win_rate')} of {counted(row['games'], 'game')}"

    best, worst = (monsters.drop_nulls("win_rate").row(end, named=True) for end in (0, -1))
    text = f"At tables of {who}, {best['name']} wins most, {told(best)}, and {worst['name']} least, {told(worst)}."
    return text, best["win_rate"] - worst["win_rate"]


def _gap(manifest: Manifest, here: Results, who: str) -> Finding | None:
    opinions = [(here.monsters, who)]
    opinions += [(each, each["played_by"][0]) for each in [here.second_opinion] if each is not None]
    shown = [(each, name) for each, name in opinions if each is not None and each["win_rate"].count()]
    if not any((each["verdict"] != "undecided").any() for each, _ in shown):
        return None
    texts, gaps = zip(*(_ends(*each) for each in shown), strict=True)
    agreement = [] if here.second_opinion is None else [_agreement(here.second_opinion, who)]
    text = " ".join([f"Monsters are unequal with {here.players} players.", *texts, *agreement])
    usual = "branchings", "precision", "trunk_games", "measure", "--strategies"
    command = study_command(manifest, CARDS, "--players", str(here.players), but=usual)
    return Finding(text, gaps[-1], f"monsters-{here.players}p", command, "See which evolutions do it")
