"""The charts of a card study: those that give each card a row, and the grid of curves."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from kotsim.experiments.cards.analysis import PRICE_KEYS
from kotsim.report.charts import (
    BAR,
    BELOW,
    INK,
    MANY_ROWS,
    MARK,
    MUTED,
    TIGHT_ROW,
    add_key,
    fit_label,
    in_points_of,
    round_ticks,
    scale_on_top,
    styled_figure,
    to_svg,
)

# Okabe and Ito's colours. Each has a shape of its own too, for print and for readers who see no colour.
_VERDICT_LOOKS: dict[str, dict[str, Any]] = {
    "underpriced": {"color": MARK, "marker": "o"},
    "overpriced": {"color": "#d55e00", "marker": "s"},
    "fair": {"color": "#009e73", "marker": "D"},
    "undecided": {"color": MUTED, "marker": "o", "markerfacecolor": "white"},
}
_SOUND, _BAND = _VERDICT_LOOKS["fair"]["color"], "Where a card is sound"
_ROLE_LOOKS = dict(zip(("dominant", "dead", "sound", "undecided"), _VERDICT_LOOKS.values(), strict=True))
_EARLIER = {"color": "#a7b0ba", "marker": "x"}
_GAIN_KEYS = ("gain", "gain_low", "gain_high")
_GROUP_LOOKS = [
    {"color": colour, "marker": marker}
    for colour, marker in zip((INK, BELOW, "#56b4e9", "#cc79a7", "#009e73", "#d55e00"), "os^Dvo", strict=True)
]
MOST_GROUPS = len(_GROUP_LOOKS)
_GROUP_HEIGHT = 0.09
"""What each group needs of a card's row, in inches."""
_GROUPS_SPREAD = 0.7
"""The share of a card's row that its groups are spread over."""
_SHORT_NAME = 18
"""The longest labels that fit three to a line of the key."""
_FEWEST_PRICES = 5
"""The prices shown count as spanning this much at least, so that an arrow keeps a length."""
_ARROW = 0.04
"""The length of an open bound, as a share of the prices shown."""

_COLUMNS = 4
_ROW = 1.25
"""In inches."""
_LEFT, _RIGHT, _TOP, _BOTTOM = 0.2, 0.95, 0.22, 0.82
"""The plot's edges within its square."""
_NAME_WIDTH = 24
"""The characters that fit above it."""
_LEAST_REACH = 0.01
_ROOMY_PERCENT = 110
"""A scale reaches a point of win share each way at least, and a tenth beyond the curve."""
_STROKES: dict[str, dict[str, Any]] = {
    "zero": {"color": MUTED, "linewidth": 0.7},
    "printed": {"color": BELOW, "linewidth": 1.2, "label": "Printed price"},
    "interval": {"color": BAR, "linewidth": 2, "solid_capstyle": "butt", "label": "95% interval"},
    "curve": {"color": MARK, "linewidth": 1.2, "label": "Points gained"},
}
_Paths = dict[str, list[tuple[float, float]]]


def price_chart(title: str, cards: pl.DataFrame) -> bytes:
    """Draw each card's printed price and its fair price. An interval that is open on one side ends in an arrow."""
    prices = cards.select("cost", *PRICE_KEYS).to_numpy().astype(float)
    arrow = _ARROW * max(np.nanmax(prices) - np.nanmin(prices), _FEWEST_PRICES)
    cards = cards.with_row_index("place").with_columns(at=pl.coalesce(PRICE_KEYS))
    cards = cards.with_columns(
        start=pl.coalesce("fair_price_low", pl.col("at") - arrow),
        end=pl.coalesce("fair_price_high", pl.col("at") + arrow),
    )
    with styled_figure(title, 2 + cards.height * TIGHT_ROW) as figure:
        axes = figure.subplots()
        _label_rows(axes, cards["name"].to_list(), "Fair price in energy, marked by verdict")
        _segments(axes, cards["place"], cards["cost"], cards["at"], color="#b8c0c9", linewidth=1, linestyle=":")
        for verdict, look in _VERDICT_LOOKS.items():
            rows = cards.filter(pl.col("at").is_not_null(), verdict=verdict)
            _estimates(axes, rows, ("fair_price", "start", "end"), look, verdict.capitalize())
            for bound, tip, head in (("fair_price_low", "start", "<"), ("fair_price_high", "end", ">")):
                tips = rows.filter(pl.col(bound).is_null())
                axes.plot(tips[tip], tips["place"], head, color=look["color"], markersize=5)
        axes.plot(cards["cost"], cards["place"], "|", color=INK, markersize=10, mew=1.8, label="Printed price")
        axes.xaxis.set_major_locator(round_ticks(14, integer=True))
        _legend(axes, axes.get_legend_handles_labels()[0], cards.height)
        return to_svg(figure)


def gains_chart(title: str, cards: pl.DataFrame, tables: pl.DataFrame, groups: Mapping[str, pl.DataFrame]) -> bytes:
    """Draw each card's gain, with a panel for each of `tables`. The last group is marked by role, others faintly."""
    places, is_compared = cards.select("card").with_row_index("place"), len(groups) > 1
    with styled_figure(title, 2.2 + cards.height * TIGHT_ROW * (1.3 if is_compared else 1)) as figure:
        panels, marks = figure.subplots(1, tables.height, squeeze=False)[0], dict[str, Artist]()
        for axes, size in zip(panels, tables.to_dicts(), strict=True):
            names = cards["name"].to_list() if axes is panels[0] else [""] * cards.height
            _label_rows(axes, names, f"{size['players']} players, in points")
            axes.axvspan(size["dead_line"], size["dominant_line"], color=_SOUND, alpha=0.1, linewidth=0, label=_BAND)
            for index, (name, rows) in enumerate(groups.items(), 1):
                placed = places.join(rows.filter(players=size["players"]), "card", maintain_order="left")
                placed = placed.with_columns(pl.col("place") + is_compared * (0.4 * index - 0.6))
                if index < len(groups):
                    _estimates(axes, placed, _GAIN_KEYS, _EARLIER, name)
                    continue
                for role, look in _ROLE_LOOKS.items():
                    label = f"{name}: {role}" if is_compared else role.capitalize()
                    _estimates(axes, placed.filter(role=role), _GAIN_KEYS, look, label)
            axes.xaxis.set_major_locator(round_ticks(10 // tables.height + 1))
            axes.xaxis.set_major_formatter(in_points_of)
            marks |= {label: mark for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)}
        figure.legend(handles=[marks[label] for label in sorted(marks)], loc="outside lower right", ncols=3)
        return to_svg(figure)


def effects_chart(title: str, cards: pl.DataFrame, margin: float) -> bytes:
    """Draw each card's effect, coloured by its verdict."""
    groups = {verdict.capitalize(): cards.filter(verdict=verdict) for verdict in _VERDICT_LOOKS}
    return _effects(title, cards, groups, list(_VERDICT_LOOKS.values()), margin, spread=0)


def groups_chart(title: str, cards: pl.DataFrame, groups: Mapping[str, pl.DataFrame], margin: float) -> bytes:
    """Draw each card's effect in each of up to `MOST_GROUPS` groups, one below the other."""
    return _effects(title, cards, groups, _GROUP_LOOKS, margin, spread=_GROUPS_SPREAD / len(groups))


def _effects(
    title: str,
    cards: pl.DataFrame,
    groups: Mapping[str, pl.DataFrame],
    looks: Sequence[Mapping[str, Any]],
    margin: float,
    *,
    spread: float,
) -> bytes:
    places = cards.select("card").with_row_index("place")
    row_height = max(TIGHT_ROW, _GROUP_HEIGHT * len(groups)) if spread else TIGHT_ROW
    with styled_figure(title, 2 + cards.height * row_height) as figure:
        axes = figure.subplots()
        _label_rows(axes, cards["name"].to_list(), "Points of win rate gained by buying at the printed price")
        axes.axvspan(-margin, margin, color=MUTED, alpha=0.13, linewidth=0, label="Within the margin")
        axes.axvline(0, color=MUTED, linewidth=0.8)
        for index, ((name, rows), look) in enumerate(zip(groups.items(), cycle(looks))):
            shift = spread * (index - (len(groups) - 1) / 2)
            placed = places.join(rows, "card", maintain_order="left").with_columns(pl.col("place") + shift)
            _estimates(axes, placed, ("effect", "low", "high"), look, fit_label(name))
        axes.xaxis.set_major_locator(round_ticks("auto"))
        axes.xaxis.set_major_formatter(in_points_of)
        marks = [*(line for line in axes.lines if line.get_marker() != "None"), *axes.patches]
        _legend(axes, marks, cards.height)
        return to_svg(figure)


def _legend(axes: Axes, marks: Sequence[Artist], rows: int) -> None:
    """Put the key on top, where the reader starts. The space keeps a name that starts with an underscore."""
    labels = [f" {mark.get_label()}" for mark in marks]
    room = 4.2 if rows > MANY_ROWS else 0.5  # in lines of text: a tall chart has its scale on top too
    columns = 3 if max(map(len, labels)) <= _SHORT_NAME else 2
    axes.legend(marks, labels, loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=room, ncols=columns)


def _label_rows(axes: Axes, names: Sequence[str], axis_label: str) -> None:
    # Plain text and one path, since a tick for each card is several times slower to lay out.
    across = axes.get_yaxis_transform()
    for place, name in enumerate(names):
        axes.text(-0.012, place, fit_label(name), transform=across, ha="right", va="center", size=9)
    axes.hlines(range(len(names)), 0, 1, transform=across, color="#f1f3f5", linewidth=0.8, zorder=0)
    axes.set(ylim=(len(names) - 0.3, -0.7), yticks=[], xlabel=axis_label)
    if len(names) > MANY_ROWS:
        scale_on_top(axes)
    axes.use_sticky_edges = False
    axes.grid(axis="x")


def _estimates(axes: Axes, rows: pl.DataFrame, keys: Sequence[str], look: Mapping[str, Any], label: str) -> None:
    if rows.is_empty():
        return
    value, low, high = (rows[key] for key in keys)
    _segments(axes, rows["place"], low, high, color=look["color"], linewidth=1.5)
    axes.plot(value, rows["place"], linestyle="none", markersize=4.5, label=label, zorder=3, **look)


def _segments(axes: Axes, places: pl.Series, starts: pl.Series, ends: pl.Series, **style: Any) -> None:
    """Draw level lines as one path with gaps, which keeps the file small."""
    across = np.column_stack([starts.to_numpy(), ends.to_numpy(), np.full(len(places), np.nan)])
    axes.plot(across.ravel(), np.repeat(places.to_numpy(), 3), solid_capstyle="butt", **style)


def curves_chart(title: str, cards: pl.DataFrame, curves: pl.DataFrame) -> bytes:
    """Draw the gain against the price paid for each card, of which each must have a measured point.

    The small charts share one pair of axes, in which each has a unit square. Axes of their own would take seconds.
    """
    columns = min(_COLUMNS, cards.height)
    rows = math.ceil(cards.height / columns)
    by_card = curves.drop_nulls("gain").sort("price").partition_by("card", as_dict=True)
    paths: _Paths = defaultdict(list)
    with styled_figure(title, 0.8 + rows * _ROW * (2 if columns < _COLUMNS else 1)) as figure:
        axes = figure.subplots()
        axes.set(xlim=(0, columns), ylim=(rows, 0))
        axes.set_axis_off()
        for index, card in enumerate(cards.to_dicts()):
            _draw_card(axes, paths, divmod(index, columns), card, by_card[card["card"],])
        for name, style in _STROKES.items():
            axes.plot(*np.transpose(paths[name]), **style)
        add_key(figure)
        return to_svg(figure)


def _draw_card(axes: Axes, paths: _Paths, cell: tuple[int, int], card: Mapping[str, Any], curve: pl.DataFrame) -> None:
    row, column = cell
    prices, gains = curve["price"].to_numpy(), curve["gain"].to_numpy()
    cheapest, dearest = min(prices[0], card["cost"]) - 0.5, max(prices[-1], card["cost"]) + 0.5
    # Intervals far from the crossing are wide, and are cut off so that they do not flatten the curve.
    least = math.floor(min(gains.min(), -_LEAST_REACH) * _ROOMY_PERCENT)
    most = math.ceil(max(gains.max(), _LEAST_REACH) * _ROOMY_PERCENT)

    def x(price: Any) -> Any:
        return column + np.interp(price, (cheapest, dearest), (_LEFT, _RIGHT))

    def y(gain: Any) -> Any:
        return row + np.interp(gain * 100, (least, most), (_BOTTOM, _TOP))

    def stroke(name: str, xs: Any, ys: Any) -> None:
        paths[name] += [*zip(xs, ys, strict=True), (math.nan, math.nan)]

    def write(across: float, down: float, text: str, align: str, size: float = 7, colour: str = MUTED) -> None:
        axes.text(across, down, text, ha=align, va="center", in_layout=False, size=size, color=colour)

    stroke("zero", (x(cheapest), x(dearest)), (y(0), y(0)))
    stroke("printed", [x(card["cost"])] * 2, (row + _TOP, row + _BOTTOM))
    stroke("curve", x(prices), y(gains))
    for price, low, high in zip(prices, curve["low"].to_numpy(), curve["high"].to_numpy(), strict=True):
        stroke("interval", [x(price)] * 2, (y(low), y(high)))
    write(column + 0.04, row + 0.11, fit_label(card["name"], _NAME_WIDTH), "left", size=8.5, colour=INK)
    for share, edge in ((most, _TOP), (least, _BOTTOM)):
        write(column + _LEFT - 0.01, row + edge + (0.03 if share > 0 else -0.03), f"{share:+}", "right")
    for price in round_ticks(5, integer=True).tick_values(cheapest, dearest):
        if cheapest <= price <= dearest:
            write(x(price), row + _BOTTOM + 0.08, f"{price:zg}", "center")
