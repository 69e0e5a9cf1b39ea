"""A card study's page, and what it shows to be mispriced. A bargain decides games, while a dear card goes unbought."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from kotsim.experiments.cards import topics
from kotsim.experiments.cards.analysis import PRICE_KEYS, CardValues
from kotsim.experiments.cards.plan import CARDS
from kotsim.experiments.cards.topics import exchange_table, flags, rarity, settling, tally, values_table
from kotsim.experiments.compare.plan import COMPARE
from kotsim.limits import MAX_AMOUNT
from kotsim.report.commands import study_command
from kotsim.report.layout import table_size
from kotsim.report.page import Finding, Page, Section, Table, Topic, ranked
from kotsim.report.provenance import how_it_was_made
from kotsim.store.manifest import Manifest
from kotsim.study.messages import listed
from kotsim.study.model import Study, played_by
from kotsim.wording import counted, points

_TOPICS = (
    topics.prices_topic,
    topics.effects_topic,
    topics.curves_topic,
    topics.offers_topic,
    topics.strategies_topic,
    topics.exchange_topic,
    topics.undecided_topic,
    topics.handling_topic,
    topics.pairing_topic,
)
_SEATING = "Each trunk game has one seat in focus, drawn from its seed."
METHOD = [
    "A trunk game is an ordinary game. The first time that the seat in focus can afford a card in its own buying "
    "step, the game branches. In one branch the seat buys the card at a trial price, and in the other it passes. The "
    "card leaves the market in both, and both play on with the same luck. If the trial price is more than the seat "
    "has, both branches get the same extra energy.",
    "The branches differ in nothing but the purchase, so the gap in win share is what the purchase causes. It is the "
    "card's worth at the first chance to buy it, which may be less than its worth at a well-chosen moment.",
    "Where expert plays, the luck of each throw in its turns is subtracted from the result: the chance to win after "
    "the throw, less the exact mean of that chance over all that might have been thrown. This narrows the intervals, "
    "and adds no bias.",
    "Intervals stand one at a time. Verdicts allow for their number, by Bonferroni's method.",
]

_MOST_BARGAINS = 3
_SHUNNED = 0.05
"""An overpriced card is dead weight if it is bought at fewer than this share of first chances."""
_DEAD_WEIGHT = 0.25
"""A card that nobody wants ranks as this much of a bargain with as large an effect."""
_TRIAL_GAMES = 200_000
"""For trying a new price."""
_MORE_BRANCHINGS = 10_000
"""The fewest that are suggested when no card has a verdict. They give an effect to about a point."""
MEANINGS = {
    "Branchings": "The offers from which a game was played on both ways. The row's figures rest on them.",
    "Effect": "The win share gained by buying the card at its price, against passing it up in the same game.",
    "Fair price": "The price, in energy, at which buying the card wins as often as passing it up.",
    "Gift": "What the monster was given.",
    "Group": "The offers, strategy or table size to which the row is limited.",
    "More needed": "About how many more branchings would give a verdict.",
    "Price": "The card's price in this study, in energy.",
    "Taken": "How often the strategy, left to itself, bought the card in the turn of the offer.",
    "Used": "Times that the card's ability came into play. As a percentage, the purchases after which it did.",
    "Verdict": "Underpriced, overpriced or fair: the effect is clearly above, below or within the margin.",
    "Win share gained": "The rise in the chance to win, in percentage points.",
}


def page(manifest: Manifest, results: CardValues) -> Page:
    sections = [
        table_size(here, [topic for make in _TOPICS if (topic := make(here))]) for here in results.by_table_size()
    ]
    if across := topics.table_sizes_topic(results):
        sections.append(Section("table-sizes", "Across table sizes", [across]))
    sections.append(how_it_was_made(manifest, CARDS, _SEATING, METHOD))
    size = (
        f"What buying each card does to the chance of winning King of Tokyo, from "
        f"{counted(int(results.tables['games'].sum()), 'trunk game')}. A branching plays one of them on from an offer, "
        "with the purchase and without. The brackets after an estimate hold its 95% interval."
    )
    return Page(
        f"Card values: {manifest.study.name}",
        [text for text in (manifest.study.description, size) if text],
        sections,
        card_findings(manifest, results, dict.fromkeys(manifest.study.players, manifest.study)),
    )


def card_findings(manifest: Manifest, results: CardValues, studies: Mapping[int, Study]) -> list[Finding]:
    """`studies` are those that the results come from, by table size."""
    names = {size: played_by(study.strategies) for size, study in studies.items()}
    cards = results.cards.with_columns(played_by=pl.col("players").replace_strict(names, return_dtype=pl.String))
    bargains = cards.filter(verdict="underpriced").sort("effect", "card", descending=[True, False])
    worst = bargains.unique("card", keep="first", maintain_order=True).head(_MOST_BARGAINS)
    findings = [_bargain(manifest, row, bargains) for row in worst.to_dicts()]
    dead = cards.filter(pl.col("take_rate_high") < _SHUNNED, verdict="overpriced")
    if not dead.is_empty():
        findings.append(_dead_weight(manifest, dead))
    return ranked(findings) or [_nothing_shown(manifest, results)]


def _measured(row: Mapping[str, Any]) -> str:
    return (
        f"At tables of {row['played_by']}, buying it for {row['cost']} changes the chance to win by "
        f"{points(row, 'effect')}, in {counted(row['games'], 'branching')}. Its fair price is {topics.fair_price(row)}."
    )


def _repriced(manifest: Manifest, row: Mapping[str, Any], sentence: str, importance: float) -> Finding:
    """Suggest the whole price nearest the fair one, and one step from the printed price at least."""
    fair = next((row[key] for key in PRICE_KEYS if row[key] is not None), row["cost"])
    step = 1 if row["effect"] > 0 else -1
    price = max(0, min(row["cost"] + step * max(1, step * (round(fair) - row["cost"])), MAX_AMOUNT))
    chart = f"prices-{row['players']}p"
    if price == row["cost"]:  # It is free already, or as dear as a card can be.
        return Finding(sentence, importance, chart)
    options = "--players", str(row["players"]), "--games", str(_TRIAL_GAMES)
    command = study_command(manifest, COMPARE, *options, "--vary", f"cards.{row['card']}.cost={price}")
    return Finding(sentence, importance, chart, command, f"Try it at {price}")


def _bargain(manifest: Manifest, row: Mapping[str, Any], bargains: pl.DataFrame) -> Finding:
    sizes = sorted(set(bargains.filter(card=row["card"])["players"]) - {row["players"]})
    also = f" It is also underpriced with {listed(sizes, 'and')} players." if sizes else ""
    sentence = f"{row['name']} is underpriced with {row['players']} players. {_measured(row)}{also}"
    return _repriced(manifest, row, sentence, row["effect"])


def _dead_weight(manifest: Manifest, dead: pl.DataFrame) -> Finding:
    """Name a card that is shunned at the most table sizes, and that is still worth having for nothing."""
    marked = dead.with_columns(sizes=pl.len().over("card"), harmful=pl.col("fair_price").fill_null(-1) < 0)
    row = marked.sort("harmful", -pl.col("sizes").cast(int), "effect", "card").row(0, named=True)
    others = dead.filter(players=row["players"]).height - 1
    also = f" The same goes for {counted(others, 'other card')}." if others else ""
    sentence = (
        f"{row['name']} is overpriced with {row['players']} players, and hardly ever bought at the first chance. "
        f"{_measured(row)}{also}"
    )
    return _repriced(manifest, row, sentence, -row["effect"] * _DEAD_WEIGHT)


def _nothing_shown(manifest: Manifest, results: CardValues) -> Finding:
    undecided = results.cards.filter(verdict="undecided")
    if undecided.height < results.cards.height:
        counts = results.cards["verdict"].value_counts().sort("verdict").rows()
        tally = listed([f"{count} {verdict}" for verdict, count in counts], "and")
        return Finding(f"No card is shown to be a bargain, or dead weight. The verdicts are {tally}.", 0.0)
    most = max(undecided["games"].to_list())
    command = study_command(manifest, CARDS, "--branchings", str(max(10 * most, _MORE_BRANCHINGS)))
    sentence = f"Nothing can be told yet about card prices: no card has a verdict after {counted(most, 'branching')}."
    return Finding(sentence, 0.0, command=command, purpose="Measure more")


def headlines(results: CardValues) -> list[Topic]:
    size = results.tables.row(0, named=True)
    title = f"Card values, {size['players']} players, {counted(size['games'], 'trunk game')}"
    notes = [tally(results), *rarity(results), *settling(results.cards), *flags(results.cards)]
    table = values_table(results.cards)
    if results.cards["games"].n_unique() == 1:  # a terminal has little room for a column that never changes
        title += f", {counted(results.cards['games'][0], 'branching')} a card"
        table = Table(table.columns[:-1], [row[:-1] for row in table.rows])
    topics = [Topic(title, notes, table=table)]
    if not results.exchange.is_empty():
        topics.append(Topic("Exchange rates", [], table=exchange_table(results.exchange)))
    return topics
