"""Which verdicts hold for every strategy that has a card study, and which depend on who plays."""

from dataclasses import replace

import polars as pl

from kotsim.experiments.cards.analysis import CardValues
from kotsim.experiments.cards.differences import depends
from kotsim.experiments.run.analysis import FullResults
from kotsim.report.page import Finding, Table, Topic
from kotsim.wording import counted, in_points, points

_DEPENDENCE = 0.002
"""It calls for no fix, so it follows the findings that do."""


def uncontradicted(results: FullResults) -> CardValues:
    """Return the first card study's frames, less each verdict and role that `expert` shows not to hold."""
    values, card = results.values(), ["players", "card"]
    strong = results.card_values.join(results.strong_play, on=["players", "played_by"], how="semi")

    def unless_contradicted(key: str) -> pl.Expr:
        differing = strong.filter(depends(results.card_differences) | (pl.col(key) != "undecided"))
        others = differing.join(values.cards, on=[*card, key], how="anti").select(pl.struct(card)).to_series()
        return pl.when(pl.struct(card).is_in(others.implode())).then(pl.lit("undecided")).otherwise(key).alias(key)

    return replace(values, cards=values.cards.with_columns(map(unless_contradicted, ("verdict", "role"))))


def agreement_findings(results: FullResults) -> list[Finding]:
    """Of the cards whose verdict depends on who plays, name the one whose effect differs most."""
    depending = results.card_agreement.filter(verdict="depends").drop("verdict")
    rows = results.card_differences.filter(pl.col("verdict") != "undecided").join(depending, on=["players", "card"])
    if rows.is_empty():
        return []
    widest = rows.sort(-pl.col("difference").abs(), "players", "card", "strategy", "other").row(0, named=True)
    players, here = widest["players"], results.at(widest["players"])
    sides = [
        f"by {points(row, 'effect')} for {row['played_by']}, in {counted(row['games'], 'game')}"
        for row in here.card_values.filter(card=widest["card"]).to_dicts()
        if row["played_by"] in (widest["strategy"], widest["other"])
    ]
    differing = here.card_differences.filter(pl.col("verdict") != "undecided")["card"].n_unique()
    sentence = (
        f"With {players} players, the worth of {counted(differing, 'card')} of {here.card_agreement.height} depends "
        f"on who plays. Buying {widest['name']} at once changes the chance to win {', and '.join(sides)}."
    )
    return [Finding(sentence, _DEPENDENCE)]


def differences_topic(results: FullResults) -> Topic | None:
    """List the differences that are shown, the widest first."""
    shown = results.card_differences.filter(pl.col("verdict") != "undecided")
    named = shown.join(results.card_agreement.drop("verdict"), on=["players", "card"])
    rows = [
        [
            row["name"],
            str(row["players"]),
            f"{row['strategy']} less {row['other']}",
            in_points(row, "difference"),
            f"{row['games']:,}",
        ]
        for row in named.sort(-pl.col("difference").abs(), "players", "card", "strategy", "other").to_dicts()
    ]
    text = "Buying these cards at the first chance does more for one bot than for another, by more than luck explains."
    table = Table(["Card", "Players", "Bots compared", "Gap", "Games"], rows)
    return Topic("Cards whose worth depends on who plays", [text], table=table, is_detail=True) if rows else None
