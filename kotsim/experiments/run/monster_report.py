"""What a run's page and summary say of its monsters."""

from dataclasses import replace
from typing import Any

import polars as pl

from kotsim.experiments.cards.plan import CARDS
from kotsim.experiments.run.analysis import Results
from kotsim.messages import listed
from kotsim.report.charts import matrix_chart
from kotsim.report.commands import study_command
from kotsim.report.layout import captioned, chart_names, rates_by_size, share, side_by_side
from kotsim.report.page import Finding, Table, Topic
from kotsim.store.manifest import Manifest
from kotsim.study.game import monster_name
from kotsim.study.players import played_by
from kotsim.wording import NOTHING, counted, percent

MEANINGS = {
    "Drawn": "Times that the evolution was one of the two that its monster looked at.",
    "Evolution": "One of a monster's own cards, in Power Up!",
    "Kept": "Times that it was the one taken into the hand.",
    "Monster": "Which monster, or which of each game, is counted.",
    "Played": "Times that it was played from the hand.",
}
METHOD = (
    "The monsters sit in every order equally often, and each deal is played once with each of its monsters in each "
    "seat. For their win rates a deal is one observation. Other intervals are widened as if its games told the same."
)
_NEVER_PLAYED = 0.005
"""What an evolution that is never played ranks as, in win share."""
_FEWEST_DRAWS = 100


def _rankings(results: Results, who: str) -> list[tuple[pl.DataFrame, str]]:
    """The strongest monsters come first, over all table sizes."""
    second = [(each, each["played_by"][0]) for each in [results.second_opinion] if each is not None]
    strength = (pl.col("win_rate") * pl.col("players")).mean().over("monster")
    return [
        (rows.sort(strength, descending=True, nulls_last=True, maintain_order=True).with_columns(label="name"), name)
        for rows, name in ((results.monsters, who), *second)
        if rows is not None
    ]


def _ranking_topic(rows: pl.DataFrame, who: str, tables: pl.DataFrame) -> Topic:
    lines = {str(name): (own, share("win_rate")) for (name,), own in rows.group_by("label", maintain_order=True)}
    return Topic(f"Win rate by monster, played by {who}", [], table=side_by_side("Monster", tables, lines))


def headline(results: Results) -> list[Topic]:
    who = " + ".join(results.strategies["strategy"].unique(maintain_order=True))
    return [_ranking_topic(*each, results.tables) for each in _rankings(results, who)]


def monster_topics(results: Results, who: str) -> list[Topic | None]:
    topics: list[Topic | None] = []
    for name, (rows, player) in zip(("monsters", "second-opinion"), _rankings(results, who), strict=False):
        topic = _ranking_topic(rows, player, results.tables)
        notes = [
            f"{own['players'][0]} players. {_agreement(own, who)}"
            for own in rows.sort("players").partition_by("players")
            if "overtakes" in own
        ]
        topics.append(
            replace(
                topic,
                paragraphs=notes,
                chart=rates_by_size(name, topic.title, rows, "win_rate", against_fair_share=True),
            )
        )
    return [*topics, _duels_topic(results.at(2)), _evolutions_topic(results)]


def _agreement(second: pl.DataFrame, who: str) -> str:
    other, swapped = (
        second["played_by"][0],
        second.filter(pl.col("overtakes") != "").sort("difference", descending=True),
    )
    if len(swapped):
        row = swapped.row(0, named=True)
        overtaken = listed(map(monster_name, row["overtakes"].split(",")), "and")
        return f"The ranking depends on who plays: {row['name']} beats {overtaken} for {other}, but not for {who}."
    return f"No two monsters are shown to swap places between {who} and {other}."


def _duels_topic(results: Results) -> Topic | None:
    if results.monsters is None or results.duels is None or results.duels.is_empty():
        return None
    names = dict(results.monsters["monster", "name"].rows())
    duels = results.duels.with_columns(
        strategy=pl.col("monster").replace(names), opponent=pl.col("opponent").replace(names)
    )
    name, title = chart_names("duels", "Each monster against each other", duels)
    chart = captioned(
        name, title, matrix_chart(title, [*names.values()], duels, 1 / 2), "summary.json has the figures."
    )
    return Topic("Duels", [f"Each figure rests on {counted(duels['games'][0], 'game')}, half from each seat."], chart)


def _evolutions_topic(results: Results) -> Topic | None:
    if results.evolutions is None:
        return None
    counts = [pl.when(pl.col(key).count() > 0).then(pl.sum(key)) for key in ("drawn", "kept", "played", "used")]
    totals = results.evolutions.group_by("evolution", "name", "monster", maintain_order=True).agg(counts)
    rows = [
        [row["name"], monster_name(row["monster"])]
        + [NOTHING if row[key] is None else f"{row[key]:,}" for key in ("drawn", "kept", "played", "used")]
        for row in totals.to_dicts()
    ]
    text = (
        f"These are counts over {counted(int(results.tables['games'].sum()), 'game')}. They tell what the bots choose, "
        "and not what an evolution causes, which `kotsim cards` measures. A temporary or standing one has no uses."
    )
    table = Table(["Evolution", "Monster", "Drawn", "Kept", "Played", "Used"], rows)
    return Topic("Evolutions", [text], None, table, " ".join(_unplayed(results.evolutions)), is_detail=True)


def _unplayed(evolutions: pl.DataFrame) -> list[str]:
    totals = evolutions.group_by("evolution", "name", maintain_order=True).agg(pl.sum("drawn", "played"))
    names = totals.filter(pl.col("drawn") >= _FEWEST_DRAWS, played=0)["name"].to_list()
    return [f"Drawn {_FEWEST_DRAWS} times or more, but never played: {listed(names, 'and')}."] if names else []


def monster_findings(manifest: Manifest, results: Results) -> list[Finding]:
    """Tell of the table size at which they are most unequal, with the second opinion if there is one."""
    if results.monsters is None or results.evolutions is None:
        return []
    who = played_by(manifest.study.strategies)
    gaps = [(gap, here.players) for here in results.by_table_size() if (gap := _gap(manifest, here, who))]
    findings = [gap for gap, _ in sorted(gaps, key=lambda each: -each[0].importance * each[1])[:1]]
    unplayed = [
        Finding(f"{text} These bots see no use for that.", _NEVER_PLAYED) for text in _unplayed(results.evolutions)
    ]
    return [*findings, *unplayed]


def _ends(monsters: pl.DataFrame, who: str) -> tuple[str, float]:
    def told(row: dict[str, Any]) -> str:
        return f"{percent(row, 'win_rate')} of {counted(row['games'], 'game')}"

    best, worst = (monsters.drop_nulls("win_rate").row(end, named=True) for end in (0, -1))
    text = f"Played by {who}, {best['name']} wins most, {told(best)}, and {worst['name']} least, {told(worst)}."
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
    return Finding(
        text,
        gaps[-1],
        "monsters",
        command,
        "See which evolutions do it",
        "the monsters are unequal",
        "even out their evolutions",
    )
