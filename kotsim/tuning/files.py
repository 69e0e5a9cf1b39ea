"""Tuning from one strategy file into another."""

from pathlib import Path

from kotsim.errors import BadInput
from kotsim.runner.progress import Progress
from kotsim.store.files import claim_file, write_atomically
from kotsim.tuning.outcome import Outcome, verdict
from kotsim.tuning.request import Request
from kotsim.tuning.strategy_text import strategy_text
from kotsim.wording import counted


def tuned_file(out: Path | None, original: Path, overwrite: bool) -> Path:
    """Return the file to write, or refuse it."""
    file = out.expanduser() if out else Path(f"{original.stem}-tuned.toml")
    if file.exists() and file.samefile(original):
        raise BadInput(f"--out: {file} is the strategy to tune, and a search may find nothing better. Name a new file.")
    claim_file(file, ".toml", overwrite=overwrite)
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
