"""What the commands that store a run have in common: their options, and the way from those to a printed result."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Unpack

from kotsim.cli import options
from kotsim.cli.interrupts import advising
from kotsim.cli.output import print_line, print_note
from kotsim.cli.report import present
from kotsim.errors import BadInput
from kotsim.runner.cluster import cluster_pool
from kotsim.runner.progress import visible_progress
from kotsim.runner.run import StoreOptions
from kotsim.store.folder import default_folder
from kotsim.store.lock import locked
from kotsim.study.load import load_study
from kotsim.study.model import Study
from kotsim.study.network import training_warnings
from kotsim.wording import counted

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun

Others = Sequence[tuple[str, str, object]]
"""A command's own options that set study keys, as `load_study` takes them."""


class Store(Protocol):
    def __call__(self, study: Study, out: Path, /, **options: Unpack[StoreOptions]) -> "StoredRun": ...


@dataclass(frozen=True)
class Simulation:
    source: options.StudySource = None
    games: options.Games = None
    players: options.Players = None
    strategies: options.Strategies = None
    seed: options.Seed = None
    sets: options.Sets = None
    workers: options.Workers = None
    cluster: options.Cluster = None
    out: options.Out = None
    overwrite: options.Overwrite = False
    no_report: options.NoReport = False
    as_json: options.Json = False

    def study(self, others: Others = ()) -> Study:
        return load_study(
            self.source,
            games=self.games,
            players=self.players,
            strategies=self.strategies,
            seed=self.seed,
            sets=self.sets or (),
            others=others,
        )

    def carry_out(
        self, command: str, store: Store, adapt: Callable[[Study], Study] = lambda study: study, others: Others = ()
    ) -> None:
        """Store the study's games and present them. `adapt` makes the command's own changes to a loaded study."""
        study = adapt(self.study(others))
        for warning in training_warnings(study):
            print_note(f"Warning: {warning}")
        folder = self.out.expanduser() if self.out else self.usual_folder(study, self._as_written(adapt), command)
        again = "the same command without --overwrite" if self.overwrite else "the same command"
        with advising(f"Finished games stay in {folder}, and {again} carries on from them."), locked(folder):
            progress = visible_progress()
            with cluster_pool(self.cluster, progress) as pool:
                run = store(study, folder, workers=self.workers, pool=pool, overwrite=self.overwrite, progress=progress)
            self.tell(run)

    def usual_folder(self, study: Study, as_written: Study | None, command: str) -> Path:
        return default_folder(study, as_written, command)

    def tell(self, run: "StoredRun") -> None:
        if self.no_report and not self.as_json:
            print_line(f"{counted(run.manifest.games, 'game')} stored in {run.folder}")
        else:
            present(run, write=not self.no_report, as_json=self.as_json)

    def _as_written(self, adapt: Callable[[Study], Study]) -> Study | None:
        """Return the study without the options, or None if it is valid only with them."""
        try:
            return adapt(load_study(self.source))
        except BadInput:
            return None


def simulating(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of `Simulation` in place of a command's first parameter, and then its own options."""
    shared = inspect.signature(Simulation).parameters
    _, *own = inspect.signature(command).parameters.values()
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*shared.values(), *own)]

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        simulation = Simulation(**{name: given.pop(name) for name in shared})
        command(simulation, **given)

    vars(gathered)["__signature__"] = inspect.Signature(parameters)
    gathered.__annotations__ = {each.name: each.annotation for each in parameters}
    return gathered
