"""What happens on a cluster's worker.

A shard and its result travel as bytes. So the scheduler needs no kotsim, and a worker's release is checked before
it reads anything that another release wrote.
"""

import pickle
import threading
from collections.abc import Callable

from kotsim.errors import KotsimError
from kotsim.runner.shard import Shard

_compiling = threading.Lock()


def courier() -> Callable[[str, bytes], tuple[str, bytes]]:
    """Return the function to send. Being nested, it travels whole, and so runs even where kotsim is missing."""

    def deliver(wanted: str, parcel: bytes) -> tuple[str, bytes]:
        """Return the release that is installed here and, if it is the one wanted, the answer to any parcel."""
        try:
            from kotsim import __version__, versions
        except ImportError:
            return "no kotsim", b""
        release = (
            f"kotsim {__version__} (rules {versions.RULES_VERSION}, bots {versions.BOTS_VERSION}, "
            f"format {versions.FORMAT_VERSION})"
        )
        if release != wanted or not parcel:
            return release, b""
        from kotsim.runner.remote import answer

        return release, answer(parcel)

    return deliver


def answer(parcel: bytes) -> bytes:
    """Return the result of a task, or the error to raise in its place."""
    work, task = pickle.loads(parcel)
    try:
        _, shard = task
        _compile(shard)
        return pickle.dumps(work(task))
    except KotsimError as error:
        return pickle.dumps(error)


def _compile(shard: Shard) -> None:
    """A worker's threads can play at once, each on records of its own, but must load code one at a time."""
    with _compiling:
        from kotsim.runner.branching import branch_batch
        from kotsim.runner.compile import compile_engine

        compile_engine([shard.arm], lambda: None, also=[branch_batch] if shard.trials else [])
