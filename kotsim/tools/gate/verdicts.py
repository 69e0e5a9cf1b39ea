"""Judging intervals against bounds."""

from dataclasses import dataclass
from math import hypot, inf
from typing import Literal

from kotsim.analysis.intervals import Estimate
from kotsim.study.bounds import Key

Verdict = Literal["pass", "fail", "undecided"]
VERDICTS: tuple[Verdict, ...] = ("pass", "fail", "undecided")


@dataclass(frozen=True)
class Check:
    key: Key
    estimate: Estimate
    min: float | None
    max: float | None
    compared: tuple[Estimate, Estimate] | None = None
    """The figure in the other run and in this one, where `estimate` is their difference."""

    @property
    def verdict(self) -> Verdict:
        low, high = _span(self.estimate.low, self.estimate.high)
        least, most = _span(self.min, self.max)
        if high < least or low > most:
            return "fail"
        return "pass" if least <= low and high <= most else "undecided"

    def row(self) -> dict[str, object]:
        row = self.key._asdict() | {"subject": self.key.subject or None} | self.estimate._asdict()
        if self.compared:
            before, after = self.compared
            row |= {"before": before.value, "before_games": before.games, "after": after.value}
        return row | {"min": self.min, "max": self.max, "verdict": self.verdict}


def _span(low: float | None, high: float | None) -> tuple[float, float]:
    return -inf if low is None else low, inf if high is None else high


def change(key: Key, before: Estimate, after: Estimate, margin: float) -> Check:
    """Hold a difference within the margin, with Newcombe's interval for independent samples.

    The margin is in points for a share, and a share of the earlier value for any other figure.
    """
    allowed = margin if key.is_share else margin * (before.value or 0)
    value = low = high = None
    if before.value is not None and after.value is not None:
        value = after.value - before.value
        if before.high is not None and after.low is not None:
            low = value - hypot(after.value - after.low, before.high - before.value)
        if before.low is not None and after.high is not None:
            high = value + hypot(after.high - after.value, before.value - before.low)
    return Check(key, Estimate(value, low, high, after.games), 0.0 - allowed, allowed, (before, after))


@dataclass(frozen=True)
class Judgement:
    checks: tuple[Check, ...]
    notes: tuple[str, ...]
    """What a reader must know of how they were judged."""

    def count(self, verdict: Verdict) -> int:
        return sum(check.verdict == verdict for check in self.checks)

    @property
    def verdict(self) -> Verdict:
        return "fail" if self.count("fail") else "undecided" if self.count("undecided") else "pass"

    def stops(self, *, strict: bool) -> bool:
        return self.verdict == "fail" or (strict and self.verdict == "undecided")
