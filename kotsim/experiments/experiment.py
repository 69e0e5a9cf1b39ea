"""What makes a command that stores a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Unpack

from kotsim.runner.plan import Arm
from kotsim.runner.run import StoreOptions, store_arms
from kotsim.study.model import Study

if TYPE_CHECKING:
    from kotsim.store.parts import StoredRun


class Store(Protocol):
    def __call__(self, study: Study, out: Path, /, **options: Unpack[StoreOptions]) -> "StoredRun": ...


@dataclass(frozen=True)
class Experiment:
    command: str
    """As the manifest names it."""
    arms: Callable[[Study], Sequence[Arm]]
    """What it plays. `replay` finds a stored game by these too."""
    adapt: Callable[[Study], Study] = lambda study: study
    """Makes its own checks of a loaded study, and its own changes."""
    default_games: int | None = None
    """Where no study is named."""
    has_variants: bool = False
    introduce: Callable[[Study, Sequence[Arm]], str] | None = None
    """Says what is about to be played."""
    own_store: Store | None = None
    """For an experiment that does more than play each arm's games."""

    def store(self, study: Study, out: Path, **options: Unpack[StoreOptions]) -> "StoredRun":
        """Play what `out` lacks, and return the complete run."""
        if self.own_store:
            return self.own_store(study, out, **options)
        arms = self.arms(study)
        if self.introduce and (progress := options.get("progress")):
            progress.note(self.introduce(study, arms))
        return store_arms(self.command, study, arms, out, **options)
