"""`kotsim cards`: playing a card study's rounds into a folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from kotsim.experiments.cards.scope import CardTask, check_card_study, trunk_limit
from kotsim.experiments.experiment import Experiment
from kotsim.runner.plan import Arm, Job, run_arms
from kotsim.runner.pool import available_cores
from kotsim.runner.progress import Progress
from kotsim.runner.run import StoreOptions
from kotsim.store.folder import claim_folder, locked
from kotsim.store.identity import run_identity
from kotsim.study.model import Study

if TYPE_CHECKING:
    import polars as pl

    from kotsim.store.parts import StoredRun


def run_cards(study: Study, out: Path, **options: Unpack[StoreOptions]) -> "StoredRun":
    """Play what `out` lacks of a card study, and return the complete run. A finished study never shrinks."""
    arms = run_arms(check_card_study(study))
    with locked(out):
        stored = claim_folder(out, run_identity(study, "cards"), overwrite=options.get("overwrite", False))

        from kotsim.experiments.cards.rounds import CardRounds

        progress = options.get("progress") or Progress()
        if stored and stored.finished:
            study = _no_smaller(study, stored.study, progress)
        rounds = CardRounds(study, arms, out, options.get("job") or BRANCHING, progress, fresh=not stored)
        return rounds.play(options.get("workers") or available_cores(), options.get("pool"))


def _no_smaller(study: Study, stored: Study, progress: Progress) -> Study:
    if stored.branchings > study.branchings and not study.precision:
        progress.note(
            f"The stored study has {stored.branchings:,} branchings for each card, more than the "
            f"{study.branchings:,} asked for. All are kept and reported."
        )
        study = study.model_copy(update={"branchings": stored.branchings})
    if trunk_limit(stored) > trunk_limit(study):
        study = study.model_copy(update={"trunk_games": trunk_limit(stored)})
    return study


CARDS = Experiment("cards", run_arms, adapt=check_card_study, own_store=run_cards)


def _compile(arms: Sequence[Arm], announce: Callable[[], None]) -> None:
    from kotsim.experiments.cards.branching import branch_batch
    from kotsim.runner.match import compile_engine

    compile_engine(arms, announce, also=[branch_batch])


def _play(task: CardTask) -> "dict[str, pl.DataFrame]":
    from kotsim.experiments.cards.branches import play_branches

    return play_branches(task)


BRANCHING = Job(_compile, _play)
