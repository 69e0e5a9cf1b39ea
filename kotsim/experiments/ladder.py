"""A skill ladder's schedule: each rung alone among the rung below it, and alone among the top rung."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from kotsim.experiments.experiment import Experiment
from kotsim.experiments.tournament import lone_arms
from kotsim.runner.run import StoreOptions, store_arms
from kotsim.runner.shard import Arm
from kotsim.study.model import Study
from kotsim.study.pairings import ladder_pairings

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun


def ladder_arms(study: Study) -> list[Arm]:
    return lone_arms(study, lambda _players: ladder_pairings(len(study.strategies)))


def run_ladder(study: Study, out: Path, **options: Unpack[StoreOptions]) -> "StoredRun":
    return store_arms("ladder", study, ladder_arms(study), out, **options)


LADDER = Experiment("ladder", ladder_arms, run_ladder)
