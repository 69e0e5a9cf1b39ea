"""From a study to its arms: who sits where, at each table size."""

from itertools import cycle, islice, permutations

from kotsim.errors import BadInput
from kotsim.runner.shard import Arm
from kotsim.study.model import Strategy, Study

SHARD_GAMES = 50_000
"""Enough that a shard's overhead vanishes, and few enough that it is played in about a second."""

Seating = tuple[int, ...]


def run_arms(study: Study) -> list[Arm]:
    """Return the arms of `kotsim run`, one for each table size."""
    smallest = min(study.players)
    if len(study.strategies) > smallest:
        raise BadInput(
            f"strategies: {len(study.strategies)} are listed, but a table of {smallest} players seats at most "
            f"{smallest}. List fewer strategies, or raise players."
        )
    strategies = _each_once(study.strategies)
    listed = [strategies.index(strategy) for strategy in study.strategies]
    arms = []
    for players in sorted(set(study.players)):
        lineup = tuple(islice(cycle(listed), players))
        seatings = distinct_seatings(lineup) if study.seating == "rotate" else (lineup,)
        arms.append(Arm(0, players, study.seed, study.rules, study.cards, strategies, seatings))
    return arms


def distinct_seatings(lineup: Seating) -> tuple[Seating, ...]:
    """Return every distinct order of a line-up, in groups of rotations, the longest groups first.

    Each group puts every strategy equally often in every seat, so a run that stops part-way through the list is
    nearly as fair as one that does not.
    """
    groups: list[list[Seating]] = []
    seen: set[Seating] = set()
    for seating in permutations(lineup):
        if seating not in seen:
            groups.append(_rotations(seating))
            seen.update(groups[-1])
    return tuple(seating for group in sorted(groups, key=len, reverse=True) for seating in group)


def _rotations(seating: Seating) -> list[Seating]:
    return list(dict.fromkeys(seating[start:] + seating[:start] for start in range(len(seating))))


def _each_once(strategies: tuple[Strategy, ...]) -> tuple[Strategy, ...]:
    by_name: dict[str, Strategy] = {}
    for strategy in strategies:
        if by_name.setdefault(strategy.name, strategy) != strategy:
            raise BadInput(f"strategies: two different ones are called {strategy.name!r}. Give one another `name`.")
    return tuple(by_name.values())
