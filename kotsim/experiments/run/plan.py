"""`kotsim run`: a study's plain games, then the card studies and the ladder that it asks for, each in a subfolder."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from kotsim.errors import BadInput
from kotsim.experiments.cards.plan import run_cards
from kotsim.experiments.cards.scope import check_card_study
from kotsim.experiments.experiment import Experiment
from kotsim.experiments.ladder.plan import LADDER
from kotsim.runner.plan import run_arms
from kotsim.runner.progress import Progress
from kotsim.runner.run import StoreOptions, run_study
from kotsim.store.folder import claim_folder, locked, remove_report
from kotsim.store.identity import card_study_folder, ladder_folder, run_identity
from kotsim.study.model import Study

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun


def run_full(study: Study, out: Path, **options: Unpack[StoreOptions]) -> "StoredRun":
    """Play what `out` lacks of all that the study asks for, and return the run of its plain games."""
    _check_card_values(study)
    with locked(out):
        stored = claim_folder(out, run_identity(study), overwrite=options.get("overwrite", False))
        run = run_study(study, out, **options)
        if stored and _inner_studies(stored.study) != _inner_studies(study):
            remove_report(out)
        progress = options.get("progress") or Progress()
        inner = StoreOptions(
            workers=options.get("workers"), pool=options.get("pool"), job=options.get("job"), progress=progress
        )
        for name, each in run.manifest.card_studies().items():
            progress.note(f"Card values, at tables of {name}:")
            run_cards(each, card_study_folder(out, each), **inner)
        if ladder := run.manifest.ladder_study():
            progress.note("The skill ladder:")
            LADDER.store(ladder, ladder_folder(out, ladder), **inner)
        return run


def _check_card_values(study: Study) -> None:
    for each in study.card_studies().values():
        try:
            check_card_study(each)
        except BadInput as error:
            raise BadInput(f"card_values: {error} Or pass --set card_values=false.") from None


def _inner_studies(study: Study) -> list[Study]:
    return study.with_inner_studies()[1:]


RUN = Experiment("run", run_arms, own_store=run_full)
