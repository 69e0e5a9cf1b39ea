"""What a card study says of gains and roles: its table, its topic and its findings."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from kotsim.experiments.cards.analysis import CardValues
from kotsim.experiments.cards.charts import gains_chart
from kotsim.experiments.cards.gains import HARDLY_EVER
from kotsim.report.layout import captioned, chart_names
from kotsim.report.page import Table, Topic
from kotsim.wording import NOTHING, counted, percent, points

_ROLES = ("dominant", "sound", "dead", "undecided")
MEANINGS = {
    "Gain": "The win share that an offer of the card brings, on average, to a buyer who picks the moment.",
    "Role": "Dead, sound or dominant: the gain's interval lies below, between or above the two lines.",
    "When": "The kind of moment that best matches those at which it is worth buying.",
    "Worth buying": "The share of offers at which a buyer who picks the moment buys.",
}
METHOD = (
    "For its gain, a card is branched at offers all through the game, at its listed price. The buyer does as the "
    "strategy would, except in the kinds of moment in which other trunk games show that the strategy errs. The gain "
    "is the mean, over all offers, of the effect where it buys and nothing where it passes. A better player might "
    "gain more."
)


def has_gains(cards: pl.DataFrame) -> bool:
    return cards["gain"].is_not_null().any() or (cards["role"] == "dead").any()


def by_gain(cards: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each card, the highest gain first, by its mean over table sizes as a part of a fair share."""
    mean = (pl.col("gain") * pl.col("players")).mean().over("card")
    return cards.sort(mean, "card", descending=[True, False], nulls_last=True).unique(
        "card", keep="first", maintain_order=True
    )


def is_out_of_reach(row: Mapping[str, Any]) -> bool:
    return row["affordable_high"] is not None and row["affordable_high"] < HARDLY_EVER


def roles_table(cards: pl.DataFrame) -> Table:
    rows = [
        [
            *(row["name"], str(row["cost"]), row["role"], percent(row, "gain"), percent(row, "worth_buying")),
            *("hardly ever affordable" if is_out_of_reach(row) else row["when"] or NOTHING, f"{row['gain_games']:,}"),
        ]
        for row in by_gain(cards).to_dicts()
    ]
    return Table(["Card", "Price", "Role", "Gain", "Worth buying", "When", "Games"], rows)


def roles_tally(results: CardValues) -> str:
    found, size = results.cards["role"].to_list(), results.tables.row(0, named=True)
    counts = ", ".join(f"{found.count(role)} {role}" for role in _ROLES if role in found)
    return (
        f"Roles: {counts}. Gain is the win share that an offer brings to a buyer who picks the moment. A card is "
        f"dominant above {size['dominant_line']:.2%}, and dead below {size['dead_line']:.2%} or if it is hardly ever "
        "affordable."
    )


def roles_topic(results: CardValues) -> Topic | None:
    if not has_gains(results.cards):
        return None
    name, title = chart_names("gains", "Gain for a buyer who picks the moment", results.tables)
    chart = captioned(name, title, gains_chart(title, by_gain(results.cards), results.tables, {"": results.cards}))
    return Topic("Gains and roles", [roles_tally(results)], chart, roles_table(results.cards))


def gain_sentence(row: Mapping[str, Any]) -> str:
    """`row` also has `played_by`."""
    opening = f"At tables of {row['played_by']}"
    if is_out_of_reach(row):
        games = counted(row["affordable_games"], "game")
        return f"{opening}, somebody can pay {row['cost']} in {percent(row, 'affordable')} of the {games} that show it."
    return (
        f"{opening}, an offer of it for {row['cost']} brings a buyer who picks the moment {points(row, 'gain')} of win "
        f"share, in {counted(row['gain_games'], 'game')}. It is worth buying at {percent(row, 'worth_buying')} of "
        f"offers: {row['when']}."
    )
