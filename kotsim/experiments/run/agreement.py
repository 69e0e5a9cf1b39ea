"""Which verdicts hold for every strategy that has a card study, and which depend on who plays."""

import polars as pl

from kotsim.experiments.cards import topics
from kotsim.experiments.run.analysis import FullResults
from kotsim.report.page import Finding, Table
from kotsim.study.messages import listed
from kotsim.wording import counted, percent, points

_SHARED = {
    "depends": "depends on who plays",
    "underpriced": "underpriced for all",
    "overpriced": "overpriced for all",
    "fair": "fair for all",
    "undecided": "undecided for some",
}
_DEPENDENCE = 0.5
"""A gap between two strategies' effects ranks as this much of a bargain with as large an effect."""


def agreement_findings(results: FullResults) -> list[Finding]:
    """Of the cards whose verdict depends on who plays, name the one whose effect differs most."""
    card = ["players", "card"]
    depending = results.card_agreement.filter(verdict="depends")
    rows = results.card_values.join(depending, on=card, how="semi").filter(pl.col("verdict") != "undecided")
    if rows.is_empty():
        return []
    gap = (pl.col("effect").max() - pl.col("effect").min()).over(card)
    rows = rows.with_columns(gap=gap).sort(-pl.col("gap"), *card, "effect", "played_by")
    widest = rows.row(0, named=True)
    players, here = widest["players"], results.at(widest["players"])
    sides = [
        f"{row['verdict']} at tables of {row['played_by']}, where buying it changes the chance to win by "
        f"{points(row, 'effect')} in {counted(row['games'], 'branching')}"
        for row in rows.filter(players=players, card=widest["card"]).to_dicts()
    ]
    tally = here.card_agreement["verdict"].to_list()
    shared = len(tally) - tally.count("depends") - tally.count("undecided")
    sentence = (
        f"With {players} players, the verdict on {counted(tally.count('depends'), 'card')} depends on who plays, and "
        f"that on {shared} holds for all of {listed(here.played_by, 'and')}. "
        f"{widest['name']} is {'; and '.join(sides)}."
    )
    return [Finding(sentence, widest["gap"] * _DEPENDENCE, f"prices-{players}p")]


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
