"""`kotsim tune`."""

from pathlib import Path
from typing import Annotated

import typer

from kotsim.cli import options
from kotsim.cli.output import print_json, print_line, print_table
from kotsim.runner.pool import available_cores
from kotsim.runner.progress import visible_progress
from kotsim.study.load import load_study
from kotsim.tools.tune.files import chosen_weights, tune_into, tuned_file
from kotsim.tools.tune.outcome import Outcome, gain_row, in_points, verdict
from kotsim.tools.tune.request import Request, load_request
from kotsim.wording import percent

Games = Annotated[str, typer.Option("--games", metavar="N", help="Games for each candidate and table size.")]
Generations = Annotated[str, typer.Option("--generations", metavar="N", help="Rounds of candidates.")]
Confirm = Annotated[
    str, typer.Option("--confirm", metavar="N", help="Fresh games for each table size, to confirm the gain.")
]


def command(
    strategy: Annotated[str, typer.Argument(metavar="STRATEGY", help="A shipped name, or a strategy file.")],
    source: options.StudySource = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="The new strategy file. Default: STRATEGY-tuned.toml.")
    ] = None,
    games: Games = str(Request.games),
    generations: Generations = str(Request.generations),
    confirm: Confirm = str(Request.confirm_games),
    held: Annotated[
        list[str] | None, typer.Option("--hold", metavar="KEYS", help="Weights to leave as they are. Repeatable.")
    ] = None,
    players: options.Players = None,
    strategies: options.Strategies = None,
    seed: options.Seed = None,
    sets: options.Sets = None,
    workers: options.Workers = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file that --out names.")] = False,
    as_json: options.Json = False,
) -> None:
    """Search a strategy's weights for the best win rate against the study's strategies.

    The best weights so far are saved after each generation, so an interruption loses little.

    \b
    Examples:
      kotsim tune mine.toml --out better.toml
      kotsim tune balanced duel --set rules.rolls=4 --out four-rolls.toml
      kotsim tune racer --players 2,4 --strategies aggressive --hold points,smashes
    """
    study = load_study(source, players=players, strategies=strategies, seed=seed, sets=sets or ())
    request, path = load_request(strategy, study, games, generations, confirm, held or ())
    file = tuned_file(out, path, overwrite)
    outcome = tune_into(request, file, workers or available_cores(), visible_progress())
    if as_json:
        rows = [each.row() for each in outcome.confirmations]
        weights = chosen_weights(request, outcome)
        heading = {"strategy": request.strategy.name, "out": str(file), "improved": outcome.improved}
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
