"""The charts of a run and of a tournament. Each takes rows of estimates and returns SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, TwoSlopeNorm
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from kotsim.report.chart_style import (
    ABOVE,
    BAR,
    BELOW,
    FAINT,
    GRID,
    INK,
    LONGEST_LABEL,
    MANY_ROWS,
    MARK,
    REFERENCE,
    TIGHT_ROW,
    add_key,
    fit_label,
    round_ticks,
    scale_on_top,
    styled_figure,
    to_svg,
)
from kotsim.wording import interval_keys, percent

RACERS = {"winner": "Eventual winner", "others": "Each other monster"}
_RACE_LOOKS = {"winner": (MARK, "-"), "others": (BELOW, "--")}
_ROOMY_ROW = 0.3
_SHORT_LABEL = 10
"""The most characters that fit level above a column of the matrix."""
_ROOMY_MATRIX = 6
"""The most strategies whose cells hold an interval on one line."""


@dataclass(frozen=True)
class Panel:
    """One rate to draw for every row."""

    key: str
    axis_label: str
    fair_share: float | None = None


def rates_chart(title: str, labels: Sequence[str], rows: pl.DataFrame, panels: Sequence[Panel]) -> bytes:
    """Draw a dot with its interval for each row, in panels side by side."""
    is_tall = len(labels) > MANY_ROWS
    with styled_figure(title, 1.5 + len(labels) * (TIGHT_ROW if is_tall else _ROOMY_ROW)) as figure:
        all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
        for axes, panel in zip(all_axes, panels, strict=True):
            _draw_rates(axes, rows, panel)
            if is_tall:
                scale_on_top(axes)
        all_axes[0].set_yticks(
            range(len(labels)), [fit_label(label) for label in labels], fontsize=9 if is_tall else 10
        )
        add_key(figure)
        return to_svg(figure, " ".join(_extremes(labels, rows, panel) for panel in panels))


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


def matrix_chart(title: str, names: Sequence[str], matchups: pl.DataFrame, fair_share: float) -> bytes:
    """Draw each strategy's win rate against each other, coloured by how far it lies from a fair share."""
    shade = TwoSlopeNorm(fair_share, 0, min(1.0, 2 * fair_share))
    colours = LinearSegmentedColormap.from_list("matchups", [BELOW, "white", ABOVE])
    is_roomy = len(names) <= _ROOMY_MATRIX
    labels = [fit_label(name, LONGEST_LABEL // 2) for name in names]
    with styled_figure(title, 1.9 + 0.55 * len(names)) as figure:
        axes = figure.subplots()
        for row in matchups.to_dicts():
            x, y, rate = names.index(row["opponent"]), names.index(row["strategy"]), row["win_rate"]
            axes.add_patch(Rectangle((x - 0.48, y - 0.47), 0.96, 0.94, fc=colours(shade(rate)), ec=GRID))
            mark = "?" if row["verdict"] == "undecided" else ""
            bounds = (" to " if is_roomy else " to\n").join(f"{row[bound] * 100:.1f}" for bound in ("low", "high"))
            axes.text(x, y - 0.1, f"{rate:.1%}{mark}", ha="center", va="baseline", size=10 if is_roomy else 7.5)
            axes.text(x, y, bounds, ha="center", va="top", size=8 if is_roomy else 6)
        slant: dict[str, Any] = (
            {} if is_roomy and max(map(len, labels)) <= _SHORT_LABEL else {"rotation": 40, "ha": "left"}
        )
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.set_xticks(range(len(names)), labels, **slant)
        axes.set_yticks(range(len(names)), labels)
        axes.set(xlim=(-0.5, len(names) - 0.5), ylim=(len(names) - 0.5, -0.5), xlabel="Against", ylabel="Win rate of")
        axes.xaxis.set_label_position("top")
        axes.xaxis.labelpad = axes.yaxis.labelpad = 10
        axes.spines[:].set_visible(False)
        key = f"With 95% intervals. Blue is above a fair share of {fair_share:.1%}, orange below, and ? is undecided."
        figure.supxlabel(key, x=0.99, ha="right", fontsize=9)
        pairs = [f"{one} against {other}" for one, other in matchups.select("strategy", "opponent").rows()]
        return to_svg(figure, _extremes(pairs, matchups, Panel("win_rate", "Win rate")))


def _draw_rates(axes: Axes, rows: pl.DataFrame, panel: Panel) -> None:
    """A missing estimate is NaN here, which leaves its row empty."""
    values, low, high = (rows[key].to_numpy() for key in (panel.key, *interval_keys(rows.schema, panel.key)))
    places = range(rows.height)
    axes.hlines(places, 0, 1, transform=axes.get_yaxis_transform(), color=FAINT, linewidth=0.8, zorder=0)
    marks: dict[str, Any] = {"fmt": "o", "color": MARK, "markersize": 4.5, "capsize": 2.5, "clip_on": False}
    axes.errorbar(values, places, xerr=(values - low, high - values), label="Estimate and 95% interval", **marks)
    if panel.fair_share is not None:
        axes.axvline(panel.fair_share, label="Fair share", **REFERENCE)
    # From zero, so that a tiny difference looks tiny.
    axes.set(xlim=(0, min(1.0, 1.08 * axes.get_xlim()[1])), ylim=(rows.height - 0.4, -0.6), yticks=[])
    axes.set_xlabel(panel.axis_label)
    axes.xaxis.set_major_locator(round_ticks("auto"))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _extremes(labels: Sequence[str], rows: pl.DataFrame, panel: Panel) -> str:
    named = zip(labels, rows.to_dicts(), strict=True)
    known = sorted((pair for pair in named if pair[1][panel.key] is not None), key=lambda pair: pair[1][panel.key])
    if not known:
        return f"{panel.axis_label}: no estimate."
    ends = [f"{percent(row, panel.key)} for {fit_label(label)}" for label, row in (known[0], known[-1])]
    return f"{panel.axis_label}: {ends[0] if len(known) == 1 else 'from ' + ' up to '.join(ends)}."
