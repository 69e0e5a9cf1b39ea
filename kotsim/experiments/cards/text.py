"""A card study's tables and verdicts, as the terminal and the page both give them."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from kotsim.experiments.cards.analysis import PRICE_KEYS, CardValues
from kotsim.report.page import Table
from kotsim.study.messages import listed
from kotsim.wording import NOTHING, counted, percent

VERDICTS = ("underpriced", "overpriced", "fair", "undecided")
TOO_RARE = "too rarely affordable"
_RESOURCES = {"energy": "1 energy", "point": "1 point", "health": "1 health, when hurt"}


def by_gap(cards: pl.DataFrame) -> pl.DataFrame:
    """Put the best bargain first. A fair price beyond those tried counts as its bound, and no price comes last."""
    gap = pl.coalesce(PRICE_KEYS) - pl.col("cost")
    return cards.sort(gap, "effect", "card", descending=[True, True, False], nulls_last=True)


def verdict(row: Mapping[str, Any]) -> str:
    """A rare card's few branchings may still decide it."""
    found: str = row["verdict"] or "undecided"
    return TOO_RARE if row.get("too_rare") and found == "undecided" else found


def fair_price(row: Mapping[str, Any]) -> str:
    """Write a fair price with its interval, of which either side may be open."""
    price, low, high = (None if row[key] is None else f"{row[key]:z.1f}" for key in PRICE_KEYS)
    if low and high:
        return f"{price or NOTHING} ({low} to {high})"
    bound = f"above {low}" if low else f"below {high}" if high else ""
    if price:
        return f"{price} ({bound or 'no interval'})"
    return bound or (f"{row['beyond']} those tried" if row["beyond"] else NOTHING)


def values_table(cards: pl.DataFrame) -> Table:
    rows = [
        [row["name"], str(row["cost"]), fair_price(row), percent(row, "effect"), verdict(row), f"{row['games']:,}"]
        for row in by_gap(cards).to_dicts()
    ]
    return Table(["Card", "Price", "Fair price", "Effect", "Verdict", "Branchings"], rows)


def exchange_table(exchange: pl.DataFrame) -> Table:
    rows = [[_RESOURCES[row["resource"]], percent(row, "gain"), f"{row['games']:,}"] for row in exchange.to_dicts()]
    return Table(["Gift", "Win share gained", "Branchings"], rows)


def tally(results: CardValues) -> str:
    found = [verdict(row) for row in results.cards.to_dicts()]
    counts = [f"{found.count(each)} {each}" for each in (*VERDICTS, TOO_RARE) if each in found]
    allowance = counted(results.tables["comparisons"][0], "comparison")
    return (
        f"Verdicts: {', '.join(counts) or 'none'}. Effect is the win share gained by buying at the printed price. "
        f"A verdict needs it clearly above, below or within {margin(results)}, allowing for {allowance}, which can "
        "ask for more than the 95% intervals shown."
    )


def margin(results: CardValues) -> str:
    return f"\N{PLUS-MINUS SIGN}{results.tables['margin'][0] * 100:g}%"


def rarity(results: CardValues) -> list[str]:
    names = results.cards.filter("too_rare")["name"].to_list()
    limit = counted(results.tables["trunk_limit"][0], "trunk game")
    return [f"Too rarely affordable to get all their branchings in {limit}: {listed(names, 'and')}."] if names else []


def settling(cards: pl.DataFrame) -> list[str]:
    """Say in one sentence what the undecided cards need."""
    more = cards.filter(verdict="undecided", too_rare=False)["more_branchings"].drop_nulls().sort()
    if more.is_empty():
        return []
    which = "the undecided card" if len(more) == 1 else "half of the undecided cards"
    if len(more) == 1 and cards.filter(verdict="undecided").height > 1:
        which = "one undecided card"
    return [f"About {roughly(more[(len(more) - 1) // 2])} more branchings would settle {which}."]


def roughly(count: int) -> str:
    """Keep two digits, since the count is itself a guess."""
    return f"{round(count, 2 - len(str(count))):,}"


def flags(cards: pl.DataFrame) -> list[str]:
    kinds = {
        "depends_on_strategy": "The verdict changes with the strategy that holds the card",
        "seldom_used": "The ability is seldom used, so a player who finds more use for it may get more",
    }
    flagged = {text: cards.filter(key)["name"].to_list() for key, text in kinds.items()}
    return [f"{text}: {listed(names, 'and')}." for text, names in flagged.items() if names]
