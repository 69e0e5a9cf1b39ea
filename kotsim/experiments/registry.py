"""What `report` and `replay` need to know of each command that stores a run."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from kotsim.errors import BadInput
from kotsim.experiments.compare import comparison_arms
from kotsim.experiments.ladder import ladder_arms
from kotsim.experiments.tournament import tournament_arms
from kotsim.runner.plan import run_arms
from kotsim.runner.shard import Arm
from kotsim.store.manifest import Manifest


class Experiment(NamedTuple):
    """The last three are names for `pkgutil.resolve_name`, so that polars and matplotlib load only when needed."""

    arms: Callable[[Manifest], Sequence[Arm]] | None
    """None if its games cannot be replayed."""
    analysis: str
    """From a `StoredRun` to its `Frames`."""
    page: str
    """From the manifest and the frames to a `Page`."""
    headlines: str
    """From the frames of one table size to the `Topic`s that the terminal shows."""


EXPERIMENTS = {
    "run": Experiment(
        lambda manifest: run_arms(manifest.study),
        "kotsim.analysis.full:analyse_full",
        "kotsim.report.full_page:full_page",
        "kotsim.report.full_text:full_headlines",
    ),
    "cards": Experiment(
        lambda manifest: run_arms(manifest.study),
        "kotsim.analysis.card_values:analyse_cards",
        "kotsim.report.cards_page:cards_page",
        "kotsim.report.cards_text:cards_headlines",
    ),
    "compare": Experiment(
        lambda manifest: comparison_arms(manifest.study),
        "kotsim.analysis.comparison:analyse_comparison",
        "kotsim.report.comparison_page:comparison_page",
        "kotsim.report.comparison_text:comparison_headlines",
    ),
    "tournament": Experiment(
        lambda manifest: tournament_arms(manifest.study),
        "kotsim.analysis.tournament:analyse_tournament",
        "kotsim.report.tournament_page:tournament_page",
        "kotsim.report.tournament_text:tournament_headlines",
    ),
    "ladder": Experiment(
        lambda manifest: ladder_arms(manifest.study),
        "kotsim.analysis.ladder:analyse_ladder",
        "kotsim.report.ladder:ladder_page",
        "kotsim.report.ladder:ladder_headlines",
    ),
}
"""By `Manifest.command`."""


def experiment_of(folder: Path, manifest: Manifest) -> Experiment:
    if manifest.command not in EXPERIMENTS:
        raise BadInput(
            f"{folder} was written by `kotsim {manifest.command}`, which this release lacks. Upgrade kotsim."
        )
    return EXPERIMENTS[manifest.command]
