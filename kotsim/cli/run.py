"""`kotsim run`."""

from typing import Annotated

import typer

from kotsim.cli.simulation import Simulation, simulating
from kotsim.experiments.run.plan import RUN
from kotsim.store.manifest import Shard

ShardOption = Annotated[
    str | None,
    typer.Option("--shard", metavar="I/N", help="Play only the Ith of N shares of the run, for `kotsim merge`."),
]


@simulating
def command(simulation: Simulation, shard: ShardOption = None) -> None:
    """Play a study's games, store them and write the report.

    Options override the study. The same command given twice reuses the stored games, and more --games extend them.
    A study with `card_values`, such as `full`, also measures what each card is worth.

    \b
    Examples:
      kotsim run
      kotsim run full
      kotsim run all-tables --games 100000
      kotsim run --players 2 --strategies balanced,careful
      kotsim run --set rules.rolls=4 --set cards.extra_head.cost=8
      kotsim run my-study.toml --out reports/mine --json
      kotsim run --games 100000000 --shard 3/20
    """
    simulation.carry_out(RUN, shard=None if shard is None else Shard.parse(shard))
