"""Runs inside another run's folder, such as its card studies."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kotsim.errors import BadInput
from kotsim.experiments.experiment import Experiment
from kotsim.runner.plan import PART_GAMES
from kotsim.runner.run import StoreOptions
from kotsim.store.layout import settings_digest
from kotsim.store.manifest import has_manifest
from kotsim.study.model import Study
from kotsim.study.players import played_by

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun

_STRATEGY_LETTERS, _DIGITS = 40, 8
"""Of an inner run's folder. A stored one is found again by its name, so these must not change."""


class InnerRun(NamedTuple):
    experiment: Experiment
    study: Study
    played_by: str = ""
    """The name of a card study. No other has one."""

    @property
    def subject(self) -> str:
        if self.played_by:
            return f"card values, at tables of {self.played_by}"
        return self.experiment.subject or f"a second opinion, by {played_by(self.study.strategies)}"

    def folder(self, outer: Path) -> Path:
        """Other settings get another subfolder, so none replaces another."""
        words = re.sub(r"[^A-Za-z0-9_]+", "-", self.study.strategies[0].name).strip("-")[:_STRATEGY_LETTERS]
        digest = settings_digest(self.study, self.experiment.identity_keys)[:_DIGITS]
        return outer / (f"values-{words}-{digest}" if self.played_by else f"{self.experiment.name}-{digest}")

    def store(self, outer: Path, options: StoreOptions, part_games: int = PART_GAMES) -> "StoredRun":
        """`options` are those of the outer run."""
        workers = StoreOptions(workers=options.get("workers"), pool=options.get("pool"), job=options.get("job"))
        own = StoreOptions(progress=options.get("progress"), part_games=part_games)
        return self.experiment.store(self.study, self.folder(outer), **workers | own)

    def opened(self, outer: Path) -> "StoredRun":
        """Raise BadInput unless it is complete."""
        from kotsim.store.parts import open_run

        folder, study = self.folder(outer), self.study
        if has_manifest(folder):
            stored = open_run(folder)
            self.experiment.verify(folder, stored.manifest)
            size = "branchings" if self.played_by else "games"
            if (self.played_by and study.precision) or getattr(stored.manifest.study, size) >= getattr(study, size):
                return stored
        what = f"card values for {self.played_by}" if self.played_by else self.subject.replace("the skill", "its skill")
        raise BadInput(
            f"The run in {outer} is not complete: it lacks {what}. Give the run's command again to finish it."
        )
