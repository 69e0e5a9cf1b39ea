"""How shards are played. The engine is imported only when called for, so a run that is stored never loads numba."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from kotsim.runner.shard import Arm, Shard

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Job:
    """How one kind of shard is played."""

    prepare: Callable[[Sequence[Arm], Callable[[], None]], None]
    """Called once before any worker starts, with a function to call if it has to compile."""
    play: Callable[[Shard], "dict[str, pl.DataFrame]"]
    """Returns a frame for each table. Workers import it by name."""


def prepare(arms: Sequence[Arm], announce: Callable[[], None], *, branching: bool = False) -> None:
    from kotsim.runner.branching import branch_batch
    from kotsim.runner.compile import compile_engine

    compile_engine(arms, announce, also=[branch_batch] if branching else [])


def play(shard: Shard) -> "dict[str, pl.DataFrame]":
    if shard.trials:
        from kotsim.runner.branches import play_branches

        return play_branches(shard)
    from kotsim.runner.games import play_shard

    return play_shard(shard)


PLAYING = Job(prepare, play)
BRANCHING = Job(partial(prepare, branching=True), play)
