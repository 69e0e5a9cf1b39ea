"""`kotsim report`."""

from kotsim.cli import options
from kotsim.cli.results import present
from kotsim.experiments.registry import EXPERIMENTS
from kotsim.store.manifest import for_command, read_manifest


def command(folder: options.RunFolder, as_json: options.Json = False) -> None:
    """Rebuild a stored run's report, without playing any games.

    \b
    Examples:
      kotsim report reports/base
      kotsim report reports/base --json
    """
    for_command(EXPERIMENTS, folder, read_manifest(folder))  # A refusal comes before polars is loaded.
    from kotsim.store.parts import open_run

    present(open_run(folder), write=True, as_json=as_json)
