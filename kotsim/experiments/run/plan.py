"""A study's plain games, and then the card studies, ladder and second opinion that it asks for, each in a subfolder."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from pydantic import BeforeValidator

from kotsim.errors import BadInput
from kotsim.experiments.cards.plan import CARDS
from kotsim.experiments.cards.scope import CARD_STUDY_KEYS, card_keys, check_card_study
from kotsim.experiments.experiment import Experiment, Plan, RunRequest
from kotsim.experiments.inner import InnerRun
from kotsim.experiments.tournament.ladder.plan import LADDER
from kotsim.runner.plan import Arm, run_arms
from kotsim.runner.progress import Progress
from kotsim.runner.run import StoreOptions
from kotsim.store.folder import claim_folder, locked, remove_report
from kotsim.store.manifest import Manifest, Shard, stored_manifest
from kotsim.study.bounds import Key, game_keys
from kotsim.study.layers import MEASURER, leads_by_default
from kotsim.study.model import Study
from kotsim.study.players import played_by
from kotsim.study.request import Option

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun


class PlainRequest(RunRequest):
    """Play a study's games, store them and write the report.

    Options override the study. The same command given twice reuses the stored games, and more --games extend them.
    A study with `card_values`, such as `full`, also measures what each card is worth.

    \b
    Examples:
      kotsim run
      kotsim run full
      kotsim run power-up --players 4
      kotsim run all-tables --games 100000
      kotsim run --players 2 --strategies balanced,careful
      kotsim run --set rules.rolls=4 --set cards.extra_head.cost=8
      kotsim run my-study.toml --out reports/mine --json
      kotsim run --games 100000000 --shard 3/20
    """

    shard: Annotated[
        Shard | None,
        BeforeValidator(Shard.parse),
        Option("--shard", "I/N", "Play only the Ith of N shares of the run, for `kotsim merge`."),
    ] = None

    def own_shard(self) -> Shard | None:
        return self.shard


def inner_runs(study: Study, shard: Shard | None = None) -> list[InnerRun]:
    """Return those that fall to a shard, or all. None is split, since a card study's rounds follow from each other."""
    runs = [InnerRun(CARDS, each, name) for name, each in study.card_studies().items()]
    runs += [InnerRun(LADDER, ladder) for ladder in [study.ladder_study()] if ladder]
    runs += [InnerRun(RUN, second) for second in [study.second_study()] if second]
    return [run for place, run in enumerate(runs) if not shard or shard.takes_inner_run(place)]


class Run(Experiment):
    name = checked_as = "run"
    request = PlainRequest
    lacks = "has no card values. Set card_values = true in the study and run it again, or use `kotsim cards`."

    def plan(self, request: RunRequest) -> Plan:
        """Where `expert` measures cards by default, a folder whose findings rest on another strategy keeps to it."""
        plan, layers = super().plan(request), self.layers(request)
        stored, studies = stored_manifest(plan.folder), plan.study.card_values
        if request.overwrite or not (stored and stored.study.card_values and leads_by_default(layers)):
            return plan
        first = stored.study.card_values[0].strategies
        kept = [each for each in studies[1:] if played_by(each.strategies) == played_by(first)]
        if not kept:
            return plan
        study = plan.study.model_copy(update={"card_values": (*kept, *(each for each in studies if each not in kept))})
        note = (
            f"The card values in {plan.folder} lead with {played_by(first)}, and go on so. "
            f"To lead with {MEASURER}, choose another --out, or pass --overwrite."
        )
        return replace(plan, study=study, note=note)

    def arms(self, study: Study) -> list[Arm]:
        """With a roster, each deal is played once with each of its monsters in each seat."""
        arms = run_arms(study)
        return (
            [replace(arm, games_per_deal=arm.players, rotates_monsters=True) for arm in arms]
            if study.rules.evolutions
            else arms
        )

    def store(self, study: Study, out: Path, **options: Unpack[StoreOptions]) -> "StoredRun":
        _check_card_values(study)
        with locked(out):
            stored = claim_folder(out, self.identity(study), overwrite=options.get("overwrite", False))
            run = super().store(study, out, **options)
            if stored and inner_runs(stored.study) != inner_runs(study):
                remove_report(out)
            progress = options.get("progress") or Progress()
            for inner in inner_runs(run.manifest.study, run.manifest.shard):
                progress.note(f"{inner.subject[0].upper()}{inner.subject[1:]}:")
                inner.store(out, options)
            return run

    def keys_read(self, study: Study) -> tuple[str, ...]:
        ladder = ("ladder", "ladder_games") if study.ladder else ("ladder",)
        second = ("second_opinion",) if study.rules.evolutions else ()
        return "games", "card_values", *ladder, *second, "seating", *(CARD_STUDY_KEYS if study.card_values else ())

    def figures(self, manifest: Manifest) -> list[Key]:
        """A run may measure its cards at only some of its table sizes."""
        measured = [key for study in manifest.study.card_studies().values() for key in card_keys(study)]
        return game_keys(manifest.study) + list(dict.fromkeys(measured))


def _check_card_values(study: Study) -> None:
    for each in study.card_studies().values():
        try:
            check_card_study(each)
        except BadInput as error:
            raise BadInput(f"card_values: {error} Or pass --set card_values=false.") from None


RUN = Run()
