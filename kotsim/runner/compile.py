"""Compiling once, in the parent, so that workers only load. `python -m kotsim.runner.compile` fills the cache."""

from collections.abc import Callable, Iterable, Sequence

from kotsim.bots.setup import decisions_of
from kotsim.engine.turn import play, play_unwatched
from kotsim.native.jit import Entry
from kotsim.runner.batch import play_batch
from kotsim.runner.plan import run_arms
from kotsim.runner.shard import Arm
from kotsim.scenario.placing import ENTRIES
from kotsim.study.load import load_study


def compile_entries(entries: Iterable[Entry], announce: Callable[[], None]) -> None:
    missing = [entry for entry in dict.fromkeys(entries) if not entry.is_cached]
    if missing:
        announce()
    for entry in missing:
        entry.compile()


def compile_engine(arms: Sequence[Arm], announce: Callable[[], None], *, watched: bool = False) -> None:
    decisions = [entry for arm in arms for strategy in arm.strategies for entry in decisions_of(strategy)]
    compile_entries([play if watched else play_unwatched, play_batch, *decisions], announce)


if __name__ == "__main__":
    study = load_study(None, strategies="balanced,random,berserker,careful")
    compile_engine(run_arms(study), lambda: print("Compiling the engine."))
    compile_entries([play, *ENTRIES], lambda: None)
