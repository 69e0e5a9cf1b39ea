"""The analysed frames of a stored run, whichever command made it."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from kotsim.experiments.registry import experiment_of

if TYPE_CHECKING:
    from kotsim.analysis.frames import Frames
    from kotsim.store.parts import StoredRun


def analyse(run: "StoredRun") -> "Frames":
    """Return a frame for each key of the run's `summary.json`.

    A study with `card_values` gives `FullResults`, whose `values()` are the frames of a card study.
    """
    results: Frames = resolve_name(experiment_of(run.folder, run.manifest).analysis)(run)
    return results
