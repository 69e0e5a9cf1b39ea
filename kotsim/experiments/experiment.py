"""What makes a command that stores a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Unpack

from kotsim.runner.run import StoreOptions
from kotsim.runner.shard import Arm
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
    """`replay` finds a stored game by these."""
    store: Store
    adapt: Callable[[Study], Study] = lambda study: study
    """Makes its own checks of a loaded study, and its own changes."""
    default_games: int | None = None
    """Where no study is named."""
    has_variants: bool = False
