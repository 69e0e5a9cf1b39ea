"""Playing a study into a folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kotsim.runner.plan import SHARD_GAMES, run_arms
from kotsim.runner.pool import available_cores
from kotsim.runner.progress import Progress
from kotsim.runner.shard import Arm, Shard
from kotsim.store.folder import claim_folder
from kotsim.store.identity import run_identity
from kotsim.store.manifest import Manifest, Series
from kotsim.store.tables import TABLES
from kotsim.study.model import Study

if TYPE_CHECKING:
    import polars as pl

    from kotsim.runner.execute import Job
    from kotsim.store.parts import StoredRun


def run_study(
    study: Study,
    out: Path,
    *,
    workers: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    shard_games: int = SHARD_GAMES,
    job: "Job | None" = None,
) -> "StoredRun":
    """Play those of the study's games that `out` does not hold yet, and return the complete run.

    Stored games are never dropped: if there are more than the study asks for, the run keeps that length.
    """
    arms = run_arms(study)
    identity = run_identity(study)
    stored = claim_folder(out, identity, overwrite=overwrite)

    # polars is imported only now that the input is accepted, which keeps refusals quick.
    from kotsim.runner.execute import Job, fill_folder
    from kotsim.store.parts import stored_length

    progress = progress or Progress()
    if stored:
        shard_games = stored.series[0].shard_games
        length = stored_length(out, stored)
        if length > study.games:
            progress.note(
                f"The stored run has {length:,} games for each table size, more than the {study.games:,} asked for. "
                "All are kept and reported."
            )
            study = study.model_copy(update={"games": length})
    series = [Series(arm=arm.number, players=arm.players, games=study.games, shard_games=shard_games) for arm in arms]
    manifest = Manifest(command="run", identity=identity, tables=TABLES, series=tuple(series), study=study)
    job = job or Job(_compile, _play)
    return fill_folder(
        out, manifest, arms, job, fresh=not stored, workers=workers or available_cores(), progress=progress
    )


# These two import the engine when called, so a run that is already stored never loads numba.
def _compile(arms: Sequence[Arm], announce: Callable[[], None]) -> None:
    from kotsim.runner.compile import compile_engine

    compile_engine(arms, announce)


def _play(shard: Shard) -> "dict[str, pl.DataFrame]":
    from kotsim.runner.games import play_shard

    return play_shard(shard)
