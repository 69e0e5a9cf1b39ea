"""The runs inside a run: its card studies and its skill ladder, each in a subfolder."""

from kotsim.errors import BadInput
from kotsim.store.identity import card_study_folder, ladder_folder
from kotsim.store.manifest import has_manifest
from kotsim.store.parts import StoredRun, open_run


def open_card_studies(run: StoredRun) -> dict[str, StoredRun]:
    """Return a run's card studies by who plays them, or raise BadInput unless all are complete."""
    found = {}
    for name, study in run.manifest.study.card_studies().items():
        folder = card_study_folder(run.folder, study)
        stored = open_run(folder) if has_manifest(folder) else None
        if not stored or (not study.precision and stored.manifest.study.branchings < study.branchings):
            raise _lacks(run, f"card values for {name}")
        found[name] = stored
    return found


def open_ladder(run: StoredRun) -> StoredRun | None:
    """Return a run's skill ladder if its study asks for one, or raise BadInput unless that is complete."""
    study = run.manifest.study.ladder_study()
    if not study:
        return None
    folder = ladder_folder(run.folder, study)
    stored = open_run(folder) if has_manifest(folder) else None
    if not stored or stored.manifest.study.games < study.games:
        raise _lacks(run, "its skill ladder")
    return stored


def _lacks(run: StoredRun, what: str) -> BadInput:
    return BadInput(
        f"The run in {run.folder} is not complete: it lacks {what}. Give the run's command again to finish it."
    )
