"""One run at a time in a folder. The system holds the lock, so it ends with its process, however that ends."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from kotsim.errors import BadInput
from kotsim.store.files import LOCK, explaining_failure
from kotsim.store.folder import refuse_file_in_the_way
from kotsim.study.model import Study

Options = ParamSpec("Options")
Result = TypeVar("Result")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder, or refuse at once. The holder may ask again. A folder made only for the lock is removed."""
    from filelock import FileLock, Timeout

    with explaining_failure(folder):
        refuse_file_in_the_way(folder)
        made = list(takewhile(lambda path: not path.exists(), (folder, *folder.parents)))
        folder.mkdir(parents=True, exist_ok=True)
        path = folder.resolve() / LOCK
        lock = FileLock(path, timeout=0, is_singleton=True)
        try:
            lock.acquire()
        except Timeout:
            raise BadInput(
                f"--out: another kotsim is at work in {folder}. Wait for it to end, or choose another --out."
            ) from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            # Before the release, or it might be the next run's lock. Windows refuses, and filelock tidies up there.
            with suppress(OSError):
                path.unlink()
        lock.release()
        with suppress(OSError):
            for each in made:
                each.rmdir()


def holding_folder(
    store: Callable[Concatenate[Study, Path, Options], Result],
) -> Callable[Concatenate[Study, Path, Options], Result]:
    """Make a function that plays a study into a folder hold that folder throughout."""

    @functools.wraps(store)
    def holding(study: Study, out: Path, /, *args: Options.args, **options: Options.kwargs) -> Result:
        with locked(out):
            return store(study, out, *args, **options)

    return holding
