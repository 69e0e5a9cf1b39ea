"""The chart of when perfect play yields Tokyo."""

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from kotsim.analysis.duel import YieldMap
from kotsim.report.chart_style import BAR, BELOW, round_ticks, styled_figure, to_svg
from kotsim.report.solve_text import attacker_name


def yield_chart(title: str, perfect: YieldMap) -> bytes:
    attackers, yields, columns = perfect.attackers, perfect.yields, perfect.columns
    rows, (_, healths, scores) = len(attackers) // columns, yields.shape
    with styled_figure(title, 1.3 + 1.7 * rows) as figure:
        panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
        for axes, attacker, grid in zip(panels.flat, attackers, yields, strict=True):
            edges = np.arange(scores + 1) - 0.5, np.arange(healths + 1) + 0.5
            colours = ListedColormap([BAR, BELOW])
            axes.pcolormesh(*edges, grid, cmap=colours, vmin=0, vmax=1, edgecolors="white", linewidth=0.4)
            axes.set_title(f"Attacker: {attacker_name(*attacker)}", fontsize=9)
            axes.xaxis.set_major_locator(round_ticks(5, integer=True))
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        figure.supxlabel("Your points", fontsize=10)
        figure.supylabel("Your health, after the hit", fontsize=10)
        keys = [Patch(color=BELOW, label="Yield"), Patch(color=BAR, label="Stay")]
        figure.legend(handles=keys, loc="outside upper right", ncols=2, fontsize=10)
        return to_svg(figure)
