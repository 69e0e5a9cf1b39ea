"""Tuning from one strategy file into another."""

from collections.abc import Sequence
from pathlib import Path

from kotsim.errors import BadInput
from kotsim.limits import MAX_GAMES
from kotsim.runner.progress import Progress
from kotsim.store.files import file_in_the_way, write_atomically
from kotsim.study.deck import Deck
from kotsim.study.files import locate
from kotsim.study.messages import Where
from kotsim.study.model import Study
from kotsim.study.strategy import load_strategy
from kotsim.study.tables import read_value
from kotsim.study.values import Whole
from kotsim.tuning.outcome import Outcome, gain_row
from kotsim.tuning.request import Request
from kotsim.tuning.strategy_text import strategy_text
from kotsim.wording import counted

_GAMES = Whole(1, MAX_GAMES // 1000)
_GENERATIONS = Whole(1, 10_000)


def load_request(
    strategy: str, study: Study, games: object, generations: object, confirm: object, held: Sequence[str]
) -> tuple[Request, Path]:
    """Return what the options ask for, and the strategy's file."""
    path = locate("strategy", strategy, Path(), Where.option("STRATEGY"))
    request = Request(
        load_strategy(path, Deck({card.id: card for card in study.cards}, study.deck_text)),
        study,
        games=read_value(_GAMES, games, Where.option("--games")),
        generations=read_value(_GENERATIONS, generations, Where.option("--generations")),
        confirm_games=read_value(_GAMES, confirm, Where.option("--confirm")),
        held=tuple(key.strip() for keys in held for key in keys.split(",")),
    )
    return request, path


def claim_file(out: Path | None, original: Path, overwrite: bool) -> Path:
    file = out.expanduser() if out else Path(f"{original.stem}-tuned.toml")
    if file.suffix.lower() != ".toml" or file.is_dir():
        raise BadInput(f"--out: {file} must be the name of a .toml file.")
    if file.exists() and file.samefile(original):
        raise BadInput(f"--out: {file} is the strategy to tune, and a search may find nothing better. Name a new file.")
    if file.exists() and not overwrite:
        raise BadInput(f"--out: {file} exists. Name a new file, or pass --overwrite.")
    if nearest := file_in_the_way(file.absolute().parent):
        raise BadInput(f"--out: {nearest} is a file, so {file} cannot be written.")
    return file


def tune_into(request: Request, file: Path, workers: int, progress: Progress) -> Outcome:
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
        outcome = tune(request, workers, progress, keep)
    except KeyboardInterrupt as interrupt:
        if saved:
            interrupt.add_note(f"The best weights so far are in {file}. Tune that file to go on from them.")
        raise
    save(chosen_weights(request, outcome), verdict(outcome))
    return outcome


def chosen_weights(request: Request, outcome: Outcome) -> dict[str, float]:
    return outcome.found if outcome.improved else request.strategy.weights


def in_points(row: dict[str, float]) -> str:
    return f"{row['gain'] * 100:+.2f} ({row['low'] * 100:+.2f} to {row['high'] * 100:+.2f})"


def verdict(outcome: Outcome) -> str:
    figure = f"{in_points(gain_row(outcome.gain))} points of win rate, in {counted(outcome.gain.games, 'fresh game')}"
    return f"Gain: {figure}." if outcome.improved else f"No gain was confirmed: {figure}. The weights are unchanged."
