"""The way from a user's input to a stored run. The commands and the Python calls both take it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kotsim.errors import BadInput
from kotsim.experiments.experiment import Experiment
from kotsim.runner.cluster import cluster_pool
from kotsim.runner.progress import Progress
from kotsim.store.folder import locked
from kotsim.store.identity import default_folder
from kotsim.store.manifest import Shard
from kotsim.study.load import load_study
from kotsim.study.model import Study
from kotsim.study.network import training_warnings

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun

Others = Sequence[tuple[str, str, object]]
"""Options that set study keys, as `load_study` takes them."""


@dataclass(frozen=True)
class Request:
    """What a user asks of an experiment."""

    experiment: Experiment
    source: str | None = None
    sets: Sequence[str] = ()
    others: Others = ()
    vary: Sequence[str] = ()
    out: Path | None = None
    shard: Shard | None = None

    def study(self) -> Study:
        experiment = self.experiment
        usual = [f"games={experiment.default_games}"] if self.source is None and experiment.default_games else []
        vary = self.vary if experiment.has_variants else None
        return experiment.adapt(load_study(self.source, sets=[*usual, *self.sets], others=self.others, vary=vary))

    def folder(self, study: Study) -> Path:
        if self.out:
            return self.out.expanduser()
        try:
            as_written = Request(self.experiment, self.source).study()
        except BadInput:  # It is valid only with the options.
            as_written = None
        usual = default_folder(study, as_written, self.experiment.command)
        return self.shard.beside(usual) if self.shard else usual

    @contextmanager
    def stored(
        self,
        study: Study,
        folder: Path,
        progress: Progress,
        *,
        workers: int | None,
        cluster: str | None,
        overwrite: bool,
    ) -> Iterator["StoredRun"]:
        """Play what the folder lacks, and hold it while the caller reads the run."""
        for warning in training_warnings(study):
            progress.warn(warning)
        with locked(folder):
            with cluster_pool(cluster, progress) as pool:
                run = self.experiment.store(
                    study, folder, workers=workers, pool=pool, overwrite=overwrite, progress=progress, shard=self.shard
                )
            yield run
