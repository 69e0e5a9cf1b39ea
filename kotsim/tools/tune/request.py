"""What to tune, checked before anything is compiled."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from kotsim.errors import BadInput
from kotsim.experiments.tournament.plan import entrants
from kotsim.limits import MAX_GAMES, MAX_PLAYERS
from kotsim.runner.plan import Arm
from kotsim.study.deck import Deck
from kotsim.study.files import locate
from kotsim.study.messages import Where, unknown
from kotsim.study.model import Strategy, Study
from kotsim.study.strategy import load_strategy
from kotsim.study.tables import read_option
from kotsim.study.values import Whole
from kotsim.study.weights import Weights

CANDIDATES = 24
"""In a generation. Twice CMA-ES's usual number for this many weights, since win rates are noisy."""
_GAMES = Whole(1, MAX_GAMES // 1000)
"""A search plays about a thousand times this number."""
_GENERATIONS = Whole(1, 10_000)


@dataclass(frozen=True)
class Request:
    strategy: Strategy
    study: Study
    """Its strategies are the field."""
    games: int = 6_000
    """For each candidate and table size."""
    generations: int = 40
    confirm_games: int = 200_000
    held: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.strategy.bot != "heuristic":
            raise BadInput(f'STRATEGY: {self.strategy.name} has no numbers to tune. Only bot = "heuristic" does.')
        for key in self.held:
            if key not in Weights.model_fields:
                raise Where.option("--hold").refuse(unknown("key", key, Weights.model_fields))
        if len(self.free) < 2:
            raise BadInput("--hold: leave at least two keys free to search.")
        if len(self.field) >= MAX_PLAYERS:
            raise BadInput(f"strategies: a field has at most {MAX_PLAYERS - 1} different ones, not {len(self.field)}.")

    @property
    def free(self) -> list[str]:
        return [key for key in Weights.model_fields if key not in self.held]

    @property
    def field(self) -> list[Strategy]:
        return entrants(self.study)

    def deals(self, games: int, players: int) -> int:
        """Round up to whole deals, of which an interval needs two."""
        return max(2, -(-games // players))

    def arm(self, weights: dict[str, float], players: int) -> Arm:
        """Seat a candidate, as strategy 0, in every seat of each deal. Deals start the field's list at each place."""
        listed = [1 + self.field.index(strategy) for strategy in self.study.strategies]
        lineups = [(0, *islice(cycle(listed), start, start + players - 1)) for start in range(len(listed))]
        seatings = tuple(lineup[seat:] + lineup[:seat] for lineup in lineups for seat in range(players))
        candidate = self.strategy.model_copy(update={"weights": weights})
        study = self.study
        return Arm(0, players, study.seed, study.rules, study.cards, (candidate, *self.field), seatings, players)


def load_request(
    strategy: str, study: Study, games: object, generations: object, confirm: object, held: Sequence[str]
) -> tuple[Request, Path]:
    """Return what the options ask for, and the strategy's file. None stands for an option's default."""
    path = locate("strategy", strategy, Path(), Where.option("STRATEGY"))
    request = Request(
        load_strategy(path, Deck.of(study.cards)),
        study,
        games=read_option("--games", _GAMES, games, Request.games),
        generations=read_option("--generations", _GENERATIONS, generations, Request.generations),
        confirm_games=read_option("--confirm", _GAMES, confirm, Request.confirm_games),
        held=tuple(key.strip() for keys in held for key in keys.split(",")),
    )
    return request, path
