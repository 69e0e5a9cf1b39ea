"""Reducing a card study's branches to sums of integers, a part at a time and in game order."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from kotsim.limits import WHOLE_WIN

Subject = tuple[str | None, str | None]
"""A card's id and None, or None and a gift."""


class Sums(NamedTuple):
    """Over the branchings at one price. Wins are in sixtieths, and a gain is the win with less the win without."""

    branchings: int = 0
    gains: int = 0
    gain_squares: int = 0
    wins: int = 0  # without
    win_squares: int = 0
    products: int = 0  # of the gain and the win without
    taken: int = 0
    used: int = 0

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
        with_, win = ((pl.col(name) * WHOLE_WIN).round().cast(pl.Int64) for name in ("win_with", "win_without"))
        gain = with_ - win
        terms = [gain, gain * gain, win, win * win, gain * win, pl.col("taken"), pl.col("used")]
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
