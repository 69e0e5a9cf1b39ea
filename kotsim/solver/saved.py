"""Solved tables in the user's cache. A file that is missing or damaged is only solved again."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from kotsim.errors import RunFailed
from kotsim.lattice import Reals
from kotsim.native.cache import digest_of, writable_folder
from kotsim.store.files import write_atomically
from kotsim.study.model import Rules
from kotsim.versions import RULES_VERSION

_NO_PART_OF_VALUES = {"start_points", "bay", "bay_closing", "win_check", "market_size", "sweep_cost", "turn_limit"}
_SEAL_SIZE = hashlib.sha256().digest_size


def _file_of(rules: Rules, subject: str) -> Path | None:
    """The name covers the rules, their version and the solver's own code."""
    key = f"{RULES_VERSION} {digest_of(__name__)} {rules.model_dump_json(exclude=_NO_PART_OF_VALUES)} {subject}"
    folder = writable_folder("solved")
    return folder and folder / hashlib.sha256(key.encode()).hexdigest()[:20]


def save(rules: Rules, subject: str, tables: Sequence[Reals]) -> None:
    if file := _file_of(rules, subject):
        content = np.array(tables, float).tobytes()
        with suppress(RunFailed):
            write_atomically(file, hashlib.sha256(content).digest() + content)


def load(rules: Rules, subject: str, tables: Sequence[Reals]) -> bool:
    """Fill the tables, and return whether they were saved."""
    file = _file_of(rules, subject)
    try:
        sealed = file.read_bytes() if file else b""
    except OSError:
        return False
    seal, content = sealed[:_SEAL_SIZE], sealed[_SEAL_SIZE:]
    if hashlib.sha256(content).digest() != seal:
        return False
    for table, saved in zip(tables, np.frombuffer(content).reshape(len(tables), -1), strict=True):
        table[:] = saved.reshape(table.shape)
    return True
