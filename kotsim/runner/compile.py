"""Compiling once, in the parent, so that workers only load."""

from collections.abc import Callable, Iterable, Sequence

from kotsim.engine.turn import play, play_unwatched
from kotsim.native.jit import Entry
from kotsim.runner.batch import play_batch
from kotsim.runner.match import Match
from kotsim.runner.shard import Arm
from kotsim.seating.bots import checked_entries


def compile_entries(entries: Iterable[Entry], announce: Callable[[], None]) -> None:
    missing = [entry for entry in dict.fromkeys(entries) if not entry.is_cached]
    if missing:
        announce()
    for entry in missing:
        entry.compile()


def compile_engine(
    arms: Sequence[Arm], announce: Callable[[], None], *, watched: bool = False, also: Sequence[Entry] = ()
) -> None:
    """Plug-ins come first, so that a faulty one is refused without a wait for the engine."""
    entries = [checked_entries(strategy, arm.cards) for arm in arms for strategy in arm.strategies]
    plugins = [entry for own, _ in entries for entry in own]
    bots = [entry for _, inherited in entries for entry in inherited]
    compile_entries([*plugins, play if watched else play_unwatched, play_batch, *also, *bots], announce)
    for arm in arms:
        if any(strategy.bot == "perfect" for strategy in arm.strategies):
            Match(arm)  # solves the duel, which the workers then read from the cache
