"""Print, as JSON, how many plain games take as much processor time as measuring every card to half a point."""

import json
import os
import tempfile
import time
from pathlib import Path

from kotsim.experiments.cards import run_cards
from kotsim.runner.run import run_study
from kotsim.study.load import load_study

_PLAIN_GAMES = 500_000


def main() -> None:
    os.environ["POLARS_MAX_THREADS"] = "1"
    from kotsim.analysis.card_values import analyse_cards

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def plain_seconds(label: str) -> float:
            start = time.process_time()
            run_study(load_study("base", games=_PLAIN_GAMES), folder / label, workers=1)
            return time.process_time() - start

        run_cards(load_study("base", sets=["branchings=1"]), folder / "warm-up", workers=1)
        plain = plain_seconds("before")
        start = time.process_time()
        results = analyse_cards(run_cards(load_study("base", sets=["precision=0.005"]), folder / "cards", workers=1))
        seconds = time.process_time() - start
        plain += plain_seconds("after")
    figures = {
        "plain_games": seconds / plain * 2 * _PLAIN_GAMES,
        "widest": (results.cards["high"] - results.cards["effect"]).max(),
        "variance_saved": results.tables["variance_saved"].item(),
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
