"""A tournament's schedule: one A among Bs for every pair of strategies, with each deal in every seat rotation."""

from collections.abc import Callable, Sequence
from itertools import combinations, permutations

from kotsim.errors import BadInput
from kotsim.experiments.experiment import Experiment
from kotsim.runner.plan import Arm
from kotsim.study.files import shipped
from kotsim.study.model import Strategy, Study
from kotsim.study.strategy import load_strategy
from kotsim.wording import counted

DEFAULT_GAMES = 60_000
"""For each pairing, where no study gives a number: whole deals at every table size, and rates to about ±0.4 points."""
_USUAL_FIELD = ("balanced", "aggressive", "racer", "king", "shopper")


def with_full_field(study: Study) -> Study:
    """Return the study as a tournament plays it: each strategy once, and a single one joined by the shipped styles."""
    field = entrants(study)
    if len(field) == 1:
        rivals = [name for name in _USUAL_FIELD if name != field[0].name]
        field += [load_strategy(shipped("strategy")[name]) for name in rivals]
    return study.model_copy(update={"strategies": tuple(field), "seating": "rotate"})


def tournament_arms(study: Study) -> list[Arm]:
    field = entrants(study)
    if len(field) < 2:
        raise BadInput("strategies: a tournament needs two or more, such as --strategies balanced,careful.")
    return lone_arms(study, lambda players: pairings(len(field), players))


def lone_arms(study: Study, pairs: Callable[[int], list[tuple[int, int]]]) -> list[Arm]:
    """`pairs` gives, for a table size, each arm's lone strategy and its opponents, as indices of the entrants."""
    field, arms = entrants(study), []
    for players in study.players:
        # Game i of a deal has the lone strategy in seat i.
        seatings = tuple(tuple(int(seat != lone) for seat in range(players)) for lone in range(players))
        for number, (lone, others) in enumerate(pairs(players)):
            pair = field[lone], field[others]
            arms.append(Arm(number, players, study.seed, study.rules, study.cards, pair, seatings, players))
    return arms


def _introduce(study: Study, arms: Sequence[Arm]) -> str:
    games = sum(arm.in_whole_deals(study.games) for arm in arms)
    return (
        f"{len(entrants(study))} strategies make {counted(len(arms), 'pairing')} "
        f"of {study.games:,} games, in whole deals: {games:,} games in all."
    )


TOURNAMENT = Experiment(
    "tournament", tournament_arms, adapt=with_full_field, default_games=DEFAULT_GAMES, introduce=_introduce
)


def entrants(study: Study) -> list[Strategy]:
    return list({strategy.name: strategy for strategy in study.strategies}.values())


def pairings(strategies: int, players: int) -> list[tuple[int, int]]:
    """Return, by arm, the indices of the lone strategy and of its opponents. A duel is the same from both sides."""
    everyone = range(strategies)
    return list(combinations(everyone, 2) if players == 2 else permutations(everyone, 2))
