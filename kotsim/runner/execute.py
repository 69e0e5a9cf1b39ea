"""Filling a claimed folder: play the shards that it lacks, and store them."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import polars as pl

from kotsim.runner.jobs import Job
from kotsim.runner.pool import Pool, local_pool
from kotsim.runner.progress import Progress
from kotsim.runner.shard import Arm, Shard
from kotsim.store.folder import remove_leftovers, remove_report, remove_run
from kotsim.store.manifest import Manifest, write_manifest
from kotsim.store.parts import Part, StoredRun, encode_part, expected_parts, missing_parts, write_part
from kotsim.wording import counted


def fill_folder(
    folder: Path,
    manifest: Manifest,
    arms: Sequence[Arm],
    job: Job,
    *,
    fresh: bool,
    workers: int,
    progress: Progress,
    pool: Pool | None = None,
) -> StoredRun:
    """Make the folder hold the manifest's run. If `fresh`, a run that is there now is removed."""
    parts = expected_parts(manifest)
    missing = parts if fresh else missing_parts(folder, manifest)
    if missing:
        # This comes first, so that a stored run is still there if the new one cannot start.
        job.prepare(arms, progress.compiling)
    if fresh:
        remove_run(folder)
    elif missing:
        remove_report(folder)  # From here on it would tell of other games than the manifest does.
    remove_leftovers(folder, {part.name for part in parts})
    write_manifest(folder, manifest)
    done = manifest.games - sum(part.games for part in missing)
    if done:
        progress.note(f"Reusing {counted(done, 'stored game')}.")
    if missing:
        hired = nullcontext(pool) if pool else local_pool(min(workers, len(missing)))
        with progress.counting(done, manifest.games) as advance, hired as pool:
            play_parts(folder, _tasks(missing, arms), job, pool, advance)
    return StoredRun(folder, manifest, tuple(parts))


def _tasks(parts: list[Part], arms: Sequence[Arm]) -> list[tuple[Part, Shard]]:
    arm_of = {(arm.number, arm.players): arm for arm in arms}
    # The arms advance together, so that an interrupted run is close to a complete shorter one.
    in_order = sorted(parts, key=lambda part: part.first)
    return [(part, Shard(arm_of[part.arm, part.players], part.first, part.games)) for part in in_order]


def play_parts(
    folder: Path, tasks: Sequence[tuple[Part, Shard]], job: Job, pool: Pool, advance: Callable[[int], object]
) -> None:
    def store(task: tuple[Part, Shard], contents: dict[str, bytes]) -> None:
        part, _ = task
        write_part(folder, part, contents)
        advance(part.games)

    pool.run(partial(_play_and_encode, job.play), tasks, store)


def _play_and_encode(play: Callable[[Shard], dict[str, pl.DataFrame]], task: tuple[Part, Shard]) -> dict[str, bytes]:
    """Workers return bytes and only the parent writes, so a worker needs no access to the folder."""
    part, shard = task
    return {table: encode_part(part, table, frame) for table, frame in play(shard).items()}
