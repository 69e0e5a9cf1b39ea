"""Store a run as one warm worker does, and print its cost as JSON. Usage: one_worker.py GAMES [KEY=VALUE ...]"""

import json
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from kotsim.runner.run import run_study
from kotsim.study.load import load_study

_RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


def main(games: str, *sets: str) -> None:
    os.environ["POLARS_MAX_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        run_study(load_study("base", games=100, sets=sets), Path(folder, "warm-up"), workers=1)
        start = time.perf_counter()
        run = run_study(load_study("base", games=games, sets=sets), Path(folder, "run"), workers=1)
        seconds = time.perf_counter() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_PER_MB
        turns = sum(run.read(part, "games", ["turns"])["turns"].cast(int).sum() for part in run.parts)
    print(json.dumps({"ns_per_turn": seconds * 1e9 / turns, "peak_mb": peak}))


if __name__ == "__main__":
    main(*sys.argv[1:])
