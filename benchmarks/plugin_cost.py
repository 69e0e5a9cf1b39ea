"""Print, as JSON, what `careful` costs as a plug-in, as a ratio to `careful` built in. Both play the same games."""

import json
import time
from pathlib import Path
from statistics import quantiles

from kotsim.runner.batch import BATCH_GAMES
from kotsim.runner.match import Match
from kotsim.runner.plan import run_arms
from kotsim.study.load import load_study

PAIRS = 200


def cpu_seconds(match: Match, first: int) -> float:
    start = time.thread_time()
    match.play(first, first + BATCH_GAMES)
    return time.thread_time() - start


def main() -> None:
    study = load_study("base", strategies="careful", players="4")
    source = Path(__file__).with_name("careful.py").read_text()
    restated = study.model_copy(update={"strategies": (study.strategies[0].model_copy(update={"plugin": source}),)})
    built_in, plugin = (Match(run_arms(each)[0]) for each in (study, restated))
    firsts = range(0, PAIRS * BATCH_GAMES, BATCH_GAMES)
    ratios = [cpu_seconds(plugin, first) / cpu_seconds(built_in, first) for first in firsts]
    print(json.dumps(dict(zip(("low", "median", "high"), quantiles(ratios), strict=True))))


if __name__ == "__main__":
    main()
