"""The analysis of each command that stores a run."""

from collections.abc import Callable

from kotsim.analysis.frames import Frames
from kotsim.experiments.cards.analysis import analyse_cards
from kotsim.experiments.compare.analysis import analyse_comparison
from kotsim.experiments.ladder.analysis import analyse_ladder
from kotsim.experiments.run.analysis import analyse_full
from kotsim.experiments.tournament.analysis import analyse_tournament
from kotsim.store.manifest import for_command
from kotsim.store.parts import StoredRun

ANALYSES: dict[str, Callable[[StoredRun], Frames]] = {
    "run": analyse_full,
    "cards": analyse_cards,
    "compare": analyse_comparison,
    "tournament": analyse_tournament,
    "ladder": analyse_ladder,
}


def analyse(run: StoredRun) -> Frames:
    """Return a frame for each key of the run's `summary.json`."""
    return for_command(ANALYSES, run.folder, run.manifest)(run)
