"""The one look of all charts, and their export to SVG."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure

from kotsim.store.files import CHART_MARK

# The blues and the orange are from Okabe and Ito's palette, which colour-blind readers can tell apart.
MARK = "#0072b2"
BAR = "#a6cee8"
ABOVE = "#56b4e9"
BELOW = "#e69f00"
INK = "#1f2933"
MUTED = "#66717e"
WIDTH = 7.5
"""In inches."""

_STYLE = {
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,  # $x^2$ in a card's name is just text
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the viewer sets the text, in fonts that cover more scripts than matplotlib's
    "svg.hashsalt": "kotsim",  # the same data gives the same bytes
}


@contextmanager
def styled_figure(title: str, height: float) -> Iterator[Figure]:
    """Yield a figure to draw and export within the block. The user's own matplotlib settings do not apply."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=(WIDTH, height), layout="constrained")
        figure.suptitle(title, x=0.01, ha="left", fontsize=11, fontweight="bold")
        yield figure


def to_svg(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Creator": CHART_MARK, "Date": None})
    return buffer.getvalue()
