"""Making a card study's part of the pieces in which it was played. However they were cut, the part is the same."""

import polars as pl

from kotsim.experiments.cards.scope import CardTask
from kotsim.runner.execute import Frames
from kotsim.store.layout import BRANCHES, OFFERS


def joined(task: CardTask, pieces: list[Frames]) -> Frames:
    """Each piece's tallies have the same rows. Its branches may be more than are wanted, and count their loops."""
    frames = {table: pl.concat([piece[table] for piece in pieces], rechunk=True) for table in pieces[0]}
    branches = frames[BRANCHES]
    wanted = pl.coalesce(
        pl.col(kind).cast(pl.String).replace_strict(limits, default=None, return_dtype=pl.Int64)
        for kind in ("card", "gift")
        for limits in [{getattr(trial, kind): trial.wanted for trial in task.trials}]
    )
    branches = branches.filter(pl.col("game").rank("dense").over("card", "gift") <= wanted)
    loops = (pl.col("measure") == "loops_cut").cast(pl.Int64) * int(branches["loops_cut"].sum())
    tallies = pieces[0]["tallies"].with_columns(value=loops + sum(piece["tallies"]["value"] for piece in pieces))
    kept = branches.select("game", pl.col("card").cast(frames[OFFERS]["card"].dtype))
    return frames | {
        OFFERS: frames[OFFERS].join(kept, on=["game", "card"], how="semi", maintain_order="left").rechunk(),
        BRANCHES: branches.drop("loops_cut"),
        "tallies": tallies.filter(pl.col("step").is_null() | (pl.col("value") != 0)),
    }
