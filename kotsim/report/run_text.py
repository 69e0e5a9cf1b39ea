"""The few figures of a plain run that the terminal shows."""

from kotsim.analysis.results import Results
from kotsim.report.page import Table, Topic
from kotsim.wording import ENDINGS, counted, number, percent, seat_name


def run_headlines(results: Results) -> list[Topic]:
    size = results.tables.row(0, named=True)
    rows = [[f"{seat_name(row['seat'])} wins", percent(row, "win_rate")] for row in results.seats.to_dicts()]
    rows.append(["Best seat less worst", percent(results.seat_advantage.row(0, named=True), "seat_advantage")])
    if results.strategies.height > 1:
        rows += [[f"{row['strategy']} wins", percent(row, "win_rate")] for row in results.strategies.to_dicts()]
    endings = [row for row in results.endings.to_dicts() if row["count"]]
    rows += [[f"Ending: {ENDINGS[row['ending']].lower()}", percent(row, "share")] for row in endings]
    rows.append(["Mean turns", number(results.length.row(0, named=True), "mean_turns")])
    title = f"{size['players']} players, {counted(size['games'], 'game')}"
    return [Topic(title, [], table=Table(["Measure", "Estimate (95% interval)"], rows))]
