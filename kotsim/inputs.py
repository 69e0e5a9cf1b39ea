"""Remembers which files and stored runs the current command has read, so that none of its outputs replaces one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_INPUTS: ContextVar[set[Path] | None] = ContextVar("inputs", default=None)


@contextmanager
def tracking_inputs() -> Iterator[None]:
    """Mark the extent of one command or Python call. What an earlier one read is no input of this one."""
    token = _INPUTS.set(set())
    try:
        yield
    finally:
        _INPUTS.reset(token)


def note_input(path: Path) -> None:
    if (inputs := _INPUTS.get()) is not None:
        inputs.add(path.absolute())


def is_input(path: Path) -> bool:
    """Say whether the current command has read this file, under whichever name or link."""
    for each in _INPUTS.get() or ():
        with suppress(OSError):
            if path.samefile(each):
                return True
    return False
