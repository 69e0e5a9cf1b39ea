"""What happens on a cluster's worker, once `courier` has found its release to be the right one."""

import pickle
import threading

from kotsim.errors import KotsimError
from kotsim.runner.jobs import prepare

_compiling = threading.Lock()
"""A worker's threads can play at once, each on records of its own, but must load code one at a time."""


def answer(parcel: bytes) -> bytes:
    """Return the result of a task, or the error to raise in its place."""
    work, task = pickle.loads(parcel)
    try:
        _, shard = task
        with _compiling:
            prepare([shard.arm], lambda: None, branching=bool(shard.trials))
        return pickle.dumps(work(task))
    except KotsimError as error:
        return pickle.dumps(error)
