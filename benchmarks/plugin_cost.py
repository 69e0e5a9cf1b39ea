"""Print what `careful` costs as a plug-in, as a ratio to `careful` built in. Both play the same games, in turn.

Usage: plugin_cost.py GAMES
"""

import sys
import time
from pathlib import Path
from statistics import median

from kotsim.runner.batch import BATCH_GAMES
from kotsim.runner.match import Match
from kotsim.runner.plan import run_arms
from kotsim.study.load import load_study


def cpu_seconds(match: Match, first: int) -> float:
    start = time.process_time()
    match.play(first, first + BATCH_GAMES)
    return time.process_time() - start


def main(games: int) -> None:
    study = load_study("base", strategies="careful", players="4")
    source = Path(__file__).with_name("careful.py").read_text()
    restated = study.model_copy(update={"strategies": (study.strategies[0].model_copy(update={"plugin": source}),)})
    built_in, plugin = (Match(run_arms(each)[0]) for each in (study, restated))
    for match in (built_in, plugin):
        match.play(0, 1)  # loads its code
    firsts = range(0, games, BATCH_GAMES)
    print(median(cpu_seconds(plugin, first) / cpu_seconds(built_in, first) for first in firsts))


if __name__ == "__main__":
    main(int(sys.argv[1]))
