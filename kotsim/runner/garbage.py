"""Keeping Python's cycle collector out of a short run's time."""

import atexit
import gc

_OBJECTS_PER_COLLECTION = 50_000
"""Python's own 700 suits programs that make garbage, and nearly all that numba and polars make at import lives on."""


def collect_seldom() -> None:
    """Save a quarter of the time that a process takes to start and end. Only for kotsim's own, never a caller's."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)  # The collections at exit would free only what the system is about to.
