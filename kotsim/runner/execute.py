"""Filling a claimed folder: play the tasks that it lacks, and store them."""

import pickle
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from kotsim.errors import KotsimError
from kotsim.runner.plan import Arm, Job, Task
from kotsim.runner.pool import Pool, local_pool
from kotsim.runner.progress import Progress
from kotsim.store.folder import remove_leftovers, remove_report, remove_run
from kotsim.store.manifest import Manifest, write_manifest
from kotsim.store.parts import Part, StoredRun, encode_part, expected_parts, missing_parts, write_part
from kotsim.wording import counted

_compiling = threading.Lock()
"""A cluster worker's threads can play at once, each on records of its own, but must load code one at a time."""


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


def _tasks(parts: list[Part], arms: Sequence[Arm]) -> list[tuple[Part, Task]]:
    arm_of = {(arm.number, arm.players): arm for arm in arms}
    # The arms advance together, so that an interrupted run is close to a complete shorter one.
    in_order = sorted(parts, key=lambda part: part.first)
    return [(part, Task(arm_of[part.arm, part.players], part.first, part.games)) for part in in_order]


def play_parts(
    folder: Path, tasks: Sequence[tuple[Part, Task]], job: Job, pool: Pool, advance: Callable[[int], object]
) -> None:
    def store(planned: tuple[Part, Task], contents: dict[str, bytes]) -> None:
        part, _ = planned
        write_part(folder, part, contents)
        advance(part.games)

    pool.run(_Encoder(job), tasks, store)


@dataclass(frozen=True)
class _Encoder:
    """Plays a task into bytes. Only the parent writes, so a worker needs no access to the folder."""

    job: Job

    def __call__(self, planned: tuple[Part, Task]) -> dict[str, bytes]:
        part, task = planned
        return {table: encode_part(part, table, frame) for table, frame in self.job.play(task).items()}


def answer_remotely(request: bytes) -> bytes:
    """On a cluster's worker, for which nobody has compiled: return a task's result, or the error in its place."""
    encoder, (part, task) = pickle.loads(request)
    try:
        with _compiling:
            encoder.job.prepare([task.arm], lambda: None)
        return pickle.dumps(encoder((part, task)))
    except KotsimError as error:
        return pickle.dumps(error)
