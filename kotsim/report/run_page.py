"""The page of a plain run: a section for each table size, then how it was made."""

from typing import Any

import polars as pl

from kotsim.analysis.card_frames import CardValues
from kotsim.analysis.results import Results
from kotsim.report.cards_text import fair_price
from kotsim.report.charts import Panel, length_chart
from kotsim.report.habit_topics import habit_topics
from kotsim.report.health_topics import health_topics
from kotsim.report.layout import captioned, chart_names, opening, rates, table_size
from kotsim.report.page import Page, Section, Table, Topic
from kotsim.report.provenance import how_it_was_made
from kotsim.report.run_findings import LIMITS, run_findings
from kotsim.store.manifest import Manifest
from kotsim.study.model import Study
from kotsim.wording import ENDINGS, NOTHING, counted, number, percent, seat_name


def run_page(manifest: Manifest, results: Results, values: CardValues | None = None) -> Page:
    """With `values`, the table of cards also shows what each was measured to be worth."""
    study = manifest.study
    seating = "take every distinct seating in turn" if study.seating == "rotate" else "sit as listed"
    method = (
        "Each game is one observation, however many of its seats share a strategy or buy a card. "
        "A win shared by two monsters counts half for each."
    )
    sections = [_table_size(here, study, values) for here in results.by_table_size()]
    sections.append(how_it_was_made(manifest, f"They repeat until the table is full, and {seating}.", [method, LIMITS]))
    return Page(f"Balance report: {study.name}", opening(manifest), sections, run_findings(manifest, results))


def _table_size(results: Results, study: Study, values: CardValues | None) -> Section:
    players = results.players
    topics = [
        _seats(players, results, is_confounded=study.seating == "fixed" and results.strategies.height > 1),
        _length(results),
        _endings(results.endings),
        *health_topics(results),
        _strategies(players, results.strategies),
        *habit_topics(results.habits, results.strategies["strategy"].to_list()),
        _cards(players, results.cards, values.at(players).cards.to_dicts() if values else []),
    ]
    return table_size(results, topics)


def _seats(players: int, results: Results, *, is_confounded: bool) -> Topic:
    seats, gap = results.seats, results.seat_advantage.row(0, named=True)
    labels = [seat_name(seat) for seat in seats["seat"]]
    rows = [[seat_name(row["seat"]), percent(row, "win_rate"), f"{row['games']:,}"] for row in seats.to_dicts()]
    text = (
        f"A fair share is {1 / players:.1%}. The seat advantage, which is the best seat's rate less the worst's, is "
        f"{percent(gap, 'seat_advantage')}. Its interval allows for those two being picked after the fact."
    )
    return Topic(
        "Win rate by seat",
        [text],
        rates("seats", "Win rate by seat", labels, seats, Panel("win_rate", "Win rate", 1 / players)),
        Table(["Seat", "Win rate", "Games"], rows),
        "Seating is fixed, so a seat's advantage cannot be told from its strategy's." if is_confounded else "",
    )


def _strategies(players: int, strategies: pl.DataFrame) -> Topic:
    panel = Panel("win_rate", "Win rate for each seat held", 1 / players)
    chart = rates("strategies", "Win rate by strategy", strategies["strategy"].to_list(), strategies, panel)
    rows = [
        [row["strategy"], str(row["seats"]), percent(row, "win_rate"), f"{row['games']:,}"]
        for row in strategies.to_dicts()
    ]
    text = "The rate is for each seat that a strategy holds."
    if strategies.height == 1:
        text += " One strategy holds them all here, so only games without a winner keep it from a fair share."
    table = Table(["Strategy", "Seats", "Win rate", "Games"], rows)
    return Topic("Win rate by strategy", [text], chart, table)


def _length(results: Results) -> Topic:
    length = results.length.row(0, named=True)
    name, title = chart_names("length", "Game length", results.length)
    svg = length_chart(title, results.length_bins, length["mean_turns"])
    row = ["Turns", number(length, "mean_turns"), *(f"{length[key]:,}" for key in ("shortest", "longest", "games"))]
    table = Table(["Length", "Mean", "Shortest", "Longest", "Games"], [row])
    return Topic("Game length", ["A turn is one monster's turn."], captioned(name, title, svg), table)


def _endings(endings: pl.DataFrame) -> Topic:
    labels = [ENDINGS[ending] for ending in endings["ending"]]
    rows = [
        [ENDINGS[row["ending"]], percent(row, "share"), f"{row['count']:,} of {row['games']:,}"]
        for row in endings.to_dicts()
    ]
    return Topic(
        "How games end",
        ["The last two endings have no winner. Such games count as a loss for every seat."],
        rates("endings", "How games end", labels, endings, Panel("share", "Share of games")),
        Table(["Ending", "Share", "Games"], rows),
    )


def _cards(players: int, cards: pl.DataFrame, values: list[dict[str, Any]]) -> Topic:
    if cards.is_empty():
        return Topic("Cards", ["These games were played without cards."])
    games = counted(cards["buy_rate_games"][0], "game")
    if cards["bought"].sum() == 0:
        return Topic("Cards", [f"Nobody bought a card in {games}."])
    cards = cards.sort("buy_rate", "card", descending=[True, False])
    panels = [
        Panel("buy_rate", "Share of games bought in"),
        Panel("win_rate", "Buyers' win rate\n(description, not cause)", 1 / players),
    ]
    chart = rates("cards", "Cards", cards["name"].to_list(), cards, *panels)
    columns = ["Card", "Cost", "Seen", "Affordable", "Bought", "Used"]
    columns += ["Bought in", "On turn", "Buyers' win rate", "Games"]
    rows = [
        [
            row["name"],
            *(f"{row[key]:,}" for key in ("cost", "seen", "affordable", "bought")),
            NOTHING if row["used"] is None else f"{row['used']:,}",
            percent(row, "buy_rate"),
            number(row, "bought_on"),
            percent(row, "win_rate"),
            f"{row['games']:,}",
        ]
        for row in cards.to_dicts()
    ]
    text = (
        "Seen and Affordable count games. Bought counts purchases, and Used counts the times that the card's ability "
        f"was used or its effect set off; a standing modifier has a dash. Bought in is a share of all {games}. "
        "On turn is the mean turn of its first purchase in a game. Games counts those in which the card was bought, "
        "on which that and its buyers' win rate rest."
    )
    if values:
        measured = {row["card"]: [percent(row, "effect"), fair_price(row), f"{row['games']:,}"] for row in values}
        columns += ["Effect", "Fair price", "Branchings"]
        rows = [row + measured.get(card, [NOTHING] * 3) for row, card in zip(rows, cards["card"], strict=True)]
        text += " Effect is the win share that buying at the printed price causes, and at the fair price it is zero."
    caution = (
        "Buyers' win rates are description, not cause. Whoever buys a card is alive and has energy to spare, and a "
        "card that gives points is often bought as the winning move. Even a card that does nothing can look strong."
    )
    return Topic("Cards", [text], chart, Table(columns, rows), caution)
