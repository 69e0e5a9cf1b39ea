"""What a million games of `base` cost in CPU time and disk: to play, to merge and to analyse."""

import os
import tempfile
from pathlib import Path
from time import process_time

from kotsim.analysis.registry import analyse
from kotsim.experiments.full import run_full
from kotsim.experiments.merge import merge_shards
from kotsim.runner.progress import Progress
from kotsim.store.share import Share
from kotsim.study.load import load_study

GAMES = 150_000


def costs(folder: Path, games: int) -> dict[str, float]:
    study, start = load_study(None, games=str(games)), process_time()
    shard = run_full(study, folder / "shard", workers=1, share=Share(number=1, of=1))
    played = process_time()
    run = merge_shards([shard.folder], folder / "whole", overwrite=False, progress=Progress())
    merged = process_time()
    analyse(run)
    return {
        "CPU seconds to play": played - start,
        "CPU seconds to merge": merged - played,
        "CPU seconds to analyse": process_time() - merged,
        "MB": sum(part.stat().st_size for part in run.folder.rglob("*.parquet")) / 1e6,
    }


if __name__ == "__main__":
    os.environ["POLARS_MAX_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as name:
        costs(Path(name) / "warm-up", 1_000)
        for key, cost in costs(Path(name), GAMES).items():
            print(f"{key}: {cost * 1e6 / GAMES:.2f} for a million games")
