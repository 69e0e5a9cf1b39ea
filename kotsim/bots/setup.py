"""Plain Python that turns a strategy into what the engine seats: four entries, and the memory that they share."""

from dataclasses import dataclass

from kotsim.bots import heuristic, yardsticks
from kotsim.bots.mind import Mind
from kotsim.bots.minds import new_mind
from kotsim.native.jit import Entry
from kotsim.native.records import new_record
from kotsim.study.model import Card, Rules, Strategy

_DECISIONS = {
    "heuristic": (heuristic.keep, heuristic.yields, heuristic.shop, heuristic.use),
    "random": (yardsticks.keeps_at_random, yardsticks.yields_at_random, *[yardsticks.chooses_at_random] * 2),
    "berserker": (yardsticks.keeps_smashes, yardsticks.never_yields, *[yardsticks.declines] * 2),
    "careful": (yardsticks.keeps_carefully, yardsticks.yields_carefully, *[yardsticks.declines] * 2),
}


@dataclass(frozen=True)
class Bot:
    decisions: tuple[Entry, ...]
    mind: Mind


def decisions_of(strategy: Strategy) -> tuple[Entry, ...]:
    """Return a strategy's entries, in the order of `Decision`."""
    return _DECISIONS[strategy.bot]


def new_bot(strategy: Strategy, rules: Rules, cards: tuple[Card, ...]) -> Bot:
    if strategy.bot != "heuristic":
        return Bot(decisions_of(strategy), new_record(Mind))
    return Bot(decisions_of(strategy), new_mind(strategy, rules, cards))
