"""`kotsim compare`."""

from typing import Annotated

import typer

from kotsim.cli.simulation import Simulation, simulating
from kotsim.experiments.compare.plan import COMPARE

Vary = Annotated[
    list[str] | None,
    typer.Option(
        "--vary",
        metavar="KEY=V1,V2",
        help="A variant for each value of a rule, a card's key, deck, strategies or seating. "
        "A list goes in brackets. Repeatable.",
    ),
]


@simulating
def command(simulation: Simulation, vary: Vary = None) -> None:
    """Measure what a change does: play the study and its variants on the same deals, and give the differences.

    Each value of --vary is one variant. For several changes at once, add a [variants.NAME] table to the study.
    --games is for each variant and table size, and without a STUDY it defaults to 200,000. Games are stored, reused
    and extended as by `run`.

    \b
    Examples:
      kotsim compare --vary rules.rolls=2,4
      kotsim compare --vary cards.extra_head.cost=5,6,7,8
      kotsim compare duel --vary 'rules.start_energy=[0,1],[0,2]' --vary deck=none
      kotsim compare house-rules.toml
    """
    simulation.carry_out(COMPARE, vary=vary or ())
