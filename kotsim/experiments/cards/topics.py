"""The topics of a card study, for any page. Each takes one table size's frames, and is None with nothing to show."""

from collections.abc import Mapping

import polars as pl

from kotsim.experiments.cards import text
from kotsim.experiments.cards.analysis import CardValues
from kotsim.experiments.cards.charts import MOST_GROUPS, curves_chart, effects_chart, groups_chart, price_chart
from kotsim.report.layout import captioned, chart_names
from kotsim.report.page import Table, Topic
from kotsim.wording import percent


def prices_topic(results: CardValues) -> Topic:
    if results.cards.is_empty():
        return Topic("Fair prices", ["No card was measured."])
    name, title = chart_names("prices", "Printed price and fair price", results.tables)
    meaning = (
        "At its fair price, buying a card wins as often as passing it up. The best bargains come first. A negative "
        "price means that a monster would have to be paid to take the card. Lines are 95% intervals, and an arrow "
        "means that the fair price may lie beyond the prices tried."
    )
    chart = captioned(name, title, price_chart(title, text.by_gap(results.cards)))
    caution = " ".join(text.rarity(results))
    return Topic(
        "Fair prices",
        [meaning, " ".join([text.tally(results), *text.settling(results.cards)])],
        chart,
        text.values_table(results.cards),
        caution,
    )


def effects_topic(results: CardValues) -> Topic | None:
    cards = _by_effect(results.cards)
    if cards.is_empty():
        return None
    name, title = chart_names("effects", "Effect at the printed price", results.tables)
    size = results.tables.row(0, named=True)
    share = 1 / size["players"]
    meaning = (
        f"An effect of 2% would lift a win share of {share:.0%} to {share + 0.02:.0%}. "
        f"The grey band is the margin of {text.margin(results)}, within which a card is fair."
    )
    chart = captioned(name, title, effects_chart(title, cards, size["margin"]), "The figures are under Fair prices.")
    return Topic("Effects", [meaning], chart)


def curves_topic(results: CardValues) -> Topic | None:
    measured = results.curves.drop_nulls("gain")["card"].to_list()
    cards = results.cards.filter(pl.col("card").is_in(measured)).sort("name", "card")
    if cards.is_empty():
        return None
    name, title = chart_names("curves", "Win share gained against the price paid", results.tables)
    meaning = (
        "The fair price is where a curve crosses the grey line of no gain. Each card has its own scales. Most "
        "branchings go to the printed price and those near the crossing, so the ends of a curve are rough. "
        "summary.json has every point, with its interval and branchings."
    )
    chart = captioned(name, title, curves_chart(title, cards, results.curves), "The figures are in summary.json.")
    return Topic("Each card's curve", [meaning], chart)


def offers_topic(results: CardValues) -> Topic | None:
    groups = _split(results, "offer")
    groups = {group.capitalize(): groups[group] for group in sorted(groups)}
    meaning = "An offer is early while no monster has half the points needed to win."
    return _grouped(
        "Early and late offers", meaning, chart_names("offers", "Effect by offer", results.tables), results, groups
    )


def strategies_topic(results: CardValues) -> Topic | None:
    groups = _split(results, "strategy")
    if len(groups) <= 1:
        return None
    meaning = "The same card in different hands. Each strategy has only its share of the branchings."
    return _grouped(
        "By strategy", meaning, chart_names("holders", "Effect by strategy", results.tables), results, groups
    )


def table_sizes_topic(results: CardValues) -> Topic | None:
    """Unlike the others, this takes the frames of all table sizes."""
    groups = {f"{players} players": results.cards.filter(players=players) for players in results.tables["players"]}
    if len(groups) <= 1:
        return None
    meaning = "With fewer rivals there is more win share to gain, so fair prices compare better than effects do."
    return _grouped("By table size", meaning, ("table-sizes", "Effect by table size"), results, groups)


def exchange_topic(results: CardValues) -> Topic | None:
    if results.exchange.is_empty():
        return None
    meaning = "What a small gift is worth at the start of one of the monster's own turns, drawn at random."
    return Topic("Exchange rates", [meaning], table=text.exchange_table(results.exchange))


def undecided_topic(results: CardValues) -> Topic | None:
    cards = (
        results.cards.filter(verdict="undecided").drop_nulls("effect").sort("more_branchings", "card", nulls_last=True)
    )
    if cards.is_empty():
        return None
    rows = [
        [row["name"], percent(row, "effect"), f"{row['games']:,}", _more(row["more_branchings"])]
        for row in cards.to_dicts()
    ]
    meaning = "A rough guide, which takes each effect to be as measured. The nearer the margin, the more a card needs."
    return Topic("Undecided cards", [meaning], table=Table(["Card", "Effect", "Branchings", "More needed"], rows))


def handling_topic(results: CardValues) -> Topic | None:
    cards = _by_effect(results.cards)
    if cards.is_empty():
        return None
    rows = [
        [row["name"], text.verdict(row), percent(row, "take_rate"), percent(row, "use_rate"), f"{row['games']:,}"]
        for row in cards.to_dicts()
    ]
    meaning = (
        "Taken is how often the strategy, left to itself, bought the card in the turn of the offer. Used is how often "
        "its ability came into play once bought. Standing and one-off effects have no such figure."
    )
    table = Table(["Card", "Verdict", "Taken", "Used", "Branchings"], rows)
    return Topic("How the bots handle each card", [meaning], table=table, caution=" ".join(text.flags(cards)))


def pairing_topic(results: CardValues) -> Topic | None:
    saved = results.tables["variance_saved"][0]
    if saved is None:
        return None
    finding = f"Both arms of a branching play on with the same luck. That saved {saved:.0%} of the variance"
    if 0 < saved < 1:
        finding += f": with separate luck, these intervals would take {1 / (1 - saved):.1f} times the branchings"
    return Topic("What the pairing saved", [f"{finding}."])


def _by_effect(cards: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each measured card, the best first, by its mean over table sizes."""
    ranked = cards.drop_nulls("effect").sort(pl.col("effect").mean().over("card"), "card", descending=[True, False])
    return ranked.unique("card", keep="first", maintain_order=True)


def _split(results: CardValues, split: str) -> dict[str, pl.DataFrame]:
    rows = results.splits.filter(split=split)
    return {group: rows.filter(group=group) for group in rows["group"].unique(maintain_order=True)}


def _more(branchings: int | None) -> str:
    return "on the margin" if branchings is None else text.roughly(branchings)


def _grouped(
    heading: str, meaning: str, names: tuple[str, str], results: CardValues, groups: Mapping[str, pl.DataFrame]
) -> Topic | None:
    cards = _by_effect(results.cards)
    if cards.is_empty() or not groups:
        return None
    name, title = names
    chart = None
    if len(groups) <= MOST_GROUPS:
        chart = captioned(name, title, groups_chart(title, cards, groups, results.tables["margin"][0]))
    return Topic(heading, [meaning], chart, _groups_table(cards, groups))


def _groups_table(cards: pl.DataFrame, groups: Mapping[str, pl.DataFrame]) -> Table:
    found = {(row["card"], group): row for group, rows in groups.items() for row in rows.to_dicts()}
    rows = [
        [name, group, text.fair_price(row), percent(row, "effect"), text.verdict(row), f"{row['games']:,}"]
        for card, name in cards.select("card", "name").rows()
        for group in groups
        if (row := found.get((card, group)))
    ]
    return Table(["Card", "Group", "Fair price", "Effect", "Verdict", "Branchings"], rows)
