"""The table of how each strategy plays."""

import polars as pl

from kotsim.analysis.habits import SHARES
from kotsim.report.page import Table, Topic
from kotsim.report.wording import number, percent

_LABELS = {
    "dice_points": "Points from dice a turn",
    "smashes": "Smashes a turn",
    "hearts": "Hearts a turn",
    "energy": "Energy dice a turn",
    "in_tokyo": "Turns begun in Tokyo",
    "yield_rate": "Yields when it may",
    "purchases": "Purchases a game",
    "sweeps": "Sweeps a game",
    "knockout_wins": "Wins that are knockouts",
}


def habits_topic(habits: pl.DataFrame, strategies: list[str]) -> Topic:
    """Show the habits of one table size, with a column for each strategy."""
    cells = {(row["habit"], row["strategy"]): row for row in habits.to_dicts()}

    def cell(habit: str, strategy: str) -> str:
        row = cells[habit, strategy]
        return percent(row, "value") if habit in SHARES else number(row, "value", places=2)

    rows = [[label, *(cell(habit, strategy) for strategy in strategies)] for habit, label in _LABELS.items()]
    rows.append(["Games", *(f"{cells['smashes', strategy]['games']:,}" for strategy in strategies)])
    text = (
        "Each figure is for one monster, against the opponents that it met here. Smashes, hearts and energy count "
        "the dice as they finally lie, whatever they then do."
    )
    return Topic("Habits", [text], table=Table(["Habit", *strategies], rows))
