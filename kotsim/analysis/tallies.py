"""A run's `tallies` table, added up over parts. docs/formats.md lists the measures."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kotsim.store.parts import Part, StoredRun


@dataclass
class Tallies:
    """Each inner counter holds the sums of one measure, by the word after its dot: `top`, `games` and so on."""

    of_cards: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By measure and card."""
    series: defaultdict[tuple[str, int], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """By measure and step."""
    habits: defaultdict[tuple[str, str], defaultdict[int, Counter[str]]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(Counter))
    )
    """By habit and strategy, and then by arm."""
    loops_cut: int = 0


def add_up_tallies(run: StoredRun, parts: Iterable[Part]) -> Tallies:
    """The sums are Python's integers, since squares over many parts can pass 64 bits."""
    tallies = Tallies()
    for part in parts:
        rows = run.read(part, "tallies", ["measure", "strategy", "card", "step", "value"]).rows()
        for measure, strategy, card, step, value in rows:
            name, _, kind = measure.partition(".")
            if step is not None:
                tallies.series[name, step][kind] += value
            elif strategy is not None:
                tallies.habits[name, strategy][part.arm][kind] += value
            elif card is not None:
                tallies.of_cards[name, card] += value
            elif name == "loops_cut":
                tallies.loops_cut += value
    return tallies
