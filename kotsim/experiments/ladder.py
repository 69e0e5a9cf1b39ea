"""A skill ladder's schedule: each rung alone among the rung below it, and alone among the top rung."""

from kotsim.experiments.experiment import Experiment
from kotsim.experiments.tournament import lone_arms
from kotsim.runner.shard import Arm
from kotsim.study.model import Study
from kotsim.study.pairings import ladder_pairings


def ladder_arms(study: Study) -> list[Arm]:
    return lone_arms(study, lambda _players: ladder_pairings(len(study.strategies)))


LADDER = Experiment("ladder", ladder_arms)
