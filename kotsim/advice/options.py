"""What the active monster can do in a position."""

from collections import Counter
from itertools import product
from typing import NamedTuple

from kotsim.study.dice import letter
from kotsim.study.situation import Situation
from kotsim.vocabulary import Face


class Option(NamedTuple):
    text: str
    kept: tuple[Face, ...]
    shopping: str = ""
    """The first move in the shop: buy, sweep or pass. Without one, the strategy shops as it likes."""
    slot: int | None = None


def written(dice: tuple[Face, ...]) -> str:
    return " ".join(map(letter, dice))


def keeps(dice: tuple[Face, ...]) -> list[Option]:
    """Return every distinct choice of dice to keep."""
    counts = Counter(sorted(dice))
    options = []
    for numbers in product(*(range(count + 1) for count in counts.values())):
        kept = tuple(face for face, number in zip(counts, numbers, strict=True) for _ in range(number))
        text = "keep all" if len(kept) == len(dice) else f"keep {written(kept) or 'nothing'}"
        options.append(Option(text, kept))
    return options


def purchases(situation: Situation) -> list[Option]:
    """Return the first moves in the shop, affordable or not. Passing comes first."""
    market, dice = situation.scenario.market, situation.dice
    buys = [Option(f"buy {card}", dice, "buy", market.index(card)) for card in dict.fromkeys(market)]
    return [Option("buy nothing", dice, "pass"), *buys, Option("sweep", dice, "sweep")]
