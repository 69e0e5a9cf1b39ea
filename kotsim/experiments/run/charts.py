"""The charts of a game's length and of its points race."""

import polars as pl
from matplotlib.ticker import PercentFormatter

from kotsim.report.charts import BAR, BELOW, INK, MARK, add_key, round_ticks, styled_figure, to_svg

RACERS = {"winner": "Eventual winner", "others": "Each other monster"}
_RACE_LOOKS = {"winner": (MARK, "-"), "others": (BELOW, "--")}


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
