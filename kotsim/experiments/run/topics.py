"""The topics of a run. Each takes one table size's frames, and is None with nothing to show."""

from math import ceil
from typing import Any

import polars as pl
from matplotlib.ticker import PercentFormatter

from kotsim.analysis.metrics import METRICS
from kotsim.experiments.cards.topics import fair_price
from kotsim.experiments.run.analysis import Results
from kotsim.report.charts import BAR, BELOW, INK, MARK, Panel, add_key, round_ticks, styled_figure, to_svg
from kotsim.report.layout import captioned, chart_names, rates
from kotsim.report.page import Table, Topic
from kotsim.wording import ENDINGS, NOTHING, counted, number, percent, seat_name

_QUARTERS = ["First quarter", "Second quarter", "Third quarter", "Last quarter", "Nobody falls"]
_BANDS = ["None", "Up to a quarter", "Up to half", "Up to three quarters", "More"]
_SOURCES = {"dice": "Dice", "tokyo": "Tokyo", "cards": "Cards"}
_KNOCKOUTS = {
    "knocked_out": ("Monsters knocked out", percent),
    "turn": ("Mean turn of a knockout", number),
    "wait": ("Mean turns that the monster then waits", number),
    "long_wait": ("Games of which somebody sits out half or more", percent),
}
_RACE_ROWS = 8
"""The table samples the race at about so many turns."""

RACERS = {"winner": "Eventual winner", "others": "Each other monster"}
_RACE_LOOKS = {"winner": (MARK, "-"), "others": (BELOW, "--")}


def health_topics(results: Results) -> list[Topic]:
    makers = (_knockouts, _half_time, _race, _point_sources, _tokyo, _metrics)
    return [topic for make in makers if (topic := make(results))]


def _table(labels: list[str], rows: pl.DataFrame, key: str) -> list[list[str]]:
    return [[label, percent(row, key), f"{row['games']:,}"] for label, row in zip(labels, rows.to_dicts(), strict=True)]


def _knockouts(results: Results) -> Topic:
    rows = []
    for row in results.knockouts.to_dicts():
        label, write = _KNOCKOUTS[row["measure"]]
        rows.append([label, write(row, "value"), f"{row['games']:,}"])
    labels = [f"First knockout in the {each.lower()}" for each in _QUARTERS[:-1]] + ["No knockout"]
    rows += _table(labels, results.first_knockouts, "share")
    panel = Panel("share", "Share of games")
    chart = rates("knockouts", "When in the game the first monster falls", _QUARTERS, results.first_knockouts, panel)
    text = "A monster that is knocked out waits for the turns that the others still play."
    is_duel = results.players == 2
    if is_duel:
        text = "A duel ends with its first knockout, so nobody waits."
    table = Table(["Measure", "Estimate", "Games"], rows)
    return Topic("Knockouts and waiting", [text], None if is_duel else chart, table)


def _half_time(results: Results) -> Topic | None:
    leader = results.half_time
    if not leader["games"][0]:
        return None
    text = (
        "The leader is the living monster with the most points once half of the game's turns are played. Games with "
        "a tie for the lead are left out. Near a fair share, the first half decides little; near 100%, the second."
    )
    labels, title = ["Leader at half time"], "How often the leader at half time wins"
    chart = rates("half-time", title, labels, leader, Panel("win_rate", "Win rate", 1 / results.players))
    table = Table(["Monster", "Win rate", "Games"], _table(labels, leader, "win_rate"))
    return Topic("The leader at half time", [text], chart, table)


def _race(results: Results) -> Topic | None:
    if results.race.is_empty():
        return None
    name, title = chart_names("race", "The points race", results.race)
    svg = race_chart(title, results.race, results.length["mean_turns"][0])
    winner, others = (results.race.filter(group=group).to_dicts() for group in RACERS)
    rows = [
        [str(row["turn"]), number(row, "points"), number(other, "points"), f"{row['playing']:,}"]
        for row, other in zip(winner, others, strict=True)
    ]
    text = (
        f"From the {counted(winner[0]['games'], 'game')} with a single winner. A finished game keeps its final score, "
        "as does a monster that is knocked out, so every turn rests on the same games. The winner's line ends below "
        "the goal where games are won by knockout."
    )
    table = Table(["Turns played", *RACERS.values(), "Games still going"], rows[:: ceil(len(rows) / _RACE_ROWS)])
    return Topic("The points race", [text], captioned(name, title, svg), table)


def _point_sources(results: Results) -> Topic | None:
    sources = results.point_sources.drop_nulls("share")
    if sources.is_empty():
        return None
    labels, title = [_SOURCES[source] for source in sources["source"]], "Where winners' points come from"
    text = "Of all the points that winners gained, before any that they lost. Tokyo pays for entering and holding."
    chart = rates("point-sources", title, labels, sources, Panel("share", "Share of winners' points"))
    return Topic(title, [text], chart, Table(["Source", "Share", "Games"], _table(labels, sources, "share")))


def _tokyo(results: Results) -> Topic | None:
    if not results.tokyo["games"].sum():
        return None
    panel = Panel("win_rate", "Win rate (description, not cause)", 1 / results.players)
    return Topic(
        "Time in Tokyo",
        ["Monsters are grouped by the share of their own turns that they began in Tokyo."],
        rates("tokyo", "Win rate by share of turns begun in Tokyo", _BANDS, results.tokyo, panel),
        Table(["Turns begun in Tokyo", "Win rate", "Games"], _table(_BANDS, results.tokyo, "win_rate")),
        "This is description, not cause. A monster stays in Tokyo when it is healthy and the dice spare it.",
    )


def _metrics(results: Results) -> Topic | None:
    if results.metrics is None:
        return None
    rows = []
    for row in results.metrics.to_dicts():
        metric = METRICS[row["metric"]]
        rows.append([metric.title, (number if metric.unit else percent)(row, "value"), f"{row['games']:,}"])
    return Topic("Other measures", [], table=Table(["Measure", "Estimate", "Games"], rows))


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


def length_chart(title: str, bins: pl.DataFrame, mean_turns: float) -> bytes:
    """Draw the share of games of each length. The last bin may be wider than it is drawn, and then says so."""
    starts = bins["from_turns"].to_numpy()
    width = int(starts[1] - starts[0]) if len(starts) > 1 else 1
    centres = starts + (width - 1) / 2
    label = "Turns in the game" + (f", {width} to a bar" if width > 1 else "")
    if bins["to_turns"][-1] >= starts[-1] + width:
        label += f" (the last bar holds {starts[-1]:,} to {bins['to_turns'][-1]:,})"
    with styled_figure(title, 3.2) as figure:
        axes = figure.subplots()
        axes.bar(centres, bins["share"].to_numpy(), width=width * 0.85, color=BAR)
        axes.vlines(centres, bins["low"].to_numpy(), bins["high"].to_numpy(), color=MARK, label="95% interval")
        axes.axvline(mean_turns, color=INK, linestyle="--", linewidth=1, label="Mean")
        axes.set(xlabel=label, ylabel="Share of games", xlim=(centres[0] - 1.5 * width, centres[-1] + 1.5 * width))
        axes.xaxis.set_major_locator(round_ticks(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
        add_key(figure)
        span = f"from {starts[0]:,} to {bins['to_turns'][-1]:,} turns"
        return to_svg(figure, f"Bars give the share of games by length, {span}. The mean is {mean_turns:.1f}.")


def race_chart(title: str, race: pl.DataFrame, mean_turns: float) -> bytes:
    with styled_figure(title, 3.4) as figure:
        axes = figure.subplots()
        for group, (colour, dashes) in _RACE_LOOKS.items():
            turns, points, low, high = race.filter(group=group).select("turn", "points", "low", "high").to_numpy().T
            axes.plot(turns, points, color=colour, linestyle=dashes, label=RACERS[group])
            axes.fill_between(turns, low, high, color=colour, alpha=0.25, linewidth=0)
        last = int(race["turn"].to_numpy().max())
        if mean_turns <= last:
            axes.axvline(mean_turns, color=INK, linestyle=":", linewidth=1, label="Mean length")
        axes.set(xlabel="Turns played", ylabel="Mean points, with 95% band", xlim=(0, last))
        axes.set_ylim(bottom=0)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(round_ticks(integer=True))
        axes.grid(axis="y")
        add_key(figure)
        return to_svg(figure)
