"""The page of a card study: a section for each table size, one that compares them, then how it was made."""

from kotsim.analysis.card_frames import CardValues
from kotsim.report import card_topics
from kotsim.report.card_findings import card_findings
from kotsim.report.layout import table_size
from kotsim.report.page import Page, Section
from kotsim.report.provenance import how_it_was_made
from kotsim.store.manifest import Manifest
from kotsim.wording import counted

_TOPICS = (
    card_topics.prices_topic,
    card_topics.effects_topic,
    card_topics.curves_topic,
    card_topics.offers_topic,
    card_topics.strategies_topic,
    card_topics.exchange_topic,
    card_topics.undecided_topic,
    card_topics.handling_topic,
    card_topics.pairing_topic,
)
_SEATING = "Each trunk game has one seat in focus, drawn from its seed."
METHOD = [
    "A trunk game is an ordinary game. The first time that the seat in focus can afford a card in its own buying "
    "step, the game branches. In one arm the seat buys the card at a trial price, and in the other it passes. The "
    "card leaves the market in both, and both play on with the same luck. If the trial price is more than the seat "
    "has, both arms get the same extra energy.",
    "The arms differ in nothing but the purchase, so the gap in win share is what the purchase causes. It is the "
    "card's worth at the first chance to buy it, which may be less than its worth at a well-chosen moment.",
    "Intervals stand one at a time. Verdicts allow for their number, by Bonferroni's method.",
]


def cards_page(manifest: Manifest, results: CardValues) -> Page:
    sections = [
        table_size(here, [topic for make in _TOPICS if (topic := make(here))]) for here in results.by_table_size()
    ]
    if across := card_topics.table_sizes_topic(results):
        sections.append(Section("table-sizes", "Across table sizes", [across]))
    sections.append(how_it_was_made(manifest, _SEATING, METHOD))
    size = (
        f"What buying each card does to the chance of winning King of Tokyo, from "
        f"{counted(int(results.tables['games'].sum()), 'trunk game')}. A branching plays one of them on from an offer, "
        "with the purchase and without. The brackets after an estimate hold its 95% interval."
    )
    return Page(
        f"Card values: {manifest.study.name}",
        [text for text in (manifest.study.description, size) if text],
        sections,
        card_findings(manifest, results),
    )
