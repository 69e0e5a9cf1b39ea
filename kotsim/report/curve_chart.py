"""Every card's curve, as small charts in a grid.

They share one pair of axes, in which each has a unit square. Axes of their own would take seconds to lay out.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from kotsim.report.chart_style import (
    BAR,
    BELOW,
    INK,
    MARK,
    MUTED,
    add_key,
    fit_label,
    round_ticks,
    styled_figure,
    to_svg,
)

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
    "curve": {"color": MARK, "linewidth": 1.2, "label": "Win share gained"},
}
_Paths = dict[str, list[tuple[float, float]]]


def curves_chart(title: str, cards: pl.DataFrame, curves: pl.DataFrame) -> bytes:
    """Draw the gain against the price paid for each card, of which each must have a measured point."""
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
        write(column + _LEFT - 0.01, row + edge + (0.03 if share > 0 else -0.03), f"{share:+}%", "right")
    for price in round_ticks(5, integer=True).tick_values(cheapest, dearest):
        if cheapest <= price <= dearest:
            write(x(price), row + _BOTTOM + 0.08, f"{price:zg}", "center")
