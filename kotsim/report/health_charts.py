"""The chart of the points race."""

import polars as pl
from matplotlib.ticker import MaxNLocator

from kotsim.report.chart_style import BELOW, INK, MARK, styled_figure, to_svg

RACERS = {"winner": "Eventual winner", "others": "Each other monster"}
_LOOKS = {"winner": (MARK, "-"), "others": (BELOW, "--")}


def race_chart(title: str, race: pl.DataFrame, mean_turns: float) -> bytes:
    with styled_figure(title, 3.4) as figure:
        axes = figure.subplots()
        for group, (colour, dashes) in _LOOKS.items():
            turns, points, low, high = race.filter(group=group).select("turn", "points", "low", "high").to_numpy().T
            axes.plot(turns, points, color=colour, linestyle=dashes, label=RACERS[group])
            axes.fill_between(turns, low, high, color=colour, alpha=0.25, linewidth=0)
        last = int(race["turn"].to_numpy().max())
        if mean_turns <= last:
            axes.axvline(mean_turns, color=INK, linestyle=":", linewidth=1, label="Mean length")
        axes.set(xlabel="Turns played", ylabel="Mean points, with 95% band", xlim=(0, last))
        axes.set_ylim(bottom=0)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.grid(axis="y")
        figure.legend(loc="outside lower right", ncols=3, fontsize=9)
        return to_svg(figure)
