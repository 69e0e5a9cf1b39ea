"""A skill ladder's schedule: each rung alone among the rung below it, and alone among the top rung."""

from kotsim.experiments.experiment import Experiment
from kotsim.experiments.options import ExperimentStudy
from kotsim.experiments.tournament.plan import lone_arms
from kotsim.runner.plan import Arm
from kotsim.study.model import Study
from kotsim.study.players import Strategy

LADDER_GAMES = 6_000
"""The games of each pairing: whole deals at every table size, and rates to about ±1 point."""


class WithLadder(ExperimentStudy):
    """The study of a run that may have a ladder inside it."""

    ladder: tuple[Strategy, ...] = ()
    """The rungs, weakest first."""
    ladder_games: int = LADDER_GAMES

    def ladder_study(self) -> ExperimentStudy | None:
        if not self.ladder:
            return None
        return ExperimentStudy.of(self, strategies=self.ladder, games=self.ladder_games, seating="rotate")

    def inner_studies(self) -> list[Study]:
        return [*filter(None, [self.ladder_study()]), *super().inner_studies()]


def ladder_pairings(rungs: int) -> list[tuple[int, int]]:
    """Return, by arm, the lone rung and that of its opponents. Rung 0 is the weakest."""
    top = rungs - 1
    return [(rung + 1, rung) for rung in range(top)] + [(rung, top) for rung in range(top)]


class Ladder(Experiment[ExperimentStudy]):
    name = "ladder"
    model = ExperimentStudy
    subject = "the skill ladder"

    def arms(self, study: Study) -> list[Arm]:
        return lone_arms(study, lambda _players: ladder_pairings(len(study.strategies)))


LADDER = Ladder()
