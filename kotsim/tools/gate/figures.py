"""A stored run's figures, each with an interval that allows for the others being judged."""

from collections.abc import Mapping
from functools import cached_property
from math import comb
from typing import Any

import polars as pl

from kotsim.analysis.intervals import Estimate
from kotsim.analysis.metrics import METRICS
from kotsim.experiments.cards.analysis import CardValues, analyse_cards
from kotsim.experiments.cards.curves import price_range
from kotsim.experiments.run.analysis import Results, analyse_first_card_study, analyse_run
from kotsim.experiments.tournament.analysis import analyse_tournament
from kotsim.store.parts import StoredRun
from kotsim.tools.gate.questions import SEAT_WIN_RATE, Key
from kotsim.tools.gate.widen import wider_gain, wider_gap, wider_mean, wider_rate


class Figures:
    """Analyses only what is asked for. A card study's trunk games are ordinary ones, and give the figures of a run."""

    def __init__(self, run: StoredRun, family: int) -> None:
        self._run, self._family = run, family

    @cached_property
    def _games(self) -> Results:
        return analyse_run(self._run)

    @cached_property
    def _cards(self) -> CardValues:
        if self._run.manifest.command == "cards":
            return analyse_cards(self._run)
        return analyse_first_card_study(self._run)

    @cached_property
    def _strategies(self) -> pl.DataFrame:
        is_tournament = self._run.manifest.command == "tournament"
        return analyse_tournament(self._run).standings if is_tournament else self._games.strategies

    def __getitem__(self, key: Key) -> Estimate:
        figure, players, subject = key

        def read(frame: pl.DataFrame, column: str, **where: Any) -> Estimate:
            return _estimate(frame.filter(players=players, **where).row(0, named=True), column)

        if figure == "seat_advantage":
            return wider_gap(read(self._games.seat_advantage, "seat_advantage"), self._family, comb(players, 2))
        if figure == "price_gap":
            return self._price_gap(players, subject)
        if figure == "mean_turns":
            return wider_mean(read(self._games.length, "mean_turns"), self._family, floor=1.0)
        if figure == "card_effect":
            return wider_gain(read(self._cards.cards, "effect", card=subject), self._family)
        if figure == "knockout_share":
            return wider_rate(read(self._games.endings, "share", ending="knockout"), self._family)
        if figure == SEAT_WIN_RATE:
            return wider_rate(read(self._games.seats, "win_rate", seat=int(subject)), self._family)
        if figure == "win_rate":
            return wider_rate(read(self._strategies, "win_rate", strategy=subject), self._family)
        if figure in METRICS and self._games.metrics is not None:
            metric = read(self._games.metrics, "value", metric=figure)
            return wider_rate(metric, self._family) if key.is_share else wider_mean(metric, self._family, floor=0.0)
        raise KeyError(figure)

    def _price_gap(self, players: int, card: str) -> Estimate:
        """The fair price less the printed one. An end is None where the prices tried do not bound it."""
        row = self._cards.cards.filter(players=players, card=card).row(0, named=True)
        curve = self._cards.curves.filter(players=players, card=card).sort("price")
        gains = [wider_gain(_estimate(point, "gain"), self._family) for point in curve.iter_rows(named=True)]
        if not gains:
            return Estimate(None, None, None, 0)
        _, lows, highs, _ = zip(*gains, strict=True)
        fair, (low, high) = row["fair_price"], price_range(curve["price"].to_list(), lows, highs)
        if fair is not None:
            low, high = None if low is None else min(low, fair), None if high is None else max(high, fair)
        elif row["beyond"]:
            low, high = (low, None) if row["beyond"] == "above" else (None, high)
        value, least, most = (None if price is None else price - row["cost"] for price in (fair, low, high))
        return Estimate(value, least, most, row["games"])


def _estimate(row: Mapping[str, Any], column: str) -> Estimate:
    return Estimate(row[column], row["low"], row["high"], row["games"])
