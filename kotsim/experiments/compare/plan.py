"""A comparison's schedule: arm 0 plays the study, and arm n its nth variant, all on the same deals."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from kotsim.errors import BadInput
from kotsim.experiments.compare.variants import Variation, read_variants
from kotsim.experiments.experiment import Experiment, RunRequest
from kotsim.runner.plan import Arm, run_arms
from kotsim.study.load import study_of
from kotsim.study.messages import shown
from kotsim.study.model import Study
from kotsim.study.request import Option
from kotsim.wording import counted

_VARY_HELP = (
    "A variant for each value of a rule, a card's key, deck, strategies or seating. "
    "A list goes in brackets. Repeatable."
)


class CompareRequest(RunRequest):
    """Measure what a change does: play the study and its variants on the same deals, and give the differences.

    Each value of --vary is one variant. For several changes at once, add a [variants.NAME] table to the study.
    --games is for each variant and table size, and without a STUDY it defaults to 200,000. Games are stored, reused
    and extended as by `run`.

    \b
    Examples:
      kotsim compare --vary rules.rolls=2,4
      kotsim compare --vary cards.extra_head.cost=5,6,7,8
      kotsim compare duel --vary "rules.start_energy=[0,1],[0,2]" --vary deck=none
      kotsim compare house-rules.toml
    """

    vary: Annotated[tuple[Variation, ...], Option("--vary", "KEY=V1,V2", _VARY_HELP, join=Variation.parse)] = ()


class Compare(Experiment):
    name = "compare"
    request = CompareRequest
    default_games = 200_000  # For each variant: differences in win rate to about ±0.25 points.

    def study(self, request: CompareRequest) -> Study:
        layers = self.layers(request)
        study = study_of(layers)
        return study.model_copy(update={"variants": read_variants(study, layers, request.vary)})

    def arms(self, study: Study) -> list[Arm]:
        arms = run_arms(study)
        for number, variant in enumerate(study.variants, 1):
            try:
                arms += [replace(arm, number=number) for arm in run_arms(study.varied(variant))]
            except BadInput as error:
                raise BadInput(f"With the variant {shown(variant.name)}: {error}") from None
        return arms

    def introduction(self, study: Study, arms: Sequence[Arm]) -> str:
        return (
            f"The study and {counted(len(study.variants), 'variant')} play the same {counted(study.games, 'deal')} "
            f"at each table size: {len(arms) * study.games:,} games in all."
        )


COMPARE = Compare()
