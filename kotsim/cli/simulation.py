"""What the commands that store a run have in common: their options, and the way from those to a printed result."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from kotsim.cli import options
from kotsim.cli.interrupts import advising
from kotsim.cli.results import tell
from kotsim.experiments.experiment import Experiment
from kotsim.experiments.request import Others, Request
from kotsim.runner.progress import visible_progress
from kotsim.store.manifest import Shard


@dataclass(frozen=True)
class Simulation:
    """The options that all such commands take."""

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

    def carry_out(
        self, experiment: Experiment, *, others: Others = (), vary: Sequence[str] = (), shard: Shard | None = None
    ) -> None:
        """Store the study's games and present them. `others` are the command's own options."""
        shared = [(f"--{key}", key, getattr(self, key)) for key in ("games", "players", "strategies", "seed")]
        request = Request(experiment, self.source, self.sets or (), [*shared, *others], vary, self.out, shard)
        study = request.study()
        folder = request.folder(study)
        again = "the same command without --overwrite" if self.overwrite else "the same command"
        storing = request.stored(
            study, folder, visible_progress(), workers=self.workers, cluster=self.cluster, overwrite=self.overwrite
        )
        with advising(f"Finished games stay in {folder}, and {again} carries on from them."), storing as run:
            tell(run, no_report=self.no_report, as_json=self.as_json)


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
