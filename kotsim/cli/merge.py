"""`kotsim merge`."""

from pathlib import Path
from typing import Annotated

import typer

from kotsim.cli import options
from kotsim.cli.results import tell
from kotsim.runner.progress import visible_progress
from kotsim.tools.merge import merge_shards

Folders = Annotated[list[Path], typer.Argument(metavar="DIR...", help="The shards' folders.", show_default=False)]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where to store the whole run.", show_default=False)]


def command(
    folders: Folders,
    out: Out,
    overwrite: options.Overwrite = False,
    no_report: options.NoReport = False,
    as_json: options.Json = False,
) -> None:
    """Join the folders of `run --shard I/N` into one run, and write its report.

    The result is that of a run on one machine, row for row. Shards that are missing, unfinished or from another run
    are named. The shards' folders are only read.

    \b
    Examples:
      kotsim merge reports/base-shard-* --out reports/base
      kotsim merge shards/1 shards/2 --out reports/whole --json
    """
    shards = [each for folder in folders for each in _matches(folder.expanduser())]
    run = merge_shards(shards, out.expanduser(), overwrite=overwrite, progress=visible_progress())
    tell(run, no_report=no_report, as_json=as_json)


def _matches(folder: Path) -> list[Path]:
    """The shells of Windows leave a * to the program."""
    is_pattern = "*" in folder.name and "**" not in folder.name and not folder.exists()
    return (sorted(folder.parent.glob(folder.name)) if is_pattern else []) or [folder]
