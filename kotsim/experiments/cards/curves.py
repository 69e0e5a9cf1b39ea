"""A card's curve, the win share that buying gains against the price paid: its sums, and what follows from them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import ceil, sqrt
from typing import NamedTuple

import polars as pl

from kotsim.analysis.intervals import NO_ESTIMATE, Estimate, z_score
from kotsim.limits import WHOLE_WIN

Subject = tuple[str | None, str | None]
"""A card's id and None, or None and a gift."""


class Sums(NamedTuple):
    """Over the branchings at one price. Wins are in sixtieths, less any luck that was measured.

    A gain is the win with less the win without.
    """

    branchings: int = 0
    gains: int = 0
    gain_squares: int = 0
    wins: int = 0  # without
    win_squares: int = 0
    products: int = 0  # of the gain and the win without
    taken: int = 0
    used: int = 0
    plain_gains: int = 0  # with their luck
    plain_squares: int = 0

    def plus(self, other: "Sums") -> "Sums":
        return Sums(*map(int.__add__, self, other))


class Cell(NamedTuple):
    price: int
    strategy: str
    late: bool


class BranchSums:
    """Each subject's first `quota` branchings, or all of them."""

    def __init__(self, quota: int | None) -> None:
        self.quota = quota
        self.counts: Counter[Subject] = Counter()
        self._cells: defaultdict[Subject, dict[Cell, Sums]] = defaultdict(dict)

    def add(self, branches: pl.DataFrame) -> None:
        rows = branches.with_columns(nth=pl.col("game").rank("dense").over("card", "gift").cast(pl.Int64))
        if self.quota is not None:
            earlier = pl.DataFrame(
                [(*subject, count) for subject, count in self.counts.items()],
                {"card": str, "gift": str, "earlier": int},
                orient="row",
            )
            rows = rows.join(earlier, on=["card", "gift"], how="left", nulls_equal=True)
            rows = rows.filter(pl.col("nth") + pl.col("earlier").fill_null(0) <= self.quota)
        for card, gift, count in rows.group_by("card", "gift").agg(pl.col("nth").max()).iter_rows():
            self.counts[card, gift] += count

        def sixtieths(name: str) -> pl.Expr:
            return (pl.col(name) * WHOLE_WIN).round().cast(pl.Int64) if name in rows else pl.lit(0, pl.Int64)

        plain = sixtieths("win_with") - sixtieths("win_without")
        gain, win = (
            plain - sixtieths("luck_with") + sixtieths("luck_without"),
            sixtieths("win_without") - sixtieths("luck_without"),
        )
        terms = [gain, gain * gain, win, win * win, gain * win, pl.col("taken"), pl.col("used"), plain, plain * plain]
        sums = [term.cast(pl.Int64).sum().alias(name) for name, term in zip(Sums._fields[1:], terms, strict=True)]
        for card, gift, *row in rows.group_by("card", "gift", *Cell._fields).agg(pl.len(), *sums).iter_rows():
            cells, cell = self._cells[card, gift], Cell(*row[: len(Cell._fields)])
            cells[cell] = cells.get(cell, Sums()).plus(Sums(*row[len(cell) :]))

    def by_price(self, subject: Subject, within: Callable[[Cell], bool] = lambda cell: True) -> dict[int, Sums]:
        """Return a subject's sums at each price tried, from the lowest."""
        prices: dict[int, Sums] = {}
        for cell, sums in sorted(self._cells[subject].items()):
            if within(cell):
                prices[cell.price] = prices.get(cell.price, Sums()).plus(sums)
        return prices


def standard_error(sums: Sums) -> float:
    """Most pairs end alike, so a few may show no spread. Two made-up pairs, one for each branch, prevent that."""
    spread = (sums.gain_squares - sums.gains**2 / sums.branchings) / WHOLE_WIN**2
    return sqrt(spread + 2) / sums.branchings


def half_width(sums: Sums, comparisons: int = 1) -> float:
    """Return half the width of the mean gain's interval, at 95% for so many comparisons together."""
    return z_score(comparisons) * standard_error(sums)


def gain(sums: Sums | None, comparisons: int = 1) -> Estimate:
    if not sums or not sums.branchings:
        return NO_ESTIMATE
    value, margin = max(-1.0, min(sums.gains / (WHOLE_WIN * sums.branchings), 1.0)), half_width(sums, comparisons)
    return Estimate(value, max(-1.0, value - margin), min(1.0, value + margin), sums.branchings)


class FairPrice(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None
    beyond: str | None = None
    """Either "above" or "below", if the curve does not cross zero within the prices tried."""


def fair_price(curve: Mapping[int, Sums], comparisons: int = 1) -> FairPrice:
    """Return where a curve crosses zero. Paying more never helps, so the curve is taken to fall.

    The price is above any at which buying is shown to gain, and below any at which it is shown to lose.
    """
    if not curve:
        return FairPrice()
    from scipy.optimize import isotonic_regression

    prices = list(curve)
    values, lows, highs, counts = zip(*(gain(sums, comparisons) for sums in curve.values()), strict=True)
    falling = isotonic_regression(values, weights=counts, increasing=False).x.tolist()
    low, high = price_range(prices, lows, highs)
    if falling[-1] > 0:
        return FairPrice(None, low, None, "above")
    if falling[0] < 0:
        return FairPrice(None, None, high, "below")
    ends = [end for end in (_last_above_zero(prices, falling), _first_below_zero(prices, falling)) if end is not None]
    if not ends:  # the price made no difference at all
        return FairPrice()
    value = sum(ends) / len(ends)
    return FairPrice(value, None if low is None else min(low, value), None if high is None else max(high, value))


def price_range(
    prices: Sequence[int], lows: Sequence[float], highs: Sequence[float]
) -> tuple[float | None, float | None]:
    """Return the prices between which a curve with these intervals crosses zero."""
    low, high = _last_above_zero(prices, lows), _first_below_zero(prices, highs)
    if low is not None and high is not None and low > high:  # one of the many prices gave a false alarm
        return high, low
    return low, high


def _last_above_zero(prices: Sequence[int], values: Sequence[float]) -> float | None:
    """Return the highest price up to which a line through the points is above zero."""
    above = [index for index, value in enumerate(values) if value > 0]
    if not above:
        return None
    last = above[-1]
    if last + 1 == len(prices):
        return float(prices[last])
    return prices[last] + (prices[last + 1] - prices[last]) * values[last] / (values[last] - values[last + 1])


def _first_below_zero(prices: Sequence[int], values: Sequence[float]) -> float | None:
    mirrored = _last_above_zero([-price for price in reversed(prices)], [-value for value in reversed(values)])
    return None if mirrored is None else 0.0 - mirrored


def verdict(sums: Sums | None, margin: float, comparisons: int) -> str:
    _, low, high, _ = gain(sums, comparisons)
    if low is None or high is None:
        return "undecided"
    if low > margin or high < -margin:
        return "underpriced" if low > margin else "overpriced"
    return "fair" if -margin <= low and high <= margin else "undecided"


def branchings_to_settle(sums: Sums | None, margin: float, comparisons: int) -> int | None:
    """Return about how many more branchings give a verdict if the estimate holds, or None if that is unknown."""
    value = gain(sums).value
    if not sums or value is None or abs(value) == margin:
        return None
    needed = sums.branchings * (half_width(sums, comparisons) / (abs(value) - margin)) ** 2
    return int(float(f"{max(1, ceil(needed) - sums.branchings):.2g}"))  # Two digits, since it is a guess.


def variance_saved(curves: Sequence[Sums]) -> float | None:
    """Return the share of a difference's variance that pairing removes, against two branches with luck of their own."""
    paired = apart = 0.0
    for sums in curves:
        gains = sums.gain_squares - sums.gains**2 / sums.branchings
        wins = sums.win_squares - sums.wins**2 / sums.branchings
        together = sums.products - sums.gains * sums.wins / sums.branchings
        paired, apart = paired + gains, apart + gains + 2 * wins + 2 * together
    return 1 - paired / apart if apart > 0 else None


def luck_saved(curves: Sequence[Sums]) -> float | None:
    """Return the share of a difference's variance that subtracting luck removes, if any was subtracted."""
    plain = sum(sums.plain_squares - sums.plain_gains**2 / sums.branchings for sums in curves)
    left = sum(sums.gain_squares - sums.gains**2 / sums.branchings for sums in curves)
    return 1 - left / plain if left != plain and plain > 0 else None
