"""Which verdicts hold for every strategy that has a card study, and which depend on who plays."""

from kotsim.analysis.full import FullResults
from kotsim.report import cards_text as text
from kotsim.report.page import Table
from kotsim.report.wording import percent
from kotsim.study.messages import listed

_SHARED = {
    "depends": "depends on who plays",
    "underpriced": "underpriced for all",
    "overpriced": "overpriced for all",
    "fair": "fair for all",
    "undecided": "undecided for some",
}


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
            *(name, row["played_by"], text.fair_price(row), percent(row, "effect"), text.verdict(row)),
            *(f"{row['games']:,}", words),
        ]
        for verdict, words in _SHARED.items()
        for card, name in results.card_agreement.filter(verdict=verdict).select("card", "name").rows()
        for row in results.card_values.filter(card=card).to_dicts()
    ]
    return Table(["Card", "Played by", "Fair price", "Effect", "Verdict", "Branchings", "Together"], rows)
