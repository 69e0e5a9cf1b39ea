"""`kotsim run --shard I/N`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kotsim.cli.output import print_json, print_line, print_note
from kotsim.cli.simulation import Simulation
from kotsim.experiments.shares import card_studies_of, ladder_of, run_share
from kotsim.store.share import Share
from kotsim.study.model import Study
from kotsim.wording import counted

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun

ShardOption = Annotated[
    str | None,
    typer.Option("--shard", metavar="I/N", help="Play only the Ith of N shares of the run, for `kotsim merge`."),
]


@dataclass(frozen=True, kw_only=True)
class _Sharing(Simulation):
    share: Share

    def usual_folder(self, study: Study, as_written: Study | None, command: str) -> Path:
        return self.share.beside(super().usual_folder(study, as_written, command))

    def tell(self, run: "StoredRun") -> None:
        """A shard gets no report, which would tell of only a part of the run."""
        games, card_values = run.manifest.games, list(card_studies_of(run.manifest))
        extras = [f"card values for {' and '.join(card_values)}"] if card_values else []
        extras += ["the skill ladder"] if ladder_of(run.manifest) else []
        if not games and not extras:
            parts = sum(len(series.planned()) for series in run.manifest.series)
            print_note(f"This shard has nothing to play, since the run has only {counted(parts, 'part')}.")
        if self.as_json:
            print_json({"games": games, "out": str(run.folder), "shard": str(self.share), "card_values": card_values})
            return
        also = f", and {' and '.join(extras)}," if extras else ""
        print_line(f"Shard {self.share}: {counted(games, 'game')}{also} stored in {run.folder}")
        print_line("Join the shards with `kotsim merge DIR... --out DIR`, which writes the report.")


def play_share(simulation: Simulation, shard: str) -> None:
    share = Share.parse(shard)
    _Sharing(**vars(simulation), share=share).carry_out("run", partial(run_share, share=share))
