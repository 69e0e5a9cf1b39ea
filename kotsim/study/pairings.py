"""Who meets whom in a tournament and in a skill ladder. The schedule and the analysis number arms by this."""

from itertools import combinations, permutations

from kotsim.study.model import Strategy, Study


def entrants(study: Study) -> list[Strategy]:
    return list({strategy.name: strategy for strategy in study.strategies}.values())


def pairings(strategies: int, players: int) -> list[tuple[int, int]]:
    """Return, by arm, the indices of the lone strategy and of its opponents. A duel is the same from both sides."""
    everyone = range(strategies)
    return list(combinations(everyone, 2) if players == 2 else permutations(everyone, 2))


def ladder_pairings(rungs: int) -> list[tuple[int, int]]:
    """Return, by arm, the lone rung and that of its opponents. Rung 0 is the weakest."""
    top = rungs - 1
    return [(rung + 1, rung) for rung in range(top)] + [(rung, top) for rung in range(top)]
