"""From what surveys have measured of one card to the versions worth listing next, and to the one to recommend."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from math import ceil, inf
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from kotsim.experiments.cards.gains import HARDLY_EVER, Gain, lines
from kotsim.experiments.cards.study import CardStudy
from kotsim.limits import MAX_AMOUNT
from kotsim.messages import listed
from kotsim.study.game import Card
from kotsim.vocabulary.checks import takes
from kotsim.vocabulary.effect import Effect
from kotsim.vocabulary.english import describe_effects
from kotsim.wording import counted

_LADDER = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13)
"""The first prices tried, whatever the card's own is."""
_MOST_PRICES = 8
_DEAD_CAUTION, _DOMINANT_CAUTION = 0.5, 1.5
"""Standard errors by which a gain should clear each line. The first is shared out over the table sizes.

It must be small. Every card that is made a safe bargain makes the others look dearer, and prices would fall to nothing.
"""
_NEARBY = 3.5
"""The weight of another price falls to nothing at this distance."""
_PRIOR = 1**-2, 0.05**-2
"""Where there is little to go by, a purchase is taken to bring at most a win, and to change by 5 points an energy."""
_LEAST_ERROR = 1e-5
_DOMINANCE, _UNPLAYED = 3, 2
"""A dominant card is as bad as so many dead ones. One that is dead at every table size counts so many more."""
_DOMINANT_FIRST = 100
_NUMBERS = ("amount", "fee", "charges")
_MOST_REWORDINGS = 4
_BEYOND = 2
"""Other numbers are first tried so far beyond the prices that the card's own have come to."""

Measured = dict[int, dict[int, Gain]]
"""By price, and then by table size."""


def _smoothed(gains: dict[int, Gain]) -> list[tuple[float, float]]:
    """Return a gain and its error for each price.

    How often a card is bought is known well, and what a purchase brings is not. So that is read off a straight line
    through the nearby prices. A dearer card is then taken to gain no more.
    """
    prices = np.array(list(gains), float)
    rates, values, errors = (
        np.array([(each.buy_rate, each.value, each.error) for each in gains.values()]).reshape(-1, 3).T
    )
    errors, fitted, spreads = np.maximum(errors, _LEAST_ERROR), [], []
    for price, rate, own_error in zip(prices, rates, errors, strict=True):
        terms = rates[:, None] * np.column_stack([np.ones_like(prices), prices - price])
        weighted = terms.T * np.clip(1 - np.abs(prices - price) / _NEARBY, 0, None) / errors**2
        shares = rate * np.linalg.solve(weighted @ terms + np.diag(_PRIOR), weighted)[0]
        fitted.append(shares @ values)
        spreads.append(np.linalg.norm(shares * errors) or own_error)
    falling = (
        isotonic_regression(fitted, weights=np.power(spreads, -2.0), increasing=False).x if gains else np.array([])
    )
    return list(zip(falling.round(9).tolist(), np.round(spreads, 9).tolist(), strict=True))


class Curve:
    """One wording of a card: its gain at each price that was listed for everybody."""

    def __init__(self, study: CardStudy, card: Card, measured: Measured) -> None:
        self._study, self.card, self._measured, self.prices = study, card, measured, sorted(measured)

    def at(self, price: int) -> Card:
        return self.card.model_copy(update={"cost": price})

    @cached_property
    def _fitted(self) -> dict[tuple[int, int], tuple[float, float]]:
        """A gain and its error by price and table size, up to the first price that is out of reach."""
        fitted: dict[tuple[int, int], tuple[float, float]] = {}
        for players in self._study.players:
            gains = {price: self._measured[price][players] for price in self.prices}
            rare = min(
                (price for price, gain in gains.items() if gain.affordable < HARDLY_EVER * gain.seen), default=inf
            )
            known = {price: gain for price, gain in gains.items() if gain.offers and price < rare}
            fitted |= {(price, players): each for price, each in zip(known, _smoothed(known), strict=True)}
        return fitted

    def role(self, price: int, players: int, caution: float = 0) -> str:
        if (price, players) not in self._fitted:
            return "dead"
        (dead, dominant), (gain, error) = lines(self._study, players), self._fitted[price, players]
        if gain + caution * _DOMINANT_CAUTION * error > dominant and gain > (dead + dominant) / 2:
            return "dominant"
        return "dead" if gain - caution * _DEAD_CAUTION / len(self._study.players) * error < dead else "sound"

    def sizes(self, price: int, role: str, caution: float = 0) -> list[int]:
        return [players for players in self._study.players if self.role(price, players, caution) == role]

    def harm(self, price: int, caution: float = 0) -> float:
        """Count the table sizes at which a price is not sound. The further above the line, the worse."""
        dominant = self.sizes(price, "dominant", caution)
        excess = sum(max(self._fitted[price, each][0] - lines(self._study, each)[1], 0) * each for each in dominant)
        dead = len(self.sizes(price, "dead", caution))
        return dead + _UNPLAYED * (dead == len(self._study.players)) + _DOMINANCE * (len(dominant) + excess)

    def urgency(self, price: int) -> float:
        """For ranking cards. One that is dominant anywhere comes before any that is only dead."""
        return self.harm(price) + self.harm(price, caution=1) + _DOMINANT_FIRST * bool(self.sizes(price, "dominant"))

    @cached_property
    def sure(self) -> list[int]:
        """The prices that are sound at every table size, with room for error."""
        return [price for price in self.prices if not self.harm(price, caution=1)]

    @cached_property
    def sound(self) -> list[int]:
        """Those, or if there are none, the safest of the ones that seem so."""
        risks = {price: int(self.harm(price, caution=1)) for price in self.prices if not self.harm(price)}
        return [price for price, risk in risks.items() if risk == min(risks.values())]

    def best(self) -> int:
        """Return the sound price nearest the card's own, or else the nearest of the least harmful."""
        own = self.card.cost
        harms = {
            price: 0 if self.sound else self.harm(price) + self.harm(price, 1) for price in self.sound or self.prices
        }
        return min(harms, key=lambda price: (harms[price], abs(price - own), -price))

    def worth_trying(self) -> list[int]:
        """Return the prices from the last that is dominant somewhere to the first that is dead somewhere."""
        dominant = max((price for price in self.prices if self.sizes(price, "dominant", 1)), default=0)
        further = min(ceil(1.5 * self.prices[-1]) + 1, MAX_AMOUNT)
        dead = min((price for price in self.prices if self.sizes(price, "dead")), default=further)
        low, high = min(dominant, max(dead - 1, 0)), max(dead, min(dominant + 1, MAX_AMOUNT))
        steps = min(high - low, _MOST_PRICES - 1)
        return sorted({low + (high - low) * step // max(steps, 1) for step in range(steps + 1)})

    def fault(self, price: int) -> str:
        """Say what is wrong with a price, such as "dead with 2 players, and dominant with 6"."""
        for caution, hedge in ((0, ""), (1, "too near to ")):
            found = {role: sizes for role in ("dominant", "dead") if (sizes := self.sizes(price, role, caution))}
            if found:
                return ", and ".join(f"{hedge}{role} with {listed(found[role], 'and')} players" for role in found)
        return ""

    def obstacle(self) -> str:
        """Say why no price is sound."""
        reasons = defaultdict(list)
        for players in self._study.players:
            reasons[self._at_one_size(players)].append(players)
        return "; ".join(f"with {listed(sizes, 'and')} players {reason}" for reason, sizes in reasons.items())

    def _at_one_size(self, players: int) -> str:
        roles = {price: self.role(price, players) for price in self.prices}
        if sound := [price for price, role in roles.items() if role == "sound"]:
            return f"it is sound at {sound[0]}" + f" to {sound[-1]}" * (len(sound) > 1)
        if not any(gains[players].offers for gains in self._measured.values()):
            return "it was never on offer"
        for cheap, dear in pairwise(roles):
            if roles[cheap] != roles[dear]:
                fate = "dead" if (dear, players) in self._fitted else "hardly ever affordable"
                return f"it is dominant at {cheap}, and {fate} at {dear}"
        return "it is dead even when free" if "dead" in roles.values() else f"it is dominant even at {self.prices[-1]}"


class Choice(NamedTuple):
    card: Card
    """As it is recommended."""
    sound: Sequence[int]
    """The prices of that wording."""
    note: str
    benefit: float = 0.0


class Pricing:
    """All that is known of one card. The first survey's decks are wild, so it only fills what the others leave."""

    def __init__(self, study: CardStudy, card: Card) -> None:
        self._study, self.card = study, card
        self._rough: dict[Card, dict[int, Gain]] = defaultdict(dict)
        self._fine: dict[Card, dict[int, Gain]] = defaultdict(dict)

    def add(self, version: Card, players: int, gain: Gain, *, is_rough: bool) -> None:
        (self._rough if is_rough else self._fine)[version].setdefault(players, Gain()).add(gain)

    def _curves(self) -> list[Curve]:
        """The card's own wording comes first."""
        wordings: dict[Card, Measured] = {self.card: {}}
        for version, gains in (self._rough | self._fine).items():
            wordings.setdefault(version.model_copy(update={"cost": self.card.cost}), {})[version.cost] = gains
        return [Curve(self._study, *each) for each in wordings.items()]

    def candidates(self, *, may_reword: bool) -> list[Card]:
        own, *others = self._curves()
        if not own.prices:
            return [own.at(price) for price in sorted({*_LADDER, self.card.cost})]
        prices = own.worth_trying()
        versions = [own.at(price) for price in sorted({*prices, self.card.cost})]
        if others and not own.sound:
            best = min(others, key=lambda curve: curve.harm(curve.best(), caution=1))
            return versions + [best.at(price) for price in best.worth_trying()]
        if may_reword and not own.sound:
            near = range(max(prices[0] - _BEYOND, 0), min(prices[-1] + _BEYOND, MAX_AMOUNT) + 1, 1 + len(prices) // 3)
            return versions + [
                each.model_copy(update={"cost": price}) for each in _rewordings(self.card) for price in near
            ]
        return versions

    def choice(self) -> Choice:
        own, *others = self._curves()
        price, before = own.best(), own.urgency(self.card.cost)
        if own.sound:
            note = (
                "Sound as it is."
                if price == self.card.cost
                else f"At {self.card.cost} it is {own.fault(self.card.cost)}."
            )
            return Choice(own.at(price), own.sound, note, before)
        why = f"No price is sound: {own.obstacle()}."
        if mended := [curve for curve in others if curve.sure]:
            curve = min(mended, key=lambda each: abs(each.best() - self.card.cost))
            note = f"{why} It is sound with another effect: {curve.card.text}"
            return Choice(curve.at(curve.best()), curve.sound, note, before)
        tried = f" Nor did {counted(len(others), 'change')} to its numbers mend that." if others else ""
        least = f" At {price} it does least harm." if price != self.card.cost else ""
        return Choice(own.at(price), (), why + tried + least, before - own.urgency(price))

    def unchanged(self, reason: str) -> Choice:
        own = self._curves()[0]
        note = f"At {self.card.cost} it is {own.fault(self.card.cost)}."
        note += "" if own.sound else f" No price is sound: {own.obstacle()}."
        return Choice(self.card, own.sound, f"{note} {reason}")


def _rewordings(card: Card) -> list[Card]:
    """Return the card with one number of one effect raised or lowered."""
    changed = [
        (*card.effects[:index], other, *card.effects[index + 1 :])
        for index, effect in enumerate(card.effects)
        for other in _renumbered(effect)
    ]
    return [
        card.model_copy(update={"effects": each, "text": describe_effects(each)}) for each in changed[:_MOST_REWORDINGS]
    ]


def _renumbered(effect: Effect) -> Iterator[Effect]:
    for key in (key for key in _NUMBERS if takes(effect, key)):
        number = getattr(effect, key)
        least = min(number, max(effect.do.about.least_amount, 1) if key == "amount" else 1)
        for other in (number + max(1, number // 2), number - max(1, number // 3)):
            if least <= other <= MAX_AMOUNT:
                yield effect.model_copy(update={key: other})
