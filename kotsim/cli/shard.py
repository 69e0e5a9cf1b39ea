"""`kotsim run --shard I/N`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kotsim.cli.output import print_json, print_line, print_note
from kotsim.experiments.shares import card_studies_of, ladder_of
from kotsim.store.share import Share
from kotsim.wording import counted

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun

ShardOption = Annotated[
    str | None,
    typer.Option("--shard", metavar="I/N", help="Play only the Ith of N shares of the run, for `kotsim merge`."),
]


def tell_share(run: "StoredRun", share: Share, *, as_json: bool) -> None:
    """A shard gets no report, which would tell of only a part of the run."""
    games, card_values = run.manifest.games, list(card_studies_of(run.manifest))
    extras = [f"card values for {' and '.join(card_values)}"] if card_values else []
    extras += ["the skill ladder"] if ladder_of(run.manifest) else []
    if not games and not extras:
        parts = sum(len(series.planned()) for series in run.manifest.series)
        print_note(f"This shard has nothing to play, since the run has only {counted(parts, 'part')}.")
    if as_json:
        print_json({"games": games, "out": str(run.folder), "shard": str(share), "card_values": card_values})
        return
    also = f", and {' and '.join(extras)}," if extras else ""
    print_line(f"Shard {share}: {counted(games, 'game')}{also} stored in {run.folder}")
    print_line("Join the shards with `kotsim merge DIR... --out DIR`, which writes the report.")
