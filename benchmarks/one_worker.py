"""Print, as JSON, what it costs one warm worker to store a run. The baseline is timed just before and just after.

Usage: one_worker.py BASELINE BASELINE_GAMES GAMES [KEY=VALUE ...]
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

from process import run

from kotsim.experiments.run.plan import RUN
from kotsim.study.load import load_study

_FIXED_TABLES = ("games", "seats", "cards")


def main(baseline: str, baseline_games: str, games: str, *sets: str) -> None:
    os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1")
    study = load_study("base", games=games, sets=sets)
    tables = sorted({min(*study.players, 4), 4})  # The baseline seats at most four.

    def baseline_turns() -> dict[int, float]:
        return {players: run(baseline, players, baseline_games).figures["ns_per_turn"] for players in tables}

    with tempfile.TemporaryDirectory() as folder:
        RUN.store(load_study("base", games=100, sets=sets), Path(folder, "warm-up"), workers=1)
        before, start = baseline_turns(), time.process_time()
        stored = RUN.store(study, Path(folder, "run"), workers=1)
        seconds, after = time.process_time() - start, baseline_turns()
        turns = sum(stored.read(part, "games", ["turns"])["turns"].cast(int).sum() for part in stored.parts)
        size = sum(part.path(stored.folder, table).stat().st_size for part in stored.parts for table in _FIXED_TABLES)
    figures = {"ns": seconds * 1e9 / float(turns), "bytes_per_game": size / stored.manifest.games}
    print(json.dumps(figures | {f"baseline_{players}": (before[players] + after[players]) / 2 for players in tables}))


if __name__ == "__main__":
    main(*sys.argv[1:])
