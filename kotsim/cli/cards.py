"""`kotsim cards`."""

from dataclasses import replace
from typing import Annotated

import typer

from kotsim.cli.simulation import Simulation, simulating
from kotsim.errors import BadInput
from kotsim.experiments.cards.plan import CARDS


@simulating
def command(
    simulation: Simulation,
    cards: Annotated[
        list[str] | None, typer.Option("--card", metavar="ID", help="Measure only this card. Repeatable.")
    ] = None,
    branchings: Annotated[
        str | None, typer.Option("--branchings", metavar="N", help="For each card and table size. Default: 40,000.")
    ] = None,
    precision: Annotated[
        str | None,
        typer.Option("--precision", metavar="P", help="Instead, go on until each effect is known to 0.5%, say."),
    ] = None,
    margin: Annotated[
        str | None, typer.Option("--margin", metavar="M", help="The effect within which a card is fair. Default: 2%.")
    ] = None,
) -> None:
    """Measure what each card causes: branch games at an offer, buy in one arm and pass in the other.

    Each card gets its effect on the buyer's chance to win, its fair price and a verdict. Here --games is the most
    trunk games to play, past which a card is too rarely affordable.

    \b
    Examples:
      kotsim cards --branchings 5000
      kotsim cards duel --precision 0.5%
      kotsim cards my-study.toml --card my_card --strategies balanced,racer
    """
    if branchings and precision:
        raise BadInput("--branchings and --precision both size the study. Give one of them.")
    others = [
        ("--card", "measure", ",".join(cards) if cards else None),
        ("--branchings", "branchings", branchings),
        ("--precision", "precision", precision),
        ("--margin", "margin", margin),
        ("--games", "trunk_games", simulation.games),
    ]
    replace(simulation, games=None).carry_out(CARDS, others=others)
