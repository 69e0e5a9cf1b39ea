"""Widening a 95% interval so that so many of them hold together at 95%, by Bonferroni's method."""

from math import sqrt

from kotsim.analysis.intervals import FALSE_ALARMS, Estimate, z_score


def wider_rate(rate: Estimate, family: int) -> Estimate:
    """Each end is Wilson's for some number of won-or-lost games, and moves as Wilson's would for that number."""
    value, low, high, games = rate
    if value is None or low is None or high is None:
        return rate

    def moved(end: float, side: int) -> float:
        if end == value or not 0 < end < 1:
            return end
        weight = (z_score(family) / z_score()) ** 2 * (end - value) ** 2 / (end * (1 - end))  # z squared, per game
        return (value + weight / 2 + side * sqrt(weight * value * (1 - value) + weight**2 / 4)) / (1 + weight)

    return Estimate(value, max(0.0, moved(low, -1)), min(1.0, moved(high, 1)), games)


def wider_mean(mean: Estimate, family: int, floor: float) -> Estimate:
    from scipy.special import stdtrit

    value, _, high, games = mean
    if value is None or high is None:
        return mean
    together, alone = (float(stdtrit(games - 1, 1 - FALSE_ALARMS / 2 / count)) for count in (family, 1))
    margin = (high - value) * together / alone
    return Estimate(value, max(floor, value - margin), value + margin, games)


def wider_gap(gap: Estimate, family: int, pairs: int) -> Estimate:
    """The interval of the widest gap between seats already allows for so many pairs of them."""
    value, low, high, games = gap
    if value is None or low is None or high is None:
        return gap
    stretch = z_score(family * pairs) / z_score(pairs)
    least, most = (value + (end - value) * stretch for end in (low, high))
    return Estimate(value, max(0.0, least), min(1.0, most), games)


def wider_gain(gain: Estimate, family: int) -> Estimate:
    value, low, high, games = gain
    if value is None or low is None or high is None:
        return gain
    margin = max(high - value, value - low) * z_score(family) / z_score()
    return Estimate(value, max(-1.0, value - margin), min(1.0, value + margin), games)
