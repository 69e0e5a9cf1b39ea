"""A whole deck in three figures: its dead cards, its dominant ones, and how far apart their gains are."""

from math import sqrt
from statistics import NormalDist, fmean

from kotsim.analysis.intervals import Estimate, true_spread, z_score
from kotsim.experiments.cards.analysis import CardValues
from kotsim.experiments.cards.gains import HARDLY_EVER

_FEWEST_FOR_SPREAD = 5


def deck_figures(values: CardValues) -> dict[str, Estimate]:
    """Take one table size's frames. A card counts by its estimate; its chance to cross a line gives the interval."""
    size, cards = values.tables.row(0, named=True), values.cards.to_dicts()
    in_reach = [row for row in cards if row["gain"] is not None and (row["affordable"] or 0) >= HARDLY_EVER]
    errors = [(row["gain_high"] - row["gain_low"]) / (2 * z_score()) for row in in_reach]
    gains = [row["gain"] for row in in_reach]

    def count(chances: list[float], sure: int) -> Estimate:
        value = sure + sum(chance > 1 / 2 for chance in chances)
        margin = z_score() * sqrt(sum(chance * (1 - chance) for chance in chances))
        return Estimate(value, max(0.0, value - margin), min(len(cards), value + margin), size["games"])

    freedom = (len(gains) - 1) * (len(gains) >= _FEWEST_FOR_SPREAD)
    measured = [*map(NormalDist, gains, errors)]
    return {
        "dead": count([each.cdf(size["dead_line"]) for each in measured], len(cards) - len(in_reach)),
        "dominant": count([1 - each.cdf(size["dominant_line"]) for each in measured], 0),
        "gain_spread": true_spread([gain - fmean(gains) for gain in gains], errors, freedom, size["games"]),
    }
