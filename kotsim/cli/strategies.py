"""`tune` and `train`, which write a new strategy."""

from pathlib import Path

from kotsim.cli import options
from kotsim.cli.options import taking
from kotsim.cli.output import print_json, print_line, print_table
from kotsim.runner.progress import visible_progress
from kotsim.tools.train.request import TrainRequest, train_into_files
from kotsim.tools.tune.files import tune_into_file
from kotsim.tools.tune.outcome import Outcome, gain_row, in_points, verdict
from kotsim.tools.tune.request import TuneRequest
from kotsim.wording import percent


@taking(TuneRequest)
def tune_command(request: TuneRequest, as_json: options.Json = False) -> None:
    strategy, file, weights, outcome = tune_into_file(request, visible_progress())
    if as_json:
        rows = [each.row() for each in outcome.confirmations]
        heading = {"strategy": strategy, "out": str(file), "improved": outcome.improved}
        print_json(heading | gain_row(outcome.gain) | {"tables": rows, "weights": weights})
    else:
        _print_outcome(outcome, file)


def _print_outcome(outcome: Outcome, file: Path) -> None:
    rows = [
        [str(row["players"]), percent(row, "before"), percent(row, "after"), in_points(row), f"{row['games']:,}"]
        for row in (each.row() for each in outcome.confirmations)
    ]
    print_table("Win rates on fresh deals", ["Players", "Before", "After", "Gain, points", "Games"], rows)
    print_line()
    print_line(verdict(outcome))
    print_line(f"Strategy: {file}")


@taking(TrainRequest)
def train_command(request: TrainRequest, as_json: options.Json = False) -> None:
    train_into_files(request, visible_progress())
    if as_json:
        print_json({"out": str(request.out), "network": str(request.network_file)})
    else:
        print_line(f"Strategy: {request.out}")
