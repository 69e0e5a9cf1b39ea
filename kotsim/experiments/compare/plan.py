"""A comparison's schedule: arm 0 plays the study, and arm n its nth variant, all on the same deals."""

from collections.abc import Sequence
from dataclasses import replace

from kotsim.errors import BadInput
from kotsim.experiments.experiment import Experiment
from kotsim.runner.plan import Arm, run_arms
from kotsim.study.messages import shown
from kotsim.study.model import Study
from kotsim.wording import counted

DEFAULT_GAMES = 200_000
"""For each variant, where no study gives a number: differences in win rate to about ±0.25 points."""


def comparison_arms(study: Study) -> list[Arm]:
    arms = run_arms(study)
    for number, variant in enumerate(study.variants, 1):
        try:
            arms += [replace(arm, number=number) for arm in run_arms(study.varied(variant))]
        except BadInput as error:
            raise BadInput(f"With the variant {shown(variant.name)}: {error}") from None
    return arms


def _introduce(study: Study, arms: Sequence[Arm]) -> str:
    return (
        f"The study and {counted(len(study.variants), 'variant')} play the same {counted(study.games, 'deal')} "
        f"at each table size: {len(arms) * study.games:,} games in all."
    )


COMPARE = Experiment("compare", comparison_arms, default_games=DEFAULT_GAMES, has_variants=True, introduce=_introduce)
