"""`kotsim tournament`."""

from kotsim.cli.simulation import Simulation, simulating
from kotsim.experiments.tournament.plan import TOURNAMENT


@simulating
def command(simulation: Simulation) -> None:
    """Rank strategies: each plays alone among each other, with every deal in every seat rotation.

    A single strategy meets balanced and the shipped styles. --games is for each pairing and table size, and without
    a STUDY it defaults to 60,000. Games are stored, reused and extended as by `run`.

    \b
    Examples:
      kotsim tournament
      kotsim tournament --strategies mine.toml --players 2,4
      kotsim tournament --strategies balanced,careful,berserker --players 2 --games 200000
    """
    simulation.carry_out(TOURNAMENT)
