"""`kotsim tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kotsim.cli import options
from kotsim.cli.output import print_json, print_line, print_table
from kotsim.errors import BadInput
from kotsim.limits import MAX_GAMES
from kotsim.report.wording import counted, percent
from kotsim.runner.pool import available_cores
from kotsim.runner.progress import visible_progress
from kotsim.store.files import write_atomically
from kotsim.study.deck import Deck
from kotsim.study.files import locate
from kotsim.study.load import load_study
from kotsim.study.messages import Where
from kotsim.study.strategy import load_strategy
from kotsim.study.tables import read_value
from kotsim.study.values import Whole
from kotsim.tuning.outcome import gain_row
from kotsim.tuning.request import Request
from kotsim.tuning.strategy_text import strategy_text

if TYPE_CHECKING:
    from kotsim.tuning.outcome import Outcome

_GAMES = Whole(1, MAX_GAMES // 1000)


def command(
    strategy: Annotated[str, typer.Argument(metavar="STRATEGY", help="A shipped name, or a strategy file.")],
    source: options.StudySource = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="The new strategy file. Default: STRATEGY-tuned.toml.")
    ] = None,
    games: Annotated[str, typer.Option("--games", metavar="N", help="Games for each candidate and table size.")] = str(
        Request.games
    ),
    generations: Annotated[
        int, typer.Option("--generations", metavar="N", min=1, max=10_000, help="Rounds of candidates.")
    ] = Request.generations,
    confirm: Annotated[
        str, typer.Option("--confirm", metavar="N", help="Fresh games for each table size, to confirm the gain.")
    ] = str(Request.confirm_games),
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
    path = locate("strategy", strategy, Path(), Where.option("STRATEGY"))
    request = Request(
        load_strategy(path, Deck({card.id: card for card in study.cards}, study.deck_text)),
        study,
        games=read_value(_GAMES, games, Where.option("--games")),
        generations=generations,
        confirm_games=read_value(_GAMES, confirm, Where.option("--confirm")),
        held=tuple(key.strip() for keys in held or () for key in keys.split(",")),
    )
    file = out.expanduser() if out else Path(f"{path.stem}-tuned.toml")
    _claim(file, path, overwrite)
    outcome = _search(request, file, workers or available_cores())
    if as_json:
        rows = [each.row() for each in outcome.confirmations]
        weights = _chosen(request, outcome)
        heading = {"strategy": request.strategy.name, "out": str(file), "improved": outcome.improved}
        print_json(heading | gain_row(outcome.gain) | {"tables": rows, "weights": weights})
    else:
        _print_outcome(outcome, file)


def _claim(file: Path, original: Path, overwrite: bool) -> None:
    if file.suffix.lower() != ".toml" or file.is_dir():
        raise BadInput(f"--out: {file} must be the name of a .toml file.")
    if file.exists() and file.samefile(original):
        raise BadInput(f"--out: {file} is the strategy to tune, and a search may find nothing better. Name a new file.")
    if file.exists() and not overwrite:
        raise BadInput(f"--out: {file} exists. Name a new file, or pass --overwrite.")
    nearest = next(folder for folder in file.absolute().parents if folder.exists())
    if not nearest.is_dir():
        raise BadInput(f"--out: {nearest} is a file, so {file} cannot be written.")


def _search(request: Request, file: Path, workers: int) -> "Outcome":
    from kotsim.tuning.tune import tune

    study, saved = request.study, []
    field = ", ".join(strategy.name for strategy in request.field)
    origin = f"Tuned against {field}, under the study {study.name}, with {', '.join(map(str, study.players))} players."

    def save(weights: dict[str, float], remark: str) -> None:
        write_atomically(file, strategy_text(request.strategy, weights, [origin, remark], file.parent).encode())
        saved.append(file)

    def keep(weights: dict[str, float], done: int) -> None:
        save(weights, f"The best after {counted(done, 'generation')}. Its gain is not confirmed.")

    try:
        outcome = tune(request, workers, visible_progress(), keep)
    except KeyboardInterrupt as interrupt:
        if saved:
            interrupt.add_note(f"The best weights so far are in {file}. Tune that file to go on from them.")
        raise
    save(_chosen(request, outcome), _verdict(outcome))
    return outcome


def _chosen(request: Request, outcome: "Outcome") -> dict[str, float]:
    return outcome.found if outcome.improved else request.strategy.weights


def _points(row: dict[str, float]) -> str:
    return f"{row['gain'] * 100:+.2f} ({row['low'] * 100:+.2f} to {row['high'] * 100:+.2f})"


def _verdict(outcome: "Outcome") -> str:
    figure = f"{_points(gain_row(outcome.gain))} points of win rate, in {counted(outcome.gain.games, 'fresh game')}"
    return f"Gain: {figure}." if outcome.improved else f"No gain was confirmed: {figure}. The weights are unchanged."


def _print_outcome(outcome: "Outcome", file: Path) -> None:
    rows = [
        [str(row["players"]), percent(row, "before"), percent(row, "after"), _points(row), f"{row['games']:,}"]
        for row in (each.row() for each in outcome.confirmations)
    ]
    print_table("Win rates on fresh deals", ["Players", "Before", "After", "Gain, points", "Games"], rows)
    print_line()
    print_line(_verdict(outcome))
    print_line(f"Strategy: {file}")
