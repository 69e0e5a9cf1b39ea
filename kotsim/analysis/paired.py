"""One measure in two arms that share their deals. Each deal gives a whole number in each, and is one observation."""

from dataclasses import dataclass, field
from math import inf, sqrt

from kotsim.analysis.deals import Integers, Moments
from kotsim.analysis.intervals import NO_ESTIMATE, Estimate, student_margin

_UNSEEN_DEALS = 4
"""Added to the spread, as in Agresti and Coull's interval, so that a change too rare to have shown keeps a width."""


@dataclass
class Paired:
    whole: int
    """What a deal's number is divided by to give the measure."""
    is_share: bool
    before: Moments = field(default_factory=Moments)
    after: Moments = field(default_factory=Moments)
    change: Moments = field(default_factory=Moments)

    def add(self, before: Integers | None, after: Integers | None) -> None:
        """Add some deals. An arm may lack the measure, as when a strategy plays only in the other."""
        if before is not None:
            self.before += Moments.of(before)
        if after is not None:
            self.after += Moments.of(after)
        if before is not None and after is not None:
            self.change += Moments.of(after - before)

    def level(self, arm: Moments) -> Estimate:
        if arm.deals and self.is_share:
            return arm.rate(self.whole, arm.deals)
        return self._mean(arm, 0, 0, inf)

    def difference(self) -> Estimate:
        if self.is_share:
            return self._mean(self.change, _UNSEEN_DEALS * self.whole**2, -1, 1)
        # A deal that a change does reach is taken to differ as much as two unrelated ones, and by a turn at least.
        unseen = max(self._unpaired_spread() / max(self.change.deals, 1), self.whole**2)
        return self._mean(self.change, _UNSEEN_DEALS * unseen, -inf, inf)

    def variance_saved(self) -> float | None:
        """Return the share of the difference's variance that separate deals would have had, and these have not."""
        if not self.change.deals or not self._unpaired_spread():
            return None
        return 1 - self.change.spread / self._unpaired_spread()

    def _unpaired_spread(self) -> float:
        return self.before.spread + self.after.spread

    def _mean(self, sums: Moments, unseen: float, least: float, most: float) -> Estimate:
        if not sums.deals:
            return NO_ESTIMATE
        value = sums.total / (sums.deals * self.whole)
        if sums.deals == 1:
            return Estimate(value, None, None, 1)
        error = sqrt((sums.spread + unseen) / (sums.deals * (sums.deals - 1))) / self.whole
        margin = student_margin(error, sums.deals)
        return Estimate(value, max(least, value - margin), min(most, value + margin), sums.deals)
