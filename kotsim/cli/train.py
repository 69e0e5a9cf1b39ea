"""`kotsim train`."""

from pathlib import Path
from typing import Annotated

import tomlkit
import typer

from kotsim.cli import options
from kotsim.cli.output import print_json, print_line
from kotsim.files import claim_file, write_together
from kotsim.runner.pool import available_cores
from kotsim.runner.progress import visible_progress
from kotsim.study.load import load_study


def command(
    source: options.StudySource = None,
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="The new strategy file.")] = Path("trained.toml"),
    rounds: Annotated[int, typer.Option("--rounds", metavar="N", min=2, max=100_000, help="More play better.")] = 80,
    seed: options.Seed = None,
    sets: options.Sets = None,
    workers: options.Workers = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the files that --out names.")] = False,
    as_json: options.Json = False,
) -> None:
    """Train expert for a study's rules and deck, at every table size.

    It writes a strategy file, and beside it the network, as JSON. The same seed gives the same network.

    \b
    Examples:
      kotsim train --out mine.toml
      kotsim train three-rerolls --out expert-4.toml
    """
    study, file = load_study(source, seed=seed, sets=sets or ()), out.expanduser()
    claim_file(file, ".toml", overwrite=overwrite)
    network_file = file.with_suffix(".json")
    claim_file(network_file, ".json", overwrite=overwrite)
    from kotsim.tools.train.rounds import train

    network = train(study, rounds, workers or available_cores(), visible_progress())
    description = f"Looks ahead with a network trained on the study {study.name}: seed {study.seed}, {rounds} rounds."
    strategy = {"description": description, "bot": "expert", "network": network_file.name}
    write_together({network_file: network.model_dump_json().encode() + b"\n", file: tomlkit.dumps(strategy).encode()})
    if as_json:
        print_json({"out": str(file), "network": str(network_file)})
    else:
        print_line(f"Strategy: {file}")
