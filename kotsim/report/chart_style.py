"""The one look of all charts, and their export to SVG."""

import io
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure

from kotsim.report.small_svg import shrink

# The blues and the orange are from Okabe and Ito's palette, which colour-blind readers can tell apart.
MARK = "#0072b2"
BAR = "#a6cee8"
ABOVE = "#56b4e9"
BELOW = "#e69f00"
INK = "#1f2933"
MUTED = "#66717e"
WIDTH = 7.5
"""In inches."""
LONGEST_LABEL = 30
_LONGEST_TITLE = 76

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
        figure.suptitle(fit_label(title, _LONGEST_TITLE), x=0.01, ha="left", fontsize=11, fontweight="bold")
        yield figure


def to_svg(figure: Figure, shows: str = "") -> bytes:
    """`shows` tells readers who cannot see the chart what stands out. Without it they get the axes' labels."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg")
    return shrink(buffer.getvalue(), " ".join((shows or _axis_labels(figure)).split()))


def _axis_labels(figure: Figure) -> str:
    across = [figure.get_supxlabel(), *(axes.get_xlabel() for axes in figure.axes)]
    upward = [figure.get_supylabel(), *(axes.get_ylabel() for axes in figure.axes)]
    labels = {"Across": across, "Up": upward}
    named = {way: "; ".join(dict.fromkeys(filter(None, texts))) for way, texts in labels.items()}
    return " ".join(f"{way}: {text.rstrip('.')}." for way, text in named.items() if text)


def fit_label(label: str, longest: int = LONGEST_LABEL) -> str:
    """Return one line that leaves room for the data, without the characters that XML forbids."""
    line = "".join(char if char.isprintable() else " " for char in label)
    used = 0
    for index, char in enumerate(line):
        used += 2 if unicodedata.east_asian_width(char) in "WF" else 1
        if used > longest:
            return line[:index] + "\N{HORIZONTAL ELLIPSIS}"
    return line
