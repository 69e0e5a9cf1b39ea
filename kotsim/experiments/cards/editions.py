"""A whole deck in three figures: its dead cards, its dominant ones, and how far apart their gains are."""

from collections.abc import Mapping
from math import sqrt
from statistics import NormalDist, fmean
from typing import Any

from kotsim.analysis.intervals import Estimate, true_spread, z_score
from kotsim.experiments.cards.analysis import CardValues
from kotsim.experiments.cards.gains import HARDLY_EVER

_FEWEST_FOR_SPREAD = 5


def deck_figures(values: CardValues) -> dict[str, Estimate]:
    """Take one table size's frames. A card counts by its estimate; its chance to cross a line gives the interval."""
    size, cards = values.tables.row(0, named=True), values.cards.to_dicts()

    def count(chances: list[float]) -> Estimate:
        value = sum(chance > 1 / 2 for chance in chances)
        margin = z_score() * sqrt(sum(chance * (1 - chance) for chance in chances))
        return Estimate(value, max(0.0, value - margin), min(len(cards), value + margin), size["games"])

    rare = [_chance_below(row, "affordable", HARDLY_EVER) for row in cards]
    dead = [max(each, _chance_below(row, "gain", size["dead_line"])) for row, each in zip(cards, rare, strict=True)]
    strong = [1 - _chance_below(row, "gain", size["dominant_line"]) for row in cards]
    in_reach = [row for row, each in zip(cards, rare, strict=True) if row["gain"] is not None and each <= 1 / 2]
    gains, errors = [row["gain"] for row in in_reach], [_error(row, "gain") for row in in_reach]
    freedom = (len(gains) - 1) * (len(gains) >= _FEWEST_FOR_SPREAD)
    return {
        "dead": count(dead),
        "dominant": count([min(1 - each, other) for each, other in zip(rare, strong, strict=True)]),
        "gain_spread": true_spread([gain - fmean(gains) for gain in gains], errors, freedom, size["games"]),
    }


def _error(row: Mapping[str, Any], key: str) -> float:
    return float(row[f"{key}_high"] - row[f"{key}_low"]) / (2 * z_score())


def _chance_below(row: Mapping[str, Any], key: str, line: float) -> float:
    return 1 / 2 if row[key] is None else NormalDist(row[key], _error(row, key)).cdf(line)
