"""`kotsim run`: a study's plain games, then the card studies and the ladder that it asks for, each in a subfolder."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from kotsim.errors import BadInput
from kotsim.experiments.cards import run_cards
from kotsim.experiments.experiment import Experiment
from kotsim.experiments.ladder import run_ladder
from kotsim.runner.plan import run_arms
from kotsim.runner.progress import Progress
from kotsim.runner.run import StoreOptions, run_study
from kotsim.store.folder import card_study_folder, claim_folder, ladder_folder, remove_report
from kotsim.store.identity import run_identity
from kotsim.store.lock import holding_folder
from kotsim.study.card_scope import check_study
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
        run_ladder(ladder, ladder_folder(out, ladder), **inner)
    return run


RUN = Experiment("run", run_arms, run_full)
