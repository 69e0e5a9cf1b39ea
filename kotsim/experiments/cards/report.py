"""A card study's page, and what it shows to be mispriced. A bargain decides games, while a dear card goes unbought."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from kotsim.experiments.cards import roles, topics
from kotsim.experiments.cards.analysis import CardValues
from kotsim.experiments.cards.plan import CARDS
from kotsim.experiments.cards.roles import gain_sentence
from kotsim.experiments.cards.topics import exchange_table, flags, rarity, settling, tally, values_table
from kotsim.experiments.rebalance.plan import REBALANCE
from kotsim.report.commands import study_command
from kotsim.report.layout import table_size
from kotsim.report.page import Finding, Page, Section, Table, Topic, ranked
from kotsim.report.provenance import how_it_was_made
from kotsim.store.manifest import Manifest
from kotsim.study.layers import MEASURER
from kotsim.study.messages import listed
from kotsim.study.model import Study, played_by
from kotsim.wording import counted, points

_TOPICS = (
    roles.roles_topic,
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
    roles.METHOD,
    "Where expert plays, the luck of each throw in its turns is subtracted from the result: the chance to win after "
    "the throw, less the exact mean of that chance over all that might have been thrown. This narrows the intervals, "
    "and adds no bias.",
    "Intervals stand one at a time. Verdicts allow for their number, by Bonferroni's method.",
]

_MOST_NAMED = 3
_DEAD_WEIGHT, _MOST_DEAD_WEIGHT = 0.01, 0.11
"""As parts of a fair share: what a dead card ranks as, and all of them together, which is below a dominant one."""
_MORE_BRANCHINGS = 10_000
"""The fewest that are suggested when no card has a verdict. They give an effect to about a point."""
MEANINGS = {
    **roles.MEANINGS,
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
    dominant, dead = cards.filter(role="dominant"), cards.filter(role="dead")
    bargains = cards.filter(pl.col("role") != "sound", verdict="underpriced").join(dominant, on="card", how="anti")
    findings = [_dominant(manifest, row, dominant) for row in _largest(dominant, "gain")]
    findings += [] if dead.is_empty() else [_dead(manifest, dead)]
    findings += [_bargain(manifest, row, bargains) for row in _largest(bargains, "effect")]
    return ranked(findings) or [_nothing_shown(manifest, results)]


def _largest(cards: pl.DataFrame, key: str) -> list[dict[str, Any]]:
    in_order = cards.sort(key, "card", descending=[True, False])
    return in_order.unique("card", keep="first", maintain_order=True).head(_MOST_NAMED).to_dicts()


def _also(word: str, row: Mapping[str, Any], alike: pl.DataFrame) -> str:
    sizes = sorted(set(alike.filter(card=row["card"])["players"]) - {row["players"]})
    return f" It is also {word} with {listed(sizes, 'and')} players." if sizes else ""


def _repriced(manifest: Manifest, sentence: str, importance: float, chart: str, *cards: str) -> Finding:
    """The suggestion has its own size, and is played by `expert` unless the study has a network of its own."""
    is_trained = manifest.study.has_expert and played_by(manifest.study.strategies) != MEASURER
    usual = "branchings", "precision", "trunk_games", "measure", *(() if is_trained else ["--strategies"])
    command = study_command(manifest, REBALANCE, *(word for card in cards for word in ("--card", card)), but=usual)
    return Finding(sentence, importance, chart, command, "Find a sound price" if cards else "Reprice the deck")


def _dominant(manifest: Manifest, row: Mapping[str, Any], dominant: pl.DataFrame) -> Finding:
    sentence = f"{row['name']} is dominant with {row['players']} players. {gain_sentence(row)}"
    chart = f"gains-{row['players']}p"
    return _repriced(manifest, sentence + _also("dominant", row, dominant), row["gain"], chart, row["card"])


def _dead(manifest: Manifest, dead: pl.DataFrame) -> Finding:
    """Name the card with the least gain, of those that are dead at the most table sizes."""
    row = dead.sort(-pl.len().over("card").cast(int), "worth_buying", "card").row(0, named=True)
    players, cards = row["players"], dead["card"].unique(maintain_order=True).to_list()
    others = dead.filter(players=players).height - 1
    also = f" The same goes for {counted(others, 'other card')}." if others else ""
    sentence = f"{row['name']} is dead with {players} players. {gain_sentence(row)}{also}"
    importance = min(_DEAD_WEIGHT * (1 + others), _MOST_DEAD_WEIGHT) / players
    return _repriced(manifest, sentence, importance, f"gains-{players}p", *(cards if len(cards) <= _MOST_NAMED else ()))


def _bargain(manifest: Manifest, row: Mapping[str, Any], bargains: pl.DataFrame) -> Finding:
    sentence = (
        f"{row['name']} is underpriced with {row['players']} players. At tables of {row['played_by']}, buying it for "
        f"{row['cost']} changes the chance to win by {points(row, 'effect')}, in {counted(row['games'], 'branching')}. "
        f"Its fair price is {topics.fair_price(row)}.{_also('underpriced', row, bargains)}"
    )
    importance = min(row["effect"], _DEAD_WEIGHT / row["players"]) if row["gain"] is not None else row["effect"]
    return _repriced(manifest, sentence, importance, f"prices-{row['players']}p", row["card"])


def _nothing_shown(manifest: Manifest, results: CardValues) -> Finding:
    undecided = results.cards.filter(verdict="undecided")
    for key in ("role", "verdict"):
        if (results.cards[key] != "undecided").any():
            tally = listed(
                [f"{count} {word}" for word, count in results.cards[key].value_counts().sort(key).rows()], "and"
            )
            return Finding(f"No card is shown to be dominant, or dead. The {key}s are {tally}.", 0.0)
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
    if roles.has_gains(results.cards):
        heading = f"Gains and roles, {size['players']} players"
        topics.insert(0, Topic(heading, [roles.roles_tally(results)], table=roles.roles_table(results.cards)))
    if not results.exchange.is_empty():
        topics.append(Topic("Exchange rates", [], table=exchange_table(results.exchange)))
    return topics
