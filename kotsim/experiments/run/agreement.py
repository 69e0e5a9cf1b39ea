"""Which verdicts hold for every strategy that has a card study, and which depend on who plays."""

from dataclasses import replace

import polars as pl

from kotsim.experiments.cards import topics
from kotsim.experiments.cards.analysis import CardValues
from kotsim.experiments.cards.differences import depends
from kotsim.experiments.run.analysis import FullResults
from kotsim.report.page import Finding, Table
from kotsim.study.messages import listed
from kotsim.wording import counted, percent, points

_SHARED = {
    "depends": "depends on who plays",
    "underpriced": "underpriced for all",
    "overpriced": "overpriced for all",
    "fair": "fair for all",
    "undecided": "not shown to agree or to differ",
}
_DEPENDENCE = 0.5
"""A gap between two strategies' effects ranks as this much of a bargain with as large an effect."""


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
        f"by {points(row, 'effect')} at tables of {row['played_by']}, in {counted(row['games'], 'branching')}"
        for row in here.card_values.filter(card=widest["card"]).to_dicts()
        if row["played_by"] in (widest["strategy"], widest["other"])
    ]
    differing = here.card_differences.filter(pl.col("verdict") != "undecided")["card"].n_unique()
    sentence = (
        f"With {players} players, the effect of {counted(differing, 'card')} of {here.card_agreement.height} depends "
        f"on who plays. Buying {widest['name']} changes the chance to win {', and '.join(sides)}."
    )
    return [Finding(sentence, abs(widest["difference"]) * _DEPENDENCE, f"prices-{players}p")]


def differences_table(results: FullResults) -> Table | None:
    """List the differences that are shown, the widest first."""
    shown = results.card_differences.filter(pl.col("verdict") != "undecided")
    named = shown.join(results.card_agreement.drop("verdict"), on=["players", "card"])
    rows = [
        [row["name"], f"{row['strategy']} less {row['other']}", percent(row, "difference"), f"{row['games']:,}"]
        for row in named.sort(-pl.col("difference").abs(), "card", "strategy", "other").to_dicts()
    ]
    return Table(["Card", "Effects compared", "Gap", "Branchings"], rows) if rows else None


def agreement_sentences(results: FullResults) -> list[str]:
    """Takes one table size's frames, as the table does."""
    sentences = []
    for verdict, words in _SHARED.items():
        if names := results.card_agreement.filter(verdict=verdict)["name"].to_list():
            sentences.append(f"{words.capitalize()} ({len(names)}): {listed(names, 'and')}.")
    return sentences


def agreement_table(results: FullResults) -> Table:
    rows = [
        [
            *(name, row["played_by"], topics.fair_price(row), percent(row, "effect"), topics.verdict(row)),
            *(f"{row['games']:,}", words),
        ]
        for verdict, words in _SHARED.items()
        for card, name in results.card_agreement.filter(verdict=verdict).select("card", "name").rows()
        for row in results.card_values.filter(card=card).to_dicts()
    ]
    return Table(["Card", "Played by", "Fair price", "Effect", "Verdict", "Branchings", "Together"], rows)
