"""`kotsim run`: a study's plain games, then the card studies and the ladder that it asks for, each in a subfolder."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from kotsim.errors import BadInput
from kotsim.experiments.card_plan import check_study
from kotsim.experiments.cards import run_cards
from kotsim.experiments.ladder import ladder_arms
from kotsim.runner.progress import Progress
from kotsim.runner.run import StoreOptions, run_study, store_arms
from kotsim.store.folder import card_study_folder, claim_folder, ladder_folder, remove_report
from kotsim.store.identity import run_identity
from kotsim.store.lock import holding_folder
from kotsim.study.model import Study

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun


@holding_folder
def run_full(study: Study, out: Path, **options: Unpack[StoreOptions]) -> "StoredRun":
    """Play what `out` lacks of all that the study asks for, and return the run of its plain games."""
    wanted, ladder = study.card_studies(), study.ladder_study()
    for each in wanted.values():
        try:
            check_study(each)
        except BadInput as error:
            raise BadInput(f"card_values: {error} Or pass --set card_values=false.") from None
    stored = claim_folder(out, run_identity(study), overwrite=options.get("overwrite", False))
    run = run_study(study, out, **options)
    if stored and (stored.study.card_studies(), stored.study.ladder_study()) != (wanted, ladder):
        remove_report(out)
    progress = options.get("progress") or Progress()
    share, workers, pool = options.get("share"), options.get("workers"), options.get("pool")
    inner = StoreOptions(workers=workers, pool=pool, job=options.get("job"), progress=progress)
    for place, (name, each) in enumerate(wanted.items()):
        if share and not share.takes_inner_run(place):
            continue
        progress.note(f"Card values, at tables of {name}:")
        run_cards(each, card_study_folder(out, each), **inner)
    if ladder and (not share or share.takes_inner_run(len(wanted))):
        progress.note("The skill ladder:")
        store_arms("ladder", ladder, ladder_arms(ladder), ladder_folder(out, ladder), **inner)
    return run


def open_card_studies(run: "StoredRun") -> "dict[str, StoredRun]":
    """Return a run's card studies by who plays them, or raise BadInput unless all are complete."""
    from kotsim.store.manifest import has_manifest
    from kotsim.store.parts import open_run

    found = {}
    for name, study in run.manifest.study.card_studies().items():
        folder = card_study_folder(run.folder, study)
        stored = open_run(folder) if has_manifest(folder) else None
        if not stored or (not study.precision and stored.manifest.study.branchings < study.branchings):
            raise _lacks(run, f"card values for {name}")
        found[name] = stored
    return found


def open_ladder(run: "StoredRun") -> "StoredRun | None":
    """Return a run's skill ladder if its study asks for one, or raise BadInput unless that is complete."""
    from kotsim.store.manifest import has_manifest
    from kotsim.store.parts import open_run

    study = run.manifest.study.ladder_study()
    if not study:
        return None
    folder = ladder_folder(run.folder, study)
    stored = open_run(folder) if has_manifest(folder) else None
    if not stored or stored.manifest.study.games < study.games:
        raise _lacks(run, "its skill ladder")
    return stored


def _lacks(run: "StoredRun", what: str) -> BadInput:
    return BadInput(
        f"The run in {run.folder} is not complete: it lacks {what}. Give the run's command again to finish it."
    )
