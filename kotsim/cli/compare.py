"""`kotsim compare`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import typer

from kotsim.cli.simulation import Others, Simulation, simulating
from kotsim.errors import BadInput
from kotsim.experiments.compare import DEFAULT_GAMES, run_comparison
from kotsim.study.load import load_study
from kotsim.study.model import Study

Vary = Annotated[
    list[str] | None,
    typer.Option(
        "--vary",
        metavar="KEY=V1,V2",
        help="A variant for each value of a rule, a card's key, deck, strategies or seating. "
        "A list goes in brackets. Repeatable.",
    ),
]


@dataclass(frozen=True)
class _Comparing(Simulation):
    """A simulation whose study has its variants."""

    vary: Sequence[str] = ()

    def study(self, others: Others = ()) -> Study:
        overrides = {key: getattr(self, key) for key in ("games", "players", "strategies", "seed")}
        return load_study(self.source, **overrides, sets=self.sets or (), others=others, vary=self.vary)

    def _as_written(self, adapt: Callable[[Study], Study]) -> Study | None:
        try:
            return load_study(self.source, vary=())
        except BadInput:
            return None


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
    if simulation.source is None:
        simulation = replace(simulation, sets=[f"games={DEFAULT_GAMES}", *(simulation.sets or ())])
    _Comparing(**vars(simulation), vary=vary or ()).carry_out("compare", run_comparison)
