"""A skill ladder's schedule: each rung alone among the rung below it, and alone among the top rung."""

from kotsim.experiments.experiment import Experiment
from kotsim.experiments.tournament.plan import lone_arms
from kotsim.runner.plan import Arm
from kotsim.study.model import Study


def ladder_pairings(rungs: int) -> list[tuple[int, int]]:
    """Return, by arm, the lone rung and that of its opponents. Rung 0 is the weakest."""
    top = rungs - 1
    return [(rung + 1, rung) for rung in range(top)] + [(rung, top) for rung in range(top)]


class Ladder(Experiment):
    name = "ladder"
    subject = "the skill ladder"

    def arms(self, study: Study) -> list[Arm]:
        return lone_arms(study, lambda _players: ladder_pairings(len(study.strategies)))


LADDER = Ladder()
